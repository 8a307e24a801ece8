"""The bivariate binomial model (Chu and Cole 2006), and the simpler ones for few studies (Takwoingi et al. 2017)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from roctui.engine.core.arrays import Bools, Floats, Ints
from roctui.engine.pooling.maximising import FIXED, PoolingProblem, in_slots, inverse, maximise, one_step_without
from roctui.engine.pooling.quadrature import empirical_logits
from roctui.errors import FitError

ModelKind = Literal["bivariate", "univariate", "fixed"]
LEAST_STUDIES: dict[ModelKind, int] = {"bivariate": 4, "univariate": 3, "fixed": 2}
SLOTS = 5  # for each group: μ₁, μ₂, a, b and c
# With few studies the likelihood may have a second maximum. Each start is a correlation, and a multiple of the
# empirical logits' standard deviations.
STARTS = ((-0.7, 1.0), (0.7, 1.0), (0.0, 0.15))
LEAST_STARTING_DEVIATION = 0.3
MOST_STARTED_AFRESH = 10  # studies; with more, a fit without one of them starts from the fit to all
MOST_REFITTED = 100  # studies; the work of leaving each out grows with the square of their number


@dataclass(frozen=True, eq=False)
class StudyTables:
    """A two-by-two table in each row."""

    correct: Floats  # the true positives and the true negatives
    totals: Floats  # the cases and the controls
    groups: Ints  # 0, 1, 2, ...
    studies: Ints  # likewise; a study may have a row in each group

    @classmethod
    def of(cls, tp: Floats, fp: Floats, fn: Floats, tn: Floats, groups: Ints | None = None) -> "StudyTables":
        """Each row is a study of its own."""
        groups = np.zeros(len(tp), dtype=np.int64) if groups is None else groups
        totals = np.column_stack([tp + fn, fp + tn]).astype(float)
        return cls(np.column_stack([tp, tn]).astype(float), totals, groups, np.arange(len(tp)))

    @cached_property
    def sizes(self) -> Ints:
        """The rows of each group."""
        return np.bincount(self.groups)

    def only(self, rows: Bools) -> "StudyTables":
        return StudyTables(self.correct[rows], self.totals[rows], self.groups[rows], self.studies[rows])


@dataclass(frozen=True, kw_only=True)
class PoolingModel:
    kind: ModelKind | None = None  # None takes the fullest that the number of studies allows
    has_separate_variances: bool = False  # for each group
    shared_means: tuple[int, ...] = ()  # 0 if the groups have one sensitivity, and 1 if they have one specificity

    def informing_studies(self, tables: StudyTables) -> Ints:
        """For each group, the size of a single group that would say as much about the variances."""
        if self.has_separate_variances:
            return tables.sizes
        pooled = len(tables.groups) - len(tables.sizes) + 1
        return np.full(len(tables.sizes), min(pooled, len(set(tables.studies.tolist()))))

    def kind_for(self, tables: StudyTables) -> ModelKind:
        studies = self.informing_studies(tables).min()
        return self.kind or next((kind for kind, least in LEAST_STUDIES.items() if studies >= least), "fixed")

    def can_fit(self, tables: StudyTables) -> bool:
        is_enough = self.informing_studies(tables).min() >= LEAST_STUDIES[self.kind_for(tables)]
        return bool(is_enough and tables.sizes.min() >= LEAST_STUDIES["fixed"])


@dataclass(frozen=True, eq=False, kw_only=True)
class PoolingFit:
    tables: StudyTables
    model: PoolingModel
    problem: PoolingProblem
    parameters: Floats
    covariance: Floats  # of the parameters; NaN where they are approximate
    log_likelihood: float  # without the binomial coefficients

    @cached_property
    def kind(self) -> ModelKind:
        return self.model.kind_for(self.tables)

    def slots_of(self, group: int) -> Ints:
        return np.asarray(self.problem.slots[np.argmax(self.tables.groups == group)])

    def freedom(self, group: int) -> float:
        """Of the t distribution."""
        if self.kind == "fixed":
            return np.inf
        return float(self.model.informing_studies(self.tables)[group] - (2 if self.kind == "bivariate" else 1))

    def cholesky_of(self, group: int) -> Floats:
        """The three elements of the Cholesky factor of `between_studies`."""
        return in_slots(self.parameters, self.slots_of(group))[2:]

    def between_studies(self, group: int) -> Floats:
        """The covariance of the studies' true logits."""
        a, b, c = self.cholesky_of(group)
        return np.array([[a * a, a * b], [a * b, b * b + c * c]])


