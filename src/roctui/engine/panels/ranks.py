"""Ranks and AUCs of many markers at once. Values are markers × subjects, with NaN where one is missing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roctui.engine.core.arrays import Bools, Floats, Ints, quotient

# Ties are heavy when this proportion of the subjects have one value. Short of it, ranks are so evenly spread that the
# normal tail of their sum errs on the safe side.
HEAVY_TIES = 1 / 3


class SortedMarkers:
    """Each marker sorted once, so that any set of subjects can be counted below each of its values."""

    def __init__(self, values: Floats) -> None:
        self.is_present = ~np.isnan(values)
        self._order = np.argsort(values, axis=1)
        rising = np.take_along_axis(values, self._order, axis=1)
        subjects = values.shape[1]
        is_boundary = np.ones((len(values), subjects + 1), dtype=bool)
        is_boundary[:, 1:-1] = rising[:, 1:] != rising[:, :-1]
        positions = np.arange(subjects + 1)
        # Where the run of values tied with each one starts and stops, in the sorted order.
        starts = np.maximum.accumulate(np.where(is_boundary, positions, 0), axis=1)[:, :-1]
        stops = np.minimum.accumulate(np.where(is_boundary, positions, subjects)[:, ::-1], axis=1)[:, ::-1][:, 1:]
        # In the sorted order, the number of subjects in each run at its first place, and zero elsewhere.
        self.ties: Ints = (stops - starts) * (is_boundary[:, :-1] & ~np.isnan(rising))
        self._starts = self._in_subjects_order(starts)
        self._stops = self._in_subjects_order(stops)

    def _in_subjects_order(self, in_sorted_order: Ints) -> Ints:
        restored = np.empty_like(in_sorted_order)
        np.put_along_axis(restored, self._order, in_sorted_order, axis=1)
        return restored

    @cached_property
    def has_heavy_ties(self) -> Bools:
        most_tied = self.ties.max(axis=1)
        return np.asarray((most_tied > 1) & (most_tied >= HEAVY_TIES * self.is_present.sum(axis=1)))

    def is_untied(self) -> Bools:
        """Whether each subject has a value, and another than the marker's commonest."""
        return np.asarray(self.is_present & (self._starts != self.ties.argmax(axis=1)[:, None]))

    def below(self, weights: Floats) -> Floats:
        """The weight of the subjects below each value, a tie counting one half. It means nothing at a missing value."""
        running = np.zeros((len(self._order), len(weights) + 1))
        np.cumsum(weights[self._order], axis=1, out=running[:, 1:])
        before = np.take_along_axis(running, self._starts, axis=1)
        through = np.take_along_axis(running, self._stops, axis=1)
        return (before + through) / 2

    def centred_ranks(self) -> Floats:
        """Midranks less their mean, and zero for a missing value."""
        present = self.is_present.sum(axis=1, keepdims=True)
        return np.where(self.is_present, (self._starts + self._stops - present) / 2, 0.0)


class ClusterSums:
    """Sums over the rows of each cluster. The `codes` are 0, 1, 2, ... and are in order."""

    def __init__(self, codes: Ints) -> None:
        self.codes = codes
        self.starts = np.flatnonzero(np.diff(codes, prepend=-1))

    def of(self, values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values, self.starts, axis=-1))


@dataclass(frozen=True, eq=False)
class RankScores:
    """Markers as their centred ranks, which owe nothing to the outcome."""

    ranks: Floats  # markers × subjects, zero where missing
    is_present: Bools

    @classmethod
    def of(cls, markers: SortedMarkers) -> "RankScores":
        return cls(markers.centred_ranks(), markers.is_present)

    @cached_property
    def _squares(self) -> Floats:
        return self.ranks**2

    def z(self, outcomes: Floats) -> Floats:
        """The sum of ranks times outcomes over its error under permutation, for each column of `outcomes`.

        With an outcome of 0 or 1 it is Mann and Whitney's statistic with the tie correction. It is zero where the
        outcome does not vary among a marker's subjects.
        """
        return _standardised(self.ranks @ outcomes, self._variance * self._variation_of(outcomes))

    def largest_z(self, outcomes: Floats, scales: Floats) -> Floats:
        """The largest size of any marker's `z` times its scale. A screen spends most of its time here."""
        sums = (self.ranks * _standardised(scales[:, None], self._variance)) @ outcomes
        if self.is_present.all():
            # Every column is a permutation of one outcome, so all have the same variation.
            largest = np.maximum(sums.max(axis=0), -sums.min(axis=0))
            return _standardised(largest, self._variation_of(outcomes[:, :1])[0])
        sums *= sums
        variation = self._variation_of(outcomes)
        variation[variation <= 0] = np.inf
        sums /= variation
        return np.asarray(np.sqrt(sums.max(axis=0)))

    @cached_property
    def _variance(self) -> Floats:
        subjects = self.is_present.sum(axis=1, keepdims=True)
        return quotient(self._squares.sum(axis=1, keepdims=True), subjects * (subjects - 1))

    def _variation_of(self, outcomes: Floats) -> Floats:
        return self._variation(outcomes, self._total(outcomes), self._total(np.ones((len(outcomes), 1))))

    def z_within(self, outcome: Floats | Bools, parts: Floats) -> Floats:
        """The same statistic among the subjects that each column of 0/1 `parts` keeps, without ranking anew."""
        kept = parts * outcome[:, None]
        subjects = self._total(parts)
        totals = self._total(kept)
        rank_sums = self.ranks @ parts
        mean = quotient(rank_sums, subjects)
        variance = quotient(self._squares @ parts - rank_sums * mean, subjects * (subjects - 1))
        return _standardised(self.ranks @ kept - totals * mean, variance * self._variation(kept, totals, subjects))

    def _variation(self, outcomes: Floats, totals: Floats, subjects: Floats) -> Floats:
        """The subjects times the outcome's sum of squared deviations. For 0 and 1, the cases times the controls."""
        squares = outcomes**2
        if np.array_equal(squares, outcomes):
            return totals * (subjects - totals)
        return subjects * self._total(squares) - totals**2

    def _total(self, columns: Floats) -> Floats:
        """The sum of each column, over the subjects who have a value of each marker."""
        if self.is_present.all():
            return np.asarray(columns.sum(axis=0, keepdims=True))
        return np.asarray(self.is_present.astype(float) @ columns)


def _standardised(sums: Floats, variances: Floats) -> Floats:
    varies = variances > 0
    return np.where(varies, sums / np.sqrt(np.where(varies, variances, 1)), 0)


def strongest(z: Floats, how_many: int) -> Ints:
    """The markers with the largest statistics of either sign, the strongest first. Of equal ones, the earlier."""
    size = np.abs(z)
    how_many = min(how_many, len(size))
    least = np.partition(size, -how_many)[-how_many]
    candidates = np.flatnonzero(size >= least)
    return candidates[np.argsort(-size[candidates], kind="stable")][:how_many]
