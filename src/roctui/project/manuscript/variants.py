"""Sensitivity analyses, in the words of a paper."""

from collections.abc import Iterator, Sequence

from roctui.analyses.core.analysis import kind_of
from roctui.analyses.core.declaration import options_of
from roctui.analyses.core.layouts import names
from roctui.findings import column
from roctui.findings.alongside import changed_verdicts
from roctui.findings.estimate import Estimate, Verdict
from roctui.findings.table import Table
from roctui.findings.text import Text, Words, parts_of
from roctui.findings.words import capitalised, listed
from roctui.project.entries import AnalysisEntry
from roctui.project.manuscript.headline import headline_estimates, subject_of, what_was_estimated
from roctui.project.manuscript.study import ReportedStudy
from roctui.project.sensitivity import added_filter, differences, matching_estimates, value_in_words

MOST_IN_TABLE = 6


def changes_in_words(study: ReportedStudy, primary: AnalysisEntry, other: AnalysisEntry) -> str:
    """'restricted to subjects with stage other than III', to follow "an analysis"."""
    is_kept_fixed = bool(other.primary and other.primary.is_kept_fixed)
    # A filter is put into words from what was typed.
    before, after = (study.project.entry(entry.id).result for entry in (primary, other))
    options = options_of(kind_of(before.analysis))
    changed = differences(primary.result, other.result, is_kept_fixed=is_kept_fixed)
    phrases = []
    if before.parameters.get("where") != after.parameters.get("where"):
        condition = added_filter(before, after)
        phrases.append(
            f"restricted to {study.voice.subjects(condition)}" if condition else f"of all {study.voice.units}"
        )
    settings = ["the model kept fixed"] if is_kept_fixed else []
    for name, value in changed.items():
        option = options[name]
        label = option.label[0].lower() + option.label[1:] if option.label[1:2].islower() else option.label
        if name == "train" and value:
            settings.append(f"the {study.voice.subjects(after.parameters[name])} for training")
        elif name == "omit" and value:
            phrases.append(f"without {listed(value, most=len(value))}")
        elif name in ("derive", "model") and option.kind != "choice":
            settings.append("other computed variables" if name == "derive" else "another stated model")
        elif option.kind == "column" and value:
            settings.append(f"{listed(map(study.voice.name, names(value)), most=1000)} as the {label}")
        elif name != "where":
            settings.append(f"“{label}” set to {study.voice.say(value_in_words(option, value))}")
    if settings:
        phrases.append(f"with {listed(settings, most=len(settings))}")
    return ", ".join(phrases)


def sensitivity_sentences(study: ReportedStudy, entry: AnalysisEntry) -> Iterator[Words]:
    assert entry.primary is not None
    primary = study.entry(entry.primary.result)
    main = headline_estimates(primary.result)
    estimates = list(filter(None, matching_estimates(main, entry.result)))
    of = f" of {study.contrasts[primary.id].name}," if study.names_comparisons else ""
    opening = " ".join(
        filter(None, [f"In an analysis{of}", changes_in_words(study, primary, entry) or "that was repeated"])
    )
    if not estimates:
        yield f"{opening}, the findings were as follows."
        yield from entry.result.answer
        return
    yield Text("{opening}, {findings}.", opening=opening, findings=what_was_estimated(estimates))
    for old, new in changed_verdicts(primary.result.verdicts, entry.result.verdicts):
        if old and new:
            template = "Unlike in the primary analysis, the finding that {claim} was {significance} ({verdict})."
            yield Text(template, claim=new.claim, significance=new.significance, verdict=new)
    # A caution that the primary analysis did not need has no estimate, and tests nothing that was tested there.
    claims = {verdict.claim for verdict in primary.result.verdicts}
    for words in entry.result.answer:
        repeats_a_test = any(verdict.claim in claims for verdict in parts_of(words, Verdict))
        if words not in primary.result.answer and not any(parts_of(words, Estimate)) and not repeats_a_test:
            yield words


def sensitivity_table(study: ReportedStudy, number: int, variants: Sequence[AnalysisEntry]) -> Table:
    primary = study.entry(number)
    main = [estimate for estimate in primary.result.main_estimates if estimate.has_interval][:MOST_IN_TABLE]
    labels = ["Primary", *(capitalised(changes_in_words(study, primary, each)) or "Repeated" for each in variants)]
    matched = [matching_estimates(main, entry.result) for entry in (primary, *variants)]
    rows = [(place, analysis) for place in range(len(main)) for analysis in range(len(labels))]
    quantities = [f"{estimate.measure.heading}: {subject_of(estimate)}" for estimate in main]
    columns = [
        column.text("printed", "Quantity", ["" if analysis else quantities[place] for place, analysis in rows]),
        column.text("printed", "Analysis", [labels[analysis] for _, analysis in rows]),
        column.estimate("printed", [matched[analysis][place] for place, analysis in rows], "Estimate"),
    ]
    return Table("sensitivity", "Sensitivity analyses", columns)
