"""The Results follow the study: participants, accuracy and comparisons, models, subgroups, sensitivity analyses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby

from roctui.analyses import CATALOGUE
from roctui.findings.estimate import AUC
from roctui.project.entries import AnalysisEntry
from roctui.project.lineage import Lineage
from roctui.project.manuscript.comparisons import NamedComparison


class Topic(IntEnum):
    PLAN = 0  # which belongs to the Methods
    PARTICIPANTS = 1
    SCREEN = 2
    ACCURACY = 3
    DESIGN = 4
    MODEL = 5
    SUBGROUPS = 6
    SENSITIVITY = 7


_HEADINGS = {
    Topic.PLAN: "Sample size",
    Topic.PARTICIPANTS: "Participants",
    Topic.ACCURACY: "Diagnostic accuracy",
    Topic.MODEL: "Prediction model",
    Topic.SUBGROUPS: "Subgroups",
    Topic.SENSITIVITY: "Sensitivity analyses",
}
_OF_ALL_COMPARISONS = (Topic.PLAN, Topic.PARTICIPANTS, Topic.SENSITIVITY)


@dataclass(frozen=True)
class ResultsSection:
    heading: str
    entries: tuple[AnalysisEntry, ...]


def topic_of(entry: AnalysisEntry, lineage: Lineage, included: Sequence[int]) -> Topic:
    listing = CATALOGUE[entry.result.analysis]
    if entry.primary and entry.primary.result in included and entry.result.has_findings:
        return Topic.SENSITIVITY
    if listing.stage in ("Plan", "Describe"):
        return Topic.PLAN if listing.stage == "Plan" else Topic.PARTICIPANTS
    if listing.stage == "Build and validate":
        gives_a_model = "model" in entry.result.parameters or entry.result.new_columns
        return Topic.SCREEN if listing.suits == "many markers" and not gives_a_model else Topic.MODEL
    if entry.result.parameters.get("subgroups"):
        return Topic.SUBGROUPS
    if lineage.needed_by(entry):
        return Topic.MODEL
    return Topic.ACCURACY if listing.stage in ("Evaluate a test", "Compare tests") else Topic.DESIGN


def gives_an_auc(entry: AnalysisEntry) -> bool:
    return any(estimate.measure == AUC for estimate in entry.result.main_estimates)


def in_order(
    entries: Sequence[AnalysisEntry],
    topics: Mapping[int, Topic],
    contrasts: Mapping[int, NamedComparison],
    chosen: Sequence[int],
) -> list[AnalysisEntry]:
    """A result that the author has not placed follows the one that it would follow in the proposed order."""
    keys = list(dict.fromkeys(contrasts[entry.id].key for entry in entries))

    def proposed_place(entry: AnalysisEntry) -> tuple[int, int, bool, int]:
        topic = topics[entry.id]
        comparison = 0 if topic in _OF_ALL_COMPARISONS else keys.index(contrasts[entry.id].key)
        return topic, comparison, topic == Topic.ACCURACY and not gives_an_auc(entry), entry.id

    proposed = sorted(entries, key=proposed_place)
    by_id = {entry.id: entry for entry in entries}
    ordered = [by_id[number] for number in dict.fromkeys(chosen) if number in by_id]
    for place, entry in enumerate(proposed):
        if entry not in ordered:
            ordered.insert(ordered.index(proposed[place - 1]) + 1 if place else 0, entry)
    # The Methods and the flow of subjects come first in any case.
    return sorted(ordered, key=lambda entry: min(topics[entry.id], Topic.SCREEN))


def proposed_heading(entry: AnalysisEntry, topic: Topic, contrast: NamedComparison, *, names_comparison: bool) -> str:
    listing = CATALOGUE[entry.result.analysis]
    heading = _HEADINGS.get(topic) or listing.heading or listing.title
    if topic in _OF_ALL_COMPARISONS or not names_comparison or not entry.columns:
        return heading
    return contrast.heading if topic == Topic.ACCURACY else f"{heading}: {contrast.name}"


def sections_of(entries: Sequence[AnalysisEntry], headings: Mapping[int, str]) -> list[ResultsSection]:
    return [ResultsSection(heading, tuple(run)) for heading, run in groupby(entries, lambda entry: headings[entry.id])]
