"""Intervals and tests from resamples or posterior draws."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import bdtr, stdtr, stdtrit

from roctui.engine.core.arrays import Floats
from roctui.engine.core.resampling import percentile_interval, small_sample_level, small_sample_z
from roctui.engine.core.sample import Sample
from roctui.engine.covariates.placements import GRID, ROUNDING
from roctui.engine.curves.partial import Range
from roctui.engine.inference.area import critical_z, logit_limits, score_interval
from roctui.engine.inference.differences import Difference
from roctui.engine.inference.pseudo_subjects import for_sparse_marker, is_sparse
from roctui.engine.inference.small_samples import OwnRule, few_misranked, sensitivity_interval, widened_toward_half
from roctui.engine.models.bayes.credible import credible_band
from roctui.engine.models.cohort import Cohort, percentiles
from roctui.engine.models.design import Formula
from roctui.engine.models.refitting import Drawn

Interval = tuple[float, float]
FEW_AT_LEVEL = 5  # cases or controls
STILL = 1e-5  # a smaller error comes only from the trace of weight that every row keeps in a resample
STILL_A_SUBJECT = 1e-3  # a difference's true error may fall as fast as 1 / subjects, so a large sample's bar is lower


@dataclass(eq=False)
class AreaIntervals:
    """Makes the intervals of one result, and remembers which of roctui's own rules changed one."""

    level: float
    is_guarded: bool = True
    applied: set[OwnRule] = field(default_factory=set)
    has_score_interval: bool = False  # some area did not vary
    has_percentile_interval: bool = False  # some area lay within one standard error of 0 or 1
    has_thin_level: bool = False  # some interval counted only the subjects at one level

    def bearing_on(self, point: Floats, cohort: Cohort, formula: Formula) -> Sample:
        """The subjects whose number sets the multiplier at `point`: everyone, unless one of its levels has very few.

        A level's coefficient rests on its own subjects, however large the rest of the sample is.
        """
        if not self.is_guarded:
            return cohort.sample
        categorical = [index for index, covariate in enumerate(formula.covariates) if covariate.levels]
        levels = [cohort.among(cohort.covariates[:, index] == point[index]) for index in categorical]
        thin = [level for level in levels if min(level.units) < FEW_AT_LEVEL]
        if not thin:
            return cohort.sample
        self.has_thin_level = True
        return min(thin, key=lambda level: min(level.units))

    def area(self, drawn: Drawn, sample: Sample) -> Interval:
        """`sample` holds the one marker."""
        lower, upper = self._share(drawn, sample, sample.units)
        if math.isnan(lower) or not (self.is_guarded and is_sparse(sample)):
            return lower, upper
        padded, variances = for_sparse_marker(sample)
        centre = float(drawn.estimate) + padded - float(sample.curves[0].area)
        half_width = critical_z(self.level) * math.sqrt(variances.sum())
        wider = min(lower, max(centre - half_width, 0)), max(upper, min(centre + half_width, 1))
        if wider != (lower, upper):
            self.applied.add(OwnRule.SPARSE_MARKER)
        return wider

    def partial_area(self, drawn: Drawn, span: Range, sample: Sample) -> Interval:
        """That of the share of the range which is filled, counting only the subjects that the range holds."""
        share = Drawn(drawn.estimate / span.width, drawn.draws / span.width, drawn.is_posterior)
        lower, upper = self._share(share, sample, span.held(*sample.units))
        return lower * span.width, upper * span.width

    def band(self, drawn: Drawn, sample: Sample) -> tuple[Floats, Floats]:
        """Pointwise, for sensitivities at `GRID`."""
        if min(sample.units) < 2:
            return GRID * np.nan, GRID * np.nan
        draws = np.clip(drawn.draws, 0, 1)
        plain = percentile_interval(draws, self.level)
        if not self.is_guarded:
            return plain
        if drawn.is_posterior:
            band = credible_band(GRID, drawn.estimate, draws, sample.units, self.level)
        else:
            band = sensitivity_interval(
                lambda fpr: np.interp(fpr, GRID, drawn.estimate), sample.units, GRID, draws, self.level
            )
        if not np.allclose(band, plain):
            self.applied.add(OwnRule.SENSITIVITY_FLOOR)
        return band

    def _share(self, drawn: Drawn, sample: Sample, units: tuple[float, float]) -> Interval:
        if min(sample.units) < 2:
            return math.nan, math.nan
        area = float(np.clip(drawn.estimate, 0, 1))
        if drawn.is_posterior:
            lower, upper = percentile_interval(drawn.draws, self.level)
            plain = float(lower), float(upper)
        elif min(area, 1 - area) < STILL or drawn.se < STILL:
            self.has_score_interval = True
            return score_interval(area, *units, self.level)  # Newcombe's (2006), which has a width even then
        elif drawn.se > min(area, 1 - area):
            # The logit's error divides by that distance, and its interval would run from nearly 0 to nearly 1.
            self.has_percentile_interval = True
            lower, upper = percentile_interval(np.clip(drawn.draws, 0, 1), self._expanded_level(sample))
            plain = min(float(lower), area), max(float(upper), area)
        else:
            z = small_sample_z(self.level, [sample]) if self.is_guarded else critical_z(self.level)
            plain = logit_limits(area, z * float(drawn.se))
        if not (self.is_guarded and few_misranked(area, units)):
            return plain
        guarded = widened_toward_half(area, plain, units, self.level)
        if guarded != plain:
            self.applied.add(OwnRule.FEW_MISRANKED)
        return guarded

    def _expanded_level(self, sample: Sample) -> float:
        return small_sample_level(self.level, [sample]) if self.is_guarded else self.level


