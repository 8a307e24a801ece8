"""Inverse probability of censoring weights, and their part in the error of whatever is estimated with them.

The rows are sorted by time, with events before censorings at a tied time. The Kaplan-Meier product can then be taken
row by row, and every step is a cumulative sum.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from roctui.engine.core.arrays import Bools, Floats, Ints, quotient
from roctui.engine.survival.entry import LateEntry
from roctui.engine.survival.sums import cluster_totals, sum_after, sum_before

# How a follow-up ended, numbered in the order that they take at a tied time.
EVENT = 0
COMPETING = 1
CENSORED = 2

# Where the weights come from: Kaplan and Meier's estimate, a Cox model on the markers, or whichever the data call for.
CensoringChoice = Literal["auto", "km", "cox"]


@dataclass(frozen=True, eq=False)
class Linearised:
    """An estimate with its influence function: how far one more subject like each row would move it."""

    value: float
    influence: Floats


@dataclass(frozen=True, eq=False)
class Histories:
    """How long each row was followed and how that ended, sorted by time and then by ending.

    `counts` may have an axis before the rows, for several subsets of them at once. Each subset has its own weights.
    """

    times: Floats
    endings: Ints
    counts: Floats  # how many subjects each row stands for; zero excludes it
    entries: Floats | None = None  # with late entry, the times after which the rows were at risk
    clusters: Ints | None = None  # 0, 1, 2, ...
    censoring: CensoringChoice = "auto"

    def taken(self, rows: Ints, counts: Floats) -> "Histories":
        """Some of the rows, still in the order of time, with new counts. Every cluster must keep a row."""
        entries = None if self.entries is None else self.entries[rows]
        clusters = None if self.clusters is None else self.clusters[rows]
        return Histories(self.times[rows], self.endings[rows], counts, entries, clusters, self.censoring)

    @cached_property
    def late_entry(self) -> LateEntry | None:
        if self.entries is None:
            return None
        return LateEntry(self.entries, self.times, self.endings != CENSORED, self.counts)

    def among(self, rows: Bools) -> "Histories":
        return replace(self, counts=self.counts * rows)

    @cached_property
    def remaining(self) -> Floats:
        """The subjects in later rows."""
        return sum_after(self.counts)

    @cached_property
    def inverse_uncensored(self) -> Floats:
        """1 / G just before each row, where G is the Kaplan-Meier estimate of staying uncensored.

        With late entry, G is the chance of being under observation.
        """
        if self.late_entry:
            return self.late_entry.weights
        odds = quotient(self.counts * (self.endings == CENSORED), self.remaining, 0)
        inverse = np.ones(odds.shape)
        np.cumprod(1 + odds[..., :-1], axis=-1, out=inverse[..., 1:])
        return inverse

    @cached_property
    def _censoring_hazard_step(self) -> Floats:
        """What one censoring in each row adds to the hazard of censoring, and zero in the other rows."""
        return quotient((self.endings == CENSORED).astype(float), self.remaining + self.counts, 0)

    @cached_property
    def _censoring_relief(self) -> Floats:
        """How much less each censored row lowers log G when one more subject outlasts it."""
        return quotient(self._censoring_hazard_step * self.counts, self.remaining, 0)

    def rows_by(self, time: float) -> int:
        """How many rows had an event at or before `time`, or were censored before it."""
        earlier = int(np.searchsorted(self.times, time))
        tied = self.endings[earlier : np.searchsorted(self.times, time, side="right")]
        return earlier + int(np.searchsorted(tied, CENSORED))

    def event_free(self, time: float) -> Bools:
        """The rows that were under observation at `time`, and had had no event of any kind."""
        is_event_free = np.ones(len(self.times), dtype=bool) if self.entries is None else self.entries < time
        is_event_free[: self.rows_by(time)] = False
        return is_event_free

    def censored_before(self, time: float) -> Bools:
        return np.asarray((self.endings == CENSORED) & (self.times < time))

    def at_risk(self, time: float) -> int:
        """The subjects who had entered, and whose follow-up lasted at least until `time`."""
        is_at_risk = self.times >= time
        if self.entries is not None:
            is_at_risk &= (self.entries < time) | (self.entries == 0)
        return int(self.counts @ is_at_risk)

    def followed_to(self, time: float) -> int:
        """The subjects who were event-free at `time`. One who was censored just then is among them."""
        return int(self.counts @ self.event_free(time))

    def ended(self, ending: int, by: float = math.inf) -> int:
        """The subjects whose follow-up ended in this way by a time. A censoring at that very time does not count."""
        rows = self.rows_by(by)
        return int(self.counts[:rows] @ (self.endings[:rows] == ending))

    def censoring_influence(self, sensitivity: Floats, horizon: float) -> Floats:
        """The part of an influence function that comes from having estimated G up to `horizon`.

        `sensitivity` is the estimate's derivative in the log of one subject's weight, for each row.
        """
        # A censoring raises the weight of every later row, so it matters as much as those rows do together.
        ended = self.rows_by(horizon)
        weighted = self.counts * sensitivity
        stake = sum_after(weighted[..., :ended]) + weighted[..., ended:].sum(axis=-1, keepdims=True)
        relief = stake * self._censoring_relief[..., :ended]
        influence = np.empty(weighted.shape)
        influence[..., :ended] = stake * self._censoring_hazard_step[..., :ended] - sum_before(relief)
        influence[..., ended:] = -relief.sum(axis=-1, keepdims=True)
        return influence

    @cached_property
    def units(self) -> Floats:
        """How many independent subjects, or clusters, there are."""
        if self.clusters is None:
            return np.asarray(self.counts.sum(axis=-1))
        return np.asarray(np.sum(cluster_totals(self.counts, self.clusters) > 0, axis=-1), dtype=float)

    def by_unit(self, values: Floats) -> Floats:
        """Numbers whose squares add up to those of the totals of `values` in each subject, or in each cluster."""
        if self.clusters is None:
            return np.asarray(self._root_counts * values)
        return cluster_totals(self.counts * values, self.clusters)

    @cached_property
    def _root_counts(self) -> Floats:
        return np.sqrt(self.counts)

    def effective_size(self, weights: Floats) -> Floats:
        """How many equally weighted subjects, or clusters, the weights of the rows are worth (Kish's formula)."""
        totals = self.by_unit(weights)
        return quotient(np.einsum("...i,...i", self.counts, weights) ** 2, np.einsum("...i,...i", totals, totals), 0)

    def worth(self, weights: Floats, influence: Floats) -> Floats:
        """How many independent subjects the weights of the rows are worth, to an estimate with this influence."""
        if self.clusters is None:
            return self.effective_size(weights)
        apart = replace(self, clusters=None)
        design_effect = np.maximum(quotient(self.variance(influence), apart.variance(influence), np.inf), 1)
        return np.asarray(np.maximum(apart.effective_size(weights) / design_effect, self.effective_size(weights)))

    def variance(self, influence: Floats) -> Floats:
        """With the divisor n - 1, as for a mean."""
        totals = self.by_unit(influence)
        return np.asarray(np.einsum("...i,...i", totals, totals) * quotient(self.units, self.units - 1))

    def covariance(self, influences: Floats) -> Floats:
        """Of several estimates, whose influence functions are the rows of `influences`."""
        totals = self.by_unit(influences)
        return np.asarray(totals @ totals.T * quotient(self.units, self.units - 1))

    def se(self, estimate: Linearised) -> float:
        return math.sqrt(self.variance(estimate.influence))

    def cumulative_incidence(self, at: Floats) -> Floats:
        """The chance of the event by each time. Summing the weighted events gives the Aalen-Johansen estimate."""
        events = self.counts * self.inverse_uncensored * (self.endings == EVENT)
        running = np.concatenate([[0], np.cumsum(events)]) / self.counts.sum()
        return np.asarray(running[np.searchsorted(self.times, at, side="right")])


def sorted_histories(
    times: Floats,
    endings: Ints,
    counts: Ints | None = None,
    *,
    entries: Floats | None = None,
    clusters: Ints | None = None,
    censoring: CensoringChoice = "auto",
) -> tuple[Histories, Ints]:
    """The histories, and the order of the given rows in them."""
    order = np.lexsort((endings, times))
    sizes = np.ones(len(order)) if counts is None else counts.astype(float)
    return Histories(times, endings, sizes, entries, clusters, censoring).taken(order, sizes[order]), order


@dataclass(frozen=True, eq=False)
class AtHorizon:
    """The cases and controls at one time, and their weights (Blanche, Dartigues and Jacqmin-Gadda 2013).

    A case had the event at or before the horizon. A control was followed to it without an event, or had a competing
    event. Somebody must have been followed to it. These weights take no account of any marker.
    """

    histories: Histories
    time: float

    @cached_property
    def is_case(self) -> Bools:
        return np.asarray((self.histories.times <= self.time) & (self.histories.endings == EVENT))

    @cached_property
    def is_event_free(self) -> Bools:
        return self.histories.event_free(self.time)

    @cached_property
    def is_control(self) -> Bools:
        has_competed = (self.histories.times <= self.time) & (self.histories.endings == COMPETING)
        return np.asarray(self.is_event_free | has_competed)

    @cached_property
    def weights(self) -> Floats:
        """Of one subject in each row: 1/G(T-) after an event at T, 1/G(t-) if followed to t, and 0 otherwise."""
        histories = self.histories
        ended = histories.rows_by(self.time)
        weights = histories.inverse_uncensored * (histories.endings != CENSORED)
        if histories.late_entry:
            weights[..., ended:] = (
                histories.late_entry.weight_among(self.is_event_free, ended) * self.is_event_free[ended:]
            )
        else:
            weights[..., ended:] = histories.inverse_uncensored[..., ended, None]
        return np.asarray(weights)

    @cached_property
    def case_weights(self) -> Floats:
        """Of one subject in each row, scaled so that those of all the cases add up to one."""
        return self._scaled(self.weights * self.is_case)

    @cached_property
    def control_weights(self) -> Floats:
        return self._scaled(self.weights * self.is_control)

    def _scaled(self, weights: Floats) -> Floats:
        total = np.einsum("...i,...i", self.histories.counts, weights)
        return weights * quotient(np.ones(1), total[..., None])

    @cached_property
    def cases(self) -> int:
        return int(self.histories.counts @ self.is_case)

    @cached_property
    def controls(self) -> int:
        return int(self.histories.counts @ self.is_control)

    @property
    def lacks_follow_up(self) -> Bools:
        """Whether hardly anybody with some values of the markers could be followed to the horizon. A model can tell."""
        return np.zeros(self.histories.counts.shape[:-1], dtype=bool)

    def effective_size(self, rows: Bools) -> float:
        return float(self.histories.effective_size(self.weights * rows))

    def influence(self, sensitivity: Floats) -> Floats:
        """The whole influence function of an estimate that does not change when all weights are scaled alike."""
        return sensitivity + self.influence_of_weights(sensitivity)

    def influence_of_weights(self, sensitivity: Floats) -> Floats:
        """The part of an influence function that comes from having estimated the weights."""
        if self.histories.late_entry:
            return self.histories.late_entry.influence(
                sensitivity, self.is_event_free, self.histories.rows_by(self.time)
            )
        return self.histories.censoring_influence(sensitivity, self.time)

    def mean(self, values: Floats | Bools, among: Bools | None = None) -> Linearised:
        """The mean that `values` would have had if nobody had been censored. It is NaN among nobody."""
        weights = self._scaled(self.weights if among is None else self.weights * among)
        value = float((self.histories.counts * weights) @ values)
        return Linearised(value, self.influence(weights * (values - value)))
