"""Cox's (1972) proportional hazards model, with Efron's (1977) handling of tied events.

    likelihood = PartialLikelihood(RiskSets(times, is_event, entries), counts=counts)
    fit = fit_cox(design, likelihood)
    fit.coefficients, fit.covariance, fit.robust_covariance(clusters)

A likelihood holds the sorting, so it serves any number of designs. Each step of a fit is linear in the rows.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from roctui.engine.core.arrays import Bools, Floats, Ints, running_totals
from roctui.engine.models.newton import DEPENDENT, climb, independent_of
from roctui.engine.models.risk_sets import RiskSets

LOWEST_LOG_HAZARD = -600  # relative to the highest; the hazard's reciprocal can still be summed


@dataclass(frozen=True, eq=False)
class EfronSteps:
    """Tied events are taken in turn, one step for each, and the risk set loses an equal part of all of them."""

    time: Ints  # each step's place among the event times
    first: Ints  # for each event time, its first step
    lost: Floats  # the proportion of the tied events that has left the risk set
    weight: Floats  # the mean weight of the tied events

    def by_time(self, values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values, self.first, axis=-1))


@dataclass(frozen=True, eq=False)
class PartialLikelihood:
    """`weights` are case weights, as in R's coxph. A row with a count is the same as that many rows.

    A weight of zero excludes a row. The weights may have an axis before the rows, for several subsets of them at once.
    """

    risk_sets: RiskSets
    weights: Floats | None = None
    counts: Ints | Floats | None = None

    @cached_property
    def sizes(self) -> Floats:
        """The subjects that each row stands for."""
        return np.ones(len(self.risk_sets.times)) if self.counts is None else self.counts.astype(float)

    @cached_property
    def masses(self) -> Floats:
        """Each row's whole weight."""
        return self.sizes if self.weights is None else self.sizes * self.weights

    @cached_property
    def steps(self) -> EfronSteps:
        sets = self.risk_sets
        most = np.maximum(sets.in_events(self.sizes).round().astype(np.int64), 1)
        time = np.repeat(np.arange(len(most)), most)
        first = np.cumsum(most) - most
        turn = np.arange(len(time)) - first[time]
        tied = sets.in_events(self.sizes * (self.masses > 0))[..., time]
        is_taken = turn < tied
        divisor = np.maximum(tied, 1)
        return EfronSteps(
            time, first, is_taken * turn / divisor, is_taken * sets.in_events(self.masses)[..., time] / divisor
        )

    def in_steps(self, values: Floats) -> Floats:
        """The total of the rows' `values` in the risk set of each step."""
        steps = self.steps
        totals = self.risk_sets.at_risk(values)
        if len(steps.time) == len(steps.first):
            return totals
        tied = self.risk_sets.in_events(values)
        return np.asarray(totals.take(steps.time, axis=-1) - steps.lost * tied.take(steps.time, axis=-1))

    def at(self, predictor: Floats) -> "CoxTerms":
        return CoxTerms(self, predictor)


class CoxTerms:
    """The partial likelihood and its derivatives at one linear predictor."""

    def __init__(self, likelihood: PartialLikelihood, predictor: Floats) -> None:
        self.likelihood = likelihood
        self._sets = likelihood.risk_sets
        self._steps = likelihood.steps
        self._highest = predictor.max(axis=-1, keepdims=True)
        self._log_hazards = np.maximum(predictor - self._highest, LOWEST_LOG_HAZARD)
        self._hazards: Floats = np.exp(self._log_hazards)
        self._weighted_hazards = likelihood.masses * self._hazards
        totals = self.likelihood.in_steps(self._weighted_hazards)
        # Only a step that has no weight, or the rounding of late entries' subtraction, leaves an empty risk set.
        self._totals = np.where(totals > 0, totals, 1.0)

    @property
    def log_likelihood(self) -> Floats:
        of_events = np.sum(self.likelihood.masses * self._sets.is_event * self._log_hazards, axis=-1)
        return np.asarray(of_events - np.sum(self._steps.weight * np.log(self._totals), axis=-1))

    @cached_property
    def expected(self) -> Floats:
        """The events expected of one subject in each row."""
        return self._hazards * self._over_steps(self._steps.weight / self._totals)

    @property
    def slopes(self) -> Floats:
        """The derivative of the log-likelihood in each row's predictor: its weight times its martingale residual."""
        return np.asarray(self.likelihood.masses * (self._sets.is_event - self.expected))

    def means(self, columns: Floats) -> Floats:
        """For columns × rows, each column's mean in the risk set of each step, weighted by the hazards."""
        if self._totals.ndim == 1:
            return self.likelihood.in_steps(columns * self._weighted_hazards) / self._totals
        sums = self.likelihood.in_steps(columns[:, None] * self._weighted_hazards)
        return np.moveaxis(sums / self._totals, 0, 1)

    def information(self, design: Floats, emphasis: Floats | None = None) -> Floats:
        """`emphasis` multiplies what each step adds, as when an effect changes with time."""
        columns = np.ascontiguousarray(design.T)
        means = self.means(columns)
        expected = self.expected if emphasis is None else self.expected_of(emphasis)
        step_weights = self._steps.weight if emphasis is None else self._steps.weight * emphasis
        squares = (columns * (self.likelihood.masses * expected)[..., None, :]) @ design
        return np.asarray(squares - (means * step_weights[..., None, :]) @ means.mT)

    def expected_of(self, values: Floats) -> Floats:
        """For one subject in each row, the sum of the steps' `values`, each times the events expected of it then."""
        return self._hazards * self._over_steps(values * self._steps.weight / self._totals)

    def score_residuals(self, design: Floats, emphasis: Floats | None = None) -> Floats:
        """Rows × columns: what one subject of weight 1 in each row adds to the score (Lin and Wei 1989)."""
        steps = self._steps
        if emphasis is None:
            emphasis = np.ones(len(steps.time))
        means = self.means(design.T)
        weight_by_time = steps.by_time(steps.weight)
        mean_by_time = steps.by_time(means * steps.weight) / np.where(weight_by_time > 0, weight_by_time, 1)
        observed = (design.T - self._sets.at_event(mean_by_time)) * self._sets.at_event(emphasis[steps.first])
        expected = design.T * self.expected_of(emphasis) - self.expected_of(means * emphasis)
        return np.asarray((observed - expected).T)

    def log_baseline(self, times: Floats) -> Floats:
        """The log of Breslow's (1972) cumulative hazard by each time, for a linear predictor of zero."""
        at_risk = self._sets.at_risk(self._weighted_hazards)
        increments = self._sets.in_events(self.likelihood.masses) / np.where(at_risk > 0, at_risk, 1.0)
        passed = np.searchsorted(self._sets.event_times, times, side="right")
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(running_totals(increments)[passed]) - self._highest[0])

    def _over_steps(self, values: Floats) -> Floats:
        """For each row, the total of the steps' `values`, each times the part of the row that was then at risk."""
        steps = self._steps
        if len(steps.time) == len(steps.first):
            return self._sets.while_at_risk(values)
        whole = self._sets.while_at_risk(steps.by_time(values))
        return whole - self._sets.at_event(steps.by_time(values * steps.lost))


