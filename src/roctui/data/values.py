"""A column once it has been read: as numbers, or as labels."""

import math
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from functools import cached_property
from itertools import count
from typing import Literal

import numpy as np
import pandas as pd

from roctui.data import cells
from roctui.engine.core.arrays import Bools, Floats, Ints
from roctui.findings import rounding

_SECONDS_A_DAY = 86_400
MOST_RECORDED_DIGITS = 6  # significant; a number with more was computed, and not read from an instrument
LEAST_CUTOFF_DIGITS = 4
MOST_DIGITS_ADDED = 2


def _written(value: float) -> Decimal:
    return Decimal(repr(float(value))).normalize()


def _least_decimals(value: float) -> int:
    return max(0, LEAST_CUTOFF_DIGITS - 1 - _written(value).adjusted())


@dataclass(frozen=True, eq=False)
class Numbers:
    """A result that was declared to lie above or below every number, such as 'Undetermined', is infinite."""

    column: str
    values: Floats  # NaN where missing
    names: dict[float, str] = field(default_factory=dict)  # the ratings, limits or results that values stand for
    is_rating: bool = False
    unit: str = ""  # the one that its cells carry, if any
    validating: Floats | None = None  # the values of other rows, to which a cut-off that is chosen here is applied

    @property
    def limits(self) -> dict[float, str]:
        """The detection limits, such as '<0.6', by the values that stand for them."""
        if self.is_rating:
            return {}
        return {value: name for value, name in self.names.items() if math.isfinite(value)}

    @property
    def is_limit(self) -> Bools:
        if not self.limits:
            return np.zeros(len(self.values), dtype=bool)
        return np.isin(self.values, list(self.limits))

    def text(self, value: float) -> str:
        """A value as the user wrote it. `parse` reads it back."""
        return self.names.get(value) or rounding.exact(value)

    def shortened(self, cutoff: float, *, upward: bool) -> float:
        """A cut-off that has many digits, as a computed column's have, with no more than divide the column alike.

        It moves down or `upward`, and stops short of the column's next value. It takes a digit or two more if that
        makes it the correct rounding too.
        """
        if not self._is_long(cutoff):
            return cutoff
        side: Literal["left", "right"] = "right" if upward else "left"
        place = np.searchsorted(self._rising, cutoff, side)
        alike = []
        for decimals in count(_least_decimals(cutoff)):
            last_digit = Decimal(10) ** -decimals
            short = float(_written(cutoff).quantize(last_digit, ROUND_CEILING if upward else ROUND_FLOOR))
            if np.searchsorted(self._rising, short, side) == place:
                if short in (round(cutoff, decimals), cutoff):
                    return short
                alike.append(short)
            if len(alike) > MOST_DIGITS_ADDED:
                break
        return alike[0]

    def limit_beside(self, limit: float, cutoff: float, printed: float) -> float:
        """A confidence limit of a cut-off, rounded as that is `printed`, and never to the other side of it."""
        if limit == cutoff:
            return printed
        if not (self._is_long(limit) and math.isfinite(printed)):
            return limit
        decimals = max(_least_decimals(limit), -int(_written(printed).as_tuple().exponent))
        rounded = round(limit, decimals)
        return min(rounded, printed) if limit < cutoff else max(rounded, printed)

    def _is_long(self, value: float) -> bool:
        if value in self.names or not math.isfinite(value) or float(value).is_integer():
            return False
        return len(_written(value).as_tuple().digits) > MOST_RECORDED_DIGITS

    def holds(self, value: float) -> bool:
        place = np.searchsorted(self._rising, value)
        return bool(place < len(self._rising) and self._rising[place] == value)

    @cached_property
    def _rising(self) -> Floats:
        return np.sort(self.values if self.validating is None else np.concatenate([self.values, self.validating]))

    def parse(self, text: str) -> float | None:
        """The value that `text` stands for. A number in another unit than the column's stands for none."""
        named = {cells.label_key(name): value for value, name in self.names.items()}
        if self.is_rating or cells.label_key(text) in named:
            return named.get(cells.label_key(text))
        parts = cells.annotated(text)
        if parts and parts.unit and not self._may_be_in(parts.unit):
            return None
        return cells.measurement(text)

    def _may_be_in(self, unit: str) -> bool:
        if self.unit:
            return cells.unit_key(unit) == cells.unit_key(self.unit)
        # Where no value is above 1, the column may hold fractions, of which 20% is 0.2.
        return unit != "%" or bool((np.abs(self.values) > 1).any())


@dataclass(frozen=True, eq=False)
class Labels:
    column: str
    codes: Ints  # an index into `names`, or -1 where missing
    names: list[str]  # in the declared order, else in the order of their numbers or words
    keys: dict[str, int]  # every `label_key` that means a label, its stored code included

    def find(self, text: str) -> int | None:
        return self.keys.get(cells.label_key(text))


def in_days(durations: pd.Series) -> pd.Series:
    return pd.Series(durations.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan) / _SECONDS_A_DAY)
