"""The test of Deeks, Macaskill and Irwig (2005) for asymmetry of the funnel plot."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, stdtr

from roctui.engine.core.arrays import Bools, Floats
from roctui.engine.core.plan import Plan, in_blocks
from roctui.engine.pooling.summary import SummaryPoint

LEAST_FOR_A_FUNNEL = 4  # studies
SPARSE = 0.25  # the proportion of tables that have an empty cell
NO_SPREAD = 1e-9
DRAWN_REVIEWS = 4999


@dataclass(frozen=True, eq=False, kw_only=True)
class Funnel:
    odds_ratios: Floats
    imprecisions: Floats  # 1/√(effective sample size)
    intercept: float
    slope: float  # of the log odds ratio; above zero where small studies report higher accuracy
    se: float
    df: int
    # Where many cells are empty, the added halves lower the small studies' odds ratios, and tilt the funnel by
    # themselves. Student's t would then reject far too often, so a parametric bootstrap takes its place.
    expected_t: Floats | None

    @property
    def is_bootstrapped(self) -> bool:
        return self.expected_t is not None

    @property
    def p_plain(self) -> float:
        return float(2 * stdtr(self.df, -abs(self.slope / self.se)))

    @property
    def p(self) -> float:
        if self.expected_t is None:
            return self.p_plain
        t = self.slope / self.se
        # A drawn review that is the same as the real one counts in both tails.
        tail = min(np.sum(self.expected_t >= t - NO_SPREAD), np.sum(self.expected_t <= t + NO_SPREAD))
        return min(1.0, float(2 * (1 + tail) / (1 + len(self.expected_t))))

    @property
    def favours_small_studies(self) -> bool:
        """Whether their odds ratios are higher than would be expected without any asymmetry."""
        expected = 0.0 if self.expected_t is None else float(np.median(self.expected_t))
        return self.slope / self.se > expected

    @property
    def line(self) -> tuple[Floats, Floats]:
        """The fitted odds ratios at the two extreme imprecisions, and those imprecisions."""
        ends = np.array([self.imprecisions.min(), self.imprecisions.max()])
        return np.exp(self.intercept + self.slope * ends), ends


def deeks_test(point: SummaryPoint) -> Funnel | None:
    """None if the studies are too few, or all alike."""
    tables = point.tables
    if len(tables.totals) < LEAST_FOR_A_FUNNEL:
        return None
    logs = _log_odds_ratios(tables.correct, tables.totals)
    regression = _Regression(tables.totals)
    if min(np.ptp(regression.imprecisions), np.ptp(logs)) < NO_SPREAD:
        return None
    intercept, slope, se = map(float, regression.fit(logs))
    is_sparse = np.mean(_has_empty_cell(tables.correct, tables.totals)) > SPARSE
    return Funnel(
        odds_ratios=np.exp(logs),
        imprecisions=regression.imprecisions,
        intercept=intercept,
        slope=slope,
        se=se,
        df=regression.df,
        expected_t=_without_small_study_effects(point) if is_sparse else None,
    )


def _has_empty_cell(correct: Floats, totals: Floats) -> Bools:
    return np.asarray(((correct == 0) | (correct == totals)).any(axis=-1, keepdims=True))


def _log_odds_ratios(correct: Floats, totals: Floats) -> Floats:
    """A table with an empty cell has a half added to each cell."""
    added = 0.5 * _has_empty_cell(correct, totals)
    return np.asarray(np.log((correct + added) / (totals - correct + added)).sum(axis=-1))


class _Regression:
    """On 1/√(effective sample size), weighted by that size."""

    def __init__(self, totals: Floats) -> None:
        self.sizes = 4 * totals.prod(axis=1) / totals.sum(axis=1)
        self.imprecisions = 1 / np.sqrt(self.sizes)
        self.df = len(totals) - 2

    def fit(self, logs: Floats) -> tuple[Floats, Floats, Floats]:
        """The intercept, the slope and its standard error. The studies are on the last axis of `logs`."""
        centre = np.average(self.imprecisions, weights=self.sizes)
        centred = self.imprecisions - centre
        squares = self.sizes @ centred**2
        mean = np.average(logs, axis=-1, weights=self.sizes)
        slope = logs @ (self.sizes * centred) / squares
        residuals = logs - mean[..., None] - slope[..., None] * centred
        variance = residuals**2 @ self.sizes / self.df
        return mean - slope * centre, slope, np.maximum(np.sqrt(variance / squares), NO_SPREAD)


def _without_small_study_effects(point: SummaryPoint) -> Floats:
    """Deeks's t in reviews drawn from the fitted model, whose studies have the sizes of the real ones."""
    totals = point.tables.totals
    totals = totals[np.lexsort(totals.T)]  # the draws then do not depend on the order of the rows
    regression = _Regression(totals)
    a, b, c = point.fit.cholesky_of(point.group)

    def draw(rng: np.random.Generator, size: int) -> Floats:
        logits = point.logits + rng.standard_normal((size, *totals.shape)) @ np.array([[a, b], [0, c]])
        correct = rng.binomial(totals.astype(np.int64), expit(logits)).astype(float)
        _, slope, se = regression.fit(_log_odds_ratios(correct, totals))
        return slope / se

    return in_blocks(Plan(resamples=DRAWN_REVIEWS), totals.size, draw)
