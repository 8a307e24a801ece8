"""A cut-off that moves along one marker. Everything that grows with the rows is done once, before the first step."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from roctui.analyses.core.analysis import kind_of
from roctui.analyses.core.declaration import options_of
from roctui.analyses.designs.binary import Binary
from roctui.analyses.designs.selected import NamedCurve
from roctui.analyses.shared.curve_charts import curve_layer
from roctui.analyses.shared.marker_charts import marker_distributions
from roctui.analyses.shared.two_by_two import MEASURES, RuleEstimates
from roctui.analyses.shared.two_valued import is_two_valued
from roctui.analyses.thresholds.cutoff.analysis import Cutoff
from roctui.analyses.thresholds.cutoff.charts import points_layer
from roctui.analyses.thresholds.cutoff.rules import Rule
from roctui.engine.core.sample import Sample
from roctui.engine.thresholds.accuracy import IntervalEstimate, accuracy_at, rules_at
from roctui.engine.thresholds.optimum import landmarks, optima
from roctui.findings import rounding
from roctui.findings.chart import Chart, Layer, guide, roc_chart

CRITERIA = ("youden", "closest", "cost", "sensitivity", "specificity")
TARGETS = ("prevalence", "cost_ratio", "min_sensitivity", "min_specificity")
MOST_STOPS = 200  # with more values than this, a step passes several, so that it can be seen
OPTIONS = options_of(Cutoff)
OUTLINE_POINTS = 400  # more than a terminal has dots across


class Explorer:
    def __init__(self, selection: Mapping[str, Any], named: NamedCurve, targets: Mapping[str, Any]) -> None:
        self.selection = selection
        self.named = named
        self.marker = named.marker
        self.curve = named.curve
        self.levels = len(self.curve.thresholds)
        self.level = selection.get("level", OPTIONS["level"].default)
        self.shape = marker_distributions(named)
        self._outline = self.curve.outline(OUTLINE_POINTS)
        sample = named.sample
        self.is_weighted = sample.is_weighted
        # Intervals for clusters or weights take a pass over the rows, so they wait until a cut-off is kept.
        self.has_intervals = sample.clusters is None and not sample.is_weighted
        self._sample = sample if self.has_intervals else Sample(sample.scores, sample.is_case, sample.counts)
        self.retarget(targets)
        self._move(self.optima["youden"][0], "youden")

    def retarget(self, targets: Mapping[str, Any]) -> None:
        """Find the optima for another prevalence, cost ratio or floor. What is absent takes its default."""
        coerced = {name: OPTIONS[name].coerce(targets.get(name)) for name in TARGETS}
        analyses = {name: self._analysis(coerced, criterion=name) for name in CRITERIA}
        self.targets = coerced
        self.optima: dict[str, list[int]] = {
            name: optima(self.curve, analysis.criteria(self.named)[name]).tolist()
            for name, analysis in analyses.items()
        }
        marks = range(1, self.levels + 1) if self.levels <= MOST_STOPS else landmarks(self.curve, MOST_STOPS // 4)[1:]
        self._stops = sorted({1, *map(int, marks), *(best[0] for best in self.optima.values() if best)})

    def _analysis(self, targets: Mapping[str, Any], **choice: Any) -> Cutoff:
        honoured = {name: value for name, value in targets.items() if OPTIONS[name].applies(choice)}
        return Cutoff(**self.selection, **honoured, **choice)

    def _move(self, vertex: int, criterion: str = "") -> None:
        self.vertex = min(max(vertex, 1), self.levels)
        self.criterion = criterion
        self.rule = Rule.observed(self.named, self.vertex)

    def step(self, steps: int) -> None:
        """Toward higher values of the marker, or lower ones if negative."""
        onward = -self.marker.sign * steps
        index = bisect_right(self._stops, self.vertex) - 1 if onward > 0 else bisect_left(self._stops, self.vertex)
        self._move(self._stops[min(max(index + onward, 0), len(self._stops) - 1)])

    def nudge(self, values: int) -> None:
        """By single observed values."""
        self._move(self.vertex - self.marker.sign * values)

    def jump(self, criterion: str) -> bool:
        """To a criterion's optimum, or to the next of those that tie. False if no cut-off meets it."""
        if best := self.optima[criterion]:
            self._move(best[bisect_right(best, self.vertex) % len(best)], criterion)
        return bool(best)

    def state(self, text: str) -> None:
        """To a typed value, which need not have been observed."""
        self.rule = Rule.stated(self.named, text)
        self.vertex = self.rule.vertex
        self.criterion = ""

    def point(self, fraction: float) -> None:
        """To the stop nearest to this fraction of the way along the axis."""
        self._move(min(self._stops, key=lambda stop: abs(self.along(stop) - fraction)))

    def along(self, vertex: int | None = None) -> float:
        """How far along the distributions' axis a vertex lies, or the present rule. Among bars it is between two."""
        if self.shape.levels is not None:
            positive = (self.vertex if vertex is None else vertex) / self.levels
            return positive if self.marker.lower else 1 - positive
        score = self.rule.score if vertex is None else self.curve.thresholds[vertex - 1]
        low, high = self.shape.x[[0, -1]]
        return float((self.shape.place(np.array(self.marker.sign * score)) - low) / (high - low))

    @property
    def accuracy(self) -> RuleEstimates:
        prevalence = self.targets["prevalence"]
        table = accuracy_at(self._sample, self.vertex, self.level, prevalence)
        if not self.has_intervals:
            values = rules_at(self.curve, np.array(self.vertex), prevalence)
            measures = {name: IntervalEstimate(float(values[name]), np.nan, np.nan) for name in MEASURES}
            table = replace(table, measures=measures)
        return RuleEstimates.of(table, self.level, marker=self.named.name, prevalence=prevalence)

    @property
    def met(self) -> list[str]:
        """The criteria by which the present cut-off is best."""
        return [name for name, best in self.optima.items() if self.vertex in best]

    def chart(self, *, crosshair: bool) -> Chart:
        x = float(self.curve.fpr[self.vertex])
        y = float(self.curve.tpr[self.vertex])
        layers = [guide((0, x), (y, y)), guide((x, x), (0, y))] if crosshair else []
        layers.append(Layer("line", *self._outline))
        layers.append(Layer("points", np.array([x]), np.array([y]), series=1))
        chart = roc_chart("roc", "ROC curve", layers)
        label = f"Sensitivity (AUC {rounding.number(float(self.curve.area))})"
        return replace(chart, y=replace(chart.y, label=label))

    def figure(self) -> Chart:
        """The curve and the present cut-off with their labels, for an image file."""
        point = points_layer(self.named, [self.rule], 1, self.rule.label, with_values=True)
        return roc_chart("roc", "Cut-off on the ROC curve", [curve_layer(self.named, 0), point])

    def parameters(self) -> dict[str, Any]:
        """Of the analysis that keeps this cut-off. An optimum is kept as one, so that it is corrected for optimism."""
        criterion = self.criterion or "youden"
        chosen = [1] if is_two_valued(self.named) else self.optima[criterion]
        if chosen == [self.vertex] and self.rule.score == self.curve.thresholds[self.vertex - 1]:
            return self._analysis(self.targets, criterion=criterion).parameters()
        return self._analysis(self.targets, at=(self.rule.short_text,)).parameters()


