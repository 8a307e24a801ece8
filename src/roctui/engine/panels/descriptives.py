"""The figures of a Table 1, for values with a count each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import chdtrc, gammaln

from roctui.engine.core.arrays import Bools, Floats, Ints, quotient
from roctui.engine.core.resampling import resampling_p
from roctui.engine.models.cohort import moments
from roctui.engine.panels import tails
from roctui.engine.panels.rank_tests import EXACT, NORMAL, SADDLEPOINT, ClusteredOutcome, ClusteredRanks
from roctui.engine.panels.ranks import HEAVY_TIES, ClusterSums, SortedMarkers
from roctui.engine.panels.tails import Histogram, ScoreSum

RANDOM_TABLES = 20_000  # for Fisher's test beyond two by two: the error of a p near 0.05 is then 0.0015
MOST_RANKS = 50  # rows of such a table of ranks; more are merged with their neighbours
RANDOM = "random tables"


@dataclass(frozen=True, kw_only=True)
class Description:
    n: int
    mean: float = math.nan
    sd: float = math.nan
    median: float = math.nan
    q1: float = math.nan
    q3: float = math.nan
    minimum: float = math.nan
    maximum: float = math.nan


def describe_values(values: Floats, counts: Ints) -> Description:
    """Quartiles follow the default rule of NumPy and R. With an infinite value there is no mean."""
    counts = counts[~np.isnan(values)]
    values = values[~np.isnan(values)]
    subjects = int(counts.sum())
    if not subjects:
        return Description(n=0)
    order = np.lexsort([counts, values])
    values = values[order]
    counts = counts[order]
    mean, sd = moments(values, counts) if np.isfinite(values).all() else (math.nan, math.nan)
    return Description(
        n=subjects,
        mean=mean,
        sd=sd if subjects > 1 else math.nan,
        median=_quantile(values, counts, 0.5),
        q1=_quantile(values, counts, 0.25),
        q3=_quantile(values, counts, 0.75),
        minimum=float(values[0]),
        maximum=float(values[-1]),
    )


def _quantile(rising: Floats, counts: Ints, fraction: float) -> float:
    """NumPy's own takes counts only under another rule, and has no answer beside an infinite value."""
    running = np.cumsum(counts)
    rank = (int(running[-1]) - 1) * fraction
    below, above = rising[np.searchsorted(running, [math.floor(rank), math.ceil(rank)], side="right")].tolist()
    if below == above or math.isinf(below):
        return float(below)
    return float((1 - rank % 1) * below + rank % 1 * above)


def standardised_difference(classes: Sequence[Description]) -> float:
    """First minus second, over the root of their mean variance. Of more classes, the largest in size of any two."""
    differences = []
    for first, second in combinations(classes, 2):
        sd = math.hypot(first.sd, second.sd) / math.sqrt(2)
        gap = first.mean - second.mean
        if first.n and second.n and first.minimum == first.maximum and second.minimum == second.maximum:
            # Two constant classes are either alike or wholly apart. One subject shows neither.
            gap = first.minimum - second.minimum
            differences.append(math.nan if math.isnan(sd) else math.copysign(math.inf, gap) if gap else 0.0)
        else:
            differences.append(gap / sd)
    return _largest(differences)


def midranks(values: Floats, counts: Ints) -> Floats:
    """Centred on zero, and NaN where a value is missing."""
    has_value = ~np.isnan(values)
    levels = np.unique(values[has_value], return_inverse=True)[1]
    tied = np.bincount(levels, counts[has_value])
    ranks = np.full(len(values), np.nan)
    ranks[has_value] = (np.cumsum(tied) - tied / 2 - tied.sum() / 2)[levels]
    return ranks


def label_proportions(table: Ints, compared: int) -> tuple[Floats, Floats]:
    """Labels × classes counts as proportions of each class, and of each label. A further column is their total."""
    of_label = quotient(table, table[:, :compared].sum(axis=1, keepdims=True))
    of_label[:, compared:] = quotient(table[:, compared:], table[:, compared:])
    return quotient(table, table.sum(axis=0)), of_label


def standardised_label_difference(table: Ints) -> float:
    """Of labels × classes counts (Yang and Dalton 2012). With two labels it has the sign of the second's."""
    proportions = [column / column.sum() for column in table.T if column.sum()]
    differences = []
    for first, second in combinations(proportions, 2):
        covariance = (np.diag(first + second) - np.outer(first, first) - np.outer(second, second)) / 2
        gap = first - second
        if (first * second).any():
            size = math.sqrt(abs(gap @ np.linalg.pinv(covariance, rcond=1e-12) @ gap))
        else:
            size = math.inf  # the classes have no label in common
        differences.append(math.copysign(size, gap[1]) if len(gap) == 2 else size)
    return _largest(differences)


def _largest(differences: list[float]) -> float:
    if len(differences) == 1:
        return differences[0]
    return max((abs(difference) for difference in differences if not math.isnan(difference)), default=math.nan)


