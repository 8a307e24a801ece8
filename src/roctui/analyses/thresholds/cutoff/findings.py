"""A cut-off that was chosen or stated, and what is known of its accuracy."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from roctui.analyses.designs.selected import NamedCurve
from roctui.analyses.shared.cutoff_rules import as_threshold
from roctui.analyses.shared.two_by_two import RuleEstimates
from roctui.analyses.thresholds.cutoff.rules import Rule
from roctui.engine.thresholds.accuracy import FP, TP, RuleAccuracy
from roctui.engine.thresholds.optimism import Stability
from roctui.engine.thresholds.optimum import Criterion
from roctui.findings.estimate import CUT_OFF, Estimate
from roctui.findings.rounding import level_name
from roctui.findings.text import Text, Words

STATED = "stated"
ONLY_RULE = "only rule"  # of a marker that has two values
RULE_OUT = "rule out"
RULE_IN = "rule in"
_CRITERIA = {
    "youden": "highest Youden index",
    "closest": "closest to (0, 1)",
    "cost": "lowest cost",
    "sensitivity": "minimum sensitivity",
    "specificity": "minimum specificity",
}


@dataclass(frozen=True, eq=False)
class Choice:
    """The rules that one criterion gives on one curve: its tied optima, or the rules that needed no choosing."""

    basis: str  # the name of a criterion, or one of the four names above
    rules: list[Rule]
    criterion: Criterion | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class CutoffFinding:
    rule: Rule
    choice: Choice
    apparent: RuleEstimates  # in the subjects on whom the rule was chosen
    stability: Stability | None = None  # None where nothing was chosen, or a class is one subject
    corrected: RuleEstimates | None = None
    at_target: Estimate | None = (
        None  # the sensitivity at a minimum specificity, wherever the cut-off lies, or the reverse
    )
    validation: RuleEstimates | None = None
    validation_curve: NamedCurve | None = None
    uncorrected: RuleEstimates | None = None  # for partial verification; in the validation rows, if there are any

    @property
    def is_chosen(self) -> bool:
        return self.choice.criterion is not None

    @property
    def lasting_label(self) -> str:
        """A name for the rule that still fits when other data choose another cut-off."""
        if not self.is_chosen:
            return self.rule.label
        use = {RULE_OUT: "rule-out", RULE_IN: "rule-in"}.get(self.choice.basis, "chosen")
        return f"{self.rule.named.name} at its {use} cut-off"

    @property
    def expected(self) -> RuleEstimates:
        """The best evidence of how the rule performs in new subjects."""
        return self.validation or self.corrected or self.apparent

    @property
    def observed(self) -> RuleEstimates:
        """In the validation rows, if there are any."""
        return self.validation or self.apparent

    @property
    def limits(self) -> list[float | str]:
        """The cut-off's own interval, lower value first."""
        return self._limits_as(self.rule.named.marker.text)

    def _limits_as(self, written: Callable[[float], str]) -> list[float | str]:
        if self.stability is None:
            return [math.nan, math.nan]
        limits = [as_threshold(written(score)) for score in (self.stability.lowest, self.stability.highest)]
        return limits[::-1] if self.rule.named.marker.lower else limits

    def cutoff(self, *, names_interval: bool) -> Words:
        """'≥ 8 (95% CI 7 to 10)'. It holds an estimate if the cut-off and its limits are all numbers."""
        condition = self.rule.condition
        level = self.apparent["sensitivity"].level
        value = as_threshold(self.rule.short_text)
        lower, upper = self._limits_as(partial(self.rule.named.marker.limit_text, cutoff=self.rule.score))
        if isinstance(value, float) and isinstance(lower, float) and isinstance(upper, float):
            marker = self.rule.named.name
            basis = _CRITERIA.get(self.choice.basis, self.choice.basis)
            estimate = Estimate(CUT_OFF, value, lower, upper, level, marker=marker, at=basis)
            template = "{sign} {cutoff:ci}" if names_interval else "{sign} {cutoff:short}"
            return Text(template, sign=condition.printed_sign, cutoff=estimate)
        if self.stability is None:
            return condition.printed
        name = f"{level_name(level)} " if names_interval else ""
        template = "{condition} ({name}{lower:exact} to {upper:exact})"
        return Text(template, condition=condition.printed, name=name, lower=lower, upper=upper)


@dataclass(frozen=True, eq=False)
class Zone:
    """The subjects who are positive by the rule-out cut-off and negative by the rule-in one.

    They are counted in the validation rows, if there are any.
    """

    rule_out: CutoffFinding
    rule_in: CutoffFinding

    @property
    def _tables(self) -> list[RuleAccuracy]:
        return [self.rule_out.observed.table, self.rule_in.observed.table]

    @property
    def is_needed(self) -> bool:
        return self.rule_out.rule.score < self.rule_in.rule.score

    @property
    def cases(self) -> int:
        loose, strict = self._tables
        return max(0, loose.tp - strict.tp)

    @property
    def controls(self) -> int:
        loose, strict = self._tables
        return max(0, loose.fp - strict.fp)

    @property
    def proportion(self) -> float:
        """Of the weighted totals, where there are weights."""
        loose, strict = (table.totals for table in self._tables)
        return max(0.0, loose[TP] + loose[FP] - strict[TP] - strict[FP]) / sum(loose)
