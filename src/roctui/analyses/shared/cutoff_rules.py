"""A cut-off in the user's own units and words, written so that typing it back gives the same table."""

import math
from dataclasses import dataclass, replace

from roctui.analyses.designs.markers import Marker
from roctui.data import cells
from roctui.data.values import MOST_RECORDED_DIGITS
from roctui.errors import InputError
from roctui.findings import rounding
from roctui.findings.text import Parameter, Text
from roctui.findings.words import listed, quoted

_PRINTED = {">=": "≥", "<=": "≤"}
_OPPOSITES = {">=": "<", ">": "<=", "<=": ">", "<": ">="}


@dataclass(frozen=True)
class CutoffCondition:
    """What a positive result meets."""

    sign: str
    value: str
    short_value: str = ""  # for a reader, where an observed value has needless digits

    @classmethod
    def of(cls, marker: Marker, text: str) -> "CutoffCondition":
        """At a detection limit it is '> 5000', which says the same as '>= >5000'."""
        if not marker.numbers.is_rating and text[0] == marker.rule[0]:
            return cls(text[0], text[1:])
        value = None if marker.numbers.is_rating else cells.number(text)
        if value is not None and len(text) > MOST_RECORDED_DIGITS and marker.numbers.holds(value):
            return cls(marker.rule, text, marker.short_text(marker.sign * value))
        return cls(marker.rule, text)

    @property
    def plain(self) -> str:
        """'>= 0.22', as the JSON has it."""
        return f"{self.sign} {self.value}"

    @property
    def printed_sign(self) -> str:
        return _PRINTED.get(self.sign, self.sign)

    @property
    def printed_value(self) -> str:
        return self.short_value or self.value

    @property
    def printed(self) -> str:
        """'≥ 0.22'."""
        return f"{self.printed_sign} {self.printed_value}"

    @property
    def opposite(self) -> "CutoffCondition":
        return replace(self, sign=_OPPOSITES[self.sign])


def as_threshold(text: str) -> float | str:
    """For a table: a number, unless it is a rating, a detection limit or infinite."""
    value = cells.number(text)
    return value if value is not None and math.isfinite(value) else text


def read_cutoff(marker: Marker, typed: str) -> tuple[float, str]:
    """The score and the text of a value or a rating, which may follow the marker's sign: '3', '>=3' and '>3' serve."""
    numbers = marker.numbers
    value = numbers.parse(typed)
    if value is None and numbers.is_rating:
        cause = f"{quoted(typed)} is not a rating of {quoted(marker.name)}."
        raise InputError(cause, f"Choose {listed(map(quoted, numbers.names.values()), 'or')}.", field="at")
    if value is None:
        cause = f"The cut-off {quoted(typed)} is not a number."
        raise InputError(cause, "Give each cut-off as one number, with a decimal point.", field="at")
    comparison = None if numbers.is_rating else cells.comparison(typed)
    sign, limit = comparison or ("", value)
    if sign == marker.rule:
        value = limit
    elif sign and value not in numbers.names:
        if sign[0] != marker.rule[0]:
            cause = f"{quoted(typed)} points the wrong way: the rule for {quoted(marker.name)} is {marker.rule}."
            cure = Text("Give the number alone, or {verb} {field.lower}.", verb="omit" if marker.lower else "use")
            raise InputError(cause, cure, field="at")
        return marker.sign * value, f"{sign}{rounding.exact(limit)}"
    return marker.sign * value, marker.text(marker.sign * value)


def check_minimum(field: str, proportion: float) -> None:
    """Of the sensitivity or the specificity that a cut-off must reach."""
    if not 0 < proportion <= 1:
        cause = Text("{name} cannot be {value}.", name=Parameter(field), value=quoted(rounding.exact(proportion)))
        raise InputError(cause, "Give a proportion above 0 and up to 1, such as 0.9.", field=field)
