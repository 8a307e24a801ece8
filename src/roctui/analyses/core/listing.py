"""What the menus and `--help` say of an analysis before it is imported."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal, get_args

Stage = Literal["Plan", "Describe", "Evaluate a test", "Compare tests", "Build and validate", "Allow for the design"]
# From the most telling to the least.
Trait = Literal[
    "studies", "readers", "follow-up", "many markers", "tests", "two markers", "one marker", "classes", "risks"
]
TRAITS: tuple[Trait, ...] = get_args(Trait)
STAGES: tuple[Stage, ...] = get_args(Stage)


@dataclass(frozen=True, kw_only=True)
class Listing:
    name: str  # the command, which also names the class
    title: str
    question: str
    heading: str = ""  # of its part of a manuscript, where the title would not do
    stage: Stage  # of a study
    keywords: str  # the field's own words for it, which a search should find
    nearest_to: str = ""  # what users look for that roctui does not do, and that this comes closest to
    help_page: str  # for its wizard: a page of the manual, and perhaps part of a heading, as "methods-curves#the-auc"
    result_page: str = ""  # likewise, the section of a guide that says how to read its result
    module: str
    suits: Trait | None = None  # what data must have for it to be suggested first
    works_without_data: bool = False

    @property
    def class_name(self) -> str:
        return self.name.title().replace("-", "")

    def load(self) -> Any:
        """Import the analysis, and return its class."""
        return getattr(import_module(self.module), self.class_name)


def nearest_analysis(listings: Sequence[Listing], sought: str) -> int | None:
    """The place of the analysis whose words are most like those of a search that found none."""
    wanted = sought.casefold().replace("-", " ").split()

    def likeness(listing: Listing) -> float:
        words = f"{listing.nearest_to} {listing.title} {listing.keywords}".casefold().replace("-", " ").split()
        return sum(max(difflib.SequenceMatcher(None, each, word).ratio() for word in words) ** 3 for each in wanted)

    return max(range(len(listings)), key=lambda place: likeness(listings[place]), default=None)
