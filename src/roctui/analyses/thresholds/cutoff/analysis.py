"""Which cut-off should be used, and how well does it classify?"""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from roctui.analyses.core.analysis import Analysis
from roctui.analyses.core.declaration import declared
from roctui.analyses.core.layouts import GROUPED, INTERLEAVED, PAIRED, SIDE_BY_SIDE
from roctui.analyses.designs.binary import Binary, SideBySide
from roctui.analyses.designs.imputed import Imputation
from roctui.analyses.designs.markers import read_markers
from roctui.analyses.designs.roster import Clusters, Counts, Groups
from roctui.analyses.designs.selected import NamedCurve
from roctui.analyses.designs.subgroups import Subgroups
from roctui.analyses.designs.training import Training
from roctui.analyses.designs.weights import Weights
from roctui.analyses.designs.yes_no import at_cutoffs
from roctui.analyses.shared import two_valued
from roctui.analyses.shared.cutoff_rules import check_minimum
from roctui.analyses.shared.missing_values import advice_on_imputing
from roctui.analyses.thresholds.cutoff.cohorts import CutoffCohorts
from roctui.analyses.thresholds.cutoff.evaluation import Evaluator
from roctui.analyses.thresholds.cutoff.findings import ONLY_RULE, RULE_IN, RULE_OUT, STATED, Choice, CutoffFinding
from roctui.analyses.thresholds.cutoff.options import CutoffOptions
from roctui.analyses.thresholds.cutoff.report import CutoffReport
from roctui.analyses.thresholds.cutoff.rules import Rule
from roctui.analyses.thresholds.imputed import imputed_accuracy
from roctui.analyses.thresholds.misclassified import Misclassified
from roctui.analyses.thresholds.subgroups.findings import RuleBySubgroup, with_holm, with_stages_as_subgroups
from roctui.data.columns import Columns
from roctui.engine.core.plan import Plan
from roctui.engine.thresholds.optimum import optima
from roctui.errors import InputError
from roctui.findings.result import Result
from roctui.findings.text import Text
from roctui.findings.words import quoted

MOST_TIES = 1000


