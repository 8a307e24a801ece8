"""Censoring that depends on the markers: a test for it, and the weights that allow for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from roctui.engine.core.arrays import Bools, Floats, Ints, quotient, running_totals
from roctui.engine.survival.censoring import CENSORED, AtHorizon, Histories
from roctui.engine.survival.model import CensoringModel, Censorings
from roctui.engine.survival.sums import cluster_totals

CLEAR_DEPENDENCE = 0.005  # the p below which the weights change, so that independent censoring seldom changes them
SUSPECTED_DEPENDENCE = 0.05  # the p below which an interval must hold under either kind of weight
MOST_PERIODS = 3
CENSORINGS_PER_TERM = 10
RARELY_FOLLOWED = 0.1  # a chance of remaining uncensored under which a subject's weight rests on a few others
MANY_RARELY_FOLLOWED = 0.05  # the proportion of such subjects from which the weights cannot be trusted
NO_INFORMATION = 1e-9  # what rounding leaves of the variance of ranks that are all alike
HIGHEST_LOG_WEIGHT = 50  # only a row that stands for nobody can reach it


@dataclass(frozen=True, eq=False)
class Trend:
    """The log-rank test for a trend in a hazard over each marker's ranks, up to any time."""

    times: Floats
    scores: Floats  # markers × running totals, before each of the times and after the last
    variances: Floats

    @classmethod
    def of(cls, censorings: Censorings, ranks: Floats, clusters: Ints | None) -> "Trend":
        at_risk = censorings.at_risk(censorings.counts)
        means = quotient(censorings.at_risk(censorings.counts * ranks), at_risk, 0)
        squares = quotient(censorings.at_risk(censorings.counts * ranks**2), at_risk, 0)
        scores = running_totals(censorings.sizes * (ranks[:, censorings.rows] - means))
        variances = running_totals(censorings.sizes * (squares - means**2))
        if clusters is not None:
            # The variance grows by the clusters' design effect over the whole follow-up.
            residuals = censorings.counts * CensoringModel.null(censorings, ranks[None]).score_residuals[0]
            totals = cluster_totals(residuals, clusters)
            effects = quotient(totals.var(axis=1) * totals.shape[1], variances[:, -1], 1)
            variances *= np.maximum(effects, 1)[:, None]
        return cls(censorings.times[censorings.rows], scores, variances)

    def p_before(self, time: float) -> Floats:
        """NaN where nothing happened before the time, or where the marker did not vary among those at risk."""
        place = np.searchsorted(self.times, time)
        variances = self.variances[:, place]
        errors = np.sqrt(np.where(variances > NO_INFORMATION, variances, 0))
        return np.asarray(2 * ndtr(-np.abs(quotient(self.scores[:, place], errors))))


def censoring_trend(histories: Histories, ranks: Floats) -> Trend:
    censorings = Censorings(histories.times, histories.endings == CENSORED, histories.counts, histories.entries)
    return Trend.of(censorings, ranks, histories.clusters)


def entry_trend_p(histories: Histories, ranks: Floats) -> Floats:
    """Whether those who enter differ from those already at risk. In reversed time, an entry is like a censoring."""
    assert histories.entries is not None
    order = np.argsort(-histories.entries, kind="stable")
    entries = histories.entries[order]
    reversed_in_time = Censorings(
        -entries, entries > entries[-1], histories.counts[..., order], -histories.times[order]
    )
    clusters = None if histories.clusters is None else histories.clusters[order]
    return Trend.of(reversed_in_time, ranks[:, order], clusters).p_before(np.inf)


def requires_model(histories: Histories, p: Floats) -> Bools:
    """For each marker, given the p of its trend in censoring. The model cannot serve with late entry."""
    if histories.censoring == "km" or histories.entries is not None:
        return np.zeros(len(p), dtype=bool)
    return ~np.isnan(p) if histories.censoring == "cox" else p < CLEAR_DEPENDENCE