def fit(tables: StudyTables, model: PoolingModel) -> PoolingFit:
    return fit_each([(tables, model)])[0]


def fit_each(jobs: Sequence[tuple[StudyTables, PoolingModel]]) -> list[PoolingFit]:
    """The jobs have the same groups."""
    fits = _best_fits(jobs, None)
    if any(each is None for each in fits):
        cause = "The likelihood has no clear maximum, because the studies' results are too extreme."
        raise FitError(cause, "Check the counts, or choose a simpler model.")
    return [each for each in fits if each]


def leave_one_out(whole: PoolingFit) -> dict[int, PoolingFit]:
    """The fit without each study, wherever enough others remain."""
    tables = whole.tables
    studies = np.unique(tables.studies).tolist()
    remaining = {study: tables.only(tables.studies != study) for study in studies}
    remaining = {study: rest for study, rest in remaining.items() if len(rest.sizes) == len(tables.sizes)}
    remaining = {study: rest for study, rest in remaining.items() if whole.model.can_fit(rest)}
    if not remaining:
        return {}
    if len(studies) > MOST_REFITTED:
        stepped = one_step_without(whole.problem, whole.parameters, tables.studies)
        unknown = np.full_like(whole.covariance, np.nan)
        return {study: replace(whole, parameters=stepped[study], covariance=unknown) for study in remaining}
    is_stable = whole.model.informing_studies(tables).min() > MOST_STARTED_AFRESH
    fits = _best_fits([(rest, whole.model) for rest in remaining.values()], whole.parameters if is_stable else None)
    return {study: each for study, each in zip(remaining, fits, strict=True) if each}


def _best_fits(jobs: Sequence[tuple[StudyTables, PoolingModel]], start: Floats | None) -> list[PoolingFit | None]:
    tried = []
    for tables, model in jobs:
        starts = _starts(tables) if start is None else [start]
        problem = _problem(tables, model, starts[0])
        tried.append([replace(problem, start=each) for each in starts])
    maxima = iter(maximise([problem for problems in tried for problem in problems]))
    fits: list[PoolingFit | None] = []
    for (tables, model), problems in zip(jobs, tried, strict=True):
        converged = [maximum for maximum in [next(maxima) for _ in problems] if maximum.has_converged]
        if not converged:
            fits.append(None)
            continue
        best = max(converged, key=lambda maximum: maximum.log_likelihood)
        fits.append(
            PoolingFit(
                tables=tables,
                model=model,
                problem=problems[0],
                parameters=best.parameters,
                covariance=inverse(best.information),
                log_likelihood=best.log_likelihood,
            )
        )
    return fits


def _starts(tables: StudyTables) -> list[Floats]:
    logits = empirical_logits(tables.correct, tables.totals)
    means = [logits[tables.groups == group].mean(axis=0) for group in range(len(tables.sizes))]
    first, second = np.maximum(logits.std(axis=0), LEAST_STARTING_DEVIATION)
    factors = [scale * np.array([first, rho * second, np.sqrt(1 - rho**2) * second]) for rho, scale in STARTS]
    return [np.concatenate([np.r_[mean, factor] for mean in means]) for factor in factors]


def _problem(tables: StudyTables, model: PoolingModel, start: Floats) -> PoolingProblem:
    """A parameter whose estimate would be infinite is taken out of the likelihood."""
    is_shared = [0 in model.shared_means, 1 in model.shared_means, *[not model.has_separate_variances] * 3]
    slots = np.arange(SLOTS) + np.where(is_shared, 0, SLOTS * tables.groups[:, None])
    correct, totals = tables.correct, tables.totals

    def in_some_row(holds: Bools, places: Ints) -> Bools:
        """Whether something holds in any of the rows that share each slot."""
        return np.asarray(np.bincount(places.ravel(), holds.ravel())[places] > 0)

    # A proportion that is 100% in every study, or 0%, has an infinite logit, at which its likelihood is 1.
    is_finite = in_some_row(correct > 0, slots[:, :2]) & in_some_row(correct < totals, slots[:, :2])
    # Where each study has either 0% or 100%, the variance would be infinite.
    varies = in_some_row((correct > 0) & (correct < totals), slots[:, [2, 4]])
    kind = model.kind_for(tables)
    varies &= kind != "fixed"
    is_free = np.column_stack([is_finite, varies[:, 0], varies.all(axis=1) & (kind == "bivariate"), varies[:, 1]])
    return PoolingProblem(correct * is_finite, totals * is_finite, np.where(is_free, slots, FIXED), start)
