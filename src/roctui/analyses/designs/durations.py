"""Reading a column of durations, and writing times in its unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roctui.data import cells
from roctui.data.columns import Columns
from roctui.engine.core.arrays import Floats
from roctui.errors import InputError, Remedy
from roctui.findings import rounding
from roctui.findings.text import Parameter, Text
from roctui.findings.words import listed, quoted, words_in

# A unit that a column's name may hold, and the steps of the calendar that are round in that unit.
_UNITS = {"hours": (24, 12, 6), "days": (1825, 365, 180, 90, 30, 7), "weeks": (52, 26, 4), "months": (60, 12, 6, 3)}
_UNITS_WITHOUT_STEPS = ("minutes", "years")
_DATE = re.compile(r"\d{1,4}[-/.](\d{1,2}|[a-z]{3,9})[-/.]\d{1,4}|\d{1,2} ?[a-z]{3,9} ?\d{4}", re.IGNORECASE)
_EARLIEST_SERIAL_DATE = 10_000  # days since 1900 or 1960, as spreadsheets and Stata keep dates; no follow-up so long
_PACKED_DATES = (19000101, 21001231)  # a date written as one number, such as 20240131


@dataclass(frozen=True)
class TimeScale:
    """Writes times in words."""

    name: str  # the column's, as it is shown

    @property
    def unit(self) -> str:
        words = words_in(self.name)
        units = [unit for unit in (*_UNITS, *_UNITS_WITHOUT_STEPS) if unit in words]
        return units[0] if len(units) == 1 else ""

    @property
    def calendar(self) -> Sequence[float]:
        return _UNITS.get(self.unit, ())

    @property
    def label(self) -> str:
        """For an axis or a heading."""
        if self.name.casefold() == self.unit:
            return self.unit.capitalize()
        return "Time" if self.name.casefold() == "time" else self.name

    def words(self, *times: float) -> str:
        """'365 days', '1 and 2 years' or 'time 365'."""
        numbers = listed(map(rounding.exact, times), most=len(times))
        if self.unit:
            return f"{numbers} {self.unit.removesuffix('s') if times == (1,) else self.unit}"
        return f"times {numbers}" if len(times) > 1 else f"time {numbers}"


def read_durations(columns: Columns, column: str, field: str) -> Floats:
    if _holds_dates(columns, column):
        cause = f"Column {quoted(column)} holds dates, and a time of follow-up is a duration."
        formula = Parameter("derive", "days = end - start")
        cure = Text(
            "Compute the days between two dates with {formula}, and use {days}.",
            formula=formula,
            days=Parameter(field, "days"),
        )
        raise InputError(cause, cure, field=field)
    if not columns.is_numeric(column):
        texts = columns.labels(column).names
        if texts and all(cells.measurement(text) is None for text in texts):
            cause = f"Column {quoted(column)} holds text such as {quoted(texts[0])}, and not times."
            raise InputError(cause, "Give each time as a plain number, all in one unit.", field=field)
    numbers = columns.numbers(column, field)
    if numbers.is_rating:
        raise InputError(f"Column {quoted(column)} is an ordered rating.", "Give the times as numbers.", field=field)
    times = numbers.values
    if len(negative := np.flatnonzero((times < 0) & ~numbers.is_limit)):
        text = numbers.text(times[negative[0]])
        cause = f"{columns.place(column, negative[0])}: the time {text} is negative."
        if (sources := columns.sources_of(column)) != [column]:
            cure = Text(
                "Check {sources} in that row, for dates out of order or a missing code.",
                sources=list(map(quoted, sources)),
            )
            raise InputError(cause, cure, field=field)
        code = Parameter("missing", text, column)
        cure = Text("Check that its dates are in order. If it is a missing code, use {code}.", code=code)
        remedy = Remedy(f"Read {text} as missing", {"missing": {column: [text]}})
        raise InputError(cause, cure, field=field, remedies=[remedy])
    if len(inexact := np.flatnonzero(np.isinf(times) | numbers.is_limit)):
        cause = f"{columns.place(column, inexact[0])}: {quoted(numbers.text(times[inexact[0]]))} is not an exact time."
        raise InputError(cause, "Give the last time at which the subject was observed, as censored.", field=field)
    return times + 0.0  # adding zero turns -0 into 0


def _holds_dates(columns: Columns, column: str) -> bool:
    if not columns.is_numeric(column):
        texts = columns.labels(column).names
        return 2 * sum(bool(_DATE.match(text)) for text in texts) > len(texts)
    values = columns.numbers(column).values
    values = values[~np.isnan(values)]
    if not len(values):
        return False
    if _PACKED_DATES[0] <= values.min() and values.max() <= _PACKED_DATES[1]:
        return True
    return bool(values.min() >= _EARLIEST_SERIAL_DATE) and not {"date", "dt", "data"}.isdisjoint(words_in(column))
