"""A cut-off at a horizon: its accuracy, its choice, and the optimism of that choice."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from roctui.engine.core.arrays import Bools, Floats, Ints, quotient
from roctui.engine.core.curve import Curve, Tally
from roctui.engine.core.plan import Plan, in_blocks
from roctui.engine.inference.area import critical_z
from roctui.engine.survival.censoring import AtHorizon
from roctui.engine.survival.intervals import SUMMING_ERROR
from roctui.engine.survival.sample import RankedMarker
from roctui.engine.thresholds.accuracy import IntervalEstimate, Proportion
from roctui.engine.thresholds.optimum import Criterion

# Resamples choose among the cut-offs at these percentiles of either class, so their cost does not grow with the rows.
# In a small sample that is every value. In a large one the optimism is a small part of the standard error.
PERCENTILES = np.linspace(0, 1, 101)
LARGE_BIN = 50  # a Poisson count with so large a mean is all but normal, and a normal is far quicker to draw
MOST_CLUSTERS = 500  # more are dealt into this many sets, which are drawn whole and vary just as much


@dataclass(frozen=True)
class TimedAccuracy:
    """The accuracy of one rule at a horizon."""

    sensitivity: Proportion
    specificity: Proportion
    ppv: Proportion
    npv: Proportion
    incidence: float
    modelled: "TimedAccuracy | None" = None  # under a Cox model of censoring, where the data only hint at one

    @property
    def youden(self) -> float:
        return self.sensitivity.value + self.specificity.value - 1

    def measures(self, level: float) -> dict[str, IntervalEstimate]:
        """With Clopper-Pearson intervals at the effective sample sizes (Korn and Graubard 1998)."""
        shares = {"sensitivity": self.sensitivity, "specificity": self.specificity, "ppv": self.ppv, "npv": self.npv}
        measures = {name: share.measure(level) for name, share in shares.items()}
        if self.modelled is None:
            return measures
        return {name: _including(measures[name], other) for name, other in self.modelled.measures(level).items()}

    def less(self, optimism: "RateOptimism") -> "TimedAccuracy":
        """Corrected for optimism. The predictive values follow from the corrected rates by Bayes's rule."""
        sensitivity = float(np.clip(self.sensitivity.value - optimism.sensitivity, 0, 1))
        specificity = float(np.clip(self.specificity.value - optimism.specificity, 0, 1))
        cases = self.incidence * np.array([sensitivity, 1 - sensitivity])
        controls = (1 - self.incidence) * np.array([1 - specificity, specificity])
        risk_if_positive, risk_if_negative = quotient(cases, cases + controls).tolist()
        return TimedAccuracy(
            sensitivity=Proportion(sensitivity, self.sensitivity.size),
            specificity=Proportion(specificity, self.specificity.size),
            ppv=Proportion(risk_if_positive, self.ppv.size),
            npv=Proportion(1 - risk_if_negative, self.npv.size),
            incidence=self.incidence,
            modelled=self.modelled.less(optimism) if self.modelled else None,
        )


def _including(measure: IntervalEstimate, other: IntervalEstimate) -> IntervalEstimate:
    return replace(measure, lower=min(measure.lower, other.lower), upper=max(measure.upper, other.upper))


@dataclass(frozen=True)
class RateOptimism:
    sensitivity: float
    specificity: float


def accuracy_by(
    horizon: AtHorizon, is_positive: Bools, level: float = 0.95, doubt: AtHorizon | None = None
) -> TimedAccuracy:
    """The intervals include those under the weights of `doubt`."""
    return TimedAccuracy(
        sensitivity=weighted_share(horizon, is_positive, horizon.is_case, level),
        specificity=weighted_share(horizon, ~is_positive, horizon.is_control, level),
        ppv=weighted_share(horizon, horizon.is_case, is_positive, level),
        npv=weighted_share(horizon, horizon.is_control, ~is_positive, level),
        incidence=float(np.average(horizon.is_case, weights=horizon.histories.counts * horizon.weights)),
        modelled=accuracy_by(doubt, is_positive, level) if doubt else None,
    )


def weighted_share(horizon: AtHorizon, hits: Bools, among: Bools | None = None, level: float = 0.95) -> Proportion:
    """A weighted proportion, with the size of a simple sample that would be as precise (Korn and Graubard 1998)."""
    histories = horizon.histories
    estimate = horizon.mean(hits, among)
    value = estimate.value
    if math.isnan(value):
        return Proportion(value, 0)
    units = horizon.effective_size(horizon.weights > 0 if among is None else among)
    if min(value, 1 - value) < SUMMING_ERROR:
        return Proportion(float(round(value)), units)
    # The plain sum of squares, so that without censoring the size is the number of subjects.
    variance = float(np.sum(histories.by_unit(estimate.influence) ** 2))
    if histories.clusters is None:
        return Proportion(value, value * (1 - value) / variance)
    # Clusters are never taken to be better than independent rows, and their variance has few degrees of freedom.
    variance = max(variance, float(histories.counts @ estimate.influence**2))
    degrees = max(units - 1, 1)
    variance *= (degrees + 1) / degrees * float(stdtrit(degrees, (1 + level) / 2) / critical_z(level)) ** 2
    return Proportion(value, value * (1 - value) / variance)


