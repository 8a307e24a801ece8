"""A Cox model of censoring on the markers, for the weights of Blanche, Dartigues and Jacqmin-Gadda (2013).

Ties are treated as by Efron (1977). Every array may have an axis of models before its rows, so that a screen fits one
model for each of its markers at once, which `engine.models.cox` cannot do.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from roctui.engine.core.arrays import Bools, Floats, Ints, quotient, running_totals
from roctui.engine.survival.sums import sum_before, sums_from

MOST_STEPS = 30
CONVERGED = 1e-9  # twice the gain in log-likelihood that one more step would bring
LONGEST_STEP = 2.0  # in the log hazard of any subject, so that Newton's method does not overshoot
RIDGE = 1e-8  # keeps the information invertible where two markers rank the subjects alike


@dataclass(frozen=True, eq=False)
class Censorings:
    """The censored rows, and who was at risk of each. Events come first at a tied time, and so are not."""

    times: Floats
    is_censored: Bools  # in the period that is modelled
    counts: Floats
    entries: Floats | None = None

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.is_censored)

    @cached_property
    def sizes(self) -> Floats:
        return self.counts[..., self.rows]

    @cached_property
    def _ties(self) -> tuple[Ints, Ints]:
        """For each censoring, where those of its time start and end among the censorings."""
        times = self.times[self.rows]
        return np.searchsorted(times, times), np.searchsorted(times, times, side="right")

    def tied_sums(self, values: Floats) -> Floats:
        starts, ends = self._ties
        sums = running_totals(values)
        return np.asarray(sums[..., ends] - sums[..., starts])

    def tied_means(self, values: Floats) -> Floats:
        return quotient(self.tied_sums(self.sizes * values), self.tied_sums(self.sizes), 0)

    @cached_property
    def _gone(self) -> Floats:
        """The proportion of its ties that Efron takes to have left before each censoring."""
        before = sum_before(self.sizes)
        position = before - before[..., self._ties[0]] + (self.sizes - 1) / 2
        return quotient(position, self.tied_sums(self.sizes), 0)

    def at_risk(self, values: Floats) -> Floats:
        """For each censoring, the sum of `values` over the rows that were at risk of it."""
        sums = sums_from(values)
        starts, ends = self._ties
        with_ties = sums[..., self.rows[starts]]
        without_ties = sums[..., self.rows[ends - 1] + 1]
        totals: Floats = with_ties - self._gone * (with_ties - without_ties)
        if self.entries is not None:
            by_entry = np.argsort(self.entries)
            entered = np.searchsorted(self.entries[by_entry], self.times[self.rows])
            totals -= sums_from(values[..., by_entry])[..., entered]
        return totals

    def exposure(self, values: Floats) -> Floats:
        """For each row, the sum of `values` over the censorings that it was at risk of."""
        met = np.cumsum(self.is_censored)
        met[self.rows] = self._ties[1]
        totals = running_totals(values)
        exposure = totals[..., met]
        if self.entries is not None:
            exposure -= totals[..., np.searchsorted(self.times[self.rows], self.entries, side="right")]
        exposure[..., self.rows] -= self.tied_sums(values * self._gone)
        return exposure


@dataclass(frozen=True, eq=False)
class CensoringModel:
    censorings: Censorings
    terms: Floats  # terms × rows, each from -1 to 1, with any axis of models between the two
    coefficients: Floats

    @classmethod
    def null(cls, censorings: Censorings, terms: Floats) -> "CensoringModel":
        return cls(censorings, terms, np.zeros(terms.shape[:-1]))

    def fitted(self) -> "CensoringModel":
        """By Newton's method. A coefficient that grows without bound leaves weights that converge all the same."""
        model = self
        for _ in range(MOST_STEPS):
            step = model._solve(model.score)
            if np.sum(step * model.score, axis=0).max() < CONVERGED:
                break
            shortening = np.maximum(np.abs(step).sum(axis=0) / LONGEST_STEP, 1)
            model = replace(model, coefficients=model.coefficients + step / shortening)
        return model

    @cached_property
    def relative_hazards(self) -> Floats:
        return np.asarray(np.exp(np.sum(self.coefficients[..., None] * self.terms, axis=0)))

    @cached_property
    def _row_hazards(self) -> Floats:
        return self.censorings.counts * self.relative_hazards

    @cached_property
    def _unit_steps(self) -> Floats:
        """What one subject's censoring adds to the baseline cumulative hazard."""
        return quotient(np.ones(1), self.censorings.at_risk(self._row_hazards), 0)

    @cached_property
    def _steps(self) -> Floats:
        return self.censorings.sizes * self._unit_steps

    @cached_property
    def _means(self) -> Floats:
        """Of each term among those at risk of each censoring."""
        return self.censorings.at_risk(self._row_hazards * self.terms) * self._unit_steps

    @cached_property
    def cumulative_hazards(self) -> Floats:
        """Of censoring, for one subject in each row, up to that row's end or to the horizon."""
        return self.relative_hazards * self.censorings.exposure(self._steps)

    @property
    def hazards_by_horizon(self) -> Floats:
        return np.asarray(self.relative_hazards * self._steps.sum(axis=-1, keepdims=True))

    @cached_property
    def score(self) -> Floats:
        censorings = self.censorings
        return np.asarray(np.sum(censorings.sizes * (self.terms[..., censorings.rows] - self._means), axis=-1))

    @cached_property
    def information(self) -> Floats:
        """Terms × terms, after any axis of models."""
        products = "a...i,b...i->...ab"
        squares = np.einsum(products, self.censorings.counts * self.cumulative_hazards * self.terms, self.terms)
        return np.asarray(squares - np.einsum(products, self.censorings.sizes * self._means, self._means))

    @cached_property
    def _covariance(self) -> Floats:
        return np.asarray(np.linalg.inv(self.information + RIDGE * np.eye(len(self.terms))))

    def _solve(self, totals: Floats) -> Floats:
        return np.asarray(np.einsum("...ab,b...->a...", self._covariance, totals))

    @cached_property
    def score_residuals(self) -> Floats:
        """What one subject in each row adds to the score."""
        censorings = self.censorings
        residuals = self.relative_hazards * censorings.exposure(self._steps * self._means)
        residuals -= self.cumulative_hazards * self.terms
        residuals[..., censorings.rows] += self.terms[..., censorings.rows] - censorings.tied_means(self._means)
        return residuals

    @property
    def leverages(self) -> Floats:
        """How much the log weight of one subject in each row would rise, were the model fitted without it."""
        residuals = np.moveaxis(self.score_residuals, 0, -2)
        through_coefficients = np.sum(residuals * (self._covariance @ residuals), axis=-2)
        through_baseline = self.relative_hazards**2 * self.censorings.exposure(self._steps * self._unit_steps)
        return np.asarray(through_coefficients + through_baseline)

    def influence(self, sensitivity: Floats) -> Floats:
        """The part of an influence function that comes from having estimated the baseline and the coefficients.

        `sensitivity` is the estimate's derivative in the log of one subject's weight, and is zero in censored rows.
        """
        censorings = self.censorings
        weighted = censorings.counts * sensitivity
        # A censoring raises the log weight of every later row, in proportion to that row's relative hazard.
        stakes = sums_from(weighted * self.relative_hazards)[..., censorings.rows]
        influence = -self.relative_hazards * censorings.exposure(stakes * self._steps * self._unit_steps)
        influence[..., censorings.rows] += stakes * censorings.tied_means(self._unit_steps)
        slopes = np.sum(weighted * self.cumulative_hazards * self.terms, axis=-1)
        slopes -= np.sum(stakes * self._steps * self._means, axis=-1)
        return np.asarray(influence + np.sum(self._solve(slopes)[..., None] * self.score_residuals, axis=0))
