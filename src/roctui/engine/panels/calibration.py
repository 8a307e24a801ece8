"""Whether predicted risks can be taken at their word (Van Calster et al. 2016)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, expit, fdtrc, logit

from roctui.engine.core.arrays import Bools, Floats, Ints
from roctui.engine.inference.differences import JointTest
from roctui.engine.models.cohort import percentiles
from roctui.engine.models.design import natural_spline
from roctui.engine.panels.logistic import (
    firth,
    independent_columns,
    log_likelihoods,
    maximum_likelihood,
    sampling_covariance,
)
from roctui.engine.panels.population import Bounded, Population, critical_value

CURVE_POINTS = 101
DRAWN_SPAN = (0.01, 0.99)  # the quantiles of the risks between which there are subjects to support a curve
# Risks nearer than this fraction of the axis to its ends look alike, yet their log odds would steer the whole curve.
UNSEEN = 0.001
HISTOGRAM_BINS = 50
SINGULAR = 1e-12  # the smallest eigenvalue of a covariance over their sum, below which it is taken to be zero
UNTESTED = JointTest(np.nan, 0, np.nan)
# The quantiles at which the smooth curve has its knots, by the subjects of the rarer class that each set needs.
KNOTS = {100: (0.05, 0.35, 0.65, 0.95), 20: (0.1, 0.5, 0.9)}


@dataclass(frozen=True, kw_only=True)
class Calibration:
    observed: float  # cases
    expected: float  # the sum of the risks
    ratio: Bounded  # observed over expected
    intercept: Bounded
    slope: Bounded
    brier: Bounded
    scaled_brier: float  # 1 for perfect forecasts, and 0 for giving everybody the prevalence
    certain: int  # subjects with a risk of exactly 0 or 1, who have no logit and so no part in the intercept or slope
    refuted: int  # those of them who had the other outcome
    test: JointTest  # of an intercept of 0 and a slope of 1 together
    line: tuple[float, float] | None  # the intercept and the slope of one fit, which recalibrate the log odds


@dataclass(frozen=True, eq=False, kw_only=True)
class CalibrationCurve:
    risk: Floats
    observed: Floats
    lower: Floats
    upper: Floats
    knots: int  # none for a straight line on the logit scale


@dataclass(frozen=True, eq=False)
class CalibrationFit:
    coefficients: Floats
    covariance: Floats
    df: float

    def last(self, level: float) -> Bounded:
        return Bounded.wald(self.coefficients[-1], self.covariance[-1, -1], level, self.df)


def has_log_odds(risks: Floats) -> Bools:
    return (risks > 0) & (risks < 1)


def calibrate(risks: Floats, population: Population, level: float) -> Calibration:
    has_logit = has_log_odds(risks)
    uncertain = population.only(has_logit)
    logits = logit(risks[has_logit])
    intercept = regress(np.ones((len(logits), 1)), uncertain, logits)
    # With the log odds as an offset, both coefficients are zero for right risks.
    line = regress(_line(logits), uncertain, logits)
    outcomes = population.is_case.astype(float)
    brier = _brier(risks, population, level)
    prevalence = population.prevalence
    return Calibration(
        observed=float(population.weights @ outcomes),
        expected=float(population.presence @ risks),
        ratio=_ratio(risks, population, level),
        intercept=intercept.last(level) if intercept else Bounded(),
        slope=_slope(line, level),
        brier=brier,
        scaled_brier=1 - brier.estimate / (prevalence * (1 - prevalence)) if 0 < prevalence < 1 else np.nan,
        certain=int(population.counts[~has_logit].sum()),
        refuted=int(population.known[risks == 1 - outcomes].sum()),
        test=_joint_test(logits, uncertain, line or intercept),
        line=_uncentred(line, logits) if line else None,
    )


def recalibrated(risks: Floats, line: tuple[float, float]) -> Floats:
    """Risks of 0 or 1 are left as they are."""
    intercept, slope = line
    has_logit = has_log_odds(risks)
    return np.where(has_logit, expit(intercept + slope * logit(np.where(has_logit, risks, 0.5))), risks)


def calibration_curve(risks: Floats, population: Population, level: float) -> CalibrationCurve | None:
    """The outcome against a natural cubic spline of the predicted log odds, with a pointwise band.

    Firth's fit keeps the curve from running to 0 or 1 over a stretch that holds one class.
    """
    has_logit = has_log_odds(risks)
    if not has_logit.any():
        return None
    population = population.only(has_logit)
    risks = np.clip(risks[has_logit], UNSEEN * risks[has_logit].max(), 1 - UNSEEN)
    logits = logit(risks)
    rarer = population.rarer_class
    if rarer == 0 or len(np.unique(logits)) < 2:
        return None
    quantiles = next((quantiles for least, quantiles in KNOTS.items() if rarer >= least), ())
    knots = np.unique(percentiles(logits, population.counts, list(quantiles)))

    def basis(values: Floats) -> Floats:
        bends = natural_spline(values, knots) if len(knots) > 2 else values - logits.mean()
        return np.column_stack([np.ones(len(values)), bends])

    design = basis(logits)
    coefficients = firth(design, population.is_case, population.weights).coefficients
    predictor = design @ coefficients
    covariances = [sampling_covariance(design[rows], predictor[rows], view) for view, rows in _views(risks, population)]
    lowest, highest = percentiles(risks, population.counts, list(DRAWN_SPAN))
    risk = np.linspace(lowest, highest, CURVE_POINTS)
    grid = basis(logit(risk))
    fitted = grid @ coefficients
    variances = np.max([np.sum((grid @ covariance) * grid, axis=1) for covariance in covariances], axis=0)
    half_width = critical_value(level, population.df) * np.sqrt(np.abs(variances))
    return CalibrationCurve(
        risk=risk,
        observed=expit(fitted),
        lower=expit(fitted - half_width),
        upper=expit(fitted + half_width),
        knots=len(knots) if len(knots) > 2 else 0,
    )


def risk_histogram(risks: Floats, weights: Floats, top: float) -> tuple[Floats, Floats]:
    """The middle of each bin from 0 to `top`, and its height as a fraction of the tallest."""
    heights, edges = np.histogram(risks, HISTOGRAM_BINS, (0, top), weights=weights)
    return (edges[1:] + edges[:-1]) / 2, heights / max(heights.max(), np.finfo(float).tiny)


def _line(logits: Floats) -> Floats:
    """The design of an intercept and a slope. Log odds that are constant have only the first."""
    if len(np.unique(logits)) < 2:
        return np.ones((len(logits), 1))
    return np.column_stack([np.ones(len(logits)), logits - logits.mean()])


def _slope(line: CalibrationFit | None, level: float) -> Bounded:
    if line is None or len(line.coefficients) < 2:
        return Bounded()
    excess = line.last(level)
    return Bounded(1 + excess.estimate, 1 + excess.lower, 1 + excess.upper)


def _uncentred(line: CalibrationFit, logits: Floats) -> tuple[float, float]:
    intercept, excess = np.append(line.coefficients, 0)[:2].tolist()
    return intercept - excess * float(logits.mean()), 1 + excess


def _joint_test(logits: Floats, population: Population, fitted: CalibrationFit | None) -> JointTest:
    """Cox's (1958) likelihood ratio test. Weighted or clustered rows have no likelihood, and get Wald's test."""
    if not population.is_simple or not len(logits):
        return wald_test(fitted.coefficients, fitted.covariance, fitted.df) if fitted else UNTESTED
    design = _line(logits)
    as_given = float(population.weights @ log_likelihoods(logits, population.is_case))
    best = maximum_likelihood(design, population.is_case, population.weights, logits).log_likelihood
    chi2 = max(0.0, 2 * (best - as_given))
    return JointTest(chi2, design.shape[1], float(chdtrc(design.shape[1], chi2)))


def wald_test(estimates: Floats, covariance: Floats, df: float) -> JointTest:
    """That all the estimates are zero. With `df` from clusters, it is referred to Hotelling's distribution."""
    tested = len(estimates)
    if (
        df < tested
        or not np.isfinite(covariance).all()
        or np.linalg.eigvalsh(covariance)[0] <= SINGULAR * covariance.trace()
    ):
        return UNTESTED
    chi2 = float(estimates @ np.linalg.solve(covariance, estimates))
    if np.isinf(df):
        return JointTest(chi2, tested, float(chdtrc(tested, chi2)))
    remaining = df - tested + 1
    return JointTest(chi2, tested, float(fdtrc(tested, remaining, chi2 * remaining / (df * tested))))