def starting_point(analysis: str, parameters: Mapping[str, Any]) -> dict[str, Any] | None:
    """What the explorer takes from a result, or None if `cutoff` could not select the same subjects.

    That excludes a result with covariates, say. Only a cut-off's own result also hands on its criterion.
    """
    kind = kind_of(analysis)
    if not issubclass(kind, Binary) or not (parameters.get("markers") or parameters.get("case_column")):
        return None
    if analysis == Cutoff.name:
        return dict(parameters)
    shared = {}
    for name, option in options_of(kind).items():
        if name in OPTIONS and (option.selects or option.carries_over):
            shared[name] = parameters.get(name)
        elif option.selects and option.coerce(parameters.get(name)) != option.default:
            return None
    return shared


def explorers(
    frame: pd.DataFrame, parameters: Mapping[str, Any], progress: Callable[[float], None] = lambda done: None
) -> list[Explorer]:
    """One for each curve that another analysis's `parameters` select, each starting at its cut-off if it has one.

    Each marker uses all of its own rows, as it will when its cut-off is kept. Validation rows stay unseen.
    """
    shared = [name for name, option in options_of(Cutoff).items() if option.selects or option.carries_over]
    selection = {name: parameters[name] for name in shared if parameters.get(name)}
    curves = _curves(selection, frame)
    singles = {named.marker.column: _alone(named) for named in curves}
    models: list[Explorer] = []
    if len(singles) == 1:
        models = [Explorer(selection, named, parameters) for named in curves]
    else:
        for index, changes in enumerate(singles.values()):
            progress(index / len(singles))
            alone = selection | changes
            models += [Explorer(alone, named, parameters) for named in _curves(alone, frame)]
    for explorer in models:
        if parameters.get("at"):
            explorer.state(parameters["at"][0])
        elif parameters.get("criterion") in CRITERIA[1:]:
            explorer.jump(parameters["criterion"])
    return models


def _curves(selection: Mapping[str, Any], frame: pd.DataFrame) -> list[NamedCurve]:
    analysis = Cutoff(**selection)
    return analysis.select_cohorts(analysis.columns(frame)).training.curves


def _alone(named: NamedCurve) -> dict[str, list[str]]:
    name = named.marker.column
    return {"markers": [name], "outcome": [named.group.outcome.column], "lower": [name] if named.marker.lower else []}
