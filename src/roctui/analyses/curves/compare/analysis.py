"""`compare`: which marker is better?"""

from dataclasses import replace
from typing import Literal

import numpy as np

from roctui.analyses.core.analysis import Analysis
from roctui.analyses.core.declaration import declared
from roctui.analyses.core.fields import level_option, option, resamples_option, seed_option
from roctui.analyses.core.layouts import GROUPED, INTERLEAVED, PAIRED, MarkerCount
from roctui.analyses.curves import differences, empirical
from roctui.analyses.curves.compare import exhibits, methods, wording
from roctui.analyses.curves.compare.comparison import CurveComparison, Question, notable_loss
from roctui.analyses.curves.compare.computing import compare_curves, wanted_pairs
from roctui.analyses.curves.differences import CurvePair
from roctui.analyses.curves.imputed import NOT_POOLED, ImputedCurves
from roctui.analyses.curves.precision import precision_option
from roctui.analyses.curves.selection import SelectiveMeasurement, selective_measurement
from roctui.analyses.designs.binary import Binary
from roctui.analyses.designs.imputed import Imputation
from roctui.analyses.designs.long import LONG, LongRows
from roctui.analyses.designs.roster import Clusters, Counts, Groups
from roctui.analyses.designs.selected import Selected
from roctui.analyses.designs.weights import Weights
from roctui.analyses.shared import aucs, two_valued
from roctui.analyses.shared.missing_values import advice_on_imputing
from roctui.analyses.shared.small_samples import SmallSamples, small_samples_option
from roctui.data.columns import Columns
from roctui.engine.core.plan import Plan
from roctui.errors import InputError, Remedy
from roctui.findings.result import FollowUp, Result
from roctui.findings.text import Parameter, Text


