"""Covariate-specific cut-offs: their limits, table, charts and methods."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from roctui.analyses.covariates import charts
from roctui.analyses.covariates.adjustment import Adjustment
from roctui.analyses.covariates.checks import ON_RANKS
from roctui.analyses.covariates.models import CurveModel
from roctui.analyses.covariates.study import marker_column, point_columns
from roctui.analyses.references.curves import HESTERBERG
from roctui.analyses.shared.cutoff_rules import as_threshold
from roctui.analyses.shared.forest import forest_chart
from roctui.engine.core.arrays import Floats
from roctui.engine.covariates.intervals import cutoff_interval, order_statistic_interval
from roctui.engine.covariates.kernel import KernelFit
from roctui.findings import column, rounding
from roctui.findings.chart import Chart
from roctui.findings.column import TableColumn
from roctui.findings.estimate import CUT_OFF, Estimate
from roctui.findings.method import Method, detail
from roctui.findings.note import Note, limitation
from roctui.findings.table import Table
from roctui.findings.text import Text

FITTED_CUT_OFF = replace(CUT_OFF, scale="units")


@dataclass(frozen=True, eq=False)
class CovariateCutoffs:
    adjustment: Adjustment

    @property
    def model(self) -> CurveModel:
        return self.adjustment.model

    @property
    def has_exact_limits(self) -> bool:
        return self.model.method == "stratified" and self.model.sample.clusters is None

    @cached_property
    def values(self) -> Floats:
        """A row for each point, and then for each step of the profiles: the cut-off and its limits, as measured."""
        scores = self.adjustment.adjusted.cutoffs.estimate
        lower, upper = self._limits_of_scores()
        if self.model.curve.marker.lower:
            return 0.0 - np.column_stack([scores, upper, lower])  # subtracting, so that zero does not become -0
        return np.column_stack([scores, lower, upper])

    def _limits_of_scores(self) -> tuple[Floats, Floats]:
        model = self.model
        adjusted = self.adjustment.adjusted
        level = model.intervals.level
        ranked: Floats | float = math.inf
        if model.method == "stratified":
            strata = [model.study.cohort.stratum(point) for point in self.adjustment.points]
            if self.has_exact_limits:
                ends = np.array(
                    [order_statistic_interval(one, model.curve.index, level, adjusted.fpr) for one in strata]
                )
                return ends[:, 0], ends[:, 1]
            ranked = np.array([float(stratum.controls) for stratum in strata])
        elif model.method in ("flexible", "linear", "kernel"):
            ranked = float(model.sample.controls)
        expand = model.intervals.is_guarded
        return cutoff_interval(adjusted.cutoffs, model.sample, level, adjusted.fpr, ranked, expand=expand)

    def written(self, value: float) -> float | str:
        """A model of ranks cuts at a value in the data, which may be a rating's label or a detection limit."""
        curve = self.model.curve
        is_observed = self.model.method in ON_RANKS and curve.marker.sign * value in curve.curve.thresholds
        return as_threshold(curve.marker.numbers.text(value)) if is_observed else float(value)

    def text(self, value: float) -> str:
        written = self.written(value)
        scale: rounding.NumberScale = "exact" if self.model.method in ON_RANKS else "units"
        return written if isinstance(written, str) else rounding.number(written, scale)

    def _for_a_reader(self, row: int) -> list[float]:
        """A positive result lies beyond the cut-off, so an observed value may be shortened in that direction."""
        marker = self.model.curve.marker
        cutoff, *limits = self.values[row].tolist()
        if self.model.method not in ON_RANKS:
            return [cutoff, *limits]
        printed = marker.numbers.shortened(cutoff, upward=not marker.lower)
        return [printed, *(marker.numbers.limit_beside(limit, cutoff, printed) for limit in limits)]

    def estimate(self, row: int) -> Estimate:
        """A limit that the controls are too few to give is infinite."""
        value, lower, upper = self._for_a_reader(row)
        if self.adjustment.auc.has_interval:
            lower = -math.inf if math.isnan(lower) else lower
            upper = math.inf if math.isnan(upper) else upper
        return replace(
            self.adjustment.auc,
            measure=CUT_OFF if self.model.method in ON_RANKS else FITTED_CUT_OFF,
            value=value,
            lower=lower,
            upper=upper,
            se=math.nan,
            method="order statistics" if self.has_exact_limits else "percentiles",
            at=self.model.study.label(self.adjustment.points[row]),
        )

    def cell(self, row: int) -> Estimate | str:
        is_label = any(isinstance(self.written(value), str) for value in self.values[row])
        return "{} ({} to {})".format(*map(self.text, self._for_a_reader(row))) if is_label else self.estimate(row)

    def charts(self, end: str) -> Iterator[Chart]:
        adjustment = self.adjustment
        specificity = rounding.number(1 - adjustment.adjusted.fpr, "percent")
        title = f"Cut-off of {self.model.curve.name} for {specificity}% specificity"
        finite = np.where(np.isinf(self.values), np.nan, self.values)
        axis = charts.marker_axis(self.model.curve, finite[:, 0])
        along = finite[len(adjustment.points) :]
        yield from charts.profile_charts("cutoffs", end, title, axis, self.model, adjustment.profiles, along)
        if not adjustment.profiles:
            rows = []
            shown = np.where(np.isnan(finite), np.nan, [self._for_a_reader(row) for row in range(len(finite))])
            for row, (value, lower, upper) in enumerate(np.where(np.isnan(shown), shown[:, :1], shown)):
                estimate = replace(self.estimate(row), value=value, lower=lower, upper=upper)
                rows.append((estimate.at, estimate))
            yield replace(forest_chart(rows, title, name=f"cutoffs{end}"), x=axis)

    def steps(self) -> Iterator[Method]:
        adjusted = self.adjustment.adjusted
        yield Method("covariate cut-offs", "Covariate-specific cut-offs were the controls' conditional quantiles.")
        limits = Text("percentiles")
        if self.has_exact_limits:
            limits = Text("order statistics, chosen from the binomial distribution")
        elif self.model.intervals.is_guarded and not adjusted.cutoffs.is_posterior:
            limits = Text("expanded bootstrap percentiles {paper}", paper=HESTERBERG)
        text = "The limits of covariate-specific cut-offs were {limits}, with the false-positive rate taken as fixed."
        yield detail("covariate cut-off limits", Text(text, limits=limits))
        if adjusted.is_prediction_limit:
            yield detail(
                "own rule: prediction limit",
                "By a rule of roctui's own, so that new controls would have the stated false-positive rate, the "
                "quantile was moved as a normal prediction limit is moved: by Student's t and the square root of "
                "(n + k) / (n − k), for n controls and k coefficients besides the intercept.",
            )
        if isinstance(adjusted.fit, KernelFit):
            mean, variance = adjusted.fit.bandwidths[0]
            text = "For {name}, the bandwidths were {mean:units} for the mean and {variance:units} for the variance."
            yield detail("bandwidths", Text(text, name=self.model.curve.name, mean=mean, variance=variance))


