"""Intervals and tests for the readers' mean in each modality (Obuchowski and Rockette 1995; Hillis 2007)."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from roctui.engine.core.arrays import Floats
from roctui.engine.inference.area import logit_limits
from roctui.engine.inference.small_samples import few_misranked
from roctui.engine.readers.components import ErrorTerm, Fixed, VarianceComponents, components_of
from roctui.engine.readers.jackknife import NO_VARIANCE, ReaderEstimates
from roctui.engine.thresholds.proportions import paired_difference

MeanInterval = Literal["logit", "wald"]
NO_DIFFERENCE = 1e-12  # two means of the same values, added up in another order


@dataclass(frozen=True)
class StudentEstimate:
    """An estimate that is referred to Student's t. With a standard error of zero it has no interval and no test."""

    value: float
    term: ErrorTerm  # its own variance

    @property
    def se(self) -> float:
        return math.sqrt(self.term.variance)

    @property
    def df(self) -> float:
        return self.term.df

    def half_width(self, level: float) -> float:
        return math.sqrt(self.term.critical_f(1 - level)) * self.se

    def interval(self, level: float) -> tuple[float, float]:
        """Cut at -1 and 1, beyond which no difference of two proportions lies."""
        if self.se == 0:
            return math.nan, math.nan
        half_width = self.half_width(level)
        return max(self.value - half_width, -1.0), min(self.value + half_width, 1.0)

    def p_above(self, null: float) -> float:
        """One-sided, against a true value of `null` or less."""
        tail = self.p(null) / 2
        return tail if self.value > null else 1 - tail

    def p(self, null: float = 0.0) -> float:
        """Two-sided."""
        return self.term.p(((self.value - null) / self.se) ** 2) if self.se else math.nan


@dataclass(frozen=True)
class ReaderDifference:
    """One reader's own difference between two modalities."""

    value: float
    se: float
    lower: float
    upper: float
    p: float
    is_score: bool = False  # otherwise the interval and the test are Wald's


@dataclass(frozen=True)
class ModalityTest:
    """That all the modalities have the same mean."""

    f: float
    df1: int
    df2: float  # infinite with fixed readers, when df1 × f is chi-squared
    p: float

    @property
    def chi2(self) -> float:
        return self.df1 * self.f if math.isinf(self.df2) else math.nan


@dataclass(frozen=True, eq=False)
class ObuchowskiRockette:
    estimates: ReaderEstimates
    fixed: Fixed = None
    guarded: bool = True  # otherwise Hillis's test serves for any number of readers, and no interval is widened

    @cached_property
    def means(self) -> Floats:
        modality = self.estimates.study.modality
        return np.asarray(np.bincount(modality, self.estimates.values) / np.bincount(modality))

    @cached_property
    def components(self) -> VarianceComponents:
        return self._components_of(list(range(len(self.means))))

    def _components_of(self, modalities: list[int]) -> VarianceComponents:
        estimates = self.estimates
        return components_of(estimates.study, estimates.values, estimates.covariance, modalities)

    def mean(self, modality: int) -> StudentEstimate:
        """From that modality's own data."""
        term = self._components_of([modality]).error_term(self.fixed, guarded=self.guarded)
        return StudentEstimate(float(self.means[modality]), term)

    def mean_interval(self, modality: int, level: float, kind: MeanInterval = "logit") -> tuple[float, float]:
        """A mean near 1 is skewed, and its error shrinks with it, so a symmetric interval covers too seldom there."""
        mean = self.mean(modality)
        lower, upper = mean.interval(level)
        if kind == "wald":
            return max(lower, 0.0), upper
        if mean.se:
            lower, upper = logit_limits(mean.value, mean.half_width(level))
        if not self.is_widened(modality):
            return lower, upper
        one_lower, one_upper = self.estimates.counting_interval(mean.value, self._units(modality), level)
        if mean.se == 0:
            return one_lower, one_upper
        return (min(lower, one_lower), upper) if mean.value > 0.5 else (lower, max(upper, one_upper))

    def is_widened(self, modality: int) -> bool:
        """Whether all the readers together made so few errors that the mean is no surer than one reader's value."""
        if not self.guarded or self.fixed == "subjects":
            return False
        readers = int(np.count_nonzero(self.estimates.study.modality == modality))
        cases, controls = self._units(modality)
        mean = self.mean(modality)
        return mean.se == 0 or few_misranked(mean.value, (readers * cases, readers * controls))

    def _units(self, modality: int) -> tuple[int, int]:
        """The cases and controls of an average reader."""
        rows = np.flatnonzero(self.estimates.study.modality == modality)
        cases, controls = np.mean([self.estimates.units(row) for row in rows.tolist()], axis=0)
        return round(cases), round(controls)

    def difference(self, first: int, second: int) -> StudentEstimate:
        """Its error is pooled over all the modalities, unless each has readers of its own."""
        components = self.components
        if self.estimates.study.has_nested_readers:
            components = self._components_of([first, second])
        term = components.error_term(self.fixed, guarded=self.guarded)
        return StudentEstimate(_minus(self.means[first], self.means[second]), replace(term, variance=2 * term.variance))

    def joint_test(self) -> ModalityTest:
        term = self.components.error_term(self.fixed, guarded=self.guarded)
        df1 = len(self.means) - 1
        if term.variance == 0:
            return ModalityTest(math.nan, df1, term.df, math.nan)
        f = float(self.means.var(ddof=1)) / term.variance
        return ModalityTest(f, df1, term.df, term.p(f, df1))

    def reader_difference(self, first_row: int, second_row: int, level: float) -> ReaderDifference:
        """Between two of the study's rows, for that very reader in other subjects.

        Proportions of the same subjects have McNemar's test and Tango's interval, since few of them may be discordant.
        """
        estimates = self.estimates
        covariance = estimates.covariance
        apart = covariance[first_row, first_row] + covariance[second_row, second_row]
        variance = float(apart - 2 * covariance[first_row, second_row])
        term = ErrorTerm(variance if variance > max(NO_VARIANCE, 1e-12 * apart) else 0.0, math.inf)
        normal = StudentEstimate(_minus(estimates.values[first_row], estimates.values[second_row]), term)
        if estimates.is_correct is not None and estimates.is_counted is not None:
            is_counted = estimates.is_counted[first_row]
            if np.array_equal(is_counted, estimates.is_counted[second_row]):
                first, second = estimates.is_correct[[first_row, second_row]][:, is_counted]
                score = paired_difference(np.sum(first & ~second), np.sum(second & ~first), len(first), level)
                return ReaderDifference(normal.value, normal.se, score.lower, score.upper, score.p, is_score=True)
        return ReaderDifference(normal.value, normal.se, *normal.interval(level), normal.p())


def _minus(first: float, second: float) -> float:
    return float(first - second) if abs(first - second) > NO_DIFFERENCE else 0.0
