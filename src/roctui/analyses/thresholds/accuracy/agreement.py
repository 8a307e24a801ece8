"""Yes/no tests beside a comparator that is not the truth. Nothing here speaks of sensitivity or specificity."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from roctui.analyses.designs.selected import titled
from roctui.analyses.references import thresholds as references
from roctui.analyses.shared.two_by_two import EXACT, MOST_QUOTED, as_estimate, quantities, range_sentence
from roctui.analyses.shared.two_by_two_methods import EXACT_INTERVAL_STEP, design_steps
from roctui.analyses.thresholds.accuracy.charts import crosses, intervals_of
from roctui.analyses.thresholds.accuracy.methods import result_steps
from roctui.analyses.thresholds.accuracy.study import NamedTest, YesNoStudy
from roctui.analyses.thresholds.accuracy.wording import exclusion_sentences
from roctui.analyses.thresholds.measure_tables import MOST_SIDEWAYS
from roctui.engine.core.plan import Plan
from roctui.engine.thresholds.accuracy import RuleAccuracy, accuracy_of
from roctui.engine.thresholds.agreement import KAPPA_DRAWS, kappa_of
from roctui.findings import column
from roctui.findings.chart import Axis, Chart, roc_chart
from roctui.findings.column import TableColumn
from roctui.findings.estimate import COHENS_KAPPA, Estimate, Measure
from roctui.findings.method import Method, detail
from roctui.findings.note import Note, advice, limitation
from roctui.findings.result import Result
from roctui.findings.table import Table
from roctui.findings.text import Text

# Each kind of agreement is what a measure of accuracy would be, were the comparator the truth.
AS_ACCURACY = {"positive": "sensitivity", "negative": "specificity", "overall": "accuracy"}


@dataclass(frozen=True, eq=False)
class Agreement:
    named: NamedTest
    table: RuleAccuracy
    estimates: dict[str, Estimate]


def _proportion(kind: str, named: NamedTest, table: RuleAccuracy, level: float, at: str = "") -> Estimate:
    name = AS_ACCURACY[kind]
    measure = Measure(f"{kind} agreement", "percent")
    estimate = as_estimate(measure, table.measures[name], level, EXACT, marker=named.label, at=at)
    agreeing, subjects = table.fraction(name)
    return estimate if table.weighted else replace(estimate, numerator=agreeing, denominator=subjects)


def _agreement(named: NamedTest, level: float, plan: Plan) -> Agreement:
    counts = named.sample.table(named.test)
    table = accuracy_of(counts, level)
    estimates = {kind: _proportion(kind, named, table, level) for kind in AS_ACCURACY}
    estimates["kappa"] = as_estimate(
        COHENS_KAPPA, kappa_of(counts, level, plan), level, "Jeffreys's", marker=named.label
    )
    return Agreement(named, table, estimates)


def agreement_result(study: YesNoStudy, level: float, plan: Plan, cluster: str | None) -> Result:
    assert study.comparator is not None
    comparator = study.comparator.label
    agreements = [_agreement(named, level, plan) for named in study.tests]
    tables = [_agreement_table(study, agreements, comparator), _counts_table(agreements)]
    if study.indeterminate:
        tables.append(_extremes_table(study.tests, level))
    return Result(
        title=titled(f"Agreement with {comparator}", list(dict.fromkeys(named.test.label for named in study.tests))),
        answer=[*_answer(agreements, comparator), *exclusion_sentences(study)],
        who=study.who,
        remarks=list(_notes(agreements, comparator)),
        sections=tables,
        charts=_charts(agreements, comparator),
        steps=[
            *result_steps(study),
            *_steps(study.comparator.printed_definition, plan),
            *design_steps(study.samples[0].subjects, cluster),
        ],
        flow=study.flow,
        markers=study.markers,
    )


def _answer(agreements: Sequence[Agreement], comparator: str) -> Iterator[Text]:
    quoted = ("positive", "negative", "kappa")
    if len(agreements) > MOST_QUOTED:
        labels = [each.named.label for each in agreements]
        for kind in quoted:
            estimates = [each.estimates[kind] for each in agreements]
            if not all(math.isnan(estimate.value) for estimate in estimates):
                yield range_sentence(estimates, labels, f"Compared with {comparator}, the")
        return
    for each in agreements:
        known = quantities([each.estimates[kind] for kind in quoted])
        template = "Compared with {comparator}, {test} had {known}." if known else "{test} gave no clear result."
        yield Text(template, comparator=comparator, test=each.named.label, known=known)


def _naming(tests: Sequence[NamedTest]) -> list[TableColumn]:
    names = column.exported("curve", [named.name for named in tests])
    return [names, column.text("", "Test", [named.label for named in tests])]


def _counts(agreements: Sequence[Agreement]) -> list[TableColumn]:
    headings = {
        "both_positive": "Both positive",
        "only_test": "Only the test",
        "only_comparator": "Only the comparator",
        "both_negative": "Both negative",
    }
    return [
        column.count(field, heading, [each.table.counts[cell] for each in agreements])
        for cell, (field, heading) in enumerate(headings.items())
    ]


def _agreement_table(study: YesNoStudy, agreements: Sequence[Agreement], comparator: str) -> Table:
    columns = [
        *_naming(study.tests),
        *(replace(each, heading="") for each in _counts(agreements)),
        column.exported("indeterminate", [sum(study.indeterminate.get(named, ())) for named in study.tests]),
        *(column.estimate(kind, [each.estimates[kind] for each in agreements]) for kind in (*AS_ACCURACY, "kappa")),
    ]
    footnote = Text(
        "Positive agreement is the proportion of the subjects positive by {comparator} who were positive by the test, "
        "and negative agreement likewise. Neither says which of the two is right.",
        comparator=comparator,
    )
    title = "Agreement with the comparator"
    return Table("agreement", title, columns, sideways=len(agreements) <= MOST_SIDEWAYS, footnote=footnote)


def _counts_table(agreements: Sequence[Agreement]) -> Table:
    is_weighted = bool(agreements[0].table.weighted)
    footnote = "These counts are not weighted, but the measures of agreement are." if is_weighted else ""
    columns = [*_naming([each.named for each in agreements]), *_counts(agreements)]
    return Table("two_by_two", "Subjects by their two results", columns, footnote=footnote)


def _extremes_table(tests: Sequence[NamedTest], level: float) -> Table:
    columns = _naming(tests)
    for case, are_right in (("worst", False), ("best", True)):
        tables = {
            named: accuracy_of(named.sample.extreme_table(named.test, are_right=are_right), level) for named in tests
        }
        for kind in ("positive", "negative"):
            estimates = [_proportion(kind, named, table, level, f"{case} case") for named, table in tables.items()]
            columns.append(column.estimate(f"{kind}_{case}", estimates, f"{estimates[0].measure.heading} at {case}"))
    footnote = "At worst every indeterminate result is counted as a disagreement, and at best as an agreement."
    return Table("indeterminate", "Indeterminate results", columns, sideways=True, footnote=footnote)


def _notes(agreements: Sequence[Agreement], comparator: str) -> Iterator[Note]:
    template = (
        "{comparator} was not taken as a reference standard, so these figures measure agreement and not accuracy."
    )
    yield limitation("comparator", Text(template, comparator=comparator))
    reasons = {
        "positive": (
            "Nobody with a clear result of {tests} was positive by the comparator, so there is no positive agreement."
        ),
        "negative": (
            "Nobody with a clear result of {tests} was negative by the comparator, so there is no negative agreement."
        ),
        "kappa": "Kappa is undefined for {tests}, since the results did not vary.",
    }
    for kind, template in reasons.items():
        if tests := [each.named.label for each in agreements if math.isnan(each.estimates[kind].value)]:
            yield advice("undefined measure", Text(template, tests=tests))


def _charts(agreements: Sequence[Agreement], comparator: str) -> list[Chart]:
    layers = crosses(
        {each.named.label: (each.estimates["positive"], each.estimates["negative"]) for each in agreements}
    )
    if not layers:
        return []
    first = agreements[0].estimates["positive"]
    chart = roc_chart("agreement", f"Agreement with {comparator} ({first.interval_name})", layers)
    template = "Each test's positive and negative agreement with {comparator}. The lines show {intervals}."
    caption = Text(template, comparator=comparator, intervals=intervals_of(first))
    return [
        replace(chart, x=Axis("1 − negative agreement", (0, 1)), y=Axis("Positive agreement", (0, 1)), caption=caption)
    ]


def _steps(definition: str, plan: Plan) -> list[Method]:
    summary = Text(
        "Agreement with the comparator ({definition}) was summarised by positive, negative and overall agreement, and "
        "by Cohen's kappa {cohen}.",
        definition=definition,
        cohen=references.COHEN,
    )
    kappa = Text(
        "The interval of kappa was the central posterior interval under Jeffreys's prior for the four cells ({draws} "
        "draws, seed {seed}), widened where necessary to include the estimate.",
        draws=KAPPA_DRAWS,
        seed=str(plan.seed),
    )
    return [Method("agreement", summary), EXACT_INTERVAL_STEP, detail("kappa interval", kappa)]
