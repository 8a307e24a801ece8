"""The interval of one weighted AUC or concordance, and the test against 0.5 that it inverts."""

import math
from dataclasses import dataclass

from scipy.special import logit, stdtr, stdtrit

from roctui.engine.inference.area import critical_z, logit_limits, score_interval, score_variance, two_sided_p
from roctui.engine.inference.small_samples import few_misranked, widened_toward_half

LARGE_CLASS = 30  # the textbook size from which the normal stands in for Student's t
SUMMING_ERROR = 1e-10  # more than adding up millions of weights can leave between a perfect AUC and 1
FEW_UNTIED = 5  # a class with fewer subjects apart from a marker's commonest value does not show its own variance
HEAVY_TIES = 0.5  # the proportion of subjects at one value above which that can happen
UNSEEN_SUBJECTS = 2  # in such a class, as in Agresti and Coull's interval for a proportion


@dataclass(frozen=True)
class SamplingLaw:
    """What an estimate over its standard error is referred to.

    That is the normal, unless a class has only m subjects. Their variance is then too small by (m - 1)/m and is itself
    uncertain, so it is widened and referred to Student's t, as Hesterberg (2015) does for the bootstrap.
    """

    few: float | None = None  # m

    @classmethod
    def of(cls, fewest: float, *, plain: bool) -> "SamplingLaw":
        """`fewest` is the effective size of the smallest class."""
        return cls() if plain or round(fewest) >= LARGE_CLASS else cls(max(fewest, 2))

    def critical(self, level: float) -> float:
        if self.few is None:
            return critical_z(level)
        return float(stdtrit(self.few - 1, (1 + level) / 2)) * math.sqrt(self.few / (self.few - 1))

    def p(self, z: float) -> float:
        if self.few is None:
            return two_sided_p(z)
        return float(2 * stdtr(self.few - 1, -abs(z) * math.sqrt((self.few - 1) / self.few)))


@dataclass(frozen=True)
class WeightedAuc:
    value: float
    se: float
    units: tuple[float, float]  # the numbers of independent cases and controls that it is worth
    fewest: float  # the effective subjects, or clusters, in the smaller class
    unseen: float = 0.0  # the variance that unseen subjects would add, for each squared unit of their placements
    plain: bool = False  # the logit interval with the normal, however few the subjects and however many the ties

    @property
    def law(self) -> SamplingLaw:
        return SamplingLaw.of(self.fewest, plain=self.plain)

    @property
    def uses_student(self) -> bool:
        return self.se > 0 and self.law.few is not None

    @property
    def is_sparse(self) -> bool:
        return self.se > 0 and self.unseen > 0 and not self.plain

    def is_widened_near_the_end(self, level: float) -> bool:
        """Whether few subjects are misranked, and the score interval reaches further towards 0.5 than the logit's."""
        if not (self.se > 0 and self._has_few_misranked):
            return False
        lower, upper = self._logit_interval(level)
        limit = lower if self.value > 0.5 else upper
        return (self.value - limit) ** 2 < critical_z(level) ** 2 * score_variance(limit, *self.units)

    def interval(self, level: float) -> tuple[float, float]:
        """On the logit scale. An estimate that does not vary takes Newcombe's (2006) score interval."""
        if math.isnan(self.se):
            return math.nan, math.nan
        if self.se == 0:
            return score_interval(self.value, *self.units, level)
        lower, upper = self._logit_interval(level)
        if self.is_widened_near_the_end(level):
            lower, upper = widened_toward_half(self.value, (lower, upper), self.units, level)
        if self.is_sparse:
            lower = min(lower, max(0.0, self.value - critical_z(level) * self._se_with_unseen(0)))
            upper = max(upper, min(1.0, self.value + critical_z(level) * self._se_with_unseen(1)))
        return lower, upper

    @property
    def p_against_chance(self) -> float:
        if math.isnan(self.se):
            return math.nan
        gap = self.value - 0.5
        by_score = two_sided_p(gap / math.sqrt(score_variance(0.5, *self.units)))
        if self.se == 0:
            return by_score
        p = self.law.p(float(logit(self.value)) * self.value * (1 - self.value) / self.se)
        if self._has_few_misranked:
            p = max(p, by_score)
        if self.is_sparse:
            p = max(p, two_sided_p(gap / self._se_with_unseen(0 if gap > 0 else 1)))
        return p

    @property
    def _has_few_misranked(self) -> bool:
        return few_misranked(self.value, self.units) and not self.plain

    def _logit_interval(self, level: float) -> tuple[float, float]:
        return logit_limits(self.value, self.law.critical(level) * self.se)

    def _se_with_unseen(self, placement: float) -> float:
        return math.sqrt(self.se**2 + self.unseen * (placement - self.value) ** 2)