def best_vertices(curve: Curve, criterion: Criterion) -> Ints:
    """Every tied best vertex, strictest first. There is none if no value meets the floor."""
    return np.flatnonzero(_is_best(curve, criterion)) + 1


def _is_best(tally: Tally, criterion: Criterion) -> Bools:
    """For each level, whether it is a best cut-off among the values that a case or a control has."""
    is_candidate = tally.cases + tally.controls > 0
    if not criterion.is_floor:
        return _is_least(criterion.loss(tally)[..., 1:], is_candidate)
    misses = 1 - tally.tpr[..., 1:]
    alarms = tally.fpr[..., 1:]
    floored, free = (misses, alarms) if criterion.kind == "sensitivity" else (alarms, misses)
    meets_floor = floored <= 1 - float(criterion.value) + SUMMING_ERROR
    return _is_least(floored, _is_least(free, is_candidate & meets_floor))


def _is_least(loss: Floats, among: Bools) -> Bools:
    least = loss.min(axis=-1, keepdims=True, where=among, initial=np.inf)
    return np.asarray(among & (loss <= least + SUMMING_ERROR))


def optimism_of(marker: RankedMarker, horizon: AtHorizon, criterion: Criterion, plan: Plan) -> RateOptimism:
    """Choose again in each resample, and try that choice on the data (Harrell, Lee and Mark 1996).

    Subjects keep their censoring weights. They, or their clusters, are drawn with Poisson frequencies (Hanley and
    MacGibbon 2006).
    """
    curve = marker.curve(horizon)
    percentiles = [np.searchsorted(rate, PERCENTILES) for rate in (curve.tpr, curve.fpr)]
    vertices = np.unique(np.concatenate([*percentiles, [len(curve.thresholds)]]))
    draw = _subject_draws if horizon.histories.clusters is None else _cluster_draws
    drawn = draw(marker, horizon, vertices)
    true_tpr = curve.tpr[vertices]
    true_fpr = curve.fpr[vertices]

    def choose(rng: np.random.Generator, size: int) -> Floats:
        drawn_cases, drawn_controls = drawn(rng, size)
        has_both = drawn_cases.any(axis=1) & drawn_controls.any(axis=1)
        tally = Tally(drawn_cases[has_both], drawn_controls[has_both])
        resamples, levels = np.nonzero(_is_best(tally, criterion))
        best = levels + 1
        gained = tally.tpr[resamples, best] - true_tpr[best]
        spared = true_fpr[best] - tally.fpr[resamples, best]
        share = 1 / np.bincount(resamples)[resamples]  # the tied optima of a resample count as one
        return np.column_stack([share, gained, spared])

    choices = in_blocks(plan, len(vertices), choose)
    shares = choices[:, 0]
    sensitivity, specificity = quotient(shares @ choices[:, 1:], shares.sum()).tolist()
    return RateOptimism(sensitivity, specificity)


# Gives, for so many resamples, the weight of the cases and that of the controls between neighbouring cut-offs.
_Draws = Callable[[np.random.Generator, int], list[Floats]]


def _subject_draws(marker: RankedMarker, horizon: AtHorizon, vertices: Ints) -> _Draws:
    classes = [
        _WeightedBins.of(marker, horizon, each, vertices) for each in (horizon.case_weights, horizon.control_weights)
    ]
    return lambda rng, size: [bins.draw(rng, size) for bins in classes]


def _cluster_draws(marker: RankedMarker, horizon: AtHorizon, vertices: Ints) -> _Draws:
    histories = horizon.histories
    assert histories.clusters is not None
    sets = histories.clusters % MOST_CLUSTERS
    bins = np.searchsorted(vertices, marker.level, side="right") - 1
    totals = np.zeros((2, sets.max() + 1, len(vertices) - 1))
    np.add.at(totals[0], (sets, bins), histories.counts * horizon.case_weights)
    np.add.at(totals[1], (sets, bins), histories.counts * horizon.control_weights)
    return lambda rng, size: list(rng.poisson(1, (size, totals.shape[1])) @ totals)


@dataclass(frozen=True, eq=False)
class _WeightedBins:
    """One class between neighbouring cut-offs, as equally weighted subjects with the same mean and variance."""

    sizes: Floats
    weights: Floats

    @classmethod
    def of(cls, marker: RankedMarker, horizon: AtHorizon, weights: Floats, vertices: Ints) -> "_WeightedBins":
        weighted = horizon.histories.counts * weights
        totals = np.add.reduceat(marker.sums(weighted), vertices[:-1])
        squares = np.add.reduceat(marker.sums(weighted * weights), vertices[:-1])
        return cls(quotient(totals**2, squares, 0), quotient(squares, totals, 0))

    def draw(self, rng: np.random.Generator, size: int) -> Floats:
        is_large = self.sizes >= LARGE_BIN
        large = self.sizes[is_large]
        counts = np.empty((size, len(self.sizes)))
        counts[:, ~is_large] = rng.poisson(self.sizes[~is_large], (size, len(self.sizes) - len(large)))
        counts[:, is_large] = large + np.sqrt(large) * rng.standard_normal((size, len(large)), dtype=np.float32)
        return counts * self.weights
