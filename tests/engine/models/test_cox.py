"""Cox's model, against R's survival 3.5 and a slow oracle."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from roctui.engine.models.cox import PartialLikelihood, estimable_columns, fit_cox
from roctui.engine.models.risk_sets import RiskSets

FOLLOW_UP = pd.read_csv(Path(__file__).parents[2] / "samples" / "follow-up.csv")
DESIGN = FOLLOW_UP[["new", "old", "stage"]].to_numpy(float)
MONTHS = FOLLOW_UP["months"].to_numpy(float)
IS_EVENT = FOLLOW_UP["event"].to_numpy() == 1
ROW = np.arange(len(DESIGN))
SUBJECT = np.array([[1.0, -1, 2]])


def cumulative_hazard(fit, subject, times):
    return np.exp(fit.terms.log_baseline(np.asarray(times)) + (subject - fit.centre) @ fit.coefficients)


def errors(covariance):
    return np.sqrt(np.diag(covariance))


def test_tied_times_agree_with_coxph():
    # f <- coxph(Surv(months, event) ~ new + old + stage, robust = TRUE); survfit(f, newdata, ctype = 1)
    fit = fit_cox(DESIGN, PartialLikelihood(RiskSets(MONTHS, IS_EVENT)))
    assert fit.coefficients == approx([0.433876096943, 0.019336799173, 0.057979071293])
    assert errors(fit.covariance) == approx([0.078087222635, 0.047839211902, 0.069070724383])
    assert errors(fit.robust_covariance()) == approx([0.075674644162, 0.050641419950, 0.069364726090])
    assert fit.log_likelihood == approx(-1733.39912271)
    assert cumulative_hazard(fit, SUBJECT, np.array([6, 24])) == approx([0.322743298169, 1.063040809812])
    assert cumulative_hazard(fit, SUBJECT, 0.5) == 0
    assert not fit.is_monotone


def test_weights_late_entry_and_clusters_agree_with_coxph():
    # coxph(Surv(entry, months, event) ~ new + old + stage, weights = w, cluster = id)
    entries = np.floor(MONTHS * (ROW % 3) / 3)
    fit = fit_cox(DESIGN, PartialLikelihood(RiskSets(MONTHS, IS_EVENT, entries), weights=1 + (ROW % 4) / 2))
    assert fit.coefficients == approx([0.440668698863, -0.055861367147, 0.091508290252])
    assert errors(fit.covariance) == approx([0.060874788505, 0.036307345670, 0.053585150013])
    assert errors(fit.robust_covariance(ROW // 5)) == approx([0.087319654441, 0.050110268005, 0.072242041146])
    assert fit.log_likelihood == approx(-3063.87563585)
    assert cumulative_hazard(fit, SUBJECT, np.array([6, 24])) == approx([0.774052603855, 1.954862201069])


def test_a_row_with_a_count_is_that_many_rows():
    counts = ROW % 4
    rows = np.repeat(ROW, counts)
    counted = fit_cox(DESIGN, PartialLikelihood(RiskSets(MONTHS, IS_EVENT), counts=counts))
    repeated = fit_cox(DESIGN[rows], PartialLikelihood(RiskSets(MONTHS[rows], IS_EVENT[rows])))
    assert counted.coefficients == approx(repeated.coefficients)
    assert counted.covariance == approx(repeated.covariance)
    assert counted.robust_covariance() == approx(repeated.robust_covariance())
    assert cumulative_hazard(counted, SUBJECT, 24) == approx(cumulative_hazard(repeated, SUBJECT, 24))


def slow_log_likelihood(predictor, times, is_event, entries):
    total = predictor[is_event].sum()
    for time in np.unique(times[is_event]):
        at_risk = np.exp(predictor[(entries < time) & (times >= time)]).sum()
        tied = np.exp(predictor[is_event & (times == time)])
        total -= sum(np.log(at_risk - turn / len(tied) * tied.sum()) for turn in range(len(tied)))
    return total


@pytest.mark.parametrize("seed", range(5))
def test_subsets_side_by_side_have_the_likelihoods_of_their_own_rows(seed):
    rng = np.random.default_rng(seed)
    times = rng.integers(2, 8, 40).astype(float)
    entries = np.floor(times * rng.random(40))
    is_event = rng.random(40) < 0.6
    design = rng.normal(size=(40, 2))
    subsets = rng.random((3, 40)) < 0.6
    predictors = rng.normal(size=(3, 2)) @ design.T
    together = PartialLikelihood(RiskSets(times, is_event, entries), subsets.astype(float)).at(predictors)
    for number, rows in enumerate(subsets):
        predictor = predictors[number, rows]
        alone = PartialLikelihood(RiskSets(times[rows], is_event[rows], entries[rows])).at(predictor)
        expected = slow_log_likelihood(predictor, times[rows], is_event[rows], entries[rows])
        assert together.log_likelihood[number] == approx(expected)
        assert together.slopes[number, rows] == approx(alone.slopes)
        assert together.information(design)[number] == approx(alone.information(design[rows]))


def test_the_units_and_origin_of_a_column_do_not_matter():
    scales = np.array([1e-9, 1e9, 1])
    fit = fit_cox(DESIGN * scales + [0, 0, 1e6], PartialLikelihood(RiskSets(MONTHS, IS_EVENT)))
    assert fit.coefficients * scales == approx([0.433876096943, 0.019336799173, 0.057979071293])


def test_a_monotone_likelihood_is_traced_to_its_column():
    never_has_an_event = ~IS_EVENT & (ROW % 2 == 0)
    fit = fit_cox(np.column_stack([DESIGN, never_has_an_event]), PartialLikelihood(RiskSets(MONTHS, IS_EVENT)))
    assert fit.is_diverging.tolist() == [False, False, False, True]
    times = np.arange(1.0, 201)
    assert fit_cox(-times[:, None], PartialLikelihood(RiskSets(times, times > 0))).is_monotone


def test_a_column_must_vary_among_those_at_risk():
    times = np.where(ROW < 5, 0.5, MONTHS)
    likelihood = PartialLikelihood(RiskSets(times, IS_EVENT & (ROW >= 5)))
    design = np.column_stack([DESIGN, ROW < 5, DESIGN[:, 0] - DESIGN[:, 1], np.full(len(ROW), 0.1)])
    assert estimable_columns(design, likelihood).tolist() == [True, True, True, False, False, False]
