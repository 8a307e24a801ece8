"""Rank tests of a block of markers against one outcome, in independent or in clustered rows.

The statistic is the sum of a marker's centred ranks times the outcome. With an outcome of 0 or 1 it is Mann and
Whitney's.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from roctui.engine.core.arrays import Bools, Floats, Ints, quotient
from roctui.engine.panels import tails
from roctui.engine.panels.ranks import ClusterSums, RankScores, SortedMarkers
from roctui.engine.panels.tails import Histogram, ScoreSum

NORMAL = "normal"
SADDLEPOINT = "saddlepoint"
EXACT = "exact"


@dataclass(frozen=True, eq=False)
class Tested:
    """One of each for every marker."""

    z: Floats
    p: Floats
    tails: list[str]  # the distribution from which each p came
    skewness: Floats  # of z when the marker is useless; zero unless its ties are heavy


def _tested(z: Floats, heavy: Ints, parts: list[ScoreSum], exact: dict[int, float]) -> Tested:
    """`parts` make up the statistics of the markers with `heavy` ties, and `exact` gives the p of some of those."""
    p = np.asarray(2 * ndtr(-np.abs(z)))
    kinds = np.full(len(z), NORMAL, dtype=object)
    skewness = np.zeros(len(z))
    if len(heavy):
        skewness[heavy] = sum(part.third_cumulant for part in parts)
        others = np.flatnonzero(~np.isin(heavy, list(exact)))
        p[heavy[others]] = tails.saddlepoint_p(z[heavy[others]], [part.only(others) for part in parts])
        kinds[heavy] = SADDLEPOINT
        p[list(exact)] = list(exact.values())
        kinds[list(exact)] = EXACT
    return Tested(z, p, kinds.tolist(), skewness)


class IndependentRanks:
    """Any permutation of the outcome over the subjects is as likely as the one observed."""

    def __init__(self, markers: SortedMarkers, outcome: Floats) -> None:
        self.scores = RankScores.of(markers)
        heavy = np.flatnonzero(markers.has_heavy_ties)
        ranks = self.scores.ranks[heavy]
        present = markers.is_present[heavy].astype(float)
        parts = [ScoreSum(Histogram.of(ranks, present), Histogram.of(outcome, present), np.ones(len(heavy)))]
        exact = {}
        if len(heavy) and len(np.unique(outcome)) == 2:
            is_case = outcome == outcome.max()
            cases = (present @ is_case).astype(np.int64)
            rank_sums = ranks @ is_case
            ties = markers.ties[heavy]
            for place in np.flatnonzero(tails.has_few_tables(ties, cases)):
                tied = ties[place][ties[place] > 0]
                exact[int(heavy[place])] = tails.exact_p(tied, int(cases[place]), rank_sums[place])
        self.observed = _tested(self.scores.z(outcome[:, None])[:, 0], heavy, parts, exact)

    def largest_z(self, permuted: Floats, scales: Floats) -> Floats:
        """For each column of `permuted`, the largest size of any marker's z times its scale."""
        return self.scores.largest_z(permuted, scales)


def permuted_outcomes(rng: np.random.Generator, size: int, outcome: Floats) -> Floats:
    return rng.permuted(np.tile(outcome, (size, 1)), axis=1).T


class ClusteredOutcome:
    """An outcome in two parts: each cluster's total, and each row's departure from its cluster's mean."""

    def __init__(self, outcome: Floats, clusters: ClusterSums) -> None:
        self.values = outcome
        self.clusters = clusters
        self.totals = clusters.of(outcome - outcome.mean())
        self.varies: Bools = clusters.of((outcome != outcome[clusters.starts][clusters.codes]).astype(float)) > 0
        self.mixed_rows = np.flatnonzero(self.varies[clusters.codes])

    @cached_property
    def variances(self) -> Floats:
        """Within each cluster."""
        sizes = self.clusters.of(np.ones(len(self.values)))
        departures = self.values - (self.clusters.of(self.values) / sizes)[self.clusters.codes]
        return np.nan_to_num(quotient(self.clusters.of(departures**2), sizes - 1))

    def permuted(self, rng: np.random.Generator, size: int) -> Floats:
        """The totals change places among the clusters, and below them, the rows change places within each cluster."""
        rows = self.mixed_rows
        shuffled = np.argsort(self.clusters.codes[rows] + rng.random((size, len(rows))), axis=1)
        return np.vstack([permuted_outcomes(rng, size, self.totals), self.values[rows][shuffled].T])