def _ratio(risks: Floats, population: Population, level: float) -> Bounded:
    """By the delta method on the log scale."""
    observed = population.prevalence
    expected = float(np.average(risks, weights=population.presence))
    if expected == 0:
        return Bounded()
    if observed == 0:
        # The exact limit of a Poisson count of none.
        return Bounded(0.0, 0.0, float(-np.log((1 - level) / 2) / (population.presence @ risks)))
    variances = [
        sample.variance_of_excess(sample.is_case / observed, risks[rows] / expected)
        for sample, rows in _views(risks, population)
    ]
    logged = Bounded.wald(np.log(observed / expected), max(variances), level, population.df)
    return Bounded(observed / expected, float(np.exp(logged.lower)), float(np.exp(logged.upper)))


def _brier(risks: Floats, population: Population, level: float) -> Bounded:
    """The interval is on the logit scale, since a few large errors make up most of a small score.

    A sample of one class has none of those errors, and gets no interval.
    """
    brier = population.average((risks - population.is_case) ** 2)
    if not 0 < brier < 1 or population.rarer_class == 0:
        return Bounded(brier)
    views = _views(risks, population)
    variance = max(sample.variance_of_mean((risks[rows] - sample.is_case) ** 2) for sample, rows in views)
    limits = Bounded.wald(logit(brier), variance / (brier * (1 - brier)) ** 2, level, population.df)
    return Bounded(brier, float(expit(limits.lower)), float(expit(limits.upper)))


