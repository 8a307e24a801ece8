"""The tables of `readers`."""

import math
from collections.abc import Sequence
from dataclasses import replace

from roctui.analyses.designs.readings.measures import generalisation
from roctui.analyses.readers.findings import ReaderFindings, degrees_of_freedom
from roctui.analyses.shared.pairs import p_columns, pairs_table
from roctui.findings import column
from roctui.findings.column import TableColumn
from roctui.findings.table import Table
from roctui.findings.text import Text, Words, run_together

MOST_SHOWN = 60  # rows; a longer table is only exported
_SHORT_HEADINGS = {"sensitivity": "Sens.", "specificity": "Spec."}


def main_tables(findings: ReaderFindings, others: Sequence[ReaderFindings]) -> list[Table]:
    """`others` are of the sensitivity and the specificity, as far as those are not the main measure."""
    tables = [_modalities_table("modalities", findings), *_pairs_tables("pairs", findings)]
    if len(findings.selection.modalities) > 1:
        tables.append(_joint_table(findings))
    for other in others:
        tables += [_modalities_table(other.measure_name, other), *_pairs_tables(f"{other.measure_name}_pairs", other)]
    return tables


def further_tables(findings: ReaderFindings, others: Sequence[ReaderFindings]) -> list[Table]:
    long_tables = [_readers_table(findings, others)]
    if findings.reader_pairs:
        long_tables.append(_reader_pairs_table(findings))
    shown = [table if table.size <= MOST_SHOWN else _unprinted(table) for table in long_tables]
    return [*shown, _variance_table(findings)]


def _unprinted(table: Table) -> Table:
    return replace(table, columns=[replace(each, heading="") for each in table.columns])


def _df_column(values: Sequence[float], *, is_shown: bool) -> TableColumn:
    is_shown = is_shown and not all(map(math.isnan, values))
    return column.count("df", "df" if is_shown else "", values)


def _modalities_table(name: str, findings: ReaderFindings) -> Table:
    means = findings.means
    estimates = [mean.estimate for mean in means]
    columns = [
        column.text("modality", "Modality", [estimate.marker for estimate in estimates]),
        column.text("", "Positive at" if findings.at else "", [estimate.at for estimate in estimates]),
        column.count("", "Readers", [None if math.isnan(mean.readers) else mean.readers for mean in means]),
        column.estimate("estimate", estimates, is_main=True),
        column.exported("se", [estimate.se for estimate in estimates]),
        _df_column([mean.df for mean in means], is_shown=not findings.is_corrected),
        column.exported("readers", [mean.readers for mean in means]),
    ]
    footnote = Text(
        "Means over readers, by the Obuchowski–Rockette method with {kind}.", kind=generalisation(findings.fixed)
    )
    return Table(name, f"Mean {findings.measure.term}", columns, footnote=footnote)


def _pairs_tables(name: str, findings: ReaderFindings) -> list[Table]:
    pairs = findings.pairs
    if not pairs:
        return []
    first, second = zip(*(pair.estimates for pair in pairs if pair.estimates), strict=True)
    is_df_shown = len(pairs) == 1 and findings.margin is None and not findings.is_corrected
    raw, adjusted = p_columns(findings.noninferiority or [None] * len(pairs), "p_noninferior", "")
    after = [
        column.exported("estimate_first", [estimate.value for estimate in first]),
        column.exported("estimate_second", [estimate.value for estimate in second]),
        _df_column(list(map(degrees_of_freedom, findings.differences)), is_shown=is_df_shown),
        raw if findings.noninferiority else column.exported(raw.field, [math.nan] * len(pairs)),
    ]
    footnote: list[Words] = ["The intervals are not adjusted." if len(pairs) > 1 else ""]
    if findings.noninferiority:
        after.append(replace(adjusted, heading="Non-inferiority p"))
        footnote.append(f"The non-inferiority p is one-sided{', and Holm-adjusted' if len(pairs) > 1 else ''}.")
    title = f"Difference in mean {findings.measure.term}"
    return [pairs_table(pairs, title, name=name, after=after, footnote=run_together(footnote))]