class ClusteredRanks:
    """The statistic is split into a part between the clusters and a part within them, each with its own variance.

    As in Rosner and Grove (1999), ranks are taken to be equally correlated within a cluster, and the variance is that
    of a useless marker. A sandwich estimate would be far too small for a marker that is zero in nearly every case.
    """

    def __init__(self, markers: SortedMarkers, outcome: ClusteredOutcome) -> None:
        self.scores = RankScores.of(markers)
        clusters = outcome.clusters
        ranks = self.scores.ranks
        present = markers.is_present.astype(float)
        sizes = clusters.of(present)
        mean_ranks = quotient(clusters.of(ranks), sizes, otherwise=0)
        overall = quotient(present @ outcome.values, present.sum(axis=1), otherwise=0)
        totals = clusters.of(present * (outcome.values - overall[:, None]))

        errors = _errors_of_means(ranks, mean_ranks, sizes)
        precisions = quotient(np.ones(1), errors**2, otherwise=0)
        centre = quotient(np.sum(precisions * mean_ranks, axis=1), precisions.sum(axis=1), otherwise=0)
        between = quotient(mean_ranks - centre[:, None], errors, otherwise=0)
        has_rows = (sizes > 0).astype(float)
        between_variance = quotient(np.sum(between**2, axis=1), has_rows.sum(axis=1) - 1, otherwise=0)
        between_variance *= np.sum((totals * errors) ** 2, axis=1)

        within = present * (ranks - mean_ranks[:, clusters.codes])
        departures = present * (
            outcome.values - overall[:, None] - quotient(totals, sizes, otherwise=0)[:, clusters.codes]
        )
        departures *= outcome.varies[clusters.codes]
        within_variance = _variance_within(within, departures, sizes, clusters)

        variance = between_variance + within_variance
        between_part = quotient(between_variance, variance, otherwise=0)
        within_part = quotient(within_variance, variance, otherwise=0)
        heavy = np.flatnonzero(markers.has_heavy_ties)
        in_mixed = (present * outcome.varies[clusters.codes])[heavy]
        parts = [_score_sum(between[heavy], (totals * errors)[heavy], has_rows[heavy], between_part[heavy])]
        if len(outcome.mixed_rows):
            parts.append(_score_sum(within[heavy], departures[heavy], in_mixed, within_part[heavy]))
        self.observed = _tested(quotient(ranks @ outcome.values, np.sqrt(variance), otherwise=0), heavy, parts, {})

        # Under permutation each part is scaled to its share of the observed variance.
        between -= has_rows * quotient(between.sum(axis=1), has_rows.sum(axis=1), otherwise=0)[:, None]
        between *= np.sqrt(
            quotient(between_part, np.sum(between**2, axis=1) * outcome.totals.var(ddof=1), otherwise=0)
        )[:, None]
        within *= np.sqrt(quotient(within_part, clusters.of(within**2) @ outcome.variances, otherwise=0))[:, None]
        self._loadings = np.hstack([between, within[:, outcome.mixed_rows]])

    def largest_z(self, permuted: Floats, scales: Floats) -> Floats:
        """For each column of `permuted`, the largest size of any marker's z times its scale."""
        return np.asarray(np.abs((scales[:, None] * self._loadings) @ permuted).max(axis=0))


def _errors_of_means(ranks: Floats, mean_ranks: Floats, sizes: Floats) -> Floats:
    """The standard deviation of each cluster's mean rank, in units of that of one rank."""
    squares = np.sum(ranks**2, axis=1)
    covariance = quotient(
        np.sum((sizes * mean_ranks) ** 2, axis=1) - squares, np.sum(sizes * (sizes - 1), axis=1), otherwise=0
    )
    correlation = np.clip(quotient(covariance * sizes.sum(axis=1), squares, otherwise=0), 0, 1)
    return np.asarray(np.sqrt(quotient(1 + (sizes - 1) * correlation[:, None], sizes, otherwise=0)))


def _variance_within(ranks: Floats, outcomes: Floats, sizes: Floats, clusters: ClusterSums) -> Floats:
    """That under permutation within clusters, unless the clusters' own statistics vary more than it allows.

    They do where rows are visits, and both the marker and the outcome drift from one to the next.
    """
    outcome_squares = clusters.of(outcomes**2)
    by_permutation = quotient(clusters.of(ranks**2) * outcome_squares, sizes - 1, otherwise=0).sum(axis=1)
    sums = clusters.of(ranks * outcomes)
    slope = quotient(sums.sum(axis=1), outcome_squares.sum(axis=1), otherwise=0)
    mixed = np.count_nonzero(outcome_squares, axis=1)
    observed = quotient(mixed * np.sum((sums - slope[:, None] * outcome_squares) ** 2, axis=1), mixed - 1, otherwise=0)
    return np.asarray(np.maximum(by_permutation, observed))


def _score_sum(scores: Floats, outcomes: Floats, counts: Floats, variance: Floats) -> ScoreSum:
    return ScoreSum(Histogram.of(scores, counts), Histogram.of(outcomes, counts), variance)