@declared
class Compare(Binary, Groups, LongRows, Counts, Clusters, Weights, Imputation, Analysis):
    """Test whether two or more curves differ, paired or independent: in AUC, partial AUC, sensitivity or shape."""

    name = "compare"
    example = "example:neonatal -y death -m crib -m ntiss"
    layouts = (PAIRED, GROUPED, INTERLEAVED, LONG)
    marker_count = MarkerCount(least=2, proposed=4, most=200)

    test: Literal["auto", "delong", "bootstrap", "venkatraman"] = option(
        "choice",
        "Test",
        "auto is DeLong's test for whole AUCs, corrected in small samples, and otherwise the bootstrap; delong is the "
        "uncorrected test; venkatraman tests the whole curves",
        "auto",
        choices={
            "auto": "The usual test",
            "delong": "DeLong's test, uncorrected",
            "bootstrap": "Bootstrap test",
            "venkatraman": "Venkatraman's test",
        },
    )
    reference: str | None = option(
        "text", "Reference curve", "compare the others with this marker or group alone", among="curves"
    )
    rows: aucs.RowChoice = aucs.rows_option("complete")
    precision_recall: bool = precision_option()
    margin: float | None = differences.margin_option()
    partial_fpr: tuple[float, float] | None = aucs.partial_option("FPR", rare=True)
    partial_tpr: tuple[float, float] | None = aucs.partial_option("TPR", rare=True)
    specificity: float | None = option(
        "number", "At specificity", "compare the sensitivities at this specificity", between=(0, 1), rare=True
    )
    variance: empirical.Variance = empirical.variance_option()
    correlation: Literal["delong", "kendall", "pearson"] = option(
        "choice",
        "Correlation",
        "between paired AUCs: DeLong's, or Hanley and McNeil's from the markers' correlation",
        "delong",
        choices={"delong": "DeLong's", "kendall": "From Kendall's", "pearson": "From Pearson's"},
        rare=True,
    )
    interval: empirical.Interval = empirical.interval_option()
    small_samples: SmallSamples = small_samples_option()
    level: float = level_option()
    resamples: int = resamples_option()
    seed: int = seed_option()

    @property
    def chosen_test(self) -> str:
        if self.test != "auto":
            return self.test
        return "bootstrap" if self.partial_fpr or self.partial_tpr or self.specificity else "delong"

    @property
    def uses_own_rows(self) -> bool:
        return self.rows == "available" or self.impute

    @property
    def allows_same_controls(self) -> bool:
        return True

    def check(self) -> None:
        self.check_imputation(*NOT_POOLED)
        design = empirical.complex_design(self)
        empirical.check_variance(self.variance, design)
        test = self.chosen_test
        parts = [name for name in ("partial_fpr", "partial_tpr", "specificity") if getattr(self, name)]
        if len(parts) > 1:
            cause = Text("Only one of {field.partial_fpr}, {field.partial_tpr} and {field.specificity} can be given.")
            raise InputError(cause, "Run a comparison for each.", field=parts[-1])
        if parts and test != "bootstrap":
            cause = Text("{test} cannot compare a part of the curves.", test=Parameter("test", test))
            raise InputError(cause, "Omit it, and the bootstrap is used.", field="test")
        for name in ("variance", "correlation"):
            if getattr(self, name) != "delong" and test != "delong":
                cause = Text("{name} plays no part in {test}.", name=Parameter(name), test=Parameter("test", test))
                raise InputError(cause, "Omit it.", field=name)
        if test == "venkatraman" and (self.margin or design):
            cause = Text("Venkatraman's test cannot honour {other}.", other=design or Parameter("margin"))
            raise InputError(cause, "Choose another test.", field="test")
        if design and self.correlation != "delong":
            cause = Text("{correlation} cannot honour {design}.", correlation=self._correlation, design=design)
            raise InputError(cause, "Omit it.", field="correlation")
        if self.interval == "bayesian-bootstrap" and test == "bootstrap":
            cause = Text("The bootstrap test cannot use {field.interval:bayesian-bootstrap}.")
            raise InputError(cause, "Choose another interval, or use roc for that one.", field="interval")

    @property
    def _correlation(self) -> Parameter:
        return Parameter("correlation", self.correlation)

    def compute(self, columns: Columns, plan: Plan) -> Result:
        if imputed := ImputedCurves.of(self, columns, plan, self.level):
            imputed.selected.require_two_curves()
            return imputed.compared(wanted_pairs(imputed.selected, self.reference)[0], self.margin)
        selected = self.select(columns)
        selected.require_two_curves()
        self._check_design(selected)
        selective = self._selective_measurement(columns, selected)
        comparison = compare_curves(self._question(), selected, selective, plan)
        return selected.findings(
            "Compare",
            wording.answer(comparison),
            sections=exhibits.tables(comparison),
            charts=exhibits.charts(comparison),
            steps=methods.steps(comparison),
            remarks=[*wording.notes(comparison), *advice_on_imputing(self, selected.flow, selected.marker_names)],
            follow_ups=self._follow_ups(comparison),
        )

    def _check_design(self, selected: Selected) -> None:
        test = self.chosen_test
        if self.correlation != "delong" and (selected.design == "independent" or selected.overlaps):
            cause = Text(
                "{correlation} needs paired markers, and these samples are {design}.",
                correlation=self._correlation,
                design=selected.design,
            )
            raise InputError(cause, "Omit it.", field="correlation")
        if self.correlation == "pearson" and not all(np.isfinite(sample.scores).all() for sample in selected.samples):
            cure = Text("Use {field.correlation:kendall}.")
            raise InputError("Infinite values have no Pearson correlation.", cure, field="correlation")
        if selected.has_own_rows and (test != "delong" or self.precision_recall):
            raise InputError(
                "Only DeLong's test of whole AUCs can compare markers that have different rows.",
                Text("Use {field.rows:complete}."),
                field="rows",
                remedies=[Remedy("Use the subjects with every marker", {"rows": "complete"})],
            )
        if selected.has_same_controls and test == "venkatraman":
            problem = "Venkatraman's test cannot compare groups of cases that share their controls."
            raise InputError(problem, "Choose another test, or use regions.", field="test")
        if test == "bootstrap" or self.precision_recall:
            differences.require_resampling(selected)

    def _selective_measurement(self, columns: Columns, selected: Selected) -> SelectiveMeasurement | None:
        """The check needs the rows that lack a marker, so they are selected again if they were excluded."""
        if not selected.has_own_rows and notable_loss(selected):
            selected = replace(self, rows="available").select(columns)
        return selective_measurement(selected)

    def _question(self) -> Question:
        return Question(
            test=self.chosen_test,
            allows_correction=self.test == "auto" and self.variance == self.correlation == "delong",
            reference=self.reference,
            cluster=self.cluster,
            precision_recall=self.precision_recall,
            span=next(iter(aucs.partial_ranges(self.partial_fpr, self.partial_tpr)), None),
            specificity=self.specificity,
            margin=self.margin,
            variance=self.variance,
            correlation=self.correlation,
            interval=self.interval,
            plain=self.small_samples == "plain",
            level=self.level,
            resamples=self.resamples,
            seed=self.seed,
        )

    def _follow_ups(self, comparison: CurveComparison) -> list[FollowUp]:
        """Regions for each pair, the clearest crossing first. They share a key, so the app asks which is wanted."""

        def clarity(each: CurvePair) -> tuple[float, bool, float]:
            p = each.crossing.p if each.crossing else 1
            return p, not each.crossings, -sum(auc.value for auc in each.pair.estimates or ())

        offers = two_valued.offers(self, comparison.selected)
        for each in sorted(comparison.pairs, key=clarity)[: differences.MOST_SHOWN]:
            curves = (each.pair.first, each.pair.second) if len(comparison.selected.curves) > 2 else ()
            label = f"Regions: {', '.join(curves)}" if curves else "Regions"
            offers.append(self.follow_up("b", label, "regions", keep=("resamples", "seed"), curves=curves))
        return offers