def student(value: float, se: float, freedom: int, level: float) -> Difference:
    """`value` against zero, by Student's t."""
    if se <= ROUNDING * abs(value) or freedom < 1:
        return Difference(value, math.nan, math.nan, math.nan, math.nan, math.nan, math.nan)
    half_width = se * float(stdtrit(freedom, (1 + level) / 2))
    t = value / se
    return Difference(
        value, se, value - half_width, value + half_width, t, float(2 * stdtr(freedom, -abs(t))), math.nan
    )


def difference(drawn: Drawn, samples: Sequence[Sample], level: float) -> Difference:
    """Of two areas that were resampled together, or apart where their samples are independent."""
    gap = float(drawn.estimate)
    subjects = sum(sample.cases + sample.controls for sample in samples)
    varies = drawn.se > min(STILL, STILL_A_SUBJECT / subjects)
    if abs(gap) < ROUNDING:
        gap = 0.0
        if not varies:
            return Difference(0.0, 0.0, math.nan, math.nan, 0.0, 1.0, math.nan)
    freedom = min(min(sample.units) for sample in samples) - 1
    return student(gap, float(drawn.se) if varies else 0.0, freedom, level)


def cutoff_interval(
    drawn: Drawn, sample: Sample, level: float, fpr: float, ranked: Floats | float = math.inf, *, expand: bool = True
) -> tuple[Floats, Floats]:
    """The central part of a posterior, or a bootstrap's percentile interval, which Hesterberg (2015) would `expand`.

    A cut-off that is an order statistic of `ranked` controls has no limit on a side where all of them may fall short.
    """
    if min(sample.units) < 2:
        return np.full_like(drawn.estimate, np.nan), np.full_like(drawn.estimate, np.nan)
    wider = small_sample_level(level, [sample]) if expand and not drawn.is_posterior else level
    lower, upper = np.quantile(drawn.draws, [(1 - wider) / 2, (1 + wider) / 2], axis=0, method="inverted_cdf")
    tail = (1 - level) / 2
    has_no_lower = np.isfinite(ranked) & (fpr**ranked > tail)
    has_no_upper = np.isfinite(ranked) & ((1 - fpr) ** ranked > tail)
    lower = np.where(has_no_lower, np.nan, np.minimum(lower, drawn.estimate))
    upper = np.where(has_no_upper, np.nan, np.maximum(upper, drawn.estimate))
    return lower, upper


def order_statistic_interval(sample: Sample, marker: int, level: float, fpr: float) -> Interval:
    """The exact, distribution-free interval of the controls' quantile that leaves `fpr` of them above it.

    The number of controls below the true quantile is binomial. A side that the controls are too few for is NaN.
    """
    scores = sample.scores[marker, ~sample.is_case]
    counts = sample.weights[~sample.is_case]
    size = sample.controls
    tail = (1 - level) / 2
    # Outside eight standard deviations, a binomial's distribution function is 0 or 1.
    half_width = 10 + 8 * math.sqrt(size * fpr * (1 - fpr))
    first = max(0, int(size * (1 - fpr) - half_width))
    at_most = bdtr(np.arange(first, min(size, int(size * (1 - fpr) + half_width)) + 1), size, 1 - fpr)
    lower_rank = first + int(np.count_nonzero(at_most <= tail))
    upper_rank = first + int(np.count_nonzero(at_most < 1 - tail)) + 1
    lower, upper = (
        float(percentiles(scores, counts, [rank / size])[0]) if 1 <= rank <= size else math.nan
        for rank in (lower_rank, upper_rank)
    )
    return lower, upper
