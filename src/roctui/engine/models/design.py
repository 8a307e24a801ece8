"""From covariates to the columns of a regression: indicators, cubic splines and their products."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from roctui.engine.core.arrays import Bools, Floats, Ints
from roctui.engine.models.cohort import Subjects, moments, percentiles

DEGREE = 3
COLLINEAR = 1e-7  # of a column's length: with less left over, the normal equations would lose all their digits


@dataclass(frozen=True, eq=False)
class RankScale:
    """A score for each rising value of a covariate. It is interpolated between them, and level beyond them."""

    values: Floats
    scores: Floats

    def of(self, values: Floats) -> Floats:
        return np.asarray(np.interp(values, self.values, self.scores))


@dataclass(frozen=True)
class Covariate:
    name: str
    levels: tuple[str, ...] = ()  # none when it is continuous
    knots: int | None = None  # how many interior knots its B-spline has; None for no B-spline
    display_name: str = ""
    natural_knots: tuple[float, ...] = ()  # three or more rising values make it a natural cubic spline
    scale: RankScale | None = None  # its line or natural spline is in these scores; the knots stay in its own units

    @property
    def shown(self) -> str:
        """Its name in sentences, tables and charts."""
        return self.display_name or self.name

    @property
    def is_straight(self) -> bool:
        return not self.levels and self.knots is None and not self.natural_knots

    @property
    def columns(self) -> list[str]:
        if self.levels:
            return [f"{self.shown} = {level}" for level in self.levels[1:]]
        if self.is_straight:
            return [self.shown]
        count = len(self.natural_knots) - 1 if self.knots is None else DEGREE + self.knots
        return [f"{self.shown} (spline {index + 1})" for index in range(count)]


@dataclass(frozen=True)
class Formula:
    covariates: tuple[Covariate, ...]
    interactions: tuple[tuple[int, ...], ...] = ()  # each as indices of covariates

    def changing(self, index: int, **changes: Any) -> "Formula":
        """With one covariate changed."""
        covariates = list(self.covariates)
        covariates[index] = replace(covariates[index], **changes)
        return replace(self, covariates=tuple(covariates))

    @property
    def terms(self) -> list[tuple[int, ...]]:
        return [*((index,) for index in range(len(self.covariates))), *self.interactions]

    @property
    def term_names(self) -> list[str]:
        return [":".join(self.covariates[index].shown for index in term) for term in self.terms]

    @property
    def outer_terms(self) -> list[int]:
        """The terms that no interaction contains."""
        return [
            n for n, term in enumerate(self.terms) if not any(set(term) < set(other) for other in self.interactions)
        ]

    @property
    def widths(self) -> list[int]:
        """How many columns each term has."""
        return [math.prod(len(self.covariates[index].columns) for index in term) for term in self.terms]

    @property
    def columns(self) -> list[str]:
        parts = ([self.covariates[index].columns for index in term] for term in self.terms)
        return ["intercept", *(" : ".join(names) for part in parts for names in product(*part))]

    @property
    def column_terms(self) -> Ints:
        """The term that each column belongs to, or -1 for the intercept."""
        return np.repeat(np.arange(-1, len(self.terms)), [1, *self.widths])

    @property
    def is_categorical(self) -> bool:
        return all(covariate.levels for covariate in self.covariates)


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """A formula laid over one class, whose means, spreads and quantiles standardise the columns and set the knots."""

    formula: Formula
    subjects: Subjects

    @cached_property
    def matrix(self) -> Floats:
        return self.encode(self.subjects.covariates)

    def encode(self, covariates: Floats) -> Floats:
        """The row of the design for each row of `covariates`."""
        blocks = [self._block(index, values) for index, values in enumerate(covariates.T)]
        columns = [np.ones((len(covariates), 1))]
        for first, *others in self.formula.terms:
            block = blocks[first]
            for other in others:
                block = (block[:, :, None] * blocks[other][:, None, :]).reshape(len(covariates), -1)
            columns.append(block)
        return np.hstack(columns)

    @cached_property
    def is_independent(self) -> Bools:
        """For each column, whether it holds anything that the columns before it do not."""
        columns = np.ascontiguousarray(self.matrix.T)
        directions = np.empty(columns.shape)
        is_independent = np.zeros(len(columns), dtype=bool)
        for index, column in enumerate(columns):
            basis = directions[: is_independent.sum()]
            rest = column - (basis @ column) @ basis
            rest -= (basis @ rest) @ basis  # a second pass of Gram-Schmidt removes the rounding error of the first
            length = np.linalg.norm(rest)
            if length > COLLINEAR * np.linalg.norm(column):
                is_independent[index] = True
                directions[len(basis)] = rest / length
        return is_independent

    def in_own_units(self, coefficients: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """Coefficients of the columns as measured, and their errors. Any that follow the design's are left alone."""
        covariates = self.formula.covariates
        factors = [[(index, n) for n in range(len(one.columns))] for index, one in enumerate(covariates)]
        columns = [(), *(parts for term in self.formula.terms for parts in product(*(factors[i] for i in term)))]
        change = np.eye(len(coefficients))
        # A column with the factor (x - mean) / sd is the column with x, less a multiple of the column without it.
        for index, (mean, sd) in enumerate(self._moments):
            for column, parts in enumerate(columns):
                if covariates[index].is_straight and (index, 0) in parts:
                    change[column] /= sd
                    change[columns.index(tuple(part for part in parts if part[0] != index))] -= mean * change[column]
        size = np.abs(change).max(axis=1, keepdims=True)  # so that squaring neither overflows nor underflows
        scaled = change / size
        variances = np.abs(np.diag(scaled @ covariance @ scaled.T))
        return change @ coefficients, size[:, 0] * np.sqrt(variances)

    @cached_property
    def _moments(self) -> list[tuple[float, float]]:
        return [moments(values, self.subjects.counts) for values in self.subjects.covariates.T]

    @cached_property
    def knots(self) -> dict[int, Floats]:
        """For each covariate that bends, its least value, its interior knots and its greatest value."""
        values = self.subjects.covariates
        counts = self.subjects.counts
        return {
            index: percentiles(values[:, index], counts, np.linspace(0, 1, covariate.knots + 2))
            for index, covariate in enumerate(self.formula.covariates)
            if covariate.knots is not None
        }

    def _block(self, index: int, values: Floats) -> Floats:
        if levels := self.formula.covariates[index].levels:
            return np.equal.outer(values, np.arange(1, len(levels))).astype(float)
        if index in self.knots:
            from scipy.interpolate import BSpline  # slow to import, and seldom needed

            knots = np.pad(self.knots[index], DEGREE, mode="edge")
            return np.asarray(BSpline.design_matrix(values, knots, DEGREE, extrapolate=True).toarray()[:, 1:])
        if natural_knots := self.formula.covariates[index].natural_knots:
            return natural_spline(self._scaled(index, values), self._scaled(index, np.array(natural_knots)))
        return self._scaled(index, values)[:, None]

    def _scaled(self, index: int, values: Floats) -> Floats:
        if scale := self.formula.covariates[index].scale:
            return scale.of(values)
        mean, sd = self._moments[index]
        return (values - mean) / (sd or 1.0)


def natural_spline(values: Floats, knots: Floats) -> Floats:
    """A basis, without its intercept, for curves that are cubic between the knots and straight beyond them."""
    from scipy.interpolate import CubicSpline  # slow to import

    # Each column is 1 at one knot and 0 at the others.
    spline = CubicSpline(knots, np.eye(len(knots))[:, 1:], bc_type="natural")
    inside = np.clip(values, knots[0], knots[-1])
    return np.asarray(spline(inside) + spline(inside, 1) * (values - inside)[:, None])
