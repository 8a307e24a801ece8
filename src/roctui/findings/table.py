"""A table of a result, as plain data."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from roctui.findings import column, rounding
from roctui.findings.column import TableColumn
from roctui.findings.estimate import INTERVAL_NAMES, Estimate
from roctui.findings.faces import READER, Face
from roctui.findings.text import Words

INDENT = "\N{EM SPACE}"
_ABBREVIATED_HEADINGS = {"SE": "standard error", "SD": "standard deviation", "df": "degrees of freedom"}
RowStyle = Literal["plain", "heading", "indented"]


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length. A table in which none has a heading is only exported."""

    name: str
    title: str
    columns: Sequence[TableColumn]
    _: KW_ONLY
    footnote: Words = ""  # what a reader needs besides the abbreviations of its estimates, which are spelled out anyway
    sideways: bool = False  # headings run down the side: for few rows of many fields
    identifying: bool = False  # it lists subjects' own values, so a report leaves it out unless asked
    row_styles: tuple[RowStyle, ...] = ()  # where some rows head, or belong to, others

    def __post_init__(self) -> None:
        if len({len(each.values) for each in self.columns}) > 1:
            raise ValueError("The columns of a table differ in length")

    @classmethod
    def exported(cls, name: str, title: str, frame: pd.DataFrame, *, identifying: bool = False) -> "Table":
        """A table that is too long to print, such as the points of a curve."""
        columns = [column.exported(str(field), values.to_numpy()) for field, values in frame.items()]
        return cls(name, title, columns, identifying=identifying)

    @classmethod
    def of_texts(cls, name: str, title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> "Table":
        """A table whose cells are already written."""
        cells = list(zip(*rows, strict=True)) or [()] * len(headings)
        return cls(name, title, [column.text("", *each) for each in zip(headings, cells, strict=True)])

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.columns[0].values) if self.columns else 0

    @property
    def printed_columns(self) -> list[TableColumn]:
        return [each for each in self.columns if each.heading]

    @property
    def is_shown(self) -> bool:
        return bool(self.printed_columns) and self.size > 0

    @property
    def is_exported(self) -> bool:
        return not self.columns or any(each.field for each in self.columns)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The exported fields, unrounded. It shares the columns' arrays, so change only a copy of it."""
        fields = {field: values for each in self.columns for field, values in each.exported().items()}
        return pd.DataFrame(fields, copy=False)

    @property
    def estimates(self) -> list[Estimate]:
        return [estimate for each in self.columns for estimate in each.estimates]

    def records(self) -> list[dict[str, Any]]:
        """The rows as Python values, with None for what could not be computed."""
        return [
            {str(name): None if rounding.is_absent(value) else value for name, value in row.items()}
            for row in self.frame.to_dict("records")
        ]

    def cells(self) -> list[list[str]]:
        """The rounded text of the table, headings first."""
        columns = [each.printed() for each in self.printed_columns]
        for row, style in enumerate(self.row_styles, start=1):
            if style == "indented":
                columns[0][row] = INDENT + columns[0][row]
        return columns if self.sideways else [list(row) for row in zip(*columns, strict=True)]

    def first(self, rows: int) -> "Table":
        return replace(self, columns=[each.first(rows) for each in self.columns], row_styles=self.row_styles[:rows])

    def without_legend(self) -> "Table":
        """Its printed cells alone."""
        printed = (each.printed() for each in self.printed_columns)
        return replace(self, columns=[column.text("", heading, cells) for heading, *cells in printed], footnote="")

    @property
    def abbreviations(self) -> dict[str, str]:
        spelled_out = {}
        for each in self.printed_columns:
            if each.field and each.heading in _ABBREVIATED_HEADINGS:
                spelled_out[each.heading] = _ABBREVIATED_HEADINGS[each.heading]
            for estimate in each.estimates:
                if estimate.measure.abbreviation:
                    spelled_out[estimate.measure.abbreviation] = estimate.measure.name
                if each.form == "estimate" and estimate.has_interval:
                    spelled_out[estimate.kind] = INTERVAL_NAMES[estimate.kind]
        return spelled_out

    def legend(self, face: Face = READER) -> str:
        """What stands under the table: its abbreviations spelled out, and its footnote."""
        abbreviations = "; ".join(f"{short}, {name}" for short, name in self.abbreviations.items())
        return " ".join(filter(None, [abbreviations and f"{abbreviations}.", face.word(self.footnote)]))
