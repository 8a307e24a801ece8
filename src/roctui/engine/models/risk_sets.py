"""Who is at risk at the time of each event. After one sort, every sum over the risk sets is a cumulative sum.

Arrays hold the rows, or the event times, on their last axis. Any axes before it are worked on side by side.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roctui.engine.core.arrays import Bools, Floats, Ints, running_totals


@dataclass(frozen=True, eq=False)
class RiskSets:
    """A row is at risk after its entry, up to and including its own time. The rows may be in any order."""

    times: Floats
    is_event: Bools  # at least one row must have an event
    entries: Floats | None = None  # each earlier than the row's time

    @cached_property
    def event_rows(self) -> Ints:
        """In the order of their times."""
        rows = np.flatnonzero(self.is_event)
        return rows[np.argsort(self.times[rows], kind="stable")]

    @cached_property
    def event_times(self) -> Floats:
        """The distinct times of events, rising."""
        return np.unique(self.times[self.event_rows])

    @cached_property
    def passed(self) -> Ints:
        """For each row, how many of the event times came at or before its own time."""
        return np.searchsorted(self.event_times, self.times, side="right")

    def at_risk(self, values: Floats) -> Floats:
        """For each event time, the total of the rows' `values` among those at risk."""
        order, remaining = self._leaving
        totals = running_totals(values.take(order, axis=-1)).take(remaining, axis=-1)
        if self.entries is not None:
            order, waiting = self._entering
            totals -= running_totals(values.take(order, axis=-1)).take(waiting, axis=-1)
        return totals

    def in_events(self, values: Floats) -> Floats:
        """For each event time, the total of the rows' `values` among those who had an event then."""
        return np.asarray(np.add.reduceat(values.take(self.event_rows, axis=-1), self._first_events, axis=-1))

    def while_at_risk(self, increments: Floats) -> Floats:
        """For each row, the total of the event times' `increments` over the times when it was at risk."""
        running = running_totals(increments)
        totals = running.take(self.passed, axis=-1)
        if self.entries is not None:
            totals -= running.take(self._missed, axis=-1)
        return totals

    def at_event(self, values: Floats) -> Floats:
        """For each row, the value at the time of its event, or zero if it had none."""
        return np.asarray(values.take(self.passed - 1, axis=-1) * self.is_event)

    @cached_property
    def _first_events(self) -> Ints:
        return np.searchsorted(self.times[self.event_rows], self.event_times)

    @cached_property
    def _leaving(self) -> tuple[Ints, Ints]:
        return self._latest_first(self.times)

    @cached_property
    def _entering(self) -> tuple[Ints, Ints]:
        assert self.entries is not None
        return self._latest_first(self.entries)

    @cached_property
    def _missed(self) -> Ints:
        assert self.entries is not None
        return np.searchsorted(self.event_times, self.entries, side="right")

    def _latest_first(self, moments: Floats) -> tuple[Ints, Ints]:
        """The rows from the latest moment to the earliest, and how many of them are at or after each event time."""
        order = np.argsort(-moments, kind="stable")
        return order, np.searchsorted(-moments[order], -self.event_times, side="right")
