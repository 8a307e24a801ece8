"""A marker's distribution at one value of the covariates, for each of a block of resamples."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from roctui.engine.core.arrays import Floats, Ints, running_totals
from roctui.engine.covariates.flexible.model import Scored
from roctui.engine.covariates.placements import GRID, ROUNDING, Placements, count_below
from roctui.engine.models.bayes.mixtures import Mixtures, mixture_area, mixture_curve


@dataclass(frozen=True, eq=False)
class Steps:
    """An empirical distribution: resamples × rising values."""

    values: Floats
    weights: Floats
    noise: float = 0.0  # values this close are tied, since only rounding error parts them
    _quantiles: dict[bytes, Floats] = field(default_factory=dict)  # many covariate values ask for the same ones

    @classmethod
    def of(cls, values: Floats, weights: Floats, noise: float) -> "Steps":
        order = np.argsort(values, axis=1)
        order += values.shape[1] * np.arange(len(values))[:, None]
        return cls(values.take(order), weights.take(order), noise)

    @cached_property
    def _running(self) -> Floats:
        return running_totals(self.weights)

    def place(self, values: Floats, weights: Floats) -> Placements:
        """Resamples × `values`, each among its own resample's steps."""
        width = self.values.shape[1]
        # Searching is three times as fast in rising order, and one resample's order nearly sorts the others.
        order = np.argsort(values[0])
        rising = values.take(order, axis=1)
        unsorted = np.argsort(order)
        row = np.arange(len(values))[:, None]

        def share_above(counts: Ints) -> Floats:
            below = self._running.take(counts.take(unsorted, axis=1) + (width + 1) * row)
            return np.asarray(1 - below / self._running[:, -1:])

        below = count_below(self.values, rising - self.noise)
        high = share_above(below)
        following = self.values.take(np.minimum(below, width - 1) + width * row)
        if not ((following <= rising + self.noise) & (below < width)).any():
            return Placements(high, high, weights)
        return Placements(share_above(count_below(self.values, rising + self.noise, "right")), high, weights)

    def quantile(self, shares: Floats) -> Floats:
        """The least values that have these shares of the subjects at or below them."""
        if (key := shares.tobytes()) not in self._quantiles:
            index = [row[1:].searchsorted((shares - ROUNDING) * row[-1]) for row in self._running]
            self._quantiles[key] = np.take_along_axis(self.values, np.array(index), axis=1)
        return self._quantiles[key]


@dataclass(frozen=True, eq=False)
class Empirical:
    """location + scale × an error that has the distribution of `steps`."""

    steps: Steps
    location: Floats  # resamples × 1, as is the scale
    scale: Floats

    def quantile(self, shares: Floats) -> Floats:
        return self.location + self.scale * self.steps.quantile(shares)

    def place(self, cases: "Empirical") -> Placements:
        values = (cases.location - self.location + cases.scale * cases.steps.values) / self.scale
        return self.steps.place(values, cases.steps.weights)


Distribution = Empirical | Scored | Mixtures  # a normal is a mixture of one


def induced_area(controls: Distribution, cases: Distribution) -> Floats:
    """The chance that a case outranks a control."""
    if isinstance(controls, Mixtures) and isinstance(cases, Mixtures):
        return mixture_area(controls, cases)
    return _placements(controls, cases).area


def induced_curve(controls: Distribution, cases: Distribution) -> Floats:
    """ROC(t) = 1 − F1(F0⁻¹(1 − t)) at each t of `GRID`."""
    if isinstance(controls, Mixtures) and isinstance(cases, Mixtures):
        return mixture_curve(controls, cases, GRID)
    return _placements(controls, cases).curve()


def _placements(controls: Distribution, cases: Distribution) -> Placements:
    if isinstance(controls, Scored) and isinstance(cases, Scored):
        return controls.place(cases)
    assert isinstance(controls, Empirical) and isinstance(cases, Empirical)
    return controls.place(cases)
