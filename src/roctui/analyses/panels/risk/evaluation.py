"""Predicted risks beside the subjects who test them, and the estimates that follow: in two classes, or at a horizon."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from roctui.analyses.designs.weighting import WeightsUsed
from roctui.analyses.panels.horizon import FollowedSubjects
from roctui.analyses.panels.subjects import StudySubjects
from roctui.engine.core.arrays import Bools, Floats, Ints
from roctui.engine.core.plan import Plan
from roctui.engine.core.sample import Sample
from roctui.engine.curves import summaries
from roctui.engine.inference.small_samples import OwnRule
from roctui.engine.panels import benefit
from roctui.engine.panels.calibration import Calibration, CalibrationCurve, calibrate, calibration_curve
from roctui.engine.panels.population import Bounded, Population
from roctui.engine.survival.area import areas_at
from roctui.engine.survival.risks import FollowedPopulation
from roctui.engine.survival.sample import FollowedSample
from roctui.findings import rounding
from roctui.findings.estimate import AUC, CALIBRATION_INTERCEPT, CALIBRATION_SLOPE, Estimate, Measure, Verdict

RATIO = Measure("ratio of observed to expected cases", "ratio", "O/E")
BRIER = Measure("Brier score")
NET_BENEFIT = Measure("net benefit")
STANDARDISED = Measure("standardised net benefit")
OF_TREATING_ALL = Measure("net benefit of treating all")
OVER_TREATING_ALL = Measure("net benefit over treating all")
_METHODS = {
    RATIO: "log, by the delta method",
    BRIER: "logit",
    AUC: "logit",
    CALIBRATION_INTERCEPT: "Wald",
    CALIBRATION_SLOPE: "Wald",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class RiskSample:
    """Everybody, or one subgroup."""

    risks: Floats  # models × the population's rows
    population: Population
    aucs: list[Bounded]
    own_rules: frozenset[OwnRule] = frozenset()  # that widened the interval of an AUC
    weights: WeightsUsed | None = None  # for censoring


class ClassifiedRisks:
    """Risks in subjects whose outcome is known. `rows` are their positions in the frame."""

    def __init__(self, risks: Floats, subjects: StudySubjects, prevalence: float | None, level: float) -> None:
        part = subjects.training
        clusters = part.account.clusters
        order = np.lexsort([*risks[:, part.rows], part.is_case])
        self.rows: Ints = part.rows[order]
        self.sample = Sample(
            risks[:, self.rows], part.is_case[order], part.counts[order], None if clusters is None else clusters[order]
        )
        population = Population(self.sample.is_case, self.sample.weights, self.sample.clusters)
        self.whole: Population = population if prevalence is None else population.at_prevalence(prevalence)
        self._level = level

    def among(self, members: Bools) -> RiskSample:
        sample = self.sample.part(members)
        population = self.whole.only(members)
        if not (sample.cases and sample.controls):
            return RiskSample(risks=sample.scores, population=population, aucs=[Bounded()] * len(sample.scores))
        summary = summaries.areas([sample], Plan(), level=self._level)
        aucs = [Bounded(auc, *ends) for auc, ends in zip(summary.estimates.values, summary.intervals, strict=True)]
        return RiskSample(risks=sample.scores, population=population, aucs=aucs, own_rules=summary.own_rules)


class FollowedRisks:
    """Risks of an event by a horizon. Each subgroup has censoring weights of its own, and so there is no `whole`."""

    whole = None

    def __init__(
        self, risks: Floats, names: Sequence[str], subjects: FollowedSubjects, level: float, *, plain: bool
    ) -> None:
        horizon = subjects.training.horizon
        self.rows: Ints = subjects.training.rows
        self.sample = Sample(risks[:, self.rows], horizon.is_case, horizon.histories.counts.astype(np.int64))
        self._names = names
        self._subjects = subjects
        self._level = level
        self._plain = plain

    def among(self, members: Bools) -> RiskSample | None:
        """None if nobody among them was followed to the horizon without the event."""
        horizon = self._subjects.training.horizon
        if not horizon.is_event_free[members].any():
            return None
        histories = horizon.histories.taken(np.flatnonzero(members), horizon.histories.counts[members])
        if histories.clusters is not None:
            histories = replace(histories, clusters=np.unique(histories.clusters, return_inverse=True)[1])
        sample = FollowedSample.merged(histories, self.sample.scores[:, members])
        population = FollowedPopulation.at(sample.at(horizon.time))
        if not population.is_case.any():
            return RiskSample(risks=sample.scores, population=population, aucs=[Bounded()] * len(self._names))
        aucs = areas_at([sample], horizon.time, self._level, plain=self._plain)
        return RiskSample(
            risks=sample.scores,
            population=population,
            aucs=[Bounded(aucs.value(model), *aucs.interval(model)) for model in range(len(self._names))],
            weights=self._subjects.weights_of_sample(sample, self._names, aucs),
        )


@dataclass(frozen=True, kw_only=True)
class Benefit:
    """At one threshold."""

    threshold: float
    net: Estimate
    standardised: Estimate
    of_treating_all: Estimate
    over_treating_all: Estimate


@dataclass(frozen=True, eq=False, kw_only=True)
class RiskModel:
    """One column of risks in one sample."""

    name: str
    at: str  # the horizon and the subgroup, if there are any
    risks: Floats
    population: Population
    level: float
    calibration: Calibration
    auc: Estimate
    own_rules: frozenset[OwnRule]
    verdict: Verdict

    def estimate(self, measure: Measure, bounded: Bounded, threshold: float | None = None) -> Estimate:
        return _estimate(measure, bounded, self.name, self.at, self.level, threshold)

    @property
    def ratio(self) -> Estimate:
        calibration = self.calibration
        ratio = self.estimate(RATIO, calibration.ratio)
        return replace(ratio, numerator=calibration.observed, denominator=calibration.expected)

    @property
    def intercept(self) -> Estimate:
        return self.estimate(CALIBRATION_INTERCEPT, self.calibration.intercept)

    @property
    def slope(self) -> Estimate:
        return self.estimate(CALIBRATION_SLOPE, self.calibration.slope)

    @property
    def brier(self) -> Estimate:
        return self.estimate(BRIER, self.calibration.brier)

    @cached_property
    def curve(self) -> CalibrationCurve | None:
        return calibration_curve(self.risks, self.population, self.level)

    def benefit_at(self, threshold: float) -> Benefit:
        setting = (threshold, self.population, self.level)
        over_all = benefit.benefit_difference(self.risks, benefit.EVERYBODY, *setting)
        standardised = benefit.net_benefit(self.risks, *setting, is_standardised=True)
        # No net benefit exceeds the prevalence, so all have the decimals that give it three significant digits.
        decimals = 2 + math.ceil(-math.log10(self.population.prevalence or 0.5))

        def in_true_positives(measure: Measure, bounded: Bounded) -> Estimate:
            return self.estimate(measure, bounded, threshold).with_decimals(decimals)

        return Benefit(
            threshold=threshold,
            net=in_true_positives(NET_BENEFIT, benefit.net_benefit(self.risks, *setting)),
            standardised=self.estimate(STANDARDISED, standardised, threshold),
            of_treating_all=in_true_positives(OF_TREATING_ALL, benefit.net_benefit(benefit.EVERYBODY, *setting)),
            over_treating_all=in_true_positives(OVER_TREATING_ALL, over_all),
        )


def evaluate(sample: RiskSample, model: int, name: str, at: str, level: float) -> RiskModel:
    calibration = calibrate(sample.risks[model], sample.population, level)
    test = "likelihood ratio test" if sample.population.is_simple else "Wald test"
    claim = f"{name} is miscalibrated ({at})" if at else f"{name} is miscalibrated"
    return RiskModel(
        name=name,
        at=at,
        risks=sample.risks[model],
        population=sample.population,
        level=level,
        calibration=calibration,
        auc=_estimate(AUC, sample.aucs[model], name, at, level),
        own_rules=sample.own_rules,
        verdict=Verdict(claim, calibration.test.p, test, alpha=1 - level),
    )


def _estimate(
    measure: Measure, bounded: Bounded, name: str, at: str, level: float, threshold: float | None = None
) -> Estimate:
    method = _METHODS.get(measure, "Wald")
    if threshold is not None:
        at = ", ".join(filter(None, [at, f"threshold {rounding.stated_percent(threshold)}"]))
        method = "adjusted Wald"
    return Estimate(measure, bounded.estimate, bounded.lower, bounded.upper, level, method=method, marker=name, at=at)