@declared
class Cutoff(
    Binary, Groups, SideBySide, Subgroups, Counts, Clusters, Weights, Training, CutoffOptions, Imputation, Analysis
):
    """Choose a cut-off, or evaluate a stated one: its two-by-two table and accuracy, with intervals.

    A rule is 'marker >= t', or '<=' where lower values indicate a case. Every tied optimum is listed. A cut-off chosen
    on the data has an interval of its own, and its accuracy is corrected for optimism; it can also be chosen in
    training rows and validated in the others. Subgroups, such as stages, are evaluated at that one cut-off. Several
    stated cut-offs give likelihood ratios for the intervals between them.
    """

    name = "cutoff"
    example = "example:neonatal -y death -m crib"
    layouts = (PAIRED, GROUPED, INTERLEAVED, SIDE_BY_SIDE)

    def check(self) -> None:
        self.check_imputation("train", "intervals", "rows", "all_thresholds")
        if self.impute and not self.at:
            cause = Text("{field.impute} needs a stated cut-off, since each imputation would choose another.")
            raise InputError(cause, Text("Give one with {field.at}."), field="at")
        check_minimum("min_sensitivity", self.min_sensitivity)
        check_minimum("min_specificity", self.min_specificity)

    @property
    def uses_own_rows(self) -> bool:
        return self.rows == "available"

    def select_cohorts(self, columns: Columns) -> CutoffCohorts:
        return CutoffCohorts.of(with_stages_as_subgroups(self, columns), columns)

    def who(self, columns: Columns) -> str:
        return " ".join((self.to_impute(columns) or self.select_cohorts(columns)).who)

    def compute(self, columns: Columns, plan: Plan) -> Result:
        if incomplete := self.to_impute(columns):
            markers = read_markers(self, columns)
            tests = [test for each in markers for test in at_cutoffs(columns, each.column, self.at, lower=each.lower)]
            return imputed_accuracy(incomplete, tests, plan, self.level, self.prevalence, are_compared=False)
        cohorts = self.select_cohorts(columns)
        subgroup_columns = list(dict.fromkeys(with_stages_as_subgroups(self, columns).subgroups))
        is_plain = self.cutoff_interval == "percentile"
        evaluator = Evaluator(level=self.level, prevalence=self.prevalence, plain_percentiles=is_plain)
        choices = [choice for named in cohorts.training.curves for choice in self._choices(named)]
        findings: list[CutoffFinding] = []
        subgroups: list[RuleBySubgroup] = []
        # Every choice draws the same random numbers, so its answer does not depend on which others are made.
        for choice, stage in zip(choices, plan.stages(len(choices)), strict=True):
            overall, *by_column = stage.stages(1 + len(subgroup_columns))
            of_choice = evaluator.findings(choice, cohorts.validating(choice.rules[0].named), overall)
            findings += of_choice
            for name, its_stage in zip(subgroup_columns, by_column, strict=True):
                subgroups += evaluator.in_subgroups(of_choice, columns, name, its_stage)
        cluster = columns.shown(columns.name(self.cluster)) if self.cluster else None
        report = CutoffReport(self, cohorts, findings, with_holm(subgroups), cluster)
        offers = [
            *two_valued.offers(self, cohorts.training),
            self.follow_up("o", "ROC curve", "roc", without=["train"]),
        ]
        result = report.result()
        on_imputing = advice_on_imputing(self, result.flow, result.markers) if self.at and not self.train else ()
        return replace(result, remarks=[*result.remarks, *on_imputing], follow_ups=offers)

    def misclassified(self, frame: pd.DataFrame) -> list[Misclassified]:
        """The rows of each rule's false negatives and false positives, in the validation rows and then the training."""
        cohorts = self.select_cohorts(self.columns(frame))
        errors = []
        for named in cohorts.training.curves:
            validating = cohorts.validating(named)
            curves = {", validation": validating, ", training": named} if validating else {"": named}
            for rule in (rule for choice in self._choices(named) for rule in choice.rules):
                for cohort, curve in curves.items():
                    rows = curve.group.rows % len(frame)  # controls beside cases are numbered after them
                    is_positive = curve.sample.scores[0] >= rule.score
                    errors.append(Misclassified.among(rule.label + cohort, rows, curve.sample.is_case, is_positive))
        return errors

    def _choices(self, named: NamedCurve) -> Iterator[Choice]:
        if self.at:
            rules = {rule.score: rule for rule in (Rule.stated(named, text) for text in self.at)}
            yield Choice(STATED, _by_value(list(rules.values())))
        elif two_valued.is_two_valued(named):
            yield Choice(ONLY_RULE, [Rule.observed(named, 1)])
        elif self.criterion == "grey-zone":
            yield self._chosen(named, RULE_OUT, "sensitivity")
            yield self._chosen(named, RULE_IN, "specificity")
        else:
            yield self._chosen(named, self.criterion, self.criterion)

    def _chosen(self, named: NamedCurve, basis: str, criterion_name: str) -> Choice:
        criterion = self.criteria(named)[criterion_name]
        best = optima(named.curve, criterion)
        if not len(best):
            cause = Text(
                "No cut-off reaches a specificity of {target:stated}: even {strictest} has only {most:percent}.",
                target=self.min_specificity,
                strictest=Rule.observed(named, 1).label,
                most=1 - named.curve.fpr[1],
            )
            raise InputError(cause, Text("Lower {field.min_specificity}."), field="min_specificity")
        if len(best) > MOST_TIES:
            cause = Text(
                "{ties} cut-offs of {name} tie, so the data cannot choose one.", ties=len(best), name=quoted(named.name)
            )
            raise InputError(
                cause, Text("State one with {field.at}, or try another {field.criterion}."), field="criterion"
            )
        return Choice(basis, _by_value([Rule.observed(named, vertex) for vertex in best.tolist()]), criterion)


def _by_value(rules: list[Rule]) -> list[Rule]:
    return sorted(rules, key=lambda rule: rule.named.marker.sign * rule.score)
