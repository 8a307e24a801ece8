"""The subjects of a study of several classes, and the words that say who they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from roctui.analyses.designs.markers import COMPLETE_ROWS_NOTE, Marker, limit_notes
from roctui.analyses.designs.roster import Account, exclusions
from roctui.analyses.thresholds.classes.matching import ScoreColumns
from roctui.engine.core.arrays import Ints
from roctui.engine.thresholds.classifier import Classifier
from roctui.engine.thresholds.ordering import ClassSample
from roctui.findings.note import Note, limitation
from roctui.findings.text import Text
from roctui.findings.words import counted, listed


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassSubjects:
    """The subjects who have a class and every marker."""

    outcome: str  # as it is shown
    labels: Sequence[str]  # in their order, if they have one
    names: Sequence[str]  # for a sentence: a bare number takes the column's name
    classes: Ints
    account: Account

    @property
    def sizes(self) -> list[int]:
        return [int(size) for size in np.bincount(self.classes, self.account.counts)]

    def who(self, *, is_ordered: bool = False) -> list[str]:
        sizes = ", ".join(f"{label} ({size:,})" for label, size in zip(self.labels, self.sizes, strict=True))
        sentences = [f"Classes of {self.outcome}{', in order' if is_ordered else ''}: {sizes}."]
        if self.account.clusters is not None:
            sentences.append(f"They come from {counted(int(self.account.clusters.max()) + 1, 'cluster')}.")
        return list(filter(None, [*sentences, exclusions(self.account.excluded)]))

    def notes(self, markers: Sequence[Marker], sample: ClassSample) -> list[Note]:
        notes = []
        for marker in markers:
            is_limit = marker.numbers.is_limit[self.account.rows]
            counts = is_limit if self.account.counts is None else self.account.counts * is_limit
            notes += limit_notes(marker.name, int(counts.sum()))
        if lonely := [name for name, units in zip(self.names, sample.units, strict=True) if units < 2]:
            text = Text(
                "With one {unit} in {classes}, the figures that rest on it have no standard error or interval.",
                unit="subject" if self.account.clusters is None else "cluster",
                classes=lonely,
            )
            notes.append(limitation("class of one", text))
        if len(markers) > 1 and any(f"missing {marker.name}" in self.account.excluded for marker in markers):
            notes.append(COMPLETE_ROWS_NOTE)
        return notes


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassStudy:
    """Markers that each rank all the classes."""

    subjects: ClassSubjects
    is_ordered: bool
    control: int | None
    markers: Sequence[Marker]
    samples: Sequence[ClassSample]  # one for each marker

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """In each, the second class plays the cases."""
        classes = range(len(self.subjects.labels))
        if self.control is None:
            return list(combinations(classes, 2))
        return [(self.control, other) for other in classes if other != self.control]

    @property
    def who(self) -> list[str]:
        indicated = "a later class"
        if self.control is not None:
            indicated = f"a class other than {self.subjects.names[self.control]}"
        lower = [marker.name for marker in self.markers if marker.lower]
        exception = f", but lower ones do for {listed(lower, most=len(lower))}" if lower else ""
        directions = f"Higher values indicate {indicated}{exception}."
        if len(lower) == len(self.markers):
            directions = f"Lower values indicate {indicated}."
        return [*self.subjects.who(is_ordered=self.is_ordered), directions]


@dataclass(frozen=True, eq=False)
class ClassifierStudy:
    """Classifiers that each give a score to every class."""

    subjects: ClassSubjects
    columns: Sequence[ScoreColumns]  # of each classifier

    def classifier(self, columns: ScoreColumns) -> Classifier:
        account = self.subjects.account
        scores = np.array([marker.scores[account.rows] for marker in columns.markers])
        return Classifier(scores, self.subjects.classes, account.counts, account.clusters)

    @property
    def who(self) -> list[str]:
        sentences = self.subjects.who()
        for columns in self.columns:
            # The columns of classes that nobody here is in come last.
            names = [*self.subjects.names, *["a class that nobody was in"] * len(columns.markers)]
            matches = (f"{marker.name} for {name}" for marker, name in zip(columns.markers, names, strict=False))
            whose = f" of {columns.name}" if len(self.columns) > 1 else ""
            sentences.append(f"Scores{whose}: {listed(matches, most=len(columns.markers))}.")
        return sentences
