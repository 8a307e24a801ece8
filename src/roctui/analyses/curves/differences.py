"""Differences between curves, as `compare`, `regions` and `compare-summary` report them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from roctui.analyses.core.fields import option
from roctui.analyses.designs.selected import Selected
from roctui.analyses.references import curves as references
from roctui.analyses.shared.aucs import DELONG_TEST_STEP
from roctui.analyses.shared.pairs import Pair, holm_pairs, holm_verdicts, pair_of, pairs_table
from roctui.engine.curves.corrected import corrected_difference, needs_correction
from roctui.engine.curves.crossing import find_crossings
from roctui.engine.curves.summaries import Summaries
from roctui.engine.inference.differences import Difference, holm
from roctui.engine.inference.small_samples import OwnRule
from roctui.errors import InputError
from roctui.findings import column
from roctui.findings.column import TableColumn
from roctui.findings.estimate import Estimate, Verdict
from roctui.findings.method import Method
from roctui.findings.note import Note, limitation
from roctui.findings.table import Table
from roctui.findings.text import Text

Places = tuple[int, int]  # of two curves
MOST_SHOWN = 45  # pairs: those of ten curves
CLEAREST = 15  # the pairs that are shown when there are more


@dataclass(frozen=True, kw_only=True)
class CurvePair:
    pair: Pair  # by the test that is quoted
    noninferior: Verdict  # by that test too; it is untested unless there is a margin
    plain: Difference
    correlation: float
    corrected: Difference | None = None  # by the F test, where there is one
    crossings: int | None = None  # of the empirical curves
    crossing: Verdict | None = None
    own_rule: OwnRule | None = None


def has_markers_in_groups(selected: Selected) -> bool:
    """Whether each of several markers has a curve in each of several groups. They then run group by group."""
    return 1 < len(selected.markers) < len(selected.curves)


def comparable_pairs(selected: Selected) -> list[Places]:
    """Markers within a group, and then groups within a marker. Curves that share neither are not compared."""
    pairs = list(itertools.combinations(range(len(selected.curves)), 2))
    if not has_markers_in_groups(selected):
        return pairs
    markers = len(selected.markers)
    within_group = [(first, second) for first, second in pairs if first // markers == second // markers]
    within_marker = [(first, second) for first, second in pairs if first % markers == second % markers]
    return within_group + sorted(within_marker, key=lambda pair: pair[0] % markers)


def any_needs_correction(aucs: Summaries, wanted: Sequence[Places]) -> bool:
    """All the pairs of a table have one test, so one pair that needs the F test brings it to the others."""
    return needs_correction(aucs, sorted({curve for pair in wanted for curve in pair}))


def auc_test_name(selected: Selected, *, is_corrected: bool) -> str:
    name = "DeLong's test"
    if selected.is_weighted:
        name = "Wald test"
    elif selected.samples[0].clusters is not None:
        name = "Obuchowski's test"
    return f"{name} with a small-sample correction" if is_corrected else name


def auc_test_step(selected: Selected) -> Method:
    if selected.is_weighted:
        return Method("auc test", "Weighted AUCs were compared by the Wald test.")
    if selected.samples[0].clusters is not None:
        text = Text("AUCs were compared by Obuchowski's test for clustered data {paper}.", paper=references.OBUCHOWSKI)
        return Method("auc test", text)
    return DELONG_TEST_STEP


def curve_pair(first: Estimate, second: Estimate, tested: Difference, test: str, correlation: float) -> CurvePair:
    """The one-sided test of non-inferiority is held at half the level, so that it agrees with the interval."""
    difference = Estimate(
        first.measure.difference,
        tested.difference,
        tested.lower,
        tested.upper,
        first.level,
        method=test,
        se=tested.se,
        at=first.at,
    )
    claim = f"{first.marker} is non-inferior to {second.marker}"
    return CurvePair(
        pair=pair_of(first, second, difference, p=tested.p, test=test),
        noninferior=Verdict(claim, tested.p_noninferior, "one-sided test", alpha=(1 - first.level) / 2),
        plain=tested,
        correlation=correlation,
    )


def curve_pairs(
    selected: Selected,
    summaries: Summaries,
    estimates: Sequence[Estimate],
    wanted: Sequence[Places],
    test: str,
    *,
    margin: float | None = None,
    is_corrected: bool = False,
) -> list[CurvePair]:
    """The `wanted` pairs of `estimates`, with no adjustment for their number. `is_corrected` quotes the F test."""
    compared = []
    for (first, second), crossing in zip(wanted, find_crossings(selected.samples, wanted), strict=True):
        plain, rule = summaries.difference_and_rule(first, second, margin)
        corrected = None
        if summaries.departures is None:
            corrected = corrected_difference(summaries, first, second, margin)
        quoted = corrected if corrected and is_corrected else plain
        correlation = float(summaries.correlation[first, second])
        each = curve_pair(estimates[first], estimates[second], quoted, test, correlation)
        claim = f"the curves of {each.pair.first} and {each.pair.second} cross"
        compared.append(
            replace(
                each,
                plain=plain,
                corrected=corrected,
                crossings=crossing.count,
                crossing=Verdict(claim, crossing.p, alpha=1 - summaries.level),
                own_rule=rule if quoted is plain or plain.se == 0 else None,
            )
        )
    return compared


def adjusted(compared: Sequence[CurvePair]) -> list[CurvePair]:
    """Each kind of test is one family for Holm's adjustment."""
    pairs = holm_pairs([each.pair for each in compared])
    noninferior = holm_verdicts([each.noninferior for each in compared])
    crossing = holm_verdicts([each.crossing for each in compared if each.crossing])
    return [
        replace(each, pair=pair, noninferior=margin_verdict, crossing=crossing_verdict)
        for each, pair, margin_verdict, crossing_verdict in zip(compared, pairs, noninferior, crossing, strict=True)
    ]