def _joint_table(findings: ReaderFindings) -> Table:
    """With two modalities it repeats the test of their difference, so it is only exported."""
    test = findings.joint_test
    is_normal = math.isinf(test.df2)
    columns = [
        column.number("f", "" if is_normal else "F", [test.f], "statistic"),
        column.number("chi2", "Chi-squared" if is_normal else "", [test.chi2], "statistic"),
        column.count("df1", "df" if is_normal else "Numerator df", [test.df1]),
        column.count("df2", "" if is_normal else "Denominator df", [math.nan if is_normal else test.df2]),
        column.p_value("p", "p", [findings.joint.p]),
    ]
    table = Table("joint", "Test that the readers' modalities are all equal", columns)
    return table if test.df1 > 1 else _unprinted(table)


def _readers_table(findings: ReaderFindings, others: Sequence[ReaderFindings]) -> Table:
    selection = findings.selection
    study = selection.study
    singles = findings.single_readers
    sizes = [
        Text("{cases} + {controls}", cases=m, controls=n) for m, n in zip(study.cases, study.controls, strict=True)
    ]
    columns = [
        column.text(
            "modality", "Modality" if study.modality_count > 1 else "", map(selection.modality_name, study.modality)
        ),
        column.text("reader", "Reader", [selection.readers[reader] for reader in study.reader]),
        column.estimate("estimate", singles, is_main=True),
        column.fraction(singles, "n/N" if findings.at else ""),
        column.exported("se", [single.se for single in singles]),
        *(column.value(each.measure_name, each.single_readers, _SHORT_HEADINGS[each.measure_name]) for each in others),
        column.exported("cases", study.cases),
        column.exported("controls", study.controls),
        column.text("", "Cases + controls" if len(set(sizes)) > 1 and not findings.at else "", sizes),
        column.count("group", "Group" if study.group_count > 1 else "", study.group + 1),
    ]
    footnote = "Each reader's interval allows for the sampling of subjects only."
    return Table("readers", f"Each reader's {findings.measure.term}", columns, footnote=footnote)


def _reader_pairs_table(findings: ReaderFindings) -> Table:
    pairs = [pair for of_readers in findings.reader_pairs for pair in of_readers]
    return pairs_table(
        pairs,
        "Each reader's difference",
        name="reader_pairs",
        before=[column.text("reader", "Reader", findings.selection.readers * len(findings.reader_pairs))],
        footnote="Each row allows for the sampling of subjects only. Holm's adjustment is for the number of readers.",
    )


def _variance_table(findings: ReaderFindings) -> Table:
    """Of the readers' modalities, and then of each comparison with the algorithm."""
    study = findings.selection.study
    analyses = [findings.of_readers, *findings.against_algorithm]
    names = ["readers", *(f"{pair.first} - {pair.second}" for pair in findings.pairs)][: len(analyses)]
    rows = []
    for analysis in analyses:
        parts = analysis.components
        has_several = len(analysis.means) > 1
        # Unless the same readers read several modalities, the reader and the interaction cannot be told apart.
        is_crossed = has_several and not (analysis is findings.of_readers and study.has_nested_readers)
        rows.append(
            {
                ("reader", "Reader"): parts.reader_variance if is_crossed else parts.interaction_variance,
                ("modality_reader", "Modality × reader"): parts.interaction_variance if is_crossed else math.nan,
                ("error", "Error"): parts.error,
                ("cov1", "Cov1 (same reader)"): parts.cov1 if is_crossed else math.nan,
                ("cov2", "Cov2 (same modality)"): parts.cov2,
                ("cov3", "Cov3 (neither)"): parts.cov3 if has_several else math.nan,
                ("mean_square", "Mean square"): parts.mean_square,
            }
        )
    columns = [column.exported("analysis", names), column.text("", "Component", ["Among readers", *names[1:]])]
    for field, heading in rows[0]:
        values = [row[field, heading] for row in rows]
        columns.append(column.number(field, "" if all(map(math.isnan, values)) else heading, values, "units"))
    footnote = (
        "The error and its covariances are from the jackknife over subjects. The mean square is that of modality × "
        "reader, or else that between the readers of a modality. An estimate of a small variance can be negative."
    )
    return Table("variance", "Variance components", columns, sideways=True, footnote=footnote)
