"""Meta-analyses of simulated two-by-two tables, and of AUCs from simulated centres."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, logit, ndtri

from calibration.study import Study
from roctui import FitError
from roctui.engine.core.sample import Sample
from roctui.engine.inference.area import delong
from roctui.engine.pooling import summary_curve
from roctui.engine.pooling.asymmetry import deeks_test
from roctui.engine.pooling.aucs import StudyAucs, pool_aucs
from roctui.engine.pooling.bivariate import PoolingModel, StudyTables, fit
from roctui.engine.pooling.groups import contrast, likelihood_ratio_tests
from roctui.engine.pooling.summary import SummaryPoint

SAMPLES = 500
GROUPED_SAMPLES = 300


@dataclass(frozen=True)
class Literature:
    name: str
    accuracy: tuple[float, float]  # the median study's sensitivity and specificity
    deviations: tuple[float, float]  # of their logits
    correlation: float
    sizes: tuple[int, int]  # the median study's cases and controls

    def logits(self, rng, studies):
        first, second = rng.standard_normal((2, studies))
        second = self.correlation * first + np.sqrt(1 - self.correlation**2) * second
        return logit(self.accuracy) + np.column_stack([first, second]) * self.deviations

    def tables(self, rng, studies, groups=1):
        totals = np.ceil(np.exp(rng.normal(0, 0.6, (studies, 1))) * self.sizes)
        correct = rng.binomial(totals.astype(int), expit(self.logits(rng, studies)))
        return StudyTables(correct.astype(float), totals, np.arange(studies) % groups, np.arange(studies))


USUAL = Literature("usual", (0.85, 0.8), (0.7, 0.6), -0.4, (50, 150))
SPARSE = Literature("sparse cells", (0.95, 0.98), (0.7, 0.8), -0.3, (15, 60))
THRESHOLDS = Literature("correlation −0.98", (0.8, 0.88), (1.0, 0.9), -0.98, (40, 100))
ALIKE = Literature("no heterogeneity", (0.75, 0.93), (0, 0), 0, (30, 80))
LARGE = Literature("large and unlike", (0.7, 0.9), (1.2, 0.5), 0.3, (300, 1500))
RARE = Literature("rare false negatives, held-out", (0.97, 0.7), (0.5, 1.0), -0.6, (25, 300))


def holds(limits, truth):
    return None if np.isnan(limits.lower) else limits.lower <= truth <= limits.upper


def pooled_accuracy(rng, literature, studies):
    """A failed fit counts as a miss."""
    names = ("sensitivity", "specificity")
    try:
        point = SummaryPoint(fit(literature.tables(rng, studies), PoolingModel()))
    except FitError:
        return {"power: a fit fails": True} | {f"covers: pooled {name}": False for name in names}
    sensitivity, specificity = literature.accuracy
    checks = {
        "power: a fit fails": False,
        "covers: pooled sensitivity": holds(point.proportions[0], sensitivity),
        "covers: pooled specificity": holds(point.proportions[1], specificity),
        "covers: pooled LR+": holds(point.ratios[0], sensitivity / (1 - specificity)),
        "covers: pooled LR−": holds(point.ratios[1], (1 - sensitivity) / specificity),
        "covers: prediction of sensitivity": holds(point.predictions[0], expit(literature.logits(rng, 1)[0, 0])),
        "covers: confidence region": None,
    }
    if point.is_finite.all():
        error = point.logits - logit(literature.accuracy)
        distance = error @ np.linalg.solve(point.covariance, error)
        checks["covers: confidence region"] = distance <= summary_curve.squared_radius(point)
    if funnel := deeks_test(point):
        checks["rejects: Deeks's test, at 5%"] = funnel.p < 0.05
    return checks


def equal_groups(rng, literature, studies, groups=2, is_separate=False):
    whole = fit(literature.tables(rng, studies, groups), PoolingModel(has_separate_variances=is_separate))
    both, sensitivity, _ = likelihood_ratio_tests(whole)
    difference = contrast(SummaryPoint(whole, 0), SummaryPoint(whole, 1), 0).difference
    return {
        "rejects: groups differ": both.p_corrected < 0.05,
        "rejects: groups differ in sensitivity": sensitivity.p_corrected < 0.05,
        "power: equal groups differ by the uncorrected test": both.p < 0.05,
        "covers: difference in sensitivity": holds(difference, 0),
    }


def pooled_auc(rng, centres, cases, auc, deviation):
    """Binormal markers, with three controls to a case."""
    truths = expit(rng.normal(logit(auc), deviation, centres + 1))
    estimates = []
    for truth in truths[:-1]:
        size = max(2, round(cases * np.exp(rng.normal(0, 0.4))))
        is_case = np.arange(4 * size) < size
        area = delong([Sample((rng.standard_normal(4 * size) + np.sqrt(2) * ndtri(truth) * is_case)[None], is_case)])
        if area.se[0] > 0:
            estimates.append((area.values[0], area.se[0]))
    aucs, errors = np.transpose(estimates)
    studies = np.arange(len(aucs))
    whole = pool_aucs(StudyAucs(aucs, errors, 0 * studies, studies))
    return {
        "covers: pooled AUC": holds(whole.pooled(0, 0.95), auc),
        "covers: prediction of the AUC": holds(whole.prediction(0, 0.95), truths[-1]),
        "rejects: AUCs of groups differ": pool_aucs(StudyAucs(aucs, errors, studies % 2, studies)).p_between_groups
        < 0.05,
    }


def studies():
    sizes = {USUAL: (3, 5, 10, 30), SPARSE: (5, 10, 30), THRESHOLDS: (5, 10, 30), ALIKE: (8,), LARGE: (4, 7, 15)}
    sizes[RARE] = (8, 20)
    for literature, counts in sizes.items():
        for count in counts:
            trial = partial(pooled_accuracy, literature=literature, studies=count)
            yield Study(f"{count} studies, {literature.name}", trial, SAMPLES)
    for literature, count, groups, is_separate in (
        (USUAL, 10, 2, False),
        (USUAL, 12, 2, True),
        (LARGE, 12, 3, False),
        (SPARSE, 12, 2, False),
    ):
        trial = partial(equal_groups, literature=literature, studies=count, groups=groups, is_separate=is_separate)
        variances = ", separate variances" * is_separate
        yield Study(f"{count} studies in {groups} groups{variances}, {literature.name}", trial, GROUPED_SAMPLES)
    for centres, cases, auc, deviation in (
        (5, 60, 0.8, 0.3),
        (10, 60, 0.75, 0.3),
        (30, 60, 0.8, 0.4),
        (10, 15, 0.85, 0.3),
        (30, 15, 0.85, 0.3),
    ):
        trial = partial(pooled_auc, centres=centres, cases=cases, auc=auc, deviation=deviation)
        yield Study(f"{centres} centres of {cases} cases, AUC {auc}, SD {deviation}", trial, SAMPLES)
