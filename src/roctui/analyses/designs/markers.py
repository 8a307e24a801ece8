"""The fields that name the markers and their directions, and a marker as it is read."""

from collections.abc import Sequence
from dataclasses import dataclass

from roctui.analyses.core.declaration import Design, declared
from roctui.analyses.core.fields import option
from roctui.analyses.core.given import NamesOrAll
from roctui.analyses.core.roles import MARKER
from roctui.data.columns import Columns, Numbers
from roctui.engine.core.arrays import Floats
from roctui.errors import InputError
from roctui.findings.method import Method
from roctui.findings.note import Note, advice, limitation
from roctui.findings.text import Text
from roctui.findings.words import agreeing, counted, listed, quoted


@dataclass(frozen=True, eq=False)
class Marker:
    """A marker column and its direction. The engine sees scores, which are always higher in cases."""

    numbers: Numbers
    lower: bool
    name: str  # in sentences, tables and charts; a parameter or a message takes `column`

    @property
    def column(self) -> str:
        return self.numbers.column

    @property
    def sign(self) -> int:
        """Multiplies a value into a score, and a score back into a value."""
        return -1 if self.lower else 1

    @property
    def scores(self) -> Floats:
        return -self.numbers.values if self.lower else self.numbers.values

    @property
    def rule(self) -> str:
        return "<=" if self.lower else ">="

    def text(self, score: float) -> str:
        """A score in the user's own units and words."""
        return self.numbers.text(self.sign * float(score) + 0.0)  # adding zero turns -0 into 0

    def short_text(self, score: float) -> str:
        """A cut-off for a reader. Typed back, it calls the same subjects positive."""
        value = self.sign * float(score) + 0.0
        return self.numbers.text(self.numbers.shortened(value, upward=self.lower))

    def limit_text(self, limit: float, cutoff: float) -> str:
        """A confidence limit for a reader, with the digits of its cut-off. Both are scores."""
        limit, cutoff = (self.sign * float(score) + 0.0 for score in (limit, cutoff))
        printed = self.numbers.shortened(cutoff, upward=self.lower)
        return self.numbers.text(self.numbers.limit_beside(limit, cutoff, printed))


@declared
class Markers(Design):
    markers: Sequence[str] = option(
        "column",
        "Markers",
        "a test or score, or a pattern such as 'gene_*'; repeat it for paired markers",
        hint="The tests or scores to evaluate. They are analysed in the order ticked.",
        many=True,
        flags=("-m", "--marker"),
        role=MARKER,
    )


@declared
class Directions(Design):
    lower: NamesOrAll = option(
        "column", "Direction", "a marker whose lower values indicate a case", many=True, among="markers"
    )

    def lower_among(self, columns: Columns, markers: Sequence[str]) -> set[str]:
        lower = set(columns.matching(self.lower, "lower"))
        if others := sorted(lower - set(markers)):
            cause = Text("{field.lower} names {name}, which is not one of the markers.", name=quoted(others[0]))
            raise InputError(cause, "Name a marker, or omit it.", field="lower")
        return lower


def marker_columns(design: Markers, columns: Columns) -> list[str]:
    """The columns that the markers name, with patterns filled in."""
    if not design.markers:
        raise InputError("No marker is named.", Text("Give a column with {field.markers}."), field="markers")
    names = columns.matching(design.markers, "markers")
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"Marker {quoted(name)} is named twice.", "Name it once.", field="markers")
        seen.add(name)
    return names


def read_markers(design: Markers, columns: Columns) -> list[Marker]:
    names = marker_columns(design, columns)
    lower = design.lower_among(columns, names) if isinstance(design, Directions) else set()
    markers = [Marker(columns.numbers(name, "markers"), name in lower, columns.shown(name)) for name in names]
    if len({marker.name for marker in markers}) < len(markers):
        raise InputError("Two markers have the same display name.", "Give each its own.", field="label")
    return markers


def directions(markers: Sequence[Marker]) -> str:
    lower = [marker.name for marker in markers if marker.lower]
    if not lower:
        return "Higher values indicate a case."
    if len(lower) == len(markers):
        return "Lower values indicate a case."
    return f"Higher values indicate a case, but lower ones do for {listed(lower, most=len(markers))}."


def direction_steps(markers: Sequence[Marker]) -> list[Method]:
    """Higher values are the convention, so only the exceptions are stated."""
    lower = [marker.name for marker in markers if marker.lower]
    text = Text("Lower values of {markers} were taken as positive.", markers=lower)
    return [Method("lower values", text, "index tests")] if lower else []


def limit_notes(name: str, limits: int) -> list[Note]:
    """For a marker of which so many analysed values were detection limits, such as <0.5."""
    text = f"{counted(limits, 'value')} of {name} {agreeing(limits, 'was', 'were')} beyond a limit of detection."
    merged = "{columns} had values beyond a limit of detection."
    return [limitation("detection limits", text, columns=[name], merged=merged)] if limits else []


LIMITS_STEP = Method(
    "detection limits", "Values beyond a limit of detection were ranked just beyond that limit.", "index tests"
)
COMPLETE_ROWS_NOTE = advice("complete rows", "Paired markers use only the rows that have every marker.")