def rank_test(values: Floats, counts: Ints, classes: Ints, rng: np.random.Generator) -> tuple[float, str]:
    """Kruskal and Wallis's p with the tie correction, and the distribution that gave it.

    For two classes it is Mann and Whitney's, two-sided, and is the p that a screen gives.
    """
    levels = np.unique(values, return_inverse=True)[1]
    classes = np.unique(classes, return_inverse=True)[1]
    tied = np.bincount(levels, counts).astype(np.int64)
    sizes = np.bincount(classes, counts).astype(np.int64)
    if len(tied) < 2 or len(sizes) < 2:
        return math.nan, NORMAL
    subjects = int(tied.sum())
    ranks = np.cumsum(tied) - tied / 2 - subjects / 2
    sums = np.bincount(classes, counts * ranks[levels])
    statistic = (subjects - 1) * np.sum(sums**2 / sizes) / (tied @ ranks**2)
    if tied.max() < max(2, HEAVY_TIES * subjects):
        return float(chdtrc(len(sizes) - 1, statistic)), NORMAL
    if len(sizes) > 2:
        return _rank_test_by_random_tables(ranks, levels, counts, classes, rng), RANDOM
    if tails.has_few_tables(tied[None], sizes[:1])[0]:
        return tails.exact_p(tied, int(sizes[0]), sums[0]), EXACT
    outcomes = Histogram.of(np.array([1.0, 0.0]), sizes[None].astype(float))
    parts = [ScoreSum(Histogram.of(ranks, tied[None].astype(float)), outcomes, np.ones(1))]
    return float(tails.saddlepoint_p(np.sign(sums[:1]) * np.sqrt(statistic), parts)[0]), SADDLEPOINT


def _rank_test_by_random_tables(
    ranks: Floats, levels: Ints, counts: Ints, classes: Ints, rng: np.random.Generator
) -> float:
    from scipy import stats  # slow to import

    merged = np.arange(len(ranks))
    if len(ranks) > MOST_RANKS:
        merged = np.unique(np.rint((ranks - ranks[0]) / np.ptp(ranks) * (MOST_RANKS - 1)), return_inverse=True)[1]
    table = np.zeros((merged.max() + 1, classes.max() + 1), dtype=np.int64)
    np.add.at(table, (merged[levels], classes), counts)
    tied = table.sum(axis=1)
    sizes = table.sum(axis=0)
    scores = np.bincount(merged[levels], counts * ranks[levels]) / tied
    drawn = stats.random_table(tied, sizes).rvs(RANDOM_TABLES, random_state=rng)
    return resampling_p(np.sum((scores @ drawn) ** 2 / sizes, axis=1), float(np.sum((scores @ table) ** 2 / sizes)))


def clustered_rank_p(values: Floats, is_first: Bools, clusters: Ints) -> float:
    """The screen's test of two classes, for subjects who may have a value in each."""
    order = np.lexsort([values, is_first, clusters])
    sums = ClusterSums(np.unique(clusters[order], return_inverse=True)[1])
    if len(sums.starts) < 2 or is_first.all() or not is_first.any() or np.ptp(np.nan_to_num(values)) == 0:
        return math.nan
    outcome = ClusteredOutcome(is_first[order].astype(float), sums)
    return float(ClusteredRanks(SortedMarkers(values[None, order]), outcome).observed.p[0])


def subject_means(values: Floats, counts: Ints, subjects: Ints) -> Floats:
    """For subjects 0, 1, 2, ..., the mean of their rows that have a value. A constant keeps its every digit."""
    size = subjects.max(initial=-1) + 1
    lowest = np.full(size, np.nan)
    highest = np.full(size, np.nan)
    np.fmin.at(lowest, subjects, values)
    np.fmax.at(highest, subjects, values)
    order = np.argsort(values)  # so that a sum does not depend on the order of the rows
    order = order[~np.isnan(values[order])]
    totals = np.bincount(subjects[order], (counts * values)[order], size)
    return np.where(lowest == highest, lowest, quotient(totals, np.bincount(subjects[order], counts[order], size)))


def subject_labels(codes: Ints, subjects: Ints, several: int) -> Ints:
    """For subjects 0, 1, 2, ..., the code that their rows have, or `several` if those differ, or -1 if none has one."""
    highest = np.full(subjects.max(initial=-1) + 1, -1)
    np.maximum.at(highest, subjects, codes)
    differs = (codes >= 0) & (codes != highest[subjects])
    highest[subjects[differs]] = several
    return highest


def fisher_p(table: Ints, rng: np.random.Generator) -> float:
    """Fisher's exact test. A table larger than two by two is compared with random tables with the same margins."""
    from scipy import stats  # slow to import

    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return math.nan
    if table.shape == (2, 2):
        return float(stats.fisher_exact(table).pvalue)
    drawn = stats.random_table(table.sum(axis=1), table.sum(axis=0)).rvs(RANDOM_TABLES, random_state=rng)
    # Given the margins, a table is the less likely the larger the product of its cells' factorials.
    return resampling_p(gammaln(drawn + 1).sum(axis=(1, 2)), float(gammaln(table + 1).sum()))
