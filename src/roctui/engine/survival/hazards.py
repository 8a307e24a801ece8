"""The hazard ratio and the log-rank test between the two sides of a cut-off, over the whole follow-up.

A competing event ends follow-up, so the hazard is the cause-specific one.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from roctui.engine.core.arrays import Bools, Floats, quotient
from roctui.engine.inference.area import critical_z
from roctui.engine.models.cox import PartialLikelihood, fit_cox
from roctui.engine.models.newton import climb
from roctui.engine.models.risk_sets import RiskSets
from roctui.engine.survival.censoring import EVENT, Histories
from roctui.engine.survival.intervals import SamplingLaw

OUTER_TENTH = 0.1  # the search for a cut-off is taken to have covered at least the central 80% of the subjects
MOST_EFRON_STEPS = 5_000_000  # Efron's method takes one for each event; beyond it, counts are taken as weights
WIDEST_LOG_RATIO = 40
_SIDES = np.array([[-0.5], [0.5]])  # the design, which has only two distinct rows


@dataclass(frozen=True, kw_only=True)
class HazardRatio:
    """Of the positive side to the negative. Everything is NaN where the two were never at risk together."""

    ratio: float = math.nan  # zero or infinite if one side had no event
    lower: float = math.nan
    upper: float = math.nan
    chi2: float = math.nan
    p: float = math.nan
    least_expected: float = math.nan  # the events expected on the side that expects fewer
    smaller_side: float = math.nan  # the proportion of the subjects on it

    def maximally_selected_p(self, candidates: int) -> float:
        """The p of the test, had it been the smallest of those at all the cut-offs (Lausen and Schumacher 1992).

        With few `candidates`, Bonferroni's bound is smaller.
        """
        if math.isnan(self.p) or self.p == 0:
            return self.p
        z = max(-float(ndtri(self.p / 2)), 1.0)  # their approximation is for the tail, and turns down again below 1
        outer = min(OUTER_TENTH, self.smaller_side)
        density = math.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)
        selected = density * ((z - 1 / z) * 2 * math.log((1 - outer) / outer) + 4 / z)
        return min(1.0, max(selected, self.p), candidates * self.p)


class _TwoSides:
    """Cox's partial likelihood for one yes/no column. It needs only the numbers at risk on each side, and no rows."""

    def __init__(self, likelihood: PartialLikelihood, is_positive: Bools) -> None:
        self.is_positive = is_positive
        self._weights = likelihood.steps.weight
        self._positives = likelihood.in_steps(likelihood.masses * is_positive)
        self._negatives = likelihood.in_steps(likelihood.masses * ~is_positive)
        self._positive_events = likelihood.masses @ (is_positive & likelihood.risk_sets.is_event)

    def log_likelihood(self, log_ratio: Floats) -> float:
        totals = self._negatives + np.exp(log_ratio) * self._positives
        return float(self._positive_events * log_ratio[0] - self._weights @ np.log(totals))

    def derivatives(self, log_ratio: Floats) -> tuple[Floats, Floats]:
        """The score and the information."""
        hazards = np.exp(log_ratio) * self._positives
        totals = self._negatives + hazards
        expected = self._weights * hazards / totals
        return np.array([self._positive_events - expected.sum()]), np.array([[expected @ (self._negatives / totals)]])


class SplitHazards:
    """One sort of a sample serves all its cut-offs."""

    def __init__(self, histories: Histories) -> None:
        self._histories = histories
        self._sets = RiskSets(histories.times, histories.endings == EVENT, histories.entries)
        self._at_risk = self._sets.at_risk(histories.counts)
        self._events = self._sets.in_events(histories.counts)
        self._likelihood = PartialLikelihood(self._sets, counts=histories.counts)
        if self._events.sum() > MOST_EFRON_STEPS:
            self._likelihood = PartialLikelihood(self._sets, weights=histories.counts)

    def between(self, is_positive: Bools, level: float) -> HazardRatio:
        """Cox's (1972) estimate with Efron's ties, and the log-rank test (Mantel 1966)."""
        histories = self._histories
        positives = histories.counts * is_positive
        proportions = self._sets.at_risk(positives) / self._at_risk
        expected = float(self._events @ proportions)
        excess = float(self._sets.in_events(positives).sum()) - expected
        ties = quotient(self._at_risk - self._events, self._at_risk - 1, 0)
        variance = float((self._events * ties) @ (proportions * (1 - proportions)))
        if variance <= 0:
            return HazardRatio()
        sides = _TwoSides(self._likelihood, is_positive)
        summit = climb(sides.log_likelihood, sides.derivatives, _SIDES)
        log_ratio = float(summit.coefficients[0])
        law = SamplingLaw()
        if histories.clusters is not None:
            # Clusters are never taken to be better than independent rows.
            variance = max(variance, self._clustered_variance(is_positive, proportions))
            law = SamplingLaw.of(self._clusters_on_a_side(is_positive), plain=False)
        positive = float(positives.sum() / histories.counts.sum())
        test = HazardRatio(
            chi2=excess**2 / variance,
            p=law.p(excess / math.sqrt(variance)),
            least_expected=min(expected, float(self._events.sum()) - expected),
            smaller_side=min(positive, 1 - positive),
        )
        if summit.is_diverging.any():
            return self._unbounded(test, sides, summit.coefficients, level)
        half_width = law.critical(level) * math.sqrt(self._variance_of(sides, summit.coefficients))
        lower, upper = np.exp(np.minimum([log_ratio - half_width, log_ratio + half_width], WIDEST_LOG_RATIO)).tolist()
        return replace(test, ratio=math.exp(log_ratio), lower=lower, upper=upper)

    def _variance_of(self, sides: _TwoSides, log_ratio: Floats) -> float:
        """With clusters, the sandwich estimate of Lin and Wei (1989)."""
        _, information = sides.derivatives(log_ratio)
        variance = float(1 / information[0, 0])
        if self._histories.clusters is None:
            return variance
        fit = fit_cox(sides.is_positive[:, None].astype(float), self._likelihood, start=log_ratio)
        return max(variance, float(fit.robust_covariance(self._histories.clusters)[0, 0]))

    def _clustered_variance(self, is_positive: Bools, proportions: Floats) -> float:
        """Of the log-rank statistic, from each cluster's total of the residuals."""
        sets = self._sets
        hazards = self._events / self._at_risk
        observed = is_positive * sets.is_event - sets.at_event(proportions)
        expected = is_positive * sets.while_at_risk(hazards) - sets.while_at_risk(hazards * proportions)
        totals = self._histories.by_unit(observed - expected)
        return float(np.sum((totals - totals.mean()) ** 2))

    def _clusters_on_a_side(self, is_positive: Bools) -> float:
        return min(float(self._histories.effective_size(side.astype(float))) for side in (is_positive, ~is_positive))

    def _unbounded(self, test: HazardRatio, sides: _TwoSides, reached: Floats, level: float) -> HazardRatio:
        """The ratio is zero or infinite, and its other limit comes from the profile likelihood."""
        from scipy.optimize import brentq  # slow to import, and seldom needed

        def shortfall(log_ratio: float) -> float:
            fall = sides.log_likelihood(reached) - sides.log_likelihood(np.array([log_ratio]))
            return 2 * fall - critical_z(level) ** 2

        limit = math.nan
        if self._histories.clusters is None:
            limit = math.exp(brentq(shortfall, -WIDEST_LOG_RATIO, WIDEST_LOG_RATIO))
        if reached[0] > 0:
            return replace(test, ratio=math.inf, lower=limit, upper=math.inf)
        return replace(test, ratio=0.0, lower=0.0, upper=limit)