@dataclass(frozen=True, eq=False)
class CoxFit:
    likelihood: PartialLikelihood
    centred: Floats  # the design, less `centre`
    centre: Floats
    coefficients: Floats
    is_diverging: Bools  # for each coefficient, whether the likelihood rises for ever as it goes to infinity

    @property
    def is_monotone(self) -> bool:
        """The likelihood has no maximum, so the coefficients only point the way that it rises."""
        return bool(self.is_diverging.any())

    @cached_property
    def terms(self) -> CoxTerms:
        return self.likelihood.at(self.centred @ self.coefficients)

    @property
    def log_likelihood(self) -> float:
        return float(self.terms.log_likelihood)

    @cached_property
    def covariance(self) -> Floats:
        """The inverse of the information."""
        return np.asarray(np.linalg.inv(self.terms.information(self.centred)))

    @cached_property
    def influence(self) -> Floats:
        """Rows × columns: how far one more subject like each row, with its weight, would move the coefficients."""
        weights = self.likelihood.weights
        residuals = self.terms.score_residuals(self.centred)
        return np.asarray((residuals if weights is None else residuals * weights[:, None]) @ self.covariance)

    def robust_covariance(self, clusters: Ints | None = None) -> Floats:
        """The sandwich estimate of Lin and Wei (1989). `clusters` number the rows' clusters from zero."""
        totals = self.influence * self.likelihood.sizes[:, None]
        if clusters is None:
            return np.asarray(totals.T @ self.influence)
        by_cluster = np.array([np.bincount(clusters, column) for column in totals.T])
        return np.asarray(by_cluster @ by_cluster.T)


def estimable_columns(design: Floats, likelihood: PartialLikelihood) -> Bools:
    """Whether each column varies within the risk sets, in a way that the columns before it do not."""
    centred = design - design.mean(axis=0)
    terms = likelihood.at(np.zeros(len(design)))
    information = terms.information(centred)
    # The information is a difference of two sums, so that of a constant is rounding, and seldom exactly zero.
    varies = np.diag(information) > DEPENDENT * ((likelihood.masses * terms.expected) @ centred**2)
    return independent_of(information * np.outer(varies, varies))


def fit_cox(design: Floats, likelihood: PartialLikelihood, start: Floats | None = None) -> CoxFit:
    """`design` is rows × columns, with no intercept. Its columns must be estimable."""
    centre = design.mean(axis=0)
    centred = design - centre
    # Newton's step is found by least squares, which would take a column on a tiny scale for a constant.
    scales = np.abs(centred).mean(axis=0)
    scales[scales == 0] = 1
    scaled = np.asfortranarray(centred / scales)

    @lru_cache(maxsize=1)  # the derivatives are wanted where the likelihood has just been found
    def terms_at(*coefficients: float) -> CoxTerms:
        return likelihood.at(scaled @ np.array(coefficients))

    def objective(coefficients: Floats) -> float:
        return float(terms_at(*coefficients.tolist()).log_likelihood)

    def derivatives(coefficients: Floats) -> tuple[Floats, Floats]:
        terms = terms_at(*coefficients.tolist())
        return terms.slopes @ scaled, terms.information(scaled)

    def is_out_of_range(coefficients: Floats) -> bool:
        predictor = scaled @ coefficients
        return bool(predictor[likelihood.risk_sets.event_rows].min() - predictor.max() < LOWEST_LOG_HAZARD / 2)

    summit = climb(objective, derivatives, scaled, None if start is None else start * scales, is_out_of_range)
    return CoxFit(likelihood, centred, centre, summit.coefficients / scales, summit.is_diverging)