def suspected(histories: Histories, p: Floats) -> Bools:
    return (p < SUSPECTED_DEPENDENCE) & (histories.censoring == "auto" and histories.entries is None)


def affordable_terms(censored: Floats, markers: int) -> Ints:
    """How many coefficients each marker may have: one, or two in each period."""
    periods = np.minimum(censored // (2 * CENSORINGS_PER_TERM * markers), MOST_PERIODS)
    return np.asarray(np.maximum(2 * periods, 1), dtype=np.int64)


def periods_before(histories: Histories, time: float, terms: int) -> list[Bools]:
    """The censored rows of each period. They have about equal numbers, and a tied time lies in one of them."""
    is_censored = histories.censored_before(time)
    censored = running_totals(histories.counts * is_censored)
    earlier = censored[np.searchsorted(histories.times, histories.times)]
    period = max(terms // 2, 1) * earlier // max(censored[-1], 1)
    return [is_censored & (period == each) for each in np.unique(period[is_censored])]


@dataclass(frozen=True, eq=False)
class ModelledHorizon(AtHorizon):
    """Weights from a Cox model of censoring on the markers' ranks (Blanche, Dartigues and Jacqmin-Gadda 2013).

    A marker that drifts with the date of entry does not act on censoring by one proportional hazard. So, as far as the
    censorings allow, the model has the squares of the ranks too, and new coefficients in each of three periods.
    """

    ranks: Floats  # markers × rows, with any axis of the histories' counts between the two
    terms: int  # how many coefficients each marker may have
    periods: Sequence[Bools]  # the censored rows of each

    @classmethod
    def of(cls, histories: Histories, time: float, ranks: Floats) -> "ModelledHorizon":
        terms = int(affordable_terms(histories.counts @ histories.censored_before(time), len(ranks)))
        return cls(histories, time, ranks, terms, periods_before(histories, time, terms))

    @cached_property
    def models(self) -> list[CensoringModel]:
        histories = self.histories
        terms = np.concatenate([self.ranks, 2 * self.ranks**2 - 1]) if self.terms > 1 else self.ranks
        censorings = (Censorings(histories.times, period, histories.counts) for period in self.periods)
        return [CensoringModel.null(each, terms).fitted() for each in censorings]

    @cached_property
    def weights(self) -> Floats:
        """Scaled so that, like Kaplan and Meier's, they add up to the number of subjects."""
        counts = self.histories.counts
        hazards = sum((model.cumulative_hazards for model in self.models), np.zeros(counts.shape))
        weights = np.exp(np.minimum(hazards, HIGHEST_LOG_WEIGHT)) * ~self.histories.censored_before(self.time)
        return np.asarray(self._scaled(weights) * counts.sum(axis=-1, keepdims=True))

    def influence(self, sensitivity: Floats) -> Floats:
        """A model fits its own subjects too well, so each one's influence is raised towards that in a jackknife."""
        return super().influence(sensitivity) * self._inflation

    @cached_property
    def _inflation(self) -> Floats:
        leverages = sum((model.leverages for model in self.models), np.zeros(self.histories.counts.shape))
        return np.asarray(1 + np.minimum(leverages, 1))

    def influence_of_weights(self, sensitivity: Floats) -> Floats:
        if sensitivity.ndim > self.histories.counts.ndim:
            return np.stack([self.influence_of_weights(each) for each in sensitivity])
        return sum((model.influence(sensitivity) for model in self.models), np.zeros(sensitivity.shape))

    @property
    def lacks_follow_up(self) -> Bools:
        counts = self.histories.counts
        hazards = sum((model.hazards_by_horizon for model in self.models), np.zeros(counts.shape))
        rarely_followed = np.sum(counts * (hazards > -np.log(RARELY_FOLLOWED)), axis=-1)
        return np.asarray(rarely_followed >= MANY_RARELY_FOLLOWED * counts.sum(axis=-1))
