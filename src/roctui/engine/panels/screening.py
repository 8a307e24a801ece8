"""Many markers against one outcome: their AUCs and tests, and what to expect of the winners."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from roctui.engine.core.arrays import Bools, Floats, Ints, end_to_end, quotient
from roctui.engine.core.plan import Plan, in_blocks
from roctui.engine.panels.folds import draw_folds
from roctui.engine.panels.marker_aucs import DirectedAreas, MarkerAucs, directed, marker_aucs
from roctui.engine.panels.multiplicity import benjamini_hochberg, family_wise_p
from roctui.engine.panels.rank_tests import ClusteredOutcome, ClusteredRanks, IndependentRanks, permuted_outcomes
from roctui.engine.panels.ranks import ClusterSums, SortedMarkers, strongest

CORRECTED_RANKS = 10
FOLDS = 5
REPEATS = 20
BLOCK_VALUES = 50_000  # markers are taken so many values at a time, which bounds the memory for any number of them
BLOCK_MARKERS = 250  # with a block of permutations, their statistics then stay in the processor's cache
MOST_SORT_KEYS = 200  # markers by which subjects are put in an order of their own; the rest are merged into one key

RankBlock = IndependentRanks | ClusteredRanks


@dataclass(frozen=True, eq=False, kw_only=True)
class ScreenedOutcome:
    """What markers are ranked against. Each array has a value for each row."""

    contrast: Floats  # higher in cases; a marker's test is of its ranks against this
    case_weights: Floats
    control_weights: Floats
    clusters: Ints | None = None  # 0, 1, 2, ...

    @classmethod
    def binary(cls, is_case: Bools, clusters: Ints | None = None) -> "ScreenedOutcome":
        cases = is_case.astype(float)
        return cls(contrast=cases, case_weights=cases, control_weights=1 - cases, clusters=clusters)

    def in_order(self, rows: Ints) -> "ScreenedOutcome":
        return ScreenedOutcome(
            contrast=self.contrast[rows],
            case_weights=self.case_weights[rows],
            control_weights=self.control_weights[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
        )

    @property
    def possible_folds(self) -> int:
        """As many as can each hold a case and a control."""
        units = np.arange(len(self.contrast)) if self.clusters is None else self.clusters
        return min(FOLDS, *(len(np.unique(units[each > 0])) for each in (self.case_weights, self.control_weights)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Screening:
    """The arrays are in the order of the markers, and `order` lists the markers by rising p."""

    areas: DirectedAreas
    p: Floats
    tails: list[str]  # the distribution from which each p came: normal, saddlepoint or exact
    q: Floats
    p_family: Floats
    auc_corrected: Floats  # NaN beyond the first few ranks
    order: Ints
    folds: int  # of the cross-validation behind `auc_corrected`


def screen_markers(values: Floats, is_case: Bools, level: float, plan: Plan, clusters: Ints | None = None) -> Screening:
    """Rank markers × rows `values`. Every marker must vary, and have a value in each class."""
    canonical = np.lexsort([*sort_keys(values), is_case])
    values = values[:, canonical]
    outcome = ScreenedOutcome.binary(is_case, clusters).in_order(canonical)
    aucs = _aucs(values, is_case[canonical], outcome.clusters)
    return ranked(values, outcome, directed(aucs, aucs.auc < 0.5, level), plan)


def sort_keys(values: Floats) -> list[Floats]:
    """Keys for `np.lexsort` that put subjects in an order which does not depend on the file's."""
    others = np.zeros(values.shape[1], dtype=np.uint64)
    for marker in values[MOST_SORT_KEYS:]:
        others = others * np.uint64(1_000_003) + (marker.view(np.uint64) >> np.uint64(32))  # it wraps round
    return [others.astype(float), *values[:MOST_SORT_KEYS][::-1]]


def directed_areas(
    values: Floats, is_case: Bools, is_lower: Bools, level: float, clusters: Ints | None = None
) -> DirectedAreas:
    """The AUCs of markers whose directions were settled on other subjects."""
    return directed(_aucs(values, is_case, clusters), is_lower, level)


