"""Weights for a cohort that subjects entered after its time began (Geskus 2011).

A subject is observed at t only after entry and before censoring. The chance of that is proportional to Y(t)/S(t-),
where Y counts those at risk and S is the product-limit estimate of having had no event of any kind. The weight is its
inverse, which without late entry is the usual 1/G(t-).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roctui.engine.core.arrays import Bools, Floats, Ints, quotient, running_totals
from roctui.engine.survival.sums import sum_after, sums_from


@dataclass(frozen=True, eq=False)
class LateEntry:
    """Who is at risk as each row leaves. The rows are sorted by time, and `counts` may have an axis before them."""

    entries: Floats  # a subject is at risk after this time, and not at it
    times: Floats
    has_event: Bools  # of any kind
    counts: Floats

    @cached_property
    def _first_met(self) -> Ints:
        """For each row, the first row that leaves after it has entered."""
        return np.searchsorted(self.times, self.entries, side="right")

    @cached_property
    def _by_entry(self) -> Ints:
        return np.argsort(self.entries)

    def totals(self, values: Floats) -> Floats:
        """For each row, the sum of `values` over itself and the later rows that had entered by its time."""
        entered = np.searchsorted(self.entries[self._by_entry], self.times)
        return np.asarray(values + sum_after(values) - sums_from(values[..., self._by_entry])[..., entered])

    def exposure(self, values: Floats) -> Floats:
        """For each row, the sum of `values` over the earlier rows that left while it was at risk."""
        sums = running_totals(values)
        return np.asarray(sums[..., :-1] - sums[..., self._first_met])

    @cached_property
    def sizes(self) -> Floats:
        return self.totals(self.counts)

    @cached_property
    def survival(self) -> Floats:
        """S just before each row."""
        survived = 1 - quotient(self.counts * self.has_event, self.sizes, 0)
        survival = np.ones(survived.shape)
        np.cumprod(survived[..., :-1], axis=-1, out=survival[..., 1:])
        return survival

    @cached_property
    def weights(self) -> Floats:
        """Of a subject who has an event in each row."""
        return quotient(self.counts.sum(axis=-1, keepdims=True) * self.survival, self.sizes, 0)

    def weight_among(self, event_free: Bools, ended: int) -> Floats:
        """The weight shared by those who are `event_free` at a horizon, by which `ended` rows had left."""
        total = self.counts.sum(axis=-1) * self.survival[..., ended]
        return quotient(total, self.counts @ event_free, 0)[..., None]

    def influence(self, sensitivity: Floats, event_free: Bools, ended: int) -> Floats:
        """The part of an influence function that comes from having estimated S and Y."""
        stakes = self.counts * sensitivity
        # One more subject at risk lowers the weight of each event in that time, and of those at the horizon.
        per_subject = quotient(stakes * ~event_free, self.sizes, 0)
        at_horizon = quotient(stakes @ event_free, self.counts @ event_free, 0)[..., None]
        through_sizes = self.exposure(per_subject) + per_subject + at_horizon * event_free
        # An event lowers S for every later row, and by less when one more subject is at risk.
        per_event = quotient(sum_after(stakes) * self.has_event, self.sizes, 0)
        per_event[..., ended:] = 0
        relief = quotient(per_event * self.counts, self.sizes - self.counts, 0)
        return np.asarray(self.exposure(relief) - per_event - through_sizes)