def difference_tables(compared: Sequence[CurvePair], title: str) -> list[Table]:
    """The table of pairs. Where they are too many to read, it is only exported, and the clearest are printed."""
    exported = _exported_columns(compared)
    if len(compared) <= MOST_SHOWN:
        return [_table("pairs", title, compared, exported)]
    clearest = sorted(range(len(compared)), key=lambda row: _clarity(compared[row]))[:CLEAREST]
    of_clearest = [column.exported(each.field, [each.values[row] for row in clearest]) for each in exported]
    heading = f"The {CLEAREST} differences with the smallest p values, of {len(compared):,}"
    shown = _table("clearest_pairs", heading, [compared[row] for row in clearest], of_clearest)
    return [Table("pairs", title, exported), shown]


def _clarity(each: CurvePair) -> tuple[bool, float, float]:
    verdict = each.pair.verdict
    return not verdict.is_tested, verdict.p, 0 if math.isnan(each.plain.z) else -abs(each.plain.z)


def _table(name: str, title: str, compared: Sequence[CurvePair], exported: Sequence[TableColumn]) -> Table:
    """It prints the test that is quoted, while each exported field always holds the same test."""
    after = []
    footnote = ""
    if any(each.noninferior.is_tested for each in compared):
        after.append(column.p_value("", "Non-inferiority p", [each.noninferior.deciding_p for each in compared]))
        footnote = "The non-inferiority p is one-sided" + (", and Holm-adjusted." if len(compared) > 1 else ".")
    table = pairs_table([each.pair for each in compared], title, name=name, after=after, footnote=footnote)
    return replace(table, columns=[*(replace(each, field="") for each in table.printed_columns), *exported])


def _exported_columns(compared: Sequence[CurvePair]) -> list[TableColumn]:
    plain = [each.plain for each in compared]
    estimates = [each.pair.estimates for each in compared if each.pair.estimates]
    columns = [
        column.exported("first", [each.pair.first for each in compared]),
        column.exported("second", [each.pair.second for each in compared]),
        column.exported("difference", [each.difference for each in plain]),
        column.exported("lower", [each.lower for each in plain]),
        column.exported("upper", [each.upper for each in plain]),
        column.exported("se", [each.se for each in plain]),
        *_with_holm("p", [each.p for each in plain]),
        column.exported("estimate_first", [first.value for first, _ in estimates]),
        column.exported("estimate_second", [second.value for _, second in estimates]),
        column.exported("z", [each.z for each in plain]),
        column.exported("correlation", [each.correlation for each in compared]),
        *_with_holm("p_noninferior", [each.p_noninferior for each in plain]),
    ]
    if crossing := [each.crossing for each in compared if each.crossing]:
        columns += [
            column.exported("crossings", [each.crossings for each in compared]),
            *_with_holm("p_crossing", [verdict.p for verdict in crossing]),
            column.exported("own_rule", [each.own_rule and each.own_rule.name.lower() for each in compared]),
        ]
    if corrected := [each.corrected for each in compared if each.corrected]:
        columns += [
            column.exported("lower_corrected", [each.lower for each in corrected]),
            column.exported("upper_corrected", [each.upper for each in corrected]),
            *_with_holm("p_corrected", [each.p for each in corrected]),
            *_with_holm("p_noninferior_corrected", [each.p_noninferior for each in corrected]),
        ]
    return columns


def _with_holm(field: str, p_values: Sequence[float]) -> list[TableColumn]:
    return [column.exported(field, p_values), column.exported(f"{field}_adjusted", holm(p_values))]


def margin_option() -> Any:
    text = "test that the first is non-inferior to the second, at this margin"
    return option("number", "Margin", text, between=(0, 1), rare=True)


def noninferiority_sentence(pair: Pair, verdict: Verdict, margin: float) -> Text:
    return Text(
        "At a margin of {margin:exact}, the non-inferiority of {first} to {second} was {outcome} ({verdict}, at a "
        "significance level of {alpha:units}).",
        margin=margin,
        first=pair.first,
        second=pair.second,
        outcome="established" if verdict.holds else "not established",
        verdict=verdict,
        alpha=verdict.alpha,
    )


def noninferiority_step(margin: float) -> Method:
    text = Text("Non-inferiority was tested one-sided, at a margin of {margin:exact}.", margin=margin)
    return Method("non-inferiority", text)


def difference_notes(compared: Sequence[CurvePair]) -> Iterator[Note]:
    if constant := [each.pair.name for each in compared if each.pair.difference.se == 0]:
        is_guarded = any(each.own_rule is OwnRule.NO_VARIATION for each in compared)
        text = Text(
            "The difference {pairs} did not vary in these data, because the markers ranked the subjects alike or "
            "separated the classes perfectly; {consequence}.",
            pairs=constant,
            consequence="its interval was derived from those of the two curves" if is_guarded else "it has no interval",
        )
        yield limitation("constant difference", text)


def require_resampling(selected: Selected) -> None:
    """Refuse the one design whose differences the bootstrap cannot follow."""
    if selected.has_same_controls and selected.samples[0].clusters is not None:
        cause = "The bootstrap cannot compare groups of cases that share their controls when there are clusters."
        raise InputError(cause, "Compare whole AUCs by DeLong's test, which allows for both.", field="cluster")