def ranked(values: Floats, outcome: ScreenedOutcome, areas: DirectedAreas, plan: Plan) -> Screening:
    """The tests and the corrected AUCs. The rows must be in an order that does not depend on the file's."""
    clustered = None
    if outcome.clusters is not None:
        by_cluster = np.argsort(outcome.clusters, kind="stable")
        clusters = ClusterSums(outcome.clusters[by_cluster])
        values = values[:, by_cluster]
        outcome = outcome.in_order(by_cluster)
        clustered = ClusteredOutcome(outcome.contrast, clusters)
    blocks: list[RankBlock] = []
    for markers in _blocks(values):
        ordered = SortedMarkers(values[markers])
        blocks.append(ClusteredRanks(ordered, clustered) if clustered else IndependentRanks(ordered, outcome.contrast))
        plan.part(0, 3).report(min(1, markers.stop / len(values)))
    z = np.concatenate([block.observed.z for block in blocks])
    p = np.concatenate([block.observed.p for block in blocks])
    order = np.lexsort([-np.abs(z), p])
    scales = [_scales(block.observed.skewness, len(z)) for block in blocks]

    def largest_by_chance(rng: np.random.Generator, size: int) -> Floats:
        permuted = clustered.permuted(rng, size) if clustered else permuted_outcomes(rng, size, outcome.contrast)
        largest = [block.largest_z(permuted, scale) for block, scale in zip(blocks, scales, strict=True)]
        return np.asarray(np.max(largest, axis=0))

    largest = in_blocks(plan.part(1, 3), values.shape[1], largest_by_chance)
    auc_corrected = np.full(len(z), np.nan)
    if outcome.possible_folds > 1:
        corrected = _held_out_aucs(values, blocks, np.concatenate(scales), outcome, plan.part(2, 3))
        auc_corrected[order[:CORRECTED_RANKS]] = corrected
    return Screening(
        areas=areas,
        p=p,
        tails=[kind for block in blocks for kind in block.observed.tails],
        q=benjamini_hochberg(p),
        p_family=family_wise_p(np.abs(z) * np.concatenate(scales), largest),
        auc_corrected=auc_corrected,
        order=order,
        folds=outcome.possible_folds,
    )


def _blocks(values: Floats) -> Iterator[slice]:
    size = min(BLOCK_MARKERS, max(1, BLOCK_VALUES // values.shape[1]))
    return (slice(start, start + size) for start in range(0, len(values), size))


def _aucs(values: Floats, is_case: Bools, clusters: Ints | None) -> MarkerAucs:
    rows = slice(None) if clusters is None else np.argsort(clusters, kind="stable")
    sums = None if clusters is None else ClusterSums(clusters[rows])
    blocks = [marker_aucs(SortedMarkers(values[markers, rows]), is_case[rows], sums) for markers in _blocks(values)]
    return end_to_end(blocks)


def _scales(skewness: Floats, markers: int) -> Floats:
    """What puts skewed statistics on a par with normal ones, which they would otherwise outdo by chance.

    It is the normal quantile at Bonferroni's 5% level over Cornish and Fisher's. A permutation test is valid for any
    fixed scales, so these affect only its power.
    """
    normal = -ndtri(0.025 / markers)
    return np.asarray(normal / (normal + np.abs(skewness) * (normal**2 - 1) / 6))


def _held_out_aucs(
    values: Floats, blocks: Sequence[RankBlock], scales: Floats, outcome: ScreenedOutcome, plan: Plan
) -> Floats:
    """For each of the first ranks, the AUC of its marker in the subjects who took no part in the choice.

    The subjects who are kept choose both the marker and its direction. Folds weigh by their case-control pairs.
    """
    folds = outcome.possible_folds
    ranks = min(CORRECTED_RANKS, len(values))
    wins = np.zeros(ranks)
    pairs = np.zeros(ranks)
    for repeat in range(REPEATS):
        fold_of = draw_folds(plan.rng(repeat), folds, outcome.case_weights > 0, outcome.clusters)
        is_kept = (fold_of[:, None] != np.arange(folds)).astype(float)
        z = np.concatenate([block.scores.z_within(outcome.contrast, is_kept) for block in blocks]) * scales[:, None]
        for fold in range(folds):
            chosen = strongest(z[:, fold], ranks)
            held_out = fold_of == fold
            signs = np.where(z[chosen, fold] < 0, -1, 1)
            markers = SortedMarkers(signs[:, None] * values[chosen][:, held_out])
            cases = markers.is_present * outcome.case_weights[held_out]
            controls = outcome.control_weights[held_out]
            wins += np.sum(cases * markers.below(controls), axis=1)
            pairs += cases.sum(axis=1) * (markers.is_present @ controls)
        plan.report((repeat + 1) / REPEATS)
    return quotient(wins, pairs)
