"""The two-sided p of a rank statistic whose ties are too heavy for the normal approximation.

When most subjects share one value, a few others decide the statistic, and its far tail is many times the normal's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np
from scipy.special import gammaln, ndtr

from roctui.engine.core.arrays import Bools, Floats, Ints, quotient

MOST_TABLES = 2100  # that the exact test counts
BINS = 16  # values are merged into so many for the shape of a tail, which that changes by a few percent
NEAR_CENTRE = 1.0  # standard deviations; the two tails' errors cancel there, and the saddlepoint formula is unstable
TILTS = (0.02, 200.0)  # between which the saddlepoint of a standardised statistic is sought
HALVINGS = 14


def exact_p(tied: Ints, cases: int, rank_sum: float) -> float:
    """Of Mann and Whitney's test, over every table of values by classes that has the observed margins.

    `tied` counts the subjects at each rising value, and `rank_sum` is the sum of the cases' centred ranks.
    """
    sums, chances = _null_distribution(tuple(tied.tolist()), cases)
    return min(1.0, float(chances[np.abs(sums) >= abs(rank_sum)].sum()))


@lru_cache(maxsize=256)  # sparse markers share a few patterns of ties
def _null_distribution(ties: tuple[int, ...], cases: int) -> tuple[Floats, Floats]:
    """The sum of the cases' centred ranks in each table, and the table's chance. The sums are exact halves."""
    subjects = sum(ties)
    ranks = [through - (size + subjects) / 2 for size, through in zip(ties, accumulate(ties), strict=True)]
    *others, (commonest, commonest_rank) = sorted(zip(ties, ranks, strict=True))
    # A column for each table: the cases that are placed, the sum of their ranks, and the log of the number of ways.
    tables = np.zeros((3, 1))
    for size, rank in others:
        tables = (_placings(size, cases)[:, :, None] * [[[1]], [[rank]], [[1]]] + tables[:, None]).reshape(3, -1)
    # The cases that are left have the commonest value.
    placed, sums, log_ways = tables[:, (tables[0] <= cases) & (tables[0] >= cases - commonest)]
    left = cases - placed
    log_chances = log_ways + _log_choose(commonest, left) - _log_choose(subjects, cases)
    return sums + left * commonest_rank, np.exp(log_chances)


@lru_cache(maxsize=1024)
def _placings(size: int, cases: int) -> Floats:
    """Each number of cases that `size` tied subjects can hold, twice over, and the log of its number of ways."""
    held = np.arange(min(size, cases) + 1.0)
    return np.array([held, held, _log_choose(size, held)])


def has_few_tables(tied: Ints, cases: Ints) -> Bools:
    """For markers × values `tied`, padded with zeros, whether `exact_p` has few enough tables to count."""
    log_choices = np.log1p(np.minimum(tied, cases[:, None]))
    return np.asarray(log_choices.sum(axis=1) - log_choices.max(axis=1) <= np.log(MOST_TABLES))


def _log_choose(size: int, chosen: Floats | int) -> Floats:
    return np.asarray(gammaln(size + 1) - gammaln(chosen + 1) - gammaln(size - chosen + 1))


@dataclass(frozen=True, eq=False)
class Histogram:
    """For each marker, a few centred values and how many subjects have each. Both are markers × bins."""

    values: Floats
    counts: Floats

    @classmethod
    def of(cls, values: Floats, counts: Floats) -> "Histogram":
        """`counts` are markers × subjects, and `values` are too, or else are the same for every marker."""
        lowest = values.min(axis=-1, keepdims=True)
        span = np.ptp(values, axis=-1, keepdims=True)
        bins = np.rint(np.nan_to_num(quotient(values - lowest, span)) * (BINS - 1)).astype(np.int64)
        cells = (bins + BINS * np.arange(len(counts))[:, None]).ravel()
        sizes = np.bincount(cells, counts.ravel(), BINS * len(counts)).reshape(-1, BINS).astype(float)
        totals = np.bincount(cells, (counts * values).ravel(), BINS * len(counts)).reshape(-1, BINS)
        mean = quotient(totals.sum(axis=1, keepdims=True), sizes.sum(axis=1, keepdims=True))
        is_used = sizes.any(axis=0) | (np.arange(BINS) == 0)
        return cls(np.nan_to_num(quotient(totals, sizes) - mean)[:, is_used], sizes[:, is_used])

    def only(self, markers: Ints) -> "Histogram":
        return Histogram(self.values[markers], self.counts[markers])

    def moment(self, order: int) -> Floats:
        return np.nan_to_num(quotient(np.sum(self.counts * self.values**order, axis=1), self.counts.sum(axis=1)))


@dataclass(frozen=True, eq=False)
class ScoreSum:
    """A sum of fixed scores, each times an outcome that is drawn at random. It is one part of a rank statistic."""

    scores: Histogram
    outcomes: Histogram
    variance: Floats  # to which the sum is scaled; the parts of a standardised statistic add up to 1

    def only(self, markers: Ints) -> "ScoreSum":
        return ScoreSum(self.scores.only(markers), self.outcomes.only(markers), self.variance[markers])

    @property
    def scale(self) -> Floats:
        unscaled = self.scores.counts.sum(axis=1) * self.scores.moment(2) * self.outcomes.moment(2)
        return np.sqrt(np.nan_to_num(quotient(self.variance, unscaled)))

    @property
    def third_cumulant(self) -> Floats:
        unscaled = self.scores.counts.sum(axis=1) * self.scores.moment(3) * self.outcomes.moment(3)
        return np.asarray(self.scale**3 * unscaled)


class _Tilted:
    """The cumulant generating function of a `ScoreSum`, or of its negative, with its first two derivatives."""

    def __init__(self, part: ScoreSum, signs: Floats) -> None:
        scores = (signs * part.scale)[:, None] * part.scores.values
        self._counts = part.scores.counts
        self._terms = part.outcomes.values.T[:, :, None] * scores  # outcomes × markers × scores
        # An empty bin has the value 0, so a part in which a marker has no subject adds nothing.
        chances = quotient(part.outcomes.counts.T, part.outcomes.counts.sum(axis=1))
        self._chances = np.nan_to_num(chances, nan=1 / len(chances))[:, :, None]
        self._highest = self._terms.max(axis=0)
        self._shortfalls = self._terms - self._highest
        self.largest = np.sum(self._counts * self._highest, axis=1)

    def at(self, tilt: Floats) -> Floats:
        weights = self._chances * np.exp(tilt[:, None] * self._shortfalls)
        total = weights.sum(axis=0)
        weights *= self._terms
        mean = weights.sum(axis=0) / total
        variance = np.sum(weights * self._terms, axis=0) / total - mean**2
        return np.asarray(
            np.sum(self._counts * [np.log(total) + tilt[:, None] * self._highest, mean, variance], axis=2)
        )


def saddlepoint_p(z: Floats, parts: Sequence[ScoreSum]) -> Floats:
    """The chance of a statistic as far from zero as `z`, on either side, where it is the sum of the `parts`.

    Outcomes are drawn from their observed distribution, as by Dey et al. (2017) and, for any outcome, Bi et al. (2020).
    """
    p = np.asarray(2 * ndtr(-np.abs(z)))
    far = np.flatnonzero(np.abs(z) > NEAR_CENTRE)
    if len(far):
        size = np.abs(z[far])
        observed_side = [_Tilted(part.only(far), np.sign(z[far])) for part in parts]
        other_side = [_Tilted(part.only(far), -np.sign(z[far])) for part in parts]
        # Merging values into bins can leave the observed statistic just beyond the largest.
        reached = np.minimum(size, sum(part.largest for part in observed_side))
        p[far] = np.minimum(1, _upper_tail(reached, observed_side) + _upper_tail(size, other_side))
    return p


def _upper_tail(size: Floats, parts: Sequence[_Tilted]) -> Floats:
    """Barndorff-Nielsen's formula. It fails at the largest possible sum, where Chernoff's bound is exact."""
    low = np.full(len(size), TILTS[0])
    high = np.full(len(size), TILTS[1]) * size
    for _ in range(HALVINGS):
        tilt = np.sqrt(low * high)
        is_short = sum(part.at(tilt)[1] for part in parts) < size
        low = np.where(is_short, tilt, low)
        high = np.where(is_short, high, tilt)
    tilt = np.sqrt(low * high)
    cumulant, _, variance = np.sum([part.at(tilt) for part in parts], axis=0)
    exponent = tilt * size - cumulant
    root = np.sqrt(2 * exponent)
    standardised_tilt = tilt * np.sqrt(np.maximum(variance, np.finfo(float).tiny))
    return np.asarray(np.minimum(ndtr(-root - np.log(standardised_tilt / root) / root), np.exp(-exponent)))
