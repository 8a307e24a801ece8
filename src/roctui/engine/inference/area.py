"""The area under an empirical curve: its standard error, its interval, and its test against chance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from roctui.engine.core.arrays import Floats
from roctui.engine.core.curve import Curve
from roctui.engine.core.sample import Sample
from roctui.engine.inference.covariance import CentredPlacements, covariance_terms

DIGITS = 12  # two sums of the same shares agree this far, whatever their order; estimates that do are equal
JUST_BELOW_ONE = 1 - 1e-15  # an area of 1 solves the score equation trivially, so the search for its limit starts here


@dataclass(frozen=True, eq=False)
class Estimates:
    """One number for each curve, and their covariance, which is NaN where it cannot be estimated."""

    values: Floats
    covariance: Floats
    by_class: Floats | None = None  # the cases' term of the covariance, and the controls', where they are known

    def only(self, curves: Sequence[int]) -> "Estimates":
        chosen = np.array(curves)
        by_class = None if self.by_class is None else self.by_class[:, chosen[:, None], chosen]
        return Estimates(self.values[chosen], self.covariance[chosen[:, None], chosen], by_class)

    @property
    def se(self) -> Floats:
        return np.sqrt(np.maximum(np.diag(self.covariance), 0))

    @property
    def correlation(self) -> Floats:
        """NaN for an estimate that does not vary."""
        scale = np.outer(self.se, self.se)
        ratio = np.divide(self.covariance, scale, out=np.full_like(scale, np.nan), where=scale > 0)
        return np.clip(ratio, -1, 1)


def critical_z(level: float) -> float:
    return float(ndtri((1 + level) / 2))


def two_sided_p(z: float) -> float:
    return float(2 * ndtr(-abs(z)))


def delong(samples: Sequence[Sample], jobs: int = 1) -> Estimates:
    """Areas and their covariance (DeLong, DeLong and Clarke-Pearson 1988; for clusters, Obuchowski 1997)."""
    areas = np.array([curve.area for sample in samples for curve in sample.curves])
    placements = [
        CentredPlacements(centred_placements(sample, True, jobs), centred_placements(sample, False, jobs))
        for sample in samples
    ]
    terms = covariance_terms(samples, placements)
    if samples[0].is_weighted:
        # Sums of fractions leave rounding errors where the classes do not overlap at all.
        areas = areas.round(DIGITS)
        terms[np.abs(terms) < 10.0 ** (-2 * DIGITS)] = 0
    return Estimates(areas, terms.sum(axis=0), terms[:2])


def centred_placements(sample: Sample, of_cases: bool, jobs: int = 1) -> Floats:
    """Markers × rows, less the area: a case's share of the controls below it, or a control's of the cases above."""
    rows = sample.case_rows if of_cases else sample.control_rows
    centred = np.empty((len(sample.curves), len(rows)))

    def fill(marker: int) -> None:
        curve = sample.curves[marker]
        others = curve.fpr if of_cases else curve.tpr
        # In place: with a million rows, each temporary array costs as much as the arithmetic.
        placements = (others[1:] + others[:-1]).take(curve.level.take(rows), out=centred[marker], mode="clip")
        placements *= -0.5 if of_cases else 0.5
        placements += 1 - curve.area if of_cases else -curve.area

    sample.for_each_marker(fill, jobs)
    return centred


def hanley_variance(curve: Curve) -> float:
    """Hanley and McNeil (1982), from the counts at each level."""
    m = float(curve.case_total)
    n = float(curve.control_total)
    cases = curve.cases / m
    controls = curve.controls / n
    above = curve.tpr[:-1]
    below = 1 - curve.fpr[1:]
    q1 = controls @ (above**2 + above * cases + cases**2 / 3)
    q2 = cases @ (below**2 + below * controls + controls**2 / 3)
    return _from_q(float(curve.area), float(q1), float(q2), m, n)


def exponential_variance(area: float, cases: float, controls: float) -> float:
    """Hanley and McNeil's (1982) approximation, exact when both classes are exponential."""
    return _from_q(area, area / (2 - area), 2 * area**2 / (1 + area), cases, controls)


def _from_q(area: float, q1: float, q2: float, m: float, n: float) -> float:
    return max(0.0, area * (1 - area) + (m - 1) * (q1 - area**2) + (n - 1) * (q2 - area**2)) / (m * n)


def logit_interval(value: float, se: float, level: float) -> tuple[float, float]:
    """For a `value` strictly between 0 and 1."""
    return logit_limits(value, critical_z(level) * se)


def logit_limits(value: float, half_width: float) -> tuple[float, float]:
    """The interval `value` ± `half_width`, formed on the logit scale by the delta method."""
    margin = half_width / (value * (1 - value))
    return float(expit(logit(value) - margin)), float(expit(logit(value) + margin))


def wald_interval(value: float, se: float, level: float) -> tuple[float, float]:
    margin = critical_z(level) * se
    return max(0.0, value - margin), min(1.0, value + margin)


def wilson_interval(proportion: Floats, size: float, level: float) -> tuple[Floats, Floats]:
    """Wilson's (1927) score interval."""
    added = critical_z(level) ** 2 / size
    centre = (proportion + added / 2) / (1 + added)
    half_width = np.sqrt(added * np.abs(proportion * (1 - proportion)) + added**2 / 4) / (1 + added)
    return np.clip(centre - half_width, 0, 1), np.clip(centre + half_width, 0, 1)


def score_variance(area: float, cases: float, controls: float) -> float:
    """The variance that Newcombe (2006) takes an area to have, from its true value alone."""
    spread = (1 - area) / (2 - area) + area / (1 + area)
    return area * (1 - area) * (1 + ((cases + controls) / 2 - 1) * spread) / (cases * controls)


def score_interval(area: float, cases: float, controls: float, level: float) -> tuple[float, float]:
    """Newcombe's (2006) interval, which has a width even when the classes do not overlap."""
    return _score_lower(area, cases, controls, level), 1 - _score_lower(1 - area, cases, controls, level)


def _score_lower(area: float, cases: float, controls: float, level: float) -> float:
    from scipy.optimize import brentq  # slow to import, and most comparisons never come here

    def excess(true_area: float) -> float:
        return area - true_area - critical_z(level) * math.sqrt(score_variance(true_area, cases, controls))

    highest = min(area, JUST_BELOW_ONE)
    return float(brentq(excess, 0, highest, xtol=1e-14)) if excess(highest) < 0 < area else highest


def mann_whitney_p(curve: Curve) -> float:
    """Two-sided, against an area of one half: the normal approximation with the tie correction."""
    m = float(curve.case_total)
    n = float(curve.control_total)
    ties = 0.0
    if len(curve.thresholds) < m + n:
        tied = curve.cases + curve.controls
        ties = float(tied @ (tied * tied - 1))
    variance = (m + n + 1 - ties / ((m + n) * (m + n - 1))) / (12 * m * n)
    return two_sided_p((float(curve.area) - 0.5) / np.sqrt(variance)) if variance > 0 else 1.0
