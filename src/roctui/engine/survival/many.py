"""A screen of very many markers at one horizon, each on the rows where it has a value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from roctui.engine.core.arrays import Bools, Floats, Ints, end_to_end, quotient
from roctui.engine.core.plan import BLOCK_CELLS, Plan
from roctui.engine.panels.marker_aucs import DirectedAreas
from roctui.engine.panels.screening import ScreenedOutcome, Screening, ranked, sort_keys
from roctui.engine.survival import dependence
from roctui.engine.survival.area import has_errors, variance_of_unseen
from roctui.engine.survival.censoring import CENSORED, AtHorizon, Histories
from roctui.engine.survival.dependence import ModelledHorizon
from roctui.engine.survival.intervals import HEAVY_TIES, SUMMING_ERROR, WeightedAuc
from roctui.engine.survival.sums import sum_after, sum_before, sums_from


@dataclass(frozen=True, eq=False, kw_only=True)
class ManyAreas:
    """One of each for every marker. An AUC is NaN where its rows have no case, or nobody followed to the horizon."""

    areas: Floats
    se: Floats
    units: Floats  # this and the next two are as `WeightedAuc` takes them
    fewest: Floats
    unseen: Floats
    lacks_follow_up: Bools  # at some of its values, hardly anybody could be followed to the horizon

    def only(self, markers: Bools) -> "ManyAreas":
        return ManyAreas(**{field.name: getattr(self, field.name)[markers] for field in fields(self)})

    def updated(self, markers: Ints | Bools, others: "ManyAreas") -> "ManyAreas":
        """With `others` in the places of some markers."""
        arrays = {field.name: getattr(self, field.name).copy() for field in fields(self)}
        for name, array in arrays.items():
            array[markers] = getattr(others, name)
        return ManyAreas(**arrays)

    def each(self, is_lower: Bools, *, plain: bool) -> list[WeightedAuc]:
        values = np.where(is_lower, 1 - self.areas, self.areas)
        rows = zip(
            values.tolist(),
            self.se.tolist(),
            map(tuple, self.units.tolist()),
            self.fewest.tolist(),
            self.unseen.tolist(),
            strict=True,
        )
        return [WeightedAuc(*row, plain) for row in rows]


@dataclass(frozen=True, eq=False, kw_only=True)
class ScreenedAtHorizon:
    horizon: AtHorizon
    cases: Ints
    controls: Ints
    censoring_p: Floats  # of its relation with censoring
    entry_p: Floats  # and with the time of entry; NaN without late entry
    is_modelled: Bools  # its weights came from a Cox model of censoring
    is_doubted: Bools  # they did not, but its interval must include the one with such weights
    reported: ManyAreas
    modelled: ManyAreas  # differs from `reported` only for the markers that are doubted


@dataclass(frozen=True, eq=False, kw_only=True)
class FollowedAucs(DirectedAreas):
    """What a screen at a horizon reports, and what its methods and notes must know of the weights."""

    screened: ScreenedAtHorizon
    curves: Sequence[WeightedAuc]


def screen_at(horizon: AtHorizon, values: Floats, level: float, plan: Plan, *, plain: bool = False) -> Screening:
    """Rank markers × rows `values`. Each row of the histories must be one subject.

    Every marker must vary, and have a value in a case and in somebody followed to the horizon.
    """
    histories = horizon.histories
    design = [key for key in (histories.clusters, histories.entries) if key is not None]
    canonical = np.lexsort([*design, *sort_keys(values), histories.endings, histories.times])
    values = values[:, canonical]
    horizon = AtHorizon(histories.taken(canonical, histories.counts[canonical]), horizon.time)
    screened = many_areas(horizon.histories, values, horizon.time, plan.part(0, 2))
    outcome = ScreenedOutcome(
        contrast=outcome_contrast(horizon),
        case_weights=horizon.case_weights,
        control_weights=horizon.control_weights,
        clusters=horizon.histories.clusters,
    )
    aucs = directed(screened, screened.reported.areas < 0.5, level, plain=plain)
    return ranked(values, outcome, aucs, plan.part(1, 2))


def directed(screened: ScreenedAtHorizon, is_lower: Bools, level: float, *, plain: bool = False) -> FollowedAucs:
    curves = screened.reported.each(is_lower, plain=plain)
    lower, upper = np.array([curve.interval(level) for curve in curves]).T
    modelled = screened.modelled.each(is_lower, plain=plain)
    for marker in np.flatnonzero(screened.is_doubted & (not plain)):
        other_lower, other_upper = modelled[marker].interval(level)
        lower[marker] = min(lower[marker], other_lower)
        upper[marker] = max(upper[marker], other_upper)
    return FollowedAucs(
        cases=screened.cases,
        controls=screened.controls,
        is_lower=is_lower,
        auc=np.array([curve.value for curve in curves]),
        se=screened.reported.se,
        lower=lower,
        upper=upper,
        uses_student=any(curve.uses_student for curve in curves),
        screened=screened,
        curves=curves,
    )


def outcome_contrast(horizon: AtHorizon) -> Floats:
    """Each subject's chance of being a case, given its follow-up, less that chance when it entered.

    For a marker that is unrelated to the event, this has a mean of zero at every value of the marker, however censoring
    depends on it. So the sum of its products with the marker's ranks tests the marker, and needs no model of censoring.
    Without censoring that sum is the Mann-Whitney statistic.
    """
    histories = horizon.histories
    masses = histories.counts * horizon.weights
    # The chance for somebody who is event-free just before each row leaves, and last, after all have left.
    chances = quotient(sums_from(masses * horizon.is_case), sums_from(masses), 0)
    at_exit = np.where(histories.endings == CENSORED, chances[:-1], horizon.is_case)
    if histories.entries is None:
        return np.asarray(at_exit - chances[0])
    return np.asarray(at_exit - chances[np.searchsorted(histories.times, histories.entries, side="right")])


def many_areas(histories: Histories, scores: Floats, time: float, plan: Plan) -> ScreenedAtHorizon:
    """`scores` are markers × rows, in the order of the histories, and NaN where missing.

    The weights are chosen and estimated on each marker's own rows, so its AUC is the one that it has alone.
    """
    if histories.counts.max() > 1:
        # Tied censorings leave one by one in the model, so a row of several must fare as its subjects would.
        each = np.repeat(np.arange(len(histories.counts)), histories.counts.astype(np.int64))
        return many_areas(histories.taken(each, np.ones(len(each))), scores[:, each], time, plan)
    blocks = []
    p_values = []
    entry_p = np.full(len(scores), np.nan)
    for markers in _in_blocks(np.arange(len(scores)), scores.shape[1], plan.part(0, 2)):
        block = _MarkerBlock(histories, scores[markers])
        blocks.append(block.aucs(AtHorizon(block.histories, time)))
        p_values.append(dependence.censoring_trend(block.histories, block.ranks).p_before(time))
        if histories.entries is not None:
            entry_p[markers] = dependence.entry_trend_p(block.histories, block.ranks)
    unmodelled = end_to_end(blocks)
    censoring_p = np.where(np.isnan(unmodelled.areas), np.nan, np.concatenate(p_values))
    is_modelled = dependence.requires_model(histories, censoring_p)
    is_doubted = dependence.suspected(histories, censoring_p) & ~is_modelled

    is_present = ~np.isnan(scores)
    censored = is_present @ (histories.counts * histories.censored_before(time))
    terms = dependence.affordable_terms(censored, markers=1)
    chosen = np.flatnonzero(is_modelled | is_doubted)
    modelled = unmodelled
    for stage, size in enumerate(sizes := np.unique(terms[chosen]).tolist()):
        alike = chosen[terms[chosen] == size]
        blocks = []
        for markers in _in_blocks(alike, scores.shape[1], plan.part(1, 2).part(stage, len(sizes))):
            block = _MarkerBlock(histories, scores[markers])
            periods = dependence.periods_before(histories, time, size)
            blocks.append(block.aucs(ModelledHorizon(block.histories, time, block.ranks[None], size, periods)))
        modelled = modelled.updated(alike, end_to_end(blocks))

    everybody = AtHorizon(histories, time)
    return ScreenedAtHorizon(
        horizon=everybody,
        cases=(is_present @ (histories.counts * everybody.is_case)).astype(np.int64),
        controls=(is_present @ (histories.counts * everybody.is_control)).astype(np.int64),
        censoring_p=censoring_p,
        entry_p=entry_p,
        is_modelled=is_modelled,
        is_doubted=is_doubted,
        reported=unmodelled.updated(is_modelled, modelled.only(is_modelled)),
        modelled=modelled,
    )


def _in_blocks(markers: Ints, rows: int, plan: Plan) -> Iterator[Ints]:
    size = max(1, BLOCK_CELLS // 2 // rows)
    for start in range(0, len(markers), size):
        plan.report(start / len(markers))
        yield markers[start : start + size]


class _MarkerBlock:
    """Some markers, sorted once."""

    def __init__(self, histories: Histories, scores: Floats) -> None:
        self.histories = histories.among(~np.isnan(scores))
        self._order = np.argsort(scores, axis=1)
        rising = np.take_along_axis(scores, self._order, axis=1)
        self._is_tied = rising[:, 1:] == rising[:, :-1]
        counts = self.histories.counts
        below, above = self._below_and_above(quotient(counts, counts.sum(axis=1, keepdims=True), 0))
        self.ranks = self._unsorted(below - above)
        self._is_untied = self._unsorted(below + above) >= 1 - HEAVY_TIES - SUMMING_ERROR

    def aucs(self, horizon: AtHorizon) -> ManyAreas:
        histories = self.histories
        classes = [horizon.case_weights, horizon.control_weights]
        cases_below, controls_below = (self._placements(histories.counts * weights) for weights in classes)
        areas = np.einsum("ij,ij->i", histories.counts * horizon.case_weights, controls_below)
        sensitivity = horizon.case_weights * (controls_below - areas[:, None])
        sensitivity += horizon.control_weights * (1 - cases_below - areas[:, None])
        influence = horizon.influence(sensitivity)
        se = np.sqrt(histories.variance(influence))

        is_perfect = np.minimum(areas, 1 - areas) < SUMMING_ERROR
        areas[is_perfect] = np.abs(areas[is_perfect].round())
        se[se < SUMMING_ERROR] = 0
        areas[histories.counts @ horizon.is_event_free == 0] = np.nan
        se[np.isnan(areas) | ~has_errors(histories, [horizon.is_case, horizon.is_control])] = np.nan
        unseen = np.zeros(len(areas))
        if (has_heavy_ties := ~self._is_untied.all(axis=1)).any():
            unseen = has_heavy_ties * variance_of_unseen(histories, self._is_untied, classes)
        return ManyAreas(
            areas=areas,
            se=se,
            units=np.column_stack([histories.worth(weights, influence) for weights in classes]),
            fewest=np.minimum(*map(histories.effective_size, classes)),
            unseen=unseen,
            lacks_follow_up=horizon.lacks_follow_up,
        )

    def _placements(self, weights: Floats) -> Floats:
        """For each row, the weight of the rows with a lower score, and half of those with the same."""
        below, above = self._below_and_above(weights)
        return self._unsorted((1 + below - above) / 2)

    def _below_and_above(self, weights: Floats) -> tuple[Floats, Floats]:
        """In the order of the scores, the weight of the rows with a lower score, and of those with a higher."""
        ordered = np.take_along_axis(weights, self._order, axis=1)
        below = sum_before(ordered)
        above = sum_after(ordered)
        if not self._is_tied.any():
            return below, above
        # Tied rows take the sum below the first of them, and the sum above the last.
        below[:, 1:][self._is_tied] = 0
        above[:, :-1][self._is_tied] = 0
        return np.maximum.accumulate(below, axis=1), np.maximum.accumulate(above[:, ::-1], axis=1)[:, ::-1]

    def _unsorted(self, values: Floats) -> Floats:
        in_rows = np.empty(values.shape)
        np.put_along_axis(in_rows, self._order, values, axis=1)
        return in_rows
