"""The tables of a marker across several classes."""

import math
from collections.abc import Mapping, Sequence

from roctui.analyses.designs.markers import Marker
from roctui.analyses.shared.cutoff_rules import CutoffCondition, as_threshold
from roctui.analyses.shared.pairs import p_columns
from roctui.analyses.shared.two_by_two import EXACT, as_estimate
from roctui.analyses.thresholds.classes.findings import ClassFinding, chance_volume
from roctui.analyses.thresholds.classes.ranks import RankComparison, auc_columns, comparison_table, rank_columns
from roctui.analyses.thresholds.classes.study import ClassStudy
from roctui.engine.thresholds.accuracy import UNDEFINED
from roctui.engine.thresholds.two_cutoffs import CutoffPair
from roctui.findings import column
from roctui.findings.column import TableColumn
from roctui.findings.estimate import Measure
from roctui.findings.rounding import level_name
from roctui.findings.table import Table
from roctui.findings.text import Text, Words

PLACES = ("lowest", "middle", "highest")  # the three classes, in the fields of a table
CORRECT = Measure("proportion classified correctly", "percent")


def class_tables(
    study: ClassStudy, findings: Sequence[ClassFinding], between: Mapping[str, RankComparison], level: float
) -> list[Table]:
    tables = [_pairs(study, findings), _overall(study, findings)]
    if study.control is not None:
        tables += _against_control(findings)
    if between:
        tables.append(measures_compared(between, "Differences between the markers"))
    if findings[0].cutoffs:
        tables += [_cutoffs(study, findings, level), _classification(study, findings)]
    return tables


def _markers(findings: Sequence[ClassFinding]) -> TableColumn:
    return column.text("curve", "Marker", [finding.marker.name for finding in findings])


def _pairs(study: ClassStudy, findings: Sequence[ClassFinding]) -> Table:
    pairs = [pair for finding in findings for pair in finding.pairs]
    labels = study.subjects.labels
    sizes = study.subjects.sizes
    columns = [
        _markers([finding for finding in findings for _ in finding.pairs]),
        column.exported("first", [labels[pair.first] for pair in pairs]),
        column.exported("second", [labels[pair.second] for pair in pairs]),
        column.text("", "Classes", [pair.auc.at for pair in pairs]),
        column.count("second_n", "Cases", [sizes[pair.second] for pair in pairs]),
        column.count("first_n", "Controls", [sizes[pair.first] for pair in pairs]),
        *auc_columns([pair.auc for pair in pairs]),
    ]
    return Table("pairs", "AUCs for pairs of classes", columns, footnote="The class named first is taken as the cases.")


def _overall(study: ClassStudy, findings: Sequence[ClassFinding]) -> Table:
    chance = chance_volume(study)
    columns = [
        _markers(findings),
        column.exported("classes", [len(study.subjects.labels)] * len(findings)),
        *rank_columns("mean_auc", [finding.mean_auc for finding in findings]),
        *rank_columns("volume", [finding.volume for finding in findings]),
        column.exported("volume_chance", [chance] * len(findings)),
    ]
    footnote = Text(
        "The VUS is the probability that one subject from each class falls in the right order, which is {chance} for "
        "an uninformative marker.",
        chance=chance,
    )
    table = Table("overall", "Discrimination across all classes", columns, footnote=footnote)
    return table if study.is_ordered else Table.exported(table.name, table.title, table.frame)


def _against_control(findings: Sequence[ClassFinding]) -> list[Table]:
    tests = [finding.against_control for finding in findings if finding.against_control]
    comparisons = [test.differences for test in tests]
    title = "Differences between the classes' AUCs"
    footnote = "The tests allow for the controls that the curves share."
    differences = comparison_table("differences", title, comparisons, [_markers(findings)], footnote)
    plain = [test.joint.plain for test in tests]
    corrected = [test.joint.corrected for test in tests]
    columns = [
        _markers(findings),
        column.text("", "Test", [test.verdict.test for test in tests]),
        *(column.exported(field, [getattr(test, field) for test in plain]) for field in ("chi2", "df", "p")),
        column.exported("f", [test.f for test in corrected]),
        column.exported("df_error", [test.df_error for test in corrected]),
        column.exported("p_corrected", [test.p for test in corrected]),
        *p_columns([test.verdict for test in tests], "p_quoted"),
    ]
    joint = Table("joint", "Tests that all the classes' AUCs are equal", columns)
    repeats_the_difference = len(comparisons[0].pairs) == 1 and len(findings) == 1
    return [differences, Table.exported(joint.name, joint.title, joint.frame) if repeats_the_difference else joint]


