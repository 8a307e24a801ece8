"""Harrell's and Uno's concordance, with their influence functions, without looking at every pair.

Harrell et al. (1982); Uno et al. (2011); and, for Uno's with a competing event, Wolbers et al. (2014).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from roctui.engine.core.arrays import Floats, quotient
from roctui.engine.core.plan import Plan
from roctui.engine.survival.area import has_errors, paired_at, unseen_variance
from roctui.engine.survival.censoring import COMPETING, EVENT, AtHorizon, Histories, Linearised
from roctui.engine.survival.comparison import ComparedEstimates, PairedEstimates, compared
from roctui.engine.survival.cores import for_each
from roctui.engine.survival.dependence import ModelledHorizon
from roctui.engine.survival.pairs import EnteredPairs, OrderedPairs
from roctui.engine.survival.sample import FollowedSample, RankedMarker


@dataclass(frozen=True)
class Concordances:
    harrell: ComparedEstimates
    uno: ComparedEstimates


def concordances(
    samples: Sequence[FollowedSample], horizon: float, level: float, plan: Plan, *, plain: bool = False
) -> Concordances:
    """Harrell's over the whole follow-up, and Uno's over the events up to `horizon`."""
    harrell = []
    uno = []
    doubted = []
    for index, sample in enumerate(samples):
        histories = sample.histories
        until = sample.at(horizon)
        doubt = sample.doubt_at(horizon)
        work = partial(_of_one_marker, until, doubt)
        each = for_each(sample.markers, work, len(histories.times), plan.part(index, len(samples)))
        unweighted, weighted, otherwise = zip(*each, strict=True)
        harrell.append(_paired_over_follow_up(sample, unweighted))
        uno.append(paired_at(until, sample.markers, weighted))
        doubted.append(paired_at(doubt, sample.markers, otherwise) if doubt else uno[-1])
    return Concordances(compared(harrell, level, plain=plain), compared(uno, level, plain=plain, doubted=doubted))


def _paired_over_follow_up(sample: FollowedSample, estimates: Sequence[Linearised]) -> PairedEstimates:
    histories = sample.histories
    is_event = histories.endings == EVENT
    classes = [is_event.astype(float), np.ones(len(is_event))]
    unseen = [unseen_variance(histories, marker, classes) for marker in sample.markers]
    return PairedEstimates(histories, estimates, classes, unseen, bool(has_errors(histories, [is_event])))


def _of_one_marker(until: AtHorizon, doubt: AtHorizon | None, marker: RankedMarker) -> list[Linearised]:
    """Harrell's, Uno's, and Uno's with the other weights if there are any. They share their sums over pairs."""
    histories = until.histories
    pairs = OrderedPairs(histories, marker)
    at_risk = pairs if histories.entries is None else EnteredPairs(histories, histories.entries, marker)
    outranked = at_risk.later_outranked(histories.counts)
    uno = _uno(until, marker, pairs, outranked)
    return [_harrell(histories, at_risk, outranked), uno, _uno(doubt, marker, pairs, outranked) if doubt else uno]


def _harrell(histories: Histories, pairs: OrderedPairs | EnteredPairs, later_outranked: Floats) -> Linearised:
    """A pair counts when the earlier of its times is an event. A competing event ends follow-up as a censoring does."""
    counts = histories.counts
    is_event = histories.endings == EVENT
    events = counts * is_event
    later = pairs.later(counts)
    total = events @ later
    value = float(quotient(events @ later_outranked, total))
    as_earlier = is_event * (later_outranked - value * later)
    as_later = pairs.earlier_outranking(events) - value * pairs.earlier(events)
    return Linearised(value, quotient(as_earlier + as_later, total))


def _uno(horizon: AtHorizon, marker: RankedMarker, pairs: OrderedPairs, later_outranked: Floats) -> Linearised:
    """An event at T is paired with those who outlast it at the weight 1/G(T-)².

    It is also paired with those who had a competing event at an earlier S, at the weight 1/(G(T-) G(S-)).

    Where G differs between subjects, or they enter late, the partner takes its own weight at the horizon in place of
    the second 1/G(T-). That estimates the same chance, and the weight of a pair is still a product.
    """
    histories = horizon.histories
    counts = histories.counts
    case_weight = horizon.weights * horizon.is_case
    competing_weight = horizon.weights * (histories.endings == COMPETING)
    is_shared = not isinstance(horizon, ModelledHorizon) and histories.entries is None
    second_weight = case_weight if is_shared else np.ones(len(counts))
    partner_weight = np.ones(len(counts)) if is_shared else horizon.weights
    if not is_shared:
        later_outranked = pairs.later_outranked(counts * partner_weight)
    cases = counts * case_weight
    competing = counts * competing_weight

    # For each row, the weight of its partners, and of those among them with whom it is concordant.
    outlasting = second_weight * pairs.later(counts * partner_weight)
    outlasting_concordant = second_weight * later_outranked
    competitors = np.zeros(len(counts))
    competitors_concordant = np.zeros(len(counts))
    later_cases = np.zeros(len(counts))
    later_cases_concordant = np.zeros(len(counts))
    if competing.any():
        # The earlier partners are all of them less the later ones, and the other way round.
        competitors = competing.sum() - pairs.later(competing)
        competitors_concordant = competing.sum() - _outranking(marker, competing) - pairs.later_outranked(competing)
        later_cases = cases.sum() - pairs.earlier(cases)
        later_cases_concordant = _outranking(marker, cases) - pairs.earlier_outranking(cases)

    total = cases @ (outlasting + competitors)
    value = float(cases @ (outlasting_concordant + competitors_concordant) / total)
    against_outlasting = case_weight * (outlasting_concordant - value * outlasting)
    against_competing = case_weight * (competitors_concordant - value * competitors)
    as_competing = competing_weight * (later_cases_concordant - value * later_cases)
    earlier_cases = cases * second_weight
    as_outlasting = partner_weight * (pairs.earlier_outranking(earlier_cases) - value * pairs.earlier(earlier_cases))
    direct = against_outlasting + against_competing + as_competing + as_outlasting
    if not is_shared:
        return Linearised(value, horizon.influence(direct) / total)
    # A shared G enters a pair with somebody who outlasts the event twice, both times at the event.
    through_weights = 2 * against_outlasting + against_competing + as_competing
    return Linearised(value, (direct + horizon.influence_of_weights(through_weights)) / total)


def _outranking(marker: RankedMarker, weights: Floats) -> Floats:
    """For each row, the weight of all rows with a higher score, and half of those with the same."""
    sums = marker.sums(weights)
    return np.asarray((np.cumsum(sums) - sums / 2)[marker.level])
