"""Direct regression on placements: ROC-GLM (Alonzo and Pepe 2002) and AUC regression (after Dodd and Pepe 2003)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from roctui.engine.core.arrays import Bools, Floats
from roctui.engine.core.plan import Plan
from roctui.engine.covariates.basis import Orthonormal
from roctui.engine.covariates.flexible.model import Flexible
from roctui.engine.covariates.induced import Specific
from roctui.engine.covariates.model import Model
from roctui.engine.covariates.placements import GRID, ROUNDING, Placements
from roctui.engine.models.binomial import UNBOUNDED_LOG, Binomial, Link
from roctui.engine.models.cohort import Cohort, distinct_rows, totals
from roctui.engine.models.design import DesignMatrix
from roctui.engine.models.least_squares import WaldTest, joint_test
from roctui.engine.models.little_bootstraps import bootstrap_on
from roctui.engine.models.refitting import Block, Drawn, Statistic, as_observed
from roctui.errors import FitError

POINTS = 50  # false-positive rates 1/51, ..., 50/51
PULLS = (1e-3, 1e-5, 1e-7, 1e-9)  # toward one half: the resamples keep the first, and the estimate follows them all
STILL = 1e-6  # a smaller error in a coefficient comes only from rounding
AT_BOUND = 1e-5  # a log probability this near to zero is held there by the bound
STILL_GROWING = 0.01  # a coefficient that moves more as the last pull weakens is on its way to infinity
EXACT = 1e-16  # of log-likelihood a case: the estimate is fitted as far as arithmetic allows
NEAR_ENOUGH = 2e-3  # of log-likelihood: the next step would move a resample by a negligible part of its error
NEAR_ENOUGH_AT_BOUND = 1e-6  # against the bound, a step gains little even when it has far to go
LEAST_SETTLED = 0.9  # of the resamples
ONE_STEP_PATTERNS = 300  # cases with different covariates, from which one step serves for a resample's ROC-GLM
ONE_STEP_LEVERAGE = 0.05  # but not if a coefficient rests on so few cases that one has more leverage than this
BAND_DRAWS = 2000
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(40)


@dataclass(frozen=True, eq=False)
class Regression:
    cohort: Cohort  # without any cases that were excluded
    design: DesignMatrix
    link: Link
    coefficients: Drawn  # of the design's standardised columns, and then a ROC-GLM's slope
    failures: int  # resamples whose fit did not settle
    is_one_step: bool  # each resample took one step of Newton's method

    @property
    def has_slope(self) -> bool:
        return len(self.coefficients.estimate) > len(self.design.formula.columns)

    @property
    def freedom(self) -> int:
        return max(1, min(self.cohort.sample.units) - self.design.matrix.shape[1])

    @property
    def covariance(self) -> Floats:
        """Zero for a coefficient that only rounding moves, as under a log link where the classes do not overlap."""
        return np.asarray(np.cov(self.coefficients.draws * (self.coefficients.se > STILL), rowvar=False))

    def test(self, term: int | None = None) -> WaldTest:
        """That a term has no effect, or that none has."""
        terms = self.design.formula.column_terms
        columns = np.flatnonzero(terms >= 0 if term is None else terms == term)
        return joint_test(self.coefficients.estimate[columns], self.covariance[np.ix_(columns, columns)], self.freedom)

    def specific(self, points: Floats, further: Floats) -> Specific:
        """The fitted areas and curves at `points`, and the areas at `further` points."""
        rows = np.vstack([self.coefficients.estimate, self.coefficients.draws[:BAND_DRAWS]])
        predictors = rows[:, : self.design.matrix.shape[1]] @ self.design.encode(np.vstack([points, further])).T

        def heights(point: int, fpr: Floats) -> Floats:
            inner = self.link.forward(np.clip(fpr, ROUNDING, 1 - ROUNDING))
            fitted = self.link.inverse(predictors[:, point, None] + rows[:, -1:] * inner)
            return np.where((fpr > 0) & (fpr < 1), fitted, fpr)

        areas = self.link.inverse(predictors)
        curves = None
        if self.has_slope:
            areas = np.column_stack([heights(n, (_NODES + 1) / 2) @ _WEIGHTS / 2 for n in range(predictors.shape[1])])
            stacked = np.stack([heights(point, GRID) for point in range(len(points))], axis=1)
            curves = Drawn(stacked[0], stacked[1:])
        at_points, along = np.split(areas, [len(points)], axis=1)
        return Specific(Drawn(at_points[0], at_points[1:]), curves, Drawn(along[0], along[1:]))


@dataclass(frozen=True, eq=False)
class _Included:
    """The cases who enter the regression. Their covariates choose them, so its coefficients keep their meaning."""

    cohort: Cohort
    design: DesignMatrix
    admits: Callable[[Floats], Bools] = lambda covariates: np.ones(len(covariates), dtype=bool)

    def without_fixed_ranks(self, model: Flexible) -> "_Included":
        """Far out on a skewed covariate, a case ranks as a control would, and has the leverage to feign an effect.

        Everyone stays if the rest could not support the regression.
        """
        is_kept = ~(self.cohort.sample.is_case & model.fixes_rank(self.cohort.covariates))
        if is_kept.all():
            return self
        rest = Cohort(self.cohort.among(is_kept), self.cohort.covariates[is_kept])
        design = DesignMatrix(self.design.formula, rest.cases)
        has_distinct_knots = all(np.diff(knots).all() for knots in design.knots.values())
        if not (has_distinct_knots and design.is_independent.all() and design.matrix.shape[1] < rest.cases.units):
            return self
        return _Included(rest, design, lambda covariates: ~model.fixes_rank(covariates))


class _Responses:
    """The binomial regression of one cohort. Cases who share their covariates are pooled, as only their mean counts."""

    def __init__(self, cohort: Cohort, model: Model, included: _Included, link: Link, whole_curve: bool) -> None:
        self.cohort = cohort
        self.model = model
        self.whole_curve = whole_curve
        self.first, self.group = distinct_rows(cohort.cases.covariates)
        fpr = np.arange(1, POINTS + 1) / (POINTS + 1)
        points = link.forward(fpr)[:, None] if whole_curve else np.empty((1, 0))
        patterns = cohort.cases.covariates[self.first]
        is_admitted = included.admits(patterns)
        self.admitted = slice(None) if is_admitted.all() else is_admitted  # a slice copies nothing
        self.binomial = Binomial(included.design.encode(patterns[self.admitted]), points, link)
        self.observed = self.of(as_observed(cohort))

    def of(self, block: Block) -> tuple[Floats, Floats]:
        """The shares of successes, and the number of cases behind each."""
        placed = self.model.fit(block).place()
        sizes = totals(self.group, placed.shares)
        return self._successes(placed, sizes)[:, self.admitted], sizes[:, self.admitted] * self.cohort.cases.size

    def _successes(self, placed: Placements, sizes: Floats) -> Floats:
        if not self.whole_curve:
            hits = totals(self.group, placed.shares * (1 - placed.middle))[..., None]
        elif len(self.first) == len(self.group) and placed.low is placed.high:
            return placed.is_within(POINTS + 1, self.first)  # with nothing to pool, this is five times as quick
        else:
            hits = placed.shares_within(POINTS + 1, self.group)[..., 1:-1]
        return np.asarray(np.minimum(hits / sizes[..., None], 1))

    def refitted(self, start: Floats) -> Statistic:
        tolerance = NEAR_ENOUGH_AT_BOUND if self.binomial.link.is_bounded else NEAR_ENOUGH
        return lambda block: {
            "coefficients": self.binomial.fit(*self.of(block), start, pull=PULLS[0], tolerance=tolerance)
        }

    def stepped(self, start: Floats) -> Statistic:
        step = self.binomial.one_step(*self.observed, start)
        return lambda block: {"coefficients": step(*self.of(block))}


def roc_regression(
    cohort: Cohort,
    model: Model,
    design: DesignMatrix,
    link: Link,
    plan: Plan,
    *,
    whole_curve: bool,
    subsets: Sequence[Cohort] = (),
    may_step: bool = False,
    may_exclude: bool = False,
) -> Regression:
    """`design` is the cases'. Each resample fits the controls' `model` again, and then the regression.

    With `subsets` the errors come from a bag of little bootstraps. With `may_step`, many cases get a one-step fit.
    With `may_exclude`, the cases whom a flexible model cannot place are left out, though they are still ranked.
    """
    included = _Included(cohort, design)
    if may_exclude and isinstance(model, Flexible):
        included = included.without_fixed_ranks(model)
    responses = _Responses(cohort, model, included, link, whole_curve)
    path = _path(responses, plan)
    if link.is_bounded and responses.binomial.predictor(path[-1][None]).max() > -AT_BOUND:
        # Held against a probability of 1, a covariate's coefficient is pinned to zero whatever its true effect.
        link = UNBOUNDED_LOG
        responses = _Responses(cohort, model, included, link, whole_curve)
        path = _path(responses, plan)
    if np.abs(path[-1] - path[-2]).max() > STILL_GROWING:
        raise FitError(
            "The regression has no finite answer: at some values of the covariates the marker separates cases from "
            "controls perfectly. Merge levels or use fewer covariates, or run conditional, which needs no overlap."
        )
    has_many_cases = len(responses.binomial.groups) >= ONE_STEP_PATTERNS
    could_step = may_step and whole_curve and has_many_cases
    is_one_step = could_step and _greatest_leverage(included.design) <= ONE_STEP_LEVERAGE
    start = path[-1] if is_one_step else path[0]

    def statistic_on(rows: Cohort) -> Statistic:
        own = responses if rows is cohort else _Responses(rows, model.on(rows), included, link, whole_curve)
        return own.stepped(start) if is_one_step else own.refitted(start)

    cells = responses.observed[0].size / len(cohort.covariates)
    draws = bootstrap_on(cohort, subsets, statistic_on, plan, cells)["coefficients"].draws
    settled = ~np.isnan(draws).any(axis=1)
    if settled.mean() < LEAST_SETTLED:
        raise FitError("The regression did not converge in over a tenth of the resamples. Try another link function.")
    coefficients = Drawn(path[-1], draws[settled] + path[-1] - start)
    return Regression(
        included.cohort, included.design, link, coefficients, int(np.count_nonzero(~settled)), is_one_step
    )


def _greatest_leverage(design: DesignMatrix) -> float:
    return float((Orthonormal(design).columns ** 2).sum(axis=0).max() / design.subjects.units)


def _path(responses: _Responses, plan: Plan) -> list[Floats]:
    """The coefficients under each of `PULLS`. Each fit starts from the one before."""
    binomial = responses.binomial
    tolerance = EXACT * responses.cohort.cases.size
    path = []
    coefficients = binomial.start()
    for pull in PULLS:
        coefficients = binomial.fit(*responses.observed, coefficients, pull=pull, tolerance=tolerance)[0]
        plan.report(0)
        if np.isnan(coefficients).any():
            raise FitError("The regression did not converge. Try another link function, or fewer covariates.")
        path.append(coefficients)
    return path