def table(thresholds: Sequence[CovariateCutoffs], fpr: float | None) -> Table:
    rows = [(each, row) for each in thresholds for row in range(len(each.adjustment.points))]
    rules = ["<" if each.model.curve.marker.lower else ">" for each, _ in rows]
    values, lower, upper = zip(*(map(each.written, each.values[row]) for each, row in rows), strict=True)
    texts = [[each.text(value) for value in each.values[row]] for each, row in rows]
    conditions = [f"{rule} {value}" for rule, (value, _, _) in zip(rules, texts, strict=True)]
    limits = [f"{low} to {high}" for _, low, high in texts]
    rates = [each.adjustment.adjusted.fpr for each, _ in rows]
    columns = [
        *point_columns([(each.model.study, each.adjustment.points[row]) for each, row in rows]),
        marker_column([each.model.curve.name for each, _ in rows]),
        column.text("at", "Covariates", [each.estimate(row).at for each, row in rows]),
        column.text("rule", "Positive if", rules),
        TableColumn("", "Cut-off", tuple(each.cell(row) for each, row in rows), "estimate"),
        *map(column.exported, ("threshold", "lower", "upper"), (values, lower, upper)),
        *map(column.exported, ("cutoff", "interval"), (conditions, limits)),
        column.exported("fpr", rates),
        column.number("", "Specificity", 1 - np.array(rates), "percent"),
        column.number(
            "sensitivity", "Sensitivity", [each.adjustment.adjusted.sensitivity for each, _ in rows], "percent"
        ),
    ]
    aim = "the highest Youden index" if fpr is None else f"a specificity of {rounding.stated_percent(1 - fpr)}"
    footnote = "Tied values may make the specificity higher. The sensitivity is that among all cases."
    return Table("cutoffs", f"Covariate-specific cut-offs for {aim}", columns, footnote=footnote)


def notes(thresholds: Sequence[CovariateCutoffs], fpr: float | None) -> Iterator[Note]:
    if names := [each.model.curve.name for each in thresholds if np.isnan(each.values).any()]:
        text = "At this specificity, the controls were too few to give every cut-off of {names} both limits."
        yield limitation("cut-off limits", Text(text, names=names), columns=names)
    if fpr is None:
        text = "The specificity of the cut-offs was chosen from these data, so their sensitivity is optimistic."
        yield limitation("chosen cut-off", text, advice=Text("To avoid this, give {field.fpr}."))
