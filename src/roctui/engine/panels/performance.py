"""How well a panel's risks discriminate and are calibrated, in one set of subjects."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, stdtrit

from roctui.engine.core.arrays import Floats
from roctui.engine.core.curve import Curve
from roctui.engine.inference.area import DIGITS, logit_limits, score_interval, score_variance
from roctui.engine.inference.small_samples import few_misranked
from roctui.engine.panels.calibration import calibrate
from roctui.engine.panels.crossvalidation import CrossValidation
from roctui.engine.panels.outcomes import PanelOutcome
from roctui.engine.panels.population import Bounded, Population
from roctui.engine.panels.within import WithinClusters, within_clusters

RISK_DIGITS = 6  # a cut-off is printed with every digit that its column has
LARGEST_Z = 8  # a normal tail beyond it rounds to zero


@dataclass(frozen=True, kw_only=True)
class PanelAuc:
    cases: int
    controls: int
    value: float
    se: float
    interval: tuple[float, float]
    has_score_interval: bool = False
    allows_for_refitting: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class PanelPerformance:
    risks: Floats  # as they are saved. The AUC is that of these very numbers
    population: Population
    auc: PanelAuc
    curve: Curve
    within: PanelAuc | None  # within clusters
    intercept: Bounded
    slope: Bounded
    brier: float


def legible(risks: Floats) -> Floats:
    """To six significant digits, counted from 0 or from 1, whichever is nearer."""
    decimals = RISK_DIGITS - 1 - np.floor(np.log10(np.minimum(risks, 1 - risks))).astype(int)
    rounded = risks.copy()
    # A power of ten is exact up to 10^22, and the quotient is then the float nearest to the decimal.
    is_roundable = (decimals <= 22) & ((risks < 0.5) | (decimals < 15))
    scale = 10.0 ** decimals[is_roundable]
    rounded[is_roundable] = np.rint(risks[is_roundable] * scale) / scale
    return rounded


def performance_in(outcome: PanelOutcome, predictor: Floats, level: float) -> PanelPerformance:
    """Of a linear predictor that is taken as fixed."""
    unrounded = outcome.risks(predictor)
    risks = legible(unrounded)
    population = outcome.population(risks)
    discrimination = outcome.discrimination(risks[None], level)
    calibration = calibrate(unrounded, population, level)
    within = None if outcome.clusters is None else within_clusters(risks[None], population)
    auc = PanelAuc(
        cases=int(outcome.is_case.sum()),
        controls=int(outcome.is_control.sum()),
        value=float(discrimination.estimates.values[0]),
        se=float(discrimination.estimates.se[0]),
        interval=discrimination.intervals[0],
    )
    return PanelPerformance(
        risks=risks,
        population=population,
        auc=auc,
        curve=discrimination.curves[0],
        within=_within_auc(within, 0, 1.0, level) if within else None,
        intercept=calibration.intercept,
        slope=calibration.slope,
        brier=calibration.brier.estimate,
    )


def cross_validated_performance(
    outcome: PanelOutcome, validation: CrossValidation, level: float, *, with_refitting: bool = True
) -> PanelPerformance:
    """That of the repeat with the median AUC, or the lower of the middle two. Its calibration has no intervals.

    The mean of a subject's scores over the repeats would be the score of an ensemble, and not of one panel.
    """
    risks = legible(outcome.risks(validation.predictors))
    repeats = [outcome.discrimination(scores[None], level) for scores in risks]
    aucs = [repeat.estimates.values[0] for repeat in repeats]
    median = int(np.argsort(aucs, kind="stable")[(len(aucs) - 1) // 2])
    fixed = performance_in(outcome, validation.predictors[median], level)

    factor = validation.refitting_factor(outcome.covariance_of_aucs(risks)) if with_refitting else 1.0
    auc = replace(fixed.auc, se=fixed.auc.se * math.sqrt(factor), allows_for_refitting=factor > 1)
    auc = _with_interval(auc, repeats[median].critical, _sizes(fixed.population), repeats[median].units)
    if not auc.has_score_interval:
        # With censoring, the interval of a fixed score may allow for more than its standard error shows.
        lower, upper = zip(auc.interval, fixed.auc.interval, strict=True)
        auc = replace(auc, interval=(min(lower), max(upper)))

    within = None
    if outcome.clusters is not None and (pairs := within_clusters(risks, fixed.population)):
        factor = validation.refitting_factor(pairs.covariance) if with_refitting else 1.0
        within = _within_auc(pairs, median, factor, level)
    intercept = Bounded(fixed.intercept.estimate)
    return replace(fixed, auc=auc, within=within, intercept=intercept, slope=Bounded(fixed.slope.estimate))


def _within_auc(within: WithinClusters, score: int, factor: float, level: float) -> PanelAuc:
    auc = PanelAuc(
        cases=within.cases,
        controls=within.controls,
        value=round(float(within.aucs[score]), DIGITS),
        se=math.sqrt(factor * within.covariance[score, score]),
        interval=(math.nan, math.nan),
        allows_for_refitting=factor > 1,
    )
    critical = float(stdtrit(within.clusters - 1, (1 + level) / 2))
    return _with_interval(auc, critical, (within.cases, within.controls), (within.clusters, within.clusters))


def _with_interval(auc: PanelAuc, critical: float, sizes: tuple[float, float], units: tuple[float, float]) -> PanelAuc:
    """On the logit scale, unless few subjects are misranked. `sizes` count subjects, and `units` clusters if any.

    The logit divides the error by the AUC's distance from 1, which is then mostly noise. Newcombe's (2006) score
    interval takes over, with its variance raised to the estimated one where that is the larger.
    """
    value = auc.value
    if math.isnan(auc.se):
        return auc
    if value in (0, 1) or round(auc.se, DIGITS) == 0:
        return replace(auc, interval=_score_interval(value, units, critical), has_score_interval=True)
    if few_misranked(value, sizes):
        excess = max(1.0, auc.se / math.sqrt(score_variance(value, *sizes)))
        return replace(auc, interval=_score_interval(value, sizes, critical * excess), has_score_interval=True)
    return replace(auc, interval=logit_limits(value, critical * auc.se))


def _score_interval(auc: float, sizes: tuple[float, float], z: float) -> tuple[float, float]:
    return score_interval(auc, *sizes, float(2 * ndtr(min(z, LARGEST_Z)) - 1))


def _sizes(population: Population) -> tuple[float, float]:
    """How many equally weighted cases and controls the subjects are worth (Kish's formula)."""
    classes = (population.weights[population.is_case], population.weights[~population.is_case])
    cases, controls = (float(weights.sum() ** 2 / (weights @ weights)) for weights in classes)
    return cases, controls