def measures_compared(between: Mapping[str, RankComparison], title: str) -> Table:
    measures = [each.pairs[0].estimates[0].measure for each in between.values() if each.pairs[0].estimates]
    before = [column.exported("measure", between), column.text("label", "Measure", [each.heading for each in measures])]
    return comparison_table("markers", title, list(between.values()), before)


def conditions(marker: Marker, pair: CutoffPair) -> list[str]:
    """'≥ 12' and '≥ 30'."""
    return [CutoffCondition.of(marker, marker.text(score)).printed for score in (pair.first, pair.second)]


def _cutoff_columns(
    field: str, side: int, heading: str, rows: Sequence[tuple[ClassFinding, CutoffPair]]
) -> list[TableColumn]:
    """The first cut-off of each row, or the second, with its limits."""
    figures = []
    cells: list[Words] = []
    for finding, pair in rows:
        marker = finding.marker
        assert finding.cutoffs is not None
        limits = (finding.cutoffs.first_limits, finding.cutoffs.second_limits)[side]
        ends = [as_threshold(marker.text(end)) for end in limits] if limits else [math.nan, math.nan]
        lower, upper = ends[::-1] if marker.lower else ends
        score = (pair.first, pair.second)[side]
        figures.append((as_threshold(marker.text(score)), lower, upper))
        printed = [marker.limit_text(end, score) for end in sorted(limits or (), reverse=marker.lower)]
        interval = f" ({' to '.join(printed)})" if limits else ""
        cells.append(conditions(marker, pair)[side] + interval)
    fields = (field, f"{field}_lower", f"{field}_upper")
    return [*map(column.exported, fields, zip(*figures, strict=True)), column.text("", heading, cells)]


def _cutoffs(study: ClassStudy, findings: Sequence[ClassFinding], level: float) -> Table:
    rows = [(finding, pair) for finding in findings if finding.cutoffs for pair in finding.cutoffs.best]
    names = study.subjects.names
    columns = [
        _markers([finding for finding, _ in rows]),
        column.exported("rule", [finding.marker.rule for finding, _ in rows]),
        *_cutoff_columns("first", 0, f"Cut-off for {names[1]} or later ({level_name(level)})", rows),
        *_cutoff_columns("second", 1, f"Cut-off for {names[2]} ({level_name(level)})", rows),
    ]
    for index, (place, name) in enumerate(zip(PLACES, names, strict=True)):
        observed = []
        corrected = []
        for finding, pair in rows:
            marker = finding.marker.name
            at = f"{name}, at {' and '.join(conditions(finding.marker, pair))}"
            observed.append(as_estimate(CORRECT, pair.apparent[index], level, EXACT, marker=marker, at=at))
            figure = pair.corrected[index] if pair.corrected else UNDEFINED
            corrected.append(as_estimate(CORRECT, figure, level, EXACT, marker=marker, at=f"{at}, optimism-corrected"))
        columns.append(column.estimate(place, observed, ""))
        columns.append(column.estimate(f"{place}_corrected", corrected, f"Correct in {name}"))
    columns.append(column.number("youden_corrected", "Youden index", [pair.youden_corrected for _, pair in rows]))
    columns.append(column.number("youden", "Observed Youden index", [pair.youden for _, pair in rows]))
    footnote = (
        "The percentages classified correctly and the Youden index are corrected for optimism. The index is the sum of "
        "the three proportions minus 1, and runs from 0 for an uninformative marker to 2."
    )
    return Table("cutoffs", "Two cut-offs for three classes", columns, sideways=True, footnote=footnote)


def _classification(study: ClassStudy, findings: Sequence[ClassFinding]) -> Table:
    labels = study.subjects.labels
    counts = [row.astype(int) for finding in findings if finding.cutoffs for row in finding.cutoffs.best[0].table]
    columns = [
        _markers([finding for finding in findings for _ in labels]),
        column.text("class", "True class", [*labels] * len(findings)),
    ]
    for index, (place, label) in enumerate(zip(PLACES, labels, strict=True)):
        columns.append(column.count(f"called_{place}", f"Assigned {label}", [row[index] for row in counts]))
    has_ties = any(finding.cutoffs and finding.cutoffs.ties > 1 for finding in findings)
    footnote = "Where cut-offs tie, this is for the first pair." if has_ties else ""
    return Table("classification", "Subjects by true and assigned class", columns, footnote=footnote)
