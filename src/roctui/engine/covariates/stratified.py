"""The marker's empirical distribution within each stratum (Janes and Pepe 2009)."""

from dataclasses import dataclass

import numpy as np

from roctui.engine.core.arrays import Floats, Ints, running_totals
from roctui.engine.covariates.distributions import Empirical, Steps
from roctui.engine.covariates.model import Model
from roctui.engine.covariates.placements import Placements
from roctui.engine.models.cohort import Cohort, Subjects, distinct_rows
from roctui.engine.models.refitting import Block


def strata(cohort: Cohort) -> tuple[Floats, Ints]:
    """The combinations of covariates that occur, and each row's index among them."""
    rows, stratum = distinct_rows(cohort.covariates)
    return cohort.covariates[rows], stratum


def stratum_sizes(cohort: Cohort) -> tuple[Floats, Ints, Ints]:
    """The combinations of covariates that occur, and the cases and the controls of each."""
    patterns, stratum = strata(cohort)
    cases, controls = (
        np.bincount(stratum[subjects.rows], subjects.counts, len(patterns)).astype(np.int64)
        for subjects in (cohort.cases, cohort.controls)
    )
    return patterns, cases, controls


class Stratified(Model):
    """With a constant covariate there is one stratum, and the placements are those of the pooled curve."""

    posterior_draws = 0

    def __init__(self, cohort: Cohort, subjects: Subjects, marker: int) -> None:
        self.subjects = subjects
        self.cases = cohort.cases
        self.marker = marker
        self.patterns, stratum = strata(cohort)
        levels, rank = np.unique(cohort.sample.scores[marker], return_inverse=True)
        keys = stratum * len(levels) + rank
        self.order = np.argsort(keys[subjects.rows], kind="stable")
        self.values = subjects.scores[marker, self.order]
        rising = keys[subjects.rows][self.order]
        self.bounds = np.searchsorted(rising, np.arange(len(self.patterns) + 1) * len(levels))
        own = stratum[self.cases.rows]
        key = keys[self.cases.rows]
        # Among the sorted subjects: where each case's stratum starts, its ties start and end, and its stratum ends.
        self.marks = np.array([self.bounds[own], *rising.searchsorted([key, key + 1]), self.bounds[own + 1]])

    def on(self, cohort: Cohort) -> "Stratified":
        return Stratified(cohort, cohort.same_class(self.subjects), self.marker)

    def fit(self, block: Block) -> "StratifiedFit":
        return StratifiedFit(self, block.weights.take(self.order + self.subjects.rows.start, axis=1), block)


@dataclass(frozen=True, eq=False)
class StratifiedFit:
    model: Stratified
    weights: Floats  # in the model's order
    block: Block

    def place(self) -> Placements:
        running = running_totals(self.weights)
        start, below, through, end = (running.take(mark, axis=1) for mark in self.model.marks)
        size = end - start
        return Placements((end - through) / size, (end - below) / size, self.block.of(self.model.cases))

    def at(self, points: Floats) -> list[Empirical]:
        found = []
        zeros = np.zeros((len(self.weights), 1))
        for point in points:
            (stratum,) = np.flatnonzero((self.model.patterns == point).all(axis=1))
            rows = slice(*self.model.bounds[stratum : stratum + 2])
            steps = Steps(self.model.values[rows] + zeros, self.weights[:, rows])
            found.append(Empirical(steps, zeros, zeros + 1))
        return found
