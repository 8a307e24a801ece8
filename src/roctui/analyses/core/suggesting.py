"""Which analyses suit a table, judged by its columns' names and kinds. It only orders a list."""

from collections.abc import Sequence

from roctui.analyses.core.listing import TRAITS, Listing, Trait
from roctui.analyses.designs.censored import likely_times
from roctui.analyses.designs.readings.roles import looks_like_a_reader_study
from roctui.data.propose import TABLE_CELLS, Profile, propose, table_cell

MANY_MARKERS = 10
_EVENTS = frozenset(["status", "event", "censored", "censor", "death", "died", "relapse"])
_CLASSES = frozenset(["stage", "grade", "class", "label", "diagnosis"])


def suggested(listings: Sequence[Listing], columns: Sequence[Profile]) -> list[Listing]:
    traits = traits_of(columns)
    ranked = [trait for trait in TRAITS if trait in traits]
    of_classes = {column.name for column in columns if _holds_classes(column)}
    if of_classes and propose(columns, {}).first("outcome") in of_classes:
        ranked.sort(key=lambda trait: trait != "classes")
    return [listing for trait in ranked for listing in listings if listing.suits == trait]


def _holds_classes(column: Profile) -> bool:
    return column.named(_CLASSES) and 3 <= column.distinct <= 6


def traits_of(columns: Sequence[Profile]) -> set[Trait]:
    proposal = propose(columns, {})
    outcomes = proposal.roles.get("outcome", [])
    others = [column for column in columns if column.name not in outcomes]
    proposed = set(proposal.roles.get("marker", []))
    markers = [column for column in others if column.name in proposed and column.is_measure]
    has: dict[Trait, bool] = {
        "readers": looks_like_a_reader_study(columns),
        "studies": TABLE_CELLS.keys() <= {table_cell(column.name) for column in columns},
        "follow-up": bool(likely_times(others)) and any(column.named(_EVENTS) for column in columns),
        "many markers": len(markers) >= MANY_MARKERS,
        "tests": sum(column.is_test for column in others) > len(markers),
        "two markers": len(markers) > 1 or (len(markers) == 1 and "group" in proposal.roles),
        "one marker": bool(markers or (outcomes and others)) or proposal.layout == "side-by-side",
        "classes": any(map(_holds_classes, columns)),
        "risks": any(column.is_risk for column in others),
    }
    return {trait for trait, holds in has.items() if holds}
