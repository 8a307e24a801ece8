"""The tables of a set of cut-offs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from roctui.analyses.designs.selected import NamedCurve
from roctui.analyses.shared.cutoff_rules import as_threshold
from roctui.analyses.shared.two_by_two import MEASURES, RULE_HEADING, RuleEstimates, counts_footnote, rate_columns
from roctui.analyses.thresholds import measure_tables
from roctui.analyses.thresholds.cutoff.findings import CutoffFinding, Zone
from roctui.analyses.thresholds.measure_tables import count_fields, measure_fields, uncorrected_fields
from roctui.engine.thresholds.accuracy import rules_at
from roctui.engine.thresholds.optimum import landmarks
from roctui.findings import column
from roctui.findings.column import TableColumn
from roctui.findings.table import RowStyle, Table
from roctui.findings.text import run_together

MOST_THRESHOLDS = 20_000  # a million would make gigabytes of JSON
OPTIMISTIC = "A cut-off that was chosen on the same subjects has optimistic observed figures."


def main_table(findings: Sequence[CutoffFinding]) -> Table:
    """Each rule's observed figures, over their correction for optimism. The validation rows come first."""
    rules: list[RuleEstimates] = []
    styles: list[RowStyle] = []
    for finding in findings:
        observed = [rule for rule in (finding.validation, finding.apparent) if rule]
        rules += observed
        styles += ["plain"] * len(observed)
        if finding.corrected:
            rules.append(replace(finding.corrected, label="Optimism-corrected"))
            styles.append("indented")
    # The other tables export these figures.
    rates = [replace(each, field="") for each in rate_columns(rules)]
    columns = [column.text("", RULE_HEADING, [rule.label for rule in rules]), *rates]
    footnote = run_together([_optimism_footnote(findings), counts_footnote(rules)])
    return Table("accuracy", "Diagnostic accuracy", columns, footnote=footnote, row_styles=tuple(styles))


def _optimism_footnote(findings: Sequence[CutoffFinding]) -> str:
    return OPTIMISTIC if any(finding.is_chosen for finding in findings) else ""


def further_tables(findings: Sequence[CutoffFinding], prevalence: float | None) -> list[Table]:
    evidence = [rule for finding in findings for rule in dict.fromkeys([finding.observed, finding.expected])]
    footnote = "" if findings[0].validation else _optimism_footnote(findings)
    tables = [measure_tables.other_measures_table(evidence, prevalence, footnote)]
    if len(chosen := [finding for finding in findings if finding.stability]) > 1:
        tables.append(_limits_table(chosen))
    naming = _naming(findings)
    if uncorrected := [finding.uncorrected for finding in findings if finding.uncorrected]:
        tables.append(measure_tables.uncorrected_table(naming, uncorrected))
    counts = measure_tables.two_by_two_table(naming[:2], [finding.observed for finding in findings])
    return [*tables, *_exported_tables(findings, naming), counts]


def _naming(findings: Sequence[CutoffFinding]) -> list[TableColumn]:
    """The first fields of every exported table."""
    rules = [finding.rule for finding in findings]
    return [
        column.exported("curve", [rule.named.name for rule in rules]),
        column.exported("cutoff", [rule.words for rule in rules]),
        column.exported("basis", [finding.choice.basis for finding in findings]),
        column.exported("rule", [rule.named.marker.rule for rule in rules]),
        column.exported("threshold", [as_threshold(rule.text) for rule in rules]),
        column.exported("threshold_printed", [as_threshold(rule.short_text) for rule in rules]),
        column.exported("threshold_lower", [finding.limits[0] for finding in findings]),
        column.exported("threshold_upper", [finding.limits[1] for finding in findings]),
    ]


