"""What the bivariate model found, as estimates."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from roctui.analyses.pooling.accuracy.selection import SelectedTables
from roctui.analyses.pooling.included import IncludedStudies
from roctui.analyses.pooling.influence import WithoutStudy, by_influence
from roctui.engine.pooling import asymmetry, groups, summary
from roctui.engine.pooling.bivariate import MOST_REFITTED, PoolingFit, leave_one_out
from roctui.engine.pooling.summary import Consequences, PooledValue, SummaryPoint
from roctui.findings.estimate import SENSITIVITY, SPECIFICITY, Estimate, Measure, Verdict

SIDES = {"sensitivity": SENSITIVITY, "specificity": SPECIFICITY}
HYPOTHESES = ("sensitivity or specificity", "sensitivity", "specificity")
MODEL_NAMES = {
    "bivariate": "bivariate binomial model",
    "univariate": "univariate random-effects models",
    "fixed": "fixed-effect models",
}
EXACT = "Clopper-Pearson"
ASYMMETRY_ALPHA = 0.1  # as is usual, because the test has little power


@dataclass(frozen=True, eq=False, kw_only=True)
class MetaAccuracy:
    selected: SelectedTables
    fit: PoolingFit
    level: float
    is_normal: bool
    stated_prevalences: tuple[float, ...]

    @property
    def included(self) -> IncludedStudies:
        return self.selected.included

    @cached_property
    def points(self) -> list[SummaryPoint]:
        """One for each group."""
        return [
            SummaryPoint(self.fit, group, self.level, self.is_normal) for group in range(len(self.fit.tables.sizes))
        ]

    def estimate(
        self, measure: Measure, value: PooledValue, group: int, at: str = "pooled", method: str = ""
    ) -> Estimate:
        marker = self.included.group_names[group] or "the index test"
        method = method or MODEL_NAMES[self.fit.kind]
        return Estimate(measure, *value, level=self.level, method=method, marker=marker, at=at)

    def pooled(self, point: SummaryPoint, at: str = "pooled") -> dict[str, Estimate]:
        methods = [MODEL_NAMES[point.fit.kind] if is_finite else EXACT for is_finite in point.is_finite]
        return {
            field: self.estimate(measure, value, point.group, at, method)
            for (field, measure), value, method in zip(SIDES.items(), point.proportions, methods, strict=True)
        }

    def predicted(self, point: SummaryPoint) -> dict[str, Estimate]:
        return {
            field: replace(self.estimate(measure, value, point.group, "a new study"), kind="PI")
            for (field, measure), value in zip(SIDES.items(), point.predictions, strict=True)
        }

    @cached_property
    def observed(self) -> dict[str, list[Estimate]]:
        """Each entry's own sensitivity and specificity."""
        tables = self.selected.tables
        observed = {}
        for (field, measure), correct, totals in zip(SIDES.items(), tables.correct.T, tables.totals.T, strict=True):
            values = summary.exact_proportions(correct, totals, self.level)
            observed[field] = [
                replace(self.estimate(measure, value, group, name, EXACT), numerator=int(top), denominator=int(bottom))
                for value, group, name, top, bottom in zip(
                    values, tables.groups.tolist(), self.included.names, correct, totals, strict=True
                )
            ]
        return observed

    @cached_property
    def consequences(self) -> list[tuple[int, Consequences]]:
        """For each group at each prevalence."""
        prevalences = self.stated_prevalences or (summary.median_prevalence(self.selected.tables),)
        return [(point.group, point.consequences(prevalence)) for prevalence in prevalences for point in self.points]

    @cached_property
    def group_tests(self) -> list[groups.GroupTest]:
        return groups.likelihood_ratio_tests(self.fit) if self.included.is_grouped else []

    def group_verdict(self, hypothesis: int) -> Verdict:
        claim = f"{HYPOTHESES[hypothesis]} differs by {self.included.group_column}"
        test = "likelihood ratio test" + ("" if self.fit.kind == "fixed" else " with a small-sample correction")
        return Verdict(claim, self.group_tests[hypothesis].p_corrected, test, 1 - self.level)

    @cached_property
    def funnels(self) -> dict[int, asymmetry.Funnel]:
        """By group, for those that have one."""
        return {point.group: funnel for point in self.points if (funnel := asymmetry.deeks_test(point))}

    def asymmetry_verdict(self, group: int) -> Verdict:
        claim = f"the funnel plot{self.included.within(group)} is asymmetric"
        funnel = self.funnels[group]
        test = "bootstrapped Deeks's test" if funnel.is_bootstrapped else "Deeks's test"
        return Verdict(claim, funnel.p, test, ASYMMETRY_ALPHA)

    @property
    def are_refits_approximate(self) -> bool:
        return self.included.size > MOST_REFITTED

    @cached_property
    def refits(self) -> list[WithoutStudy]:
        """The most influential study first."""
        fits = leave_one_out(self.fit)
        refits = []
        for entry, (study, group) in enumerate(zip(self.included.studies, self.included.groups, strict=True)):
            if study in fits:
                point = SummaryPoint(fits[study], int(group), self.level, self.is_normal)
                change = np.abs(np.subtract(point.proportions, self.points[group].proportions)[:, 0]).max()
                estimates = self.pooled(point, f"without {self.included.names[entry]}")
                refits.append(WithoutStudy(entry, estimates, float(change)))
        return by_influence(refits)
