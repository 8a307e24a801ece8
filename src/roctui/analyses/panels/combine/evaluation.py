"""What is reported of any panel, fitted or stated: its performance in each sample, as estimates, tables and charts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from roctui.analyses.designs.weighting import WeightsUsed
from roctui.analyses.panels.combine.cohorts import PanelSubjects
from roctui.analyses.panels.horizon import FollowedSubjects
from roctui.analyses.panels.risk.charts import calibration_chart
from roctui.analyses.references import curves as curve_references
from roctui.analyses.references import panels as references
from roctui.analyses.shared.aucs import AUC_STEP, LOGIT_INTERVAL_STEP
from roctui.analyses.shared.curve_charts import auc_label, curves_title
from roctui.engine.panels.calibration import calibration_curve
from roctui.engine.panels.followed import FollowedOutcome
from roctui.engine.panels.outcomes import PanelOutcome
from roctui.engine.panels.performance import PanelAuc, PanelPerformance
from roctui.engine.panels.population import Bounded
from roctui.engine.survival.area import areas_at
from roctui.engine.survival.sample import FollowedSample
from roctui.findings import column
from roctui.findings.chart import Chart, Layer, roc_chart
from roctui.findings.column import TableColumn
from roctui.findings.estimate import AUC, CALIBRATION_INTERCEPT, CALIBRATION_SLOPE, Estimate, Measure
from roctui.findings.method import Method, detail
from roctui.findings.note import Note, limitation
from roctui.findings.table import Table
from roctui.findings.text import Text, run_together
from roctui.findings.words import capitalised

APPARENT = "apparent"
CROSS_VALIDATED = "cross-validated"
VALIDATION = "validation"
STATED = "stated"
FEW_CLUSTERS = 30

WITHIN_AUC = Measure("within-cluster AUC")

_CALIBRATION_STEP = Method(
    "calibration slope",
    Text("Calibration was assessed by the slope of the predicted log odds {paper}.", paper=references.VAN_CALSTER),
)
_CLUSTERED_STEP = Method(
    "auc clusters", Text("The variance of an AUC allowed for clusters {paper}.", paper=curve_references.OBUCHOWSKI)
)
_WITHIN_STEPS = [
    Method("within-cluster auc", "The within-cluster AUC compared each case only with the controls of its cluster."),
    detail(
        "within-cluster interval",
        "Clusters contributed to the within-cluster AUC in proportion to their case-control pairs, and its interval "
        "used the variance between clusters and Student's t.",
    ),
]


@dataclass(frozen=True, eq=False, kw_only=True)
class PanelEvaluation:
    name: str  # "panel of alpha and beta"
    subjects: PanelSubjects
    performance: dict[str, PanelPerformance]  # by sample; the last is the most trustworthy, and leads the answer
    outcome: PanelOutcome  # of that last sample
    level: float

    @property
    def leading(self) -> str:
        return list(self.performance)[-1]

    @property
    def when(self) -> str:
        """The horizon, if there is one: '24 months'."""
        return self.subjects.when if isinstance(self.subjects, FollowedSubjects) else ""

    @cached_property
    def aucs(self) -> dict[str, Estimate]:
        return {sample: self.auc_of(each.auc, sample) for sample, each in self.performance.items()}

    @cached_property
    def within(self) -> dict[str, Estimate]:
        performance = self.performance.items()
        return {sample: self.auc_of(each.within, sample, WITHIN_AUC) for sample, each in performance if each.within}

    @cached_property
    def slopes(self) -> dict[str, Estimate]:
        return {
            sample: self._estimate(CALIBRATION_SLOPE, each.slope, sample) for sample, each in self.performance.items()
        }

    @cached_property
    def intercepts(self) -> dict[str, Estimate]:
        return {
            sample: self._estimate(CALIBRATION_INTERCEPT, each.intercept, sample)
            for sample, each in self.performance.items()
        }

    def auc_of(self, auc: PanelAuc, sample: str, measure: Measure = AUC, name: str = "") -> Estimate:
        scale = "score interval" if auc.has_score_interval else "logit"
        variance = "the influence function" if self.when else "DeLong's variance"
        if measure is WITHIN_AUC:
            variance = "the variance between clusters"
        estimate = self._estimate(measure, Bounded(auc.value, *auc.interval), sample)
        refitting = " and that of refitting" if auc.allows_for_refitting else ""
        return replace(estimate, marker=name or self.name, se=auc.se, method=f"{scale}, with {variance}{refitting}")

    def at(self, sample: str) -> str:
        return f"{sample}, {self.when}" if self.when else sample

    def _estimate(self, measure: Measure, bounded: Bounded, sample: str) -> Estimate:
        limits = (bounded.lower, bounded.upper)
        return Estimate(
            measure, bounded.estimate, *limits, self.level, method="Wald", marker=self.name, at=self.at(sample)
        )

    def sentences(self, caution: str = "") -> Iterator[Text | str]:
        """`caution` follows the first."""
        sample = self.leading
        auc = self.aucs[sample]
        performance = self.performance[sample]
        yield Text(
            "The {name} had {kind} AUC of {auc:ci}{when}{where}.",
            name=self.name,
            kind="a cross-validated" if sample == CROSS_VALIDATED else "an",
            auc=auc,
            when=f" at {self.when}" if self.when else "",
            where=" in the validation cohort" if sample == VALIDATION else "",
        )
        if caution:
            yield caution
        elif auc.lower <= 0.5:
            yield "It did not discriminate significantly better than chance."
        # Where clusters are patients, few hold both classes, and what is found within those is no headline.
        if performance.within and 2 * performance.within.cases >= performance.auc.cases:
            yield Text(
                "That AUC is pooled over clusters; the within-cluster AUC, which compares only subjects of the same "
                "cluster, was {within:ci}.",
                within=self.within[sample],
            )
        if not math.isnan(self.slopes[sample].value):
            yield Text("The calibration slope was {slope:ci}.", slope=self.slopes[sample])

    def tables(self) -> list[Table]:
        return [self._performance_table(), *([self._within_table()] if self.within else [])]

    def _performance_table(self) -> Table:
        performance = self.performance
        slopes = list(self.slopes.values())
        columns = [
            *self._auc_columns({sample: each.auc for sample, each in performance.items()}, self.aucs),
            column.estimate("intercept", list(self.intercepts.values()), ""),
            column.value("slope", slopes, "Slope"),
            column.exported("slope_lower", [slope.lower for slope in slopes]),
            column.exported("slope_upper", [slope.upper for slope in slopes]),
            column.number("brier", "Brier", [each.brier for each in performance.values()]),
        ]
        footnote = [
            "Slope, calibration slope, which is below 1 where the risks are too extreme; Brier, Brier score.",
            "Apparent values come from the training subjects, and are optimistic." if APPARENT in performance else "",
            "The AUC is pooled over clusters." if self.outcome.clusters is not None else "",
        ]
        title = "Performance of the panel" + (f" at {self.when}" if self.when else "")
        return Table("performance", title, columns, footnote=run_together(footnote))

    def _within_table(self) -> Table:
        within = {sample: each.within for sample, each in self.performance.items() if each.within}
        footnote = "Each case is compared only with the controls of its cluster. The counts are of clusters with both."
        return Table("within", "AUC within clusters", self._auc_columns(within, self.within), footnote=footnote)

    def _auc_columns(self, aucs: dict[str, PanelAuc], estimates: dict[str, Estimate]) -> list[TableColumn]:
        horizon = []
        if isinstance(self.subjects, FollowedSubjects):
            horizon.append(column.exported("time", [self.subjects.time] * len(aucs)))
        return [
            column.text("sample", "Sample", list(aucs)),
            *horizon,
            column.count("cases", "Cases", [auc.cases for auc in aucs.values()]),
            column.count("controls", "Controls", [auc.controls for auc in aucs.values()]),
            column.estimate("auc", list(estimates.values()), is_main=True),
            column.exported("se", [auc.se for auc in aucs.values()]),
        ]

    def charts(self) -> list[Chart]:
        return [self._curves(), self._calibration()]

    def _curves(self) -> Chart:
        layers = []
        for series, sample in enumerate(reversed(self.performance)):
            label = auc_label(self.aucs[sample], capitalised(sample))
            outline = self.performance[sample].curve.outline()
            layers.append(Layer("line", *outline, label, series, faint=sample == APPARENT))
        caption = [
            Text("ROC curves of the {name}{when}.", name=self.name, when=f" at {self.when}" if self.when else ""),
            "The apparent curve is that of the training subjects." if APPARENT in self.aucs else "",
            "The cross-validated curve is that of their out-of-fold scores." if CROSS_VALIDATED in self.aucs else "",
            "The legend gives the area under the curve (AUC) with its confidence interval.",
        ]
        return replace(roc_chart("roc", curves_title(list(self.aucs.values())), layers), caption=run_together(caption))

    def _calibration(self) -> Chart:
        performance = self.performance[self.leading]
        population = performance.population
        curve = calibration_curve(performance.risks, population, self.level)
        chart = calibration_chart(
            {capitalised(self.leading): curve}, self.level, (performance.risks, population.presence)
        )
        title = f"Calibration of the panel, {self.at(self.leading)}"
        opening = Text("Calibration of the {name} ({sample}).", name=self.name, sample=self.at(self.leading))
        return replace(chart, title=title, caption=run_together([opening, chart.caption]))

    def steps(self) -> list[Method]:
        steps = [AUC_STEP]
        if isinstance(self.subjects, FollowedSubjects):
            steps += [*self.subjects.steps, *self._weights.steps]
        else:
            steps += [LOGIT_INTERVAL_STEP] if self.outcome.clusters is None else [LOGIT_INTERVAL_STEP, _CLUSTERED_STEP]
        aucs = [auc for each in self.performance.values() for auc in (each.auc, each.within) if auc]
        if any(auc.has_score_interval or auc.se == 0 for auc in aucs):
            text = Text(
                "A score interval {paper} was used for an AUC that did not vary, and for a cross-validated or "
                "within-cluster AUC that rested on fewer than five misranked subjects, with its variance raised to the "
                "estimated one where that was larger.",
                paper=curve_references.NEWCOMBE,
            )
            steps.append(detail("panel score interval", text))
        return [*steps, *(_WITHIN_STEPS if self.within else []), _CALIBRATION_STEP]

    def remarks(self) -> Iterator[Note]:
        if self.when:
            yield from self._weights.remarks
        if self.outcome.clusters is not None and self.outcome.clusters.max() + 1 < FEW_CLUSTERS:
            text = f"With fewer than {FEW_CLUSTERS} clusters, intervals may be too narrow and p values too small."
            yield limitation("few clusters", text)

    @cached_property
    def _weights(self) -> WeightsUsed:
        outcome = self.outcome
        assert isinstance(outcome, FollowedOutcome)
        sample = FollowedSample.merged(outcome.histories, self.performance[self.leading].risks[None])
        aucs = areas_at([sample], outcome.time, self.level, plain=outcome.plain)
        return WeightsUsed.in_samples([sample], ["the panel's score"], [outcome.time], aucs.curves, self.level)