def _exported_tables(findings: Sequence[CutoffFinding], naming: Sequence[TableColumn]) -> list[Table]:
    """Every measure of each rule: in the validation rows, corrected for optimism, and as observed."""

    def observed(rules: Sequence[RuleEstimates]) -> list[TableColumn]:
        return [*naming, *count_fields([rule.table for rule in rules]), *measure_fields(rules)]

    tables = []
    uncorrected = uncorrected_fields([finding.uncorrected for finding in findings])
    apparent = observed([finding.apparent for finding in findings])
    if validation := [finding.validation for finding in findings if finding.validation]:
        tables.append(Table("validation", "Accuracy in the validation rows", [*observed(validation), *uncorrected]))
    else:
        apparent += uncorrected
    corrected = [finding.corrected for finding in findings]
    if any(corrected):
        # A rule that was not chosen needs no correction. One whose correction cannot be estimated is blank.
        rules = [finding.corrected if finding.is_chosen else finding.apparent for finding in findings]
        tables.append(Table("corrected", "Optimism-corrected accuracy", [*naming, *measure_fields(rules)]))
    for name in ("sensitivity", "specificity", "youden"):
        apparent.append(column.value(f"{name}_corrected", [rule[name] if rule else None for rule in corrected], ""))
    if any(finding.at_target for finding in findings):
        apparent.append(column.estimate("at_target", [finding.at_target for finding in findings], ""))
    return [*tables, Table("cutoffs", "Observed accuracy", apparent)]


def _limits_table(findings: Sequence[CutoffFinding]) -> Table:
    interval = findings[0].apparent["sensitivity"].interval_name
    columns = [
        column.text("", "Marker", [finding.rule.named.name for finding in findings]),
        column.text("", f"Cut-off ({interval})", [finding.cutoff(names_interval=False) for finding in findings]),
    ]
    if any(finding.at_target for finding in findings):
        target = next(finding.at_target for finding in findings if finding.at_target)
        heading = f"{target.measure.heading} at the target"
        columns.append(column.estimate("", [finding.at_target for finding in findings], heading))
    return Table("chosen", "Cut-offs chosen on the data", columns)


def zone_table(zones: Sequence[Zone]) -> Table:
    rule_out = [zone.rule_out.rule for zone in zones]
    rule_in = [zone.rule_in.rule for zone in zones]
    columns = [
        column.text("curve", "Marker", [rule.named.name for rule in rule_out]),
        column.exported("rule_out", [as_threshold(rule.text) for rule in rule_out]),
        column.exported("rule_in", [as_threshold(rule.text) for rule in rule_in]),
        column.text("", "Rule out", [rule.condition.opposite.printed for rule in rule_out]),
        column.text("", "Rule in", [rule.condition.printed for rule in rule_in]),
        column.count("cases", "Cases", [zone.cases for zone in zones]),
        column.count("controls", "Controls", [zone.controls for zone in zones]),
        column.number("share", "Subjects", [zone.proportion for zone in zones], "percent"),
    ]
    first = zones[0].rule_in
    footnotes = [
        "The subjects are those of the validation rows." if first.validation else "",
        "The percentage is weighted, and the counts are not." if first.apparent.table.weighted else "",
    ]
    return Table("grey_zone", "Subjects in the grey zone", columns, footnote=run_together(footnotes))


def threshold_table(
    curves: Sequence[NamedCurve], findings: Sequence[CutoffFinding], prevalence: float | None, *, whole: bool
) -> Table:
    """The rule at every observed value, by rising threshold. Unless `whole`, a very long table is thinned."""
    frames = []
    for named in curves:
        marker = named.marker
        curve = named.curve
        vertices = np.arange(1, len(curve.thresholds) + 1)
        if len(vertices) > MOST_THRESHOLDS and not whole:
            reported = [finding.rule.vertex for finding in findings if finding.rule.named is named]
            vertices = np.union1d(landmarks(curve, MOST_THRESHOLDS // 4), [1, *reported])[1:]
        if not marker.lower:
            vertices = vertices[::-1]
        values = marker.sign * curve.thresholds[vertices - 1] + 0.0  # adding zero turns -0 into 0
        is_worded = np.isin(values, list(marker.numbers.names)) | np.isinf(values)
        thresholds = values.astype(object) if is_worded.any() else values
        thresholds[is_worded] = [as_threshold(marker.numbers.text(value)) for value in values[is_worded].tolist()]
        fields: dict[str, Any] = {
            "curve": pd.Series([named.name] * len(vertices), dtype=object),  # one text then serves all the rows
            "rule": pd.Series([marker.rule] * len(vertices), dtype=object),
            "threshold": thresholds,
        }
        for name, figures in rules_at(curve, vertices, prevalence).items():
            if name in MEASURES:
                figures[np.isinf(figures)] = np.nan
                fields[name] = figures
            elif named.group.sample.is_weighted:
                fields[f"{name}_weighted"] = figures
            else:
                fields[name] = figures.astype(np.int64)
        frames.append(pd.DataFrame(fields, copy=False))
    return Table.exported("thresholds", "Every threshold", pd.concat(frames, ignore_index=True), identifying=True)
