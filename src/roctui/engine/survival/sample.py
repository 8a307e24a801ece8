"""One sample of subjects who were followed in time, with the markers measured at the start."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roctui.engine.core.arrays import Floats, Ints
from roctui.engine.core.curve import Curve
from roctui.engine.survival.censoring import AtHorizon, Histories
from roctui.engine.survival.dependence import ModelledHorizon, Trend, censoring_trend, requires_model, suspected


@dataclass(frozen=True, eq=False)
class RankedMarker:
    """A marker sorted once, which serves every horizon."""

    thresholds: Floats  # the distinct scores, falling
    level: Ints  # each row's place among them

    def sums(self, values: Floats) -> Floats:
        """The total of `values` at each level."""
        return np.asarray(np.bincount(self.level, values, len(self.thresholds)), dtype=float)

    def centred_ranks(self, counts: Floats) -> Floats:
        sizes = self.sums(counts)
        return np.asarray((1 - (2 * np.cumsum(sizes) - sizes) / sizes.sum())[self.level])

    def curve(self, horizon: AtHorizon) -> Curve:
        """The time-dependent ROC curve. Its cases and its controls each add up to one."""
        counts = horizon.histories.counts
        cases = self.sums(counts * horizon.case_weights)
        controls = self.sums(counts * horizon.control_weights)
        return Curve(cases, controls, self.thresholds, self.level)


@dataclass(frozen=True, eq=False)
class FollowedSample:
    """Markers within a sample are paired. Different samples are independent."""

    histories: Histories
    scores: Floats  # markers × rows, turned so that higher indicates an earlier event

    @classmethod
    def of(cls, times: Floats, endings: Ints, scores: Floats, counts: Ints | None = None) -> "FollowedSample":
        """Independent subjects who were all followed from time zero. Any others need `merged`."""
        sizes = np.ones(len(times)) if counts is None else counts.astype(float)
        return cls.merged(Histories(times, endings, sizes), scores)

    @classmethod
    def merged(cls, histories: Histories, scores: Floats) -> "FollowedSample":
        """The subjects as sorted, distinct rows with counts, which are the same for any order of the given rows."""
        design = [key for key in (histories.clusters, histories.entries) if key is not None]
        keys = [*design, *scores[::-1], histories.endings, histories.times]
        order = np.argsort(histories.times)
        if not np.diff(histories.times[order]).all():
            order = np.lexsort(keys)  # ten times as slow, and needed only to order tied times
        is_new = np.zeros(len(order), dtype=bool)
        is_new[0] = True
        for key in keys:
            ordered = key[order]
            is_new[1:] |= ordered[1:] != ordered[:-1]
        counts = np.add.reduceat(histories.counts[order], np.flatnonzero(is_new))
        rows = order[is_new]
        return cls(histories.taken(rows, counts), scores[:, rows])

    def at(self, time: float) -> AtHorizon:
        """The weights that all the markers share at a horizon: a Cox model's, if censoring calls for one."""
        if self.modelled_markers(time):
            return ModelledHorizon.of(self.histories, time, self.ranks[self.modelled_markers(time)])
        return AtHorizon(self.histories, time)

    def doubt_at(self, time: float) -> AtHorizon | None:
        """A Cox model's weights, where the data hint at dependent censoring and `at` does not allow for it."""
        is_suspected = suspected(self.histories, self.censoring_p(time))
        if is_suspected.any() and not self.modelled_markers(time):
            return ModelledHorizon.of(self.histories, time, self.ranks[is_suspected])
        return None

    def modelled_markers(self, time: float) -> list[int]:
        """Those on which censoring is modelled. Once one calls for a model, every suspect takes part in it."""
        p = self.censoring_p(time)
        is_required = requires_model(self.histories, p)
        if not is_required.any():
            return []
        return np.flatnonzero(is_required | suspected(self.histories, p)).tolist()

    def censoring_p(self, time: float) -> Floats:
        """For each marker, of its relation with censoring before a horizon."""
        return self._censoring_trend.p_before(time)

    @cached_property
    def _censoring_trend(self) -> Trend:
        return censoring_trend(self.histories, self.ranks)

    @cached_property
    def ranks(self) -> Floats:
        """Markers × rows: the mid-ranks, from -1 to 1."""
        return np.stack([marker.centred_ranks(self.histories.counts) for marker in self.markers])

    @cached_property
    def markers(self) -> list[RankedMarker]:
        markers = []
        for scores in self.scores:
            negated, level = np.unique(-scores, return_inverse=True)
            markers.append(RankedMarker(-negated, level))
        return markers
