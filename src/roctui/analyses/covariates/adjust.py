"""`adjust`: how good is a marker, allowing for covariates?"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from roctui.analyses.core import bayesian
from roctui.analyses.core.analysis import Analysis
from roctui.analyses.core.declaration import declared
from roctui.analyses.core.fields import option
from roctui.analyses.core.given import CellValues
from roctui.analyses.covariates import cautions, checks, contrasts, cutoffs, effects, methods, models
from roctui.analyses.covariates.adjustment import Adjustment, adjusted_table
from roctui.analyses.covariates.charts import bands_chart, chart_end
from roctui.analyses.covariates.contrasts import Contrast
from roctui.analyses.covariates.cutoffs import CovariateCutoffs
from roctui.analyses.covariates.effects import Effects
from roctui.analyses.covariates.models import MOST_DESCRIBED, CurveModel, MarkerModel
from roctui.analyses.covariates.points import choose_points
from roctui.analyses.covariates.posterior import Diagnostics
from roctui.analyses.covariates.shift import Shift, shift_tables
from roctui.analyses.covariates.study import LAYOUTS, BinaryWithCovariates, at_option, invitations
from roctui.analyses.references import covariates as references
from roctui.analyses.shared import aucs, pairs, partial_aucs
from roctui.data.columns import Columns
from roctui.engine.core.arrays import Floats
from roctui.engine.core.plan import Plan
from roctui.engine.covariates.adjusted import adjusted_curve
from roctui.engine.curves.partial import Range
from roctui.findings.chart import Chart
from roctui.findings.method import Method
from roctui.findings.note import Note, limitation
from roctui.findings.result import Result
from roctui.findings.table import Table
from roctui.findings.text import Text


@declared
class Adjust(BinaryWithCovariates, MarkerModel, Analysis):
    """The covariate-adjusted ROC curve, which compares each case only with controls who have its covariates.

    It tests whether the covariates shift the marker, confound the pooled curve or change accuracy, and gives
    covariate-specific cut-offs. Several markers are compared in pairs.
    """

    name = "adjust"
    example = "example:cardio -y risk -m bmi -c age -c sex"
    layouts = LAYOUTS

    at: CellValues = at_option()
    fpr: float | None = option(
        "number", "False-positive rate", "that of the cut-offs; otherwise Youden's index chooses it", between=(0, 1)
    )
    partial_fpr: tuple[float, float] | None = aucs.partial_option("FPR", rare=True)
    partial_tpr: tuple[float, float] | None = aucs.partial_option("TPR", rare=True)

    @property
    def ranges(self) -> list[Range]:
        return aucs.partial_ranges(self.partial_fpr, self.partial_tpr)

    def check(self) -> None:
        self.check_model(self.splines, self.cluster)

    def compute(self, columns: Columns, plan: Plan) -> Result:
        selected, studies = self.studies(columns)
        method = models.chosen_method(self.method, studies)
        points = []
        for study, curve in zip(studies, selected.curves, strict=True):
            checks.require_model(method, study, curve, study.of_controls)
            if method == "stratified":
                checks.require_like_controls(study)
            strata_of = [study.cohort.controls] if method == "stratified" else []
            points.append(choose_points(study, self.at, columns, strata_of))

        diagnostics = Diagnostics(bayesian.chains_of(self), self.level)
        adjustments = []
        plans = models.curve_plans(selected, plan)
        for study, curve, its_points, stage in zip(studies, selected.curves, points, plans, strict=True):
            model = self.fitted(method, study, curve, [study.of_controls], stage, diagnostics)
            adjustments.append(self._adjust(model, its_points))
            diagnostics.add_quantity(f"adjusted AUC of {curve.name}", adjustments[-1].adjusted.area)
        compared = _compare(adjustments)
        tested = effects.effects_of(adjustments)
        thresholds = [CovariateCutoffs(each) for each in adjustments]
        partial = [part for each in adjustments for part in each.partial_aucs(self.ranges)]

        fitted = [each.model for each in adjustments]
        warning = cautions.fit_warning(fitted, self.method, "method")
        notes = [*warning.notes, *(note for each in adjustments for note in self._notes(each))]
        notes += [*cutoffs.notes(thresholds, self.fpr), *contrasts.notes(compared)]
        tables = [adjusted_table(adjustments), *effects.tables(tested), *contrasts.tables(compared, "adjusted AUC")]
        tables += [partial_aucs.partial_table(partial)] if partial else []
        tables += [cutoffs.table(thresholds, self.fpr), *shift_tables([each.shift for each in adjustments], self.level)]
        curves = pd.concat([each.curve_frame() for each in adjustments], ignore_index=True)
        return selected.findings(
            "Adjusted",
            [*diagnostics.warning, *warning.opening, *_answer(tested, compared), *cautions.saturation(fitted)],
            remarks=[*notes, *partial_aucs.partial_notes(partial), *diagnostics.notes],
            sections=[*tables, *diagnostics.tables, Table.exported("curves", "The curves", curves)],
            charts=[*self._charts(adjustments, thresholds), *diagnostics.charts],
            steps=self._steps(tested, thresholds, compared),
            follow_ups=invitations(self, studies[0]),
        )

    def _adjust(self, model: CurveModel, points: Floats) -> Adjustment:
        study = model.study
        profiles = model.profiles()
        adjusted = adjusted_curve(
            study.cohort,
            model.controls,
            model.curve.index,
            model.plan,
            points=np.vstack([points, *(profile.rows for profile in profiles)]),
            fpr=self.fpr,
            ranges=self.ranges,
            of_cases=study.of_cases if sum(study.formula.widths) < checks.MOST_TERMS else None,
            subsets=model.subsets,
            for_new_controls=self.small_samples == "guarded",
        )
        return Adjustment(model, adjusted, Shift.of(model), points, profiles)

    def _notes(self, adjustment: Adjustment) -> Iterator[Note]:
        model = adjustment.model
        study = model.study
        names = [model.curve.name]
        yield from aucs.direction_notes([model.curve], [adjustment.auc.value])
        yield from cautions.model_notes(model, [study.of_controls])
        yield from cautions.extrapolation_notes(study)
        yield from cautions.point_notes(study, self.at, adjustment.points, [study.cohort.controls])
        if adjustment.shift is None:
            text = (
                "{names} could not be regressed among controls: it was constant or infinite, or levels were too many."
            )
            yield limitation("no regression", Text(text, names=names), columns=names)
        if model.curve.marker.numbers.is_rating:
            text = "The levels of the rating {names} were counted as 1, 2, 3 in charts and in any regression on values."
            yield limitation("rating as ranks", Text(text, names=names), columns=names)
        if np.isnan(adjustment.adjusted.accuracy_p):
            text = "The cases were too few, or placed too alike, to test whether the accuracy of {names} varied."
            yield limitation("no test of accuracy", Text(text, names=names), columns=names)
        if adjustment.auc.has_interval:
            yield from contrasts.notes([adjustment.confounding])

    def _charts(self, adjustments: list[Adjustment], thresholds: list[CovariateCutoffs]) -> Iterator[Chart]:
        if len(adjustments) > 1:
            layers = [layer for series, each in enumerate(adjustments) for layer in each.layers("", series)]
            shown = [layer for layer in layers if layer.kind != "band" or len(adjustments) == 2]
            yield bands_chart("adjusted", f"ROC curves {adjustments[0].auc.at}", shown, adjustments[0].auc)
        yield from (each.pooled_chart(chart_end(index)) for index, each in enumerate(adjustments))
        for index, each in enumerate(thresholds[:MOST_DESCRIBED]):
            yield from each.charts(chart_end(index))
            yield from each.adjustment.data_charts(chart_end(index))

    def _steps(
        self, tested: list[Effects], thresholds: list[CovariateCutoffs], compared: list[Contrast]
    ) -> Iterator[Method]:
        fitted = [each.adjustment.model for each in tested]
        text = Text(
            "Covariate-adjusted ROC curves were estimated by comparing each case with controls who had the same "
            "covariates {janes}.",
            janes=references.JANES,
        )
        yield Method("adjusted curve", text)
        yield from methods.model_steps(fitted, "among controls")
        yield from methods.inference_steps(self, fitted)
        yield from effects.steps(tested)
        yield from thresholds[0].steps()
        yield from partial_aucs.STEPS[:1] if self.ranges else ()
        yield from contrasts.steps(compared)


def _compare(adjustments: list[Adjustment]) -> list[Contrast]:
    """Markers within a group, and groups within a marker."""
    compared = []
    for first, second in combinations(adjustments, 2):
        one = first.model.curve
        other = second.model.curve
        if one.group is other.group or one.marker.name == other.marker.name:
            draws = first.adjusted.area - second.adjusted.area
            samples = [first.model.sample, second.model.sample]
            compared.append(contrasts.contrast(first.auc, second.auc, draws, samples, (one.name, other.name)))
    return contrasts.with_holm(compared)


def _answer(tested: list[Effects], compared: list[Contrast]) -> Iterator[Text]:
    first = tested[0].adjustment
    covariates = first.model.study.covariate_names
    if not compared:
        yield Text(
            "Adjusted for {names}, the AUC of {marker} was {auc:ci}, compared with a pooled AUC of {pooled:short}.",
            names=covariates,
            marker=first.auc.marker,
            auc=first.auc,
            pooled=first.pooled,
        )
        yield from tested[0].confounding_sentences()
    else:
        yield aucs.estimates_of_markers([each.adjustment.auc for each in tested], f"AUC adjusted for {covariates}")
        is_one_pair = len(compared) == 1
        every_pair = [each.pair for each in compared]
        yield pairs.difference_sentence(every_pair[0]) if is_one_pair else pairs.several_pairs_sentence(every_pair)
        yield from effects.confounded_markers(tested)
    if len(tested) <= MOST_DESCRIBED:
        yield from (sentence for each in tested for sentence in each.shift_and_accuracy_sentences())
