"""Where cases fall among like controls, and the curve that this draws (Pepe and Cai 2004)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from roctui.engine.core.arrays import Floats, Ints
from roctui.engine.core.curve import Tally

STEPS = 100
GRID = np.linspace(0, 1, STEPS + 1)
ROUNDING = 1e-9  # shares this close are equal: no sample is large enough to part them, but arithmetic may
NARROWEST_TIE = 1e-6  # a narrower one is drawn as a step, since dividing by its width would lose precision


def count_below(rising: Floats, values: Floats, side: Literal["left", "right"] = "left") -> Ints:
    """Row by row, how many of `rising` lie below each of `values`. On the right side, those equal to it count too."""
    return np.array([row.searchsorted(own, side) for row, own in zip(rising, values, strict=True)])


@dataclass(frozen=True, eq=False)
class Placements:
    """Resamples × cases. A case tied with controls is spread evenly from `low` to `high`."""

    low: Floats  # the share of controls above the case
    high: Floats  # the share above it or tied with it
    weights: Floats

    @cached_property
    def middle(self) -> Floats:
        return self.low if self.low is self.high else (self.low + self.high) / 2

    @cached_property
    def shares(self) -> Floats:
        return np.asarray(self.weights / self.weights.sum(axis=1, keepdims=True))

    @property
    def area(self) -> Floats:
        return np.asarray(np.clip(1 - np.einsum("ij,ij->i", self.middle, self.shares), 0, 1))

    def curve(self) -> Floats:
        """Sensitivity at each false-positive rate of `GRID`."""
        return self.shares_within(STEPS, np.zeros(self.low.shape[1], dtype=np.int64))[:, 0]

    def shares_within(self, steps: int, groups: Ints) -> Floats:
        """Resamples × groups × (steps + 1): the share of all cases in the group and placed by 0, 1/steps, ..."""
        shape = (len(self.low), int(groups.max()) + 1, steps + 1)
        start = ((np.arange(shape[0])[:, None] * shape[1] + groups) * shape[2]).ravel()

        def running(rows: Ints | slice, at: Floats, amounts: Floats) -> Floats:
            cells = start[rows] + np.ceil(at * steps - ROUNDING).astype(np.int64)
            totals = np.bincount(cells, amounts, shape[0] * shape[1] * shape[2]).reshape(shape)
            return np.asarray(np.cumsum(totals, axis=2, out=totals))

        if self.low is self.high:
            return np.clip(running(slice(None), self.low.ravel(), self.shares.ravel()), 0, 1)
        is_tied = self.high - self.low > NARROWEST_TIE
        within = running(slice(None), self.middle.ravel(), np.where(is_tied, 0, self.shares).ravel())
        if len(tied := np.flatnonzero(is_tied)):
            low = self.low.take(tied)
            high = self.high.take(tied)
            slope = self.shares.take(tied) / (high - low)
            fpr = np.linspace(0, 1, steps + 1)
            # A tie's diagonal is a line that starts rising at `low`, less one that starts at `high`.
            for end, sign in ((low, 1), (high, -1)):
                within = within + sign * (fpr * running(tied, end, slope) - running(tied, end, slope * end))
        return np.clip(within, 0, 1)

    def is_within(self, steps: int, cases: Ints) -> Floats:
        """Resamples × `cases` × (steps − 1): 1 if a case without ties is placed by 1/steps, 2/steps, ..., or else 0."""
        first_step = np.ceil(self.low.take(cases, axis=1) * steps - ROUNDING).astype(np.int64)
        stairs = np.triu(np.ones((steps + 1, steps + 1)))[:, 1:-1]
        return np.ascontiguousarray(stairs).take(first_step, axis=0)

    def tally(self) -> Tally:
        """The exact curve, with a level for each step up and one for each stretch between steps."""
        width = self.high - self.low
        is_tied = width > NARROWEST_TIE
        slope = np.divide(self.shares, width, out=np.zeros_like(width), where=is_tied)
        ends = np.hstack([np.where(is_tied, end, self.middle) for end in (self.low, self.high)])
        order = np.argsort(ends, axis=1)
        bends = np.take_along_axis(np.hstack([slope, -slope]), order, axis=1)
        stretches = np.diff(np.take_along_axis(ends, order, axis=1), axis=1, prepend=0, append=1)
        cases, controls = np.zeros((2, len(ends), 2 * ends.shape[1] + 1))
        controls[:, ::2] = stretches
        cases[:, 2::2] = np.maximum(np.cumsum(bends, axis=1), 0) * stretches[:, 1:]
        cases[:, 1::2] = np.take_along_axis(np.tile(np.where(is_tied, 0, self.shares / 2), 2), order, axis=1)
        return Tally(cases, controls)
