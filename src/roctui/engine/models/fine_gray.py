"""The risk sets of Fine and Gray's (1999) model, with which Cox's fit gives subdistribution hazard ratios."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roctui.engine.core.arrays import Bools, Floats, Ints, running_totals
from roctui.engine.models.risk_sets import RiskSets


@dataclass(frozen=True, eq=False, kw_only=True)
class SubdistributionSets(RiskSets):
    """A subject who has a competing event at T stays at risk at each later time t, with the weight G(t-) / G(T-).

    G is the chance of being under observation. With late entry it allows for that too (Geskus 2011).
    """

    is_competing: Bools
    inverse_observed: Floats  # 1 / G just before each row's time

    def at_risk(self, values: Floats) -> Floats:
        rows, ended = self._competing
        lingering = running_totals(values.take(rows, axis=-1) * self.inverse_observed[rows]).take(ended, axis=-1)
        return np.asarray(super().at_risk(values) + lingering * self._observed)

    def while_at_risk(self, increments: Floats) -> Floats:
        # Summed from the end, since the difference of two running totals would lose the small ones.
        later = running_totals((increments * self._observed)[..., ::-1])[..., ::-1]
        lingering = later.take(self.passed, axis=-1) * (self.is_competing * self.inverse_observed)
        return np.asarray(super().while_at_risk(increments) + lingering)

    @cached_property
    def _competing(self) -> tuple[Ints, Ints]:
        """The rows with a competing event in the order of their times, and how many came before each event time."""
        rows = np.flatnonzero(self.is_competing)
        rows = rows[np.argsort(self.times[rows], kind="stable")]
        return rows, np.searchsorted(self.times[rows], self.event_times)

    @cached_property
    def _observed(self) -> Floats:
        """G just before each event time."""
        inverse = self.inverse_observed[self.event_rows[self._first_events]]
        return np.asarray(np.divide(1, inverse, out=np.zeros(len(inverse)), where=inverse > 0))
