"""Placements and models against slow, obvious oracles."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, ndtr

from roctui.engine.core.sample import Sample
from roctui.engine.covariates.kernel import Kernel
from roctui.engine.covariates.linear import Linear
from roctui.engine.covariates.placements import GRID, Placements
from roctui.engine.covariates.stratified import Stratified
from roctui.engine.models.binomial import LINKS
from roctui.engine.models.cohort import Cohort
from roctui.engine.models.design import Covariate, DesignMatrix, Formula
from roctui.engine.models.refitting import TRACE, Block, as_observed

LEVELS = Formula((Covariate("site", ("a", "b", "c")),))


def cohort_of(scores, is_case, x):
    return Cohort.of(Sample(np.array([scores], dtype=float), np.array(is_case)), np.array(x, dtype=float)[:, None])


def tied_cohort(seed):
    rng = np.random.default_rng(seed)
    return cohort_of(rng.integers(5, size=36), np.arange(36) < 12, np.arange(36) % 3)


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8), st.integers(1, 5)), min_size=1, max_size=12))
def test_the_curve_is_the_distribution_of_the_placements(cases):
    first, second, weights = np.array(cases, dtype=float).T
    low = np.minimum(first, second) / 8
    high = np.maximum(first, second) / 8
    within = [
        np.clip((GRID - start) / (end - start), 0, 1) if end > start else start <= GRID + 1e-12
        for start, end in zip(low, high, strict=True)
    ]
    placed = Placements(low[None], high[None], weights[None])
    expected = np.average(within, axis=0, weights=weights)
    assert placed.curve()[0] == pytest.approx(expected, abs=1e-9)
    assert placed.tally().tpr_at(GRID)[0] == pytest.approx(expected, abs=1e-9)
    assert placed.tally().area == pytest.approx(placed.area)


@given(st.integers(0, 10_000))
def test_strata_compare_each_case_with_its_own_controls(seed):
    cohort = tied_cohort(seed)
    controls = cohort.controls
    cases = cohort.cases
    placed = Stratified(cohort, controls, 0).fit(as_observed(cohort)).place()
    alike = (cases.covariates == controls.covariates.T) * controls.counts
    gaps = controls.scores - cases.scores.T
    assert placed.low[0] == pytest.approx((alike * (gaps > 0)).sum(axis=1) / alike.sum(axis=1))
    assert placed.high[0] == pytest.approx((alike * (gaps >= 0)).sum(axis=1) / alike.sum(axis=1))


@given(st.integers(0, 10_000), st.sampled_from([1, 0.1, 1e-9, 7e11]), st.sampled_from([0, 1e6]))
def test_residuals_that_are_equal_in_exact_arithmetic_are_tied(seed, unit, offset):
    exact = tied_cohort(seed)
    controls = exact.controls
    cases = exact.cases
    # Each level has eight controls, so eight times a residual is a whole number.
    sums = np.bincount(controls.covariates[:, 0].astype(int), controls.counts * controls.scores[0])
    of_controls, of_cases = (8 * one.scores[0] - sums[one.covariates[:, 0].astype(int)] for one in (controls, cases))
    wins = (np.sign(of_cases[:, None] - of_controls) + 1) / 2
    sample = exact.sample
    cohort = Cohort(Sample((sample.scores + offset) * unit, sample.is_case, sample.counts), exact.covariates)
    placed = Linear(cohort, DesignMatrix(LEVELS, cohort.controls), 0).fit(as_observed(cohort)).place()
    assert placed.area[0] == pytest.approx(cases.counts @ wins @ controls.counts / (12 * 24), abs=1e-12)


@pytest.mark.parametrize("kind", [Stratified, Linear])
def test_a_level_that_a_resample_lacks_falls_back_on_the_data(kind):
    cohort = cohort_of([1, 3, 11, 13, 21, 23, 22], np.arange(7) == 6, [0, 0, 1, 1, 2, 2, 2])
    model = kind(cohort, cohort.controls if kind is Stratified else DesignMatrix(LEVELS, cohort.controls), 0)
    weights = (cohort.sample.is_case | (cohort.covariates[:, 0] < 2)) + TRACE
    assert model.fit(Block(weights[None])).place().area == pytest.approx(0.5, abs=1e-5)


@pytest.mark.parametrize("rows", [60, 400])
def test_the_kernel_agrees_with_unbinned_leave_one_out(rows):
    rng = np.random.default_rng(3)
    x = rng.uniform(0, 6, rows + 1)
    cohort = cohort_of(np.sin(x) + (0.2 + x / 12) * rng.standard_normal(rows + 1), np.arange(rows + 1) == 0, x)
    model = Kernel(cohort, cohort.controls, 0)
    fit = model.fit(as_observed(cohort))
    x = cohort.controls.covariates[:, 0]
    y = cohort.controls.scores[0]

    def smoothed(response):
        kernels = np.exp(-0.5 * ((x[:, None] - x) / model.bandwidths[:, None, None]) ** 2)
        others = kernels * (1 - np.eye(rows)) + 1e-300
        best = np.argmin(((others @ response / others.sum(axis=2) - response) ** 2).sum(axis=1))
        return kernels[best] @ response / kernels[best].sum(axis=1), model.bandwidths[best]

    mean, first = smoothed(y)
    variance, second = smoothed((y - mean) ** 2)
    assert fit.bandwidths[0] == pytest.approx([first, second])
    assert fit.residuals[0] == pytest.approx((y - mean) / np.sqrt(variance), abs=1e-6 if rows < 100 else 0.03)


def test_a_resamples_copies_do_not_narrow_the_bandwidth():
    rng = np.random.default_rng(4)
    cohort = cohort_of(rng.standard_normal(151), np.arange(151) == 0, rng.standard_normal(151))
    model = Kernel(cohort, cohort.controls, 0)
    assert model.fit(Block(np.full((1, 151), 3.0))).bandwidths == pytest.approx(
        model.fit(as_observed(cohort)).bandwidths
    )


@pytest.mark.parametrize(("name", "inverse"), [("probit", ndtr), ("logit", expit), ("log", np.exp)])
def test_each_link_has_the_derivatives_of_the_binomial_likelihood(name, inverse):
    eta = np.array([-3, -0.7, -0.1] if name == "log" else [-3, 0, 0.4, 3])
    step = 1e-4
    below, at, above = (0.3 * np.log(inverse(eta + d)) + 0.7 * np.log(1 - inverse(eta + d)) for d in (-step, 0, step))
    slope, curvature = LINKS[name].derivatives(eta, np.full(len(eta), 0.3))
    assert slope == pytest.approx((above - below) / (2 * step), rel=1e-5)
    assert curvature == pytest.approx((2 * at - above - below) / step**2, rel=1e-4)


def test_a_case_is_within_every_rate_at_or_above_its_placement():
    rng = np.random.default_rng(1)
    in_102nds = np.column_stack([[0, 102, 2], rng.integers(0, 103, (3, 40))])
    placements = in_102nds / 102
    cases = rng.permutation(41)
    within = Placements(placements, placements, np.ones_like(placements)).is_within(51, cases)
    assert (within == (in_102nds[:, cases, None] <= 2 * np.arange(1, 51))).all()