def _views(risks: Floats, population: Population) -> list[tuple[Population, Ints]]:
    """The samples from which a variance is estimated, each with its rows of the population. The largest is used.

    Where the classes were sampled apart, the few controls at high risk weigh heavily, and a sample often has none. The
    cases show how many there are, so in the second view every subject is part case and part control, by a logistic fit.
    """
    rows = np.arange(len(risks))
    if population.class_weights is None or population.rarer_class == 0:
        return [(population, rows)]
    design = _line(logit(np.clip(risks, UNSEEN * UNSEEN, 1 - UNSEEN * UNSEEN)))
    as_case = expit(design @ firth(design, population.is_case, population.counts.astype(float)).coefficients)
    parts = np.r_[as_case, 1 - as_case] * np.tile(population.counts, 2)
    # A subgroup's numbers of cases and controls vary from sample to sample, so a row stands for the others of each.
    is_case = np.r_[np.arange(len(parts)) < len(rows), True, False]
    whole = Population(is_case, np.r_[parts, population.outside], None, population.class_weights)
    return [(population, rows), (whole.only(np.arange(len(is_case)) < len(parts)), np.tile(rows, 2))]


def regress(design: Floats, population: Population, logits: Floats) -> CalibrationFit | None:
    """With the `logits` as an offset. None where the likelihood has no maximum."""
    if population.rarer_class == 0 or not independent_columns(design).all():
        return None
    fit = maximum_likelihood(design, population.is_case, population.weights, logits)
    if fit.is_separated:
        return None
    predictor = logits + design @ fit.coefficients
    views = _views(expit(logits), population)
    covariances = [sampling_covariance(design[rows], predictor[rows], sample) for sample, rows in views]
    return CalibrationFit(fit.coefficients, max(covariances, key=np.trace), population.df)
