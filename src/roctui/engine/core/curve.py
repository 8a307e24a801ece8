"""The empirical ROC curve: the one counting routine under every other method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roctui.engine.core.arrays import Bools, Floats, Ints, running_totals

SAME_RATE = 1e-11  # 1 - 0.9 and 10/100 are one rate; no two real rates lie this close below a hundred billion subjects


@dataclass(frozen=True, eq=False)
class Tally:
    """The cases and controls at each level of a marker, from the highest level down.

    Levels lie along the last axis. With an axis before it this is a block of resamples, and so is all that follows.
    """

    cases: Floats
    controls: Floats

    @cached_property
    def true_positives(self) -> Floats:
        """Cases called positive by no level, the first, the first two, and so on: one more than there are levels."""
        return running_totals(self.cases)

    @cached_property
    def false_positives(self) -> Floats:
        return running_totals(self.controls)

    @property
    def case_total(self) -> Floats:
        return self.true_positives[..., -1]

    @property
    def control_total(self) -> Floats:
        return self.false_positives[..., -1]

    @cached_property
    def tpr(self) -> Floats:
        return self.true_positives / self.true_positives[..., -1:]

    @cached_property
    def fpr(self) -> Floats:
        return self.false_positives / self.false_positives[..., -1:]

    @cached_property
    def area(self) -> Floats:
        """The trapezoidal area, which is the chance that a case outranks a control, a tie counting one half."""
        at_or_above = np.einsum("...i,...i", self.controls, self.true_positives[..., 1:])
        wins = at_or_above - np.einsum("...i,...i", self.controls, self.cases) / 2
        return np.asarray(wins / (self.case_total * self.controls.sum(axis=-1)))

    def tpr_at(self, fpr: Floats) -> Floats:
        """Sensitivity at each false-positive rate; the highest one where the curve rises straight up."""
        return interpolate(fpr, self.fpr, self.tpr)


def locate(at: Floats, x: Floats) -> Ints:
    """For each row of `x`, rising within [0, 1], the flat index of the last vertex at or before each of `at`."""
    if x.ndim == 1:
        return np.minimum(np.searchsorted(x, at + SAME_RATE, side="right") - 1, len(x) - 2)
    rows = x.reshape(-1, x.shape[-1])
    # Shifting each row by its number makes one sorted array, so one search serves the whole block.
    shift = 2.0 * np.arange(len(rows))[:, None]
    found = np.searchsorted((rows + shift).ravel(), (at + SAME_RATE + shift).ravel(), side="right") - 1
    last_segment = (np.arange(len(rows))[:, None] + 1) * rows.shape[1] - 2
    return np.asarray(np.minimum(found.reshape(len(rows), -1), last_segment).reshape(*x.shape[:-1], -1))


def interpolate(at: Floats, x: Floats, y: Floats) -> Floats:
    """The height at each of `at` of each broken line (x, y), whose x rises from 0 to 1."""
    index = locate(at, x)
    x0 = x.take(index)
    x1 = x.take(index + 1)
    y0 = y.take(index)
    y1 = y.take(index + 1)
    along = np.divide(at - x0, x1 - x0, out=np.ones_like(x0), where=x1 > x0)
    return np.asarray(y0 + np.clip(along, 0, 1) * (y1 - y0))


@dataclass(frozen=True, eq=False)
class Curve(Tally):
    """A marker's tally with its values: vertex i + 1 of the curve is the rule `score >= thresholds[i]`."""

    thresholds: Floats  # the distinct scores, falling
    level: Ints  # each row's place among them

    @property
    def case_share(self) -> float:
        return float(self.case_total / (self.case_total + self.control_total))

    def scaled(self, cases: float, controls: float) -> "Curve":
        """The same curve, with each class's tally scaled to that total."""
        scaled_cases = self.cases * (cases / self.case_total)
        return Curve(scaled_cases, self.controls * (controls / self.control_total), self.thresholds, self.level)

    def runs(self) -> Ints:
        """For each level, its run of neighbours that hold one true state. Merging a run leaves the curve as it is."""
        state = np.sign(self.cases) - np.sign(self.controls)
        starts = (state[1:] != state[:-1]) | (state[1:] == 0)
        return np.concatenate([[0], np.cumsum(starts)])

    def outline(self, most: int = 1000) -> tuple[Floats, Floats]:
        """(FPR, TPR) of at most about `most` vertices, for drawing: none left out is 2/`most` from one that is kept."""
        if len(self.fpr) <= most:
            return self.fpr, self.tpr
        kept = np.unique(np.searchsorted(self.fpr + self.tpr, np.linspace(0, 2, most // 2)))
        kept = np.unique(np.clip(np.concatenate([kept - 1, kept]), 0, len(self.fpr) - 1))
        return self.fpr[kept], self.tpr[kept]


def _sorted(scores: Floats, row_numbers: Ints) -> tuple[Ints, Floats]:
    """The rising order of `scores`, and the scores in it.

    NumPy sorts numbers several times faster than it finds their order. So each row's number replaces the last bits
    of an integer that ranks as its score does, and the few rows that those bits would have ordered are sorted again.
    """
    row_bits = (1 << len(scores).bit_length()) - 1
    bits = scores.astype(np.float64, copy=False).view(np.int64)
    # The bits of a negative number rank backwards, so all but its sign are flipped.
    keys = bits >> 63
    keys &= np.iinfo(np.int64).max
    keys ^= bits
    keys &= ~row_bits
    keys |= row_numbers
    keys.sort()
    order = keys & row_bits
    rising = scores.take(order).astype(np.float64, copy=False)
    if (rising[1:] < rising[:-1]).any():
        keys &= ~row_bits
        is_like_next = keys[1:] == keys[:-1]
        close = np.flatnonzero(np.append(is_like_next, False) | np.append(False, is_like_next))
        mended = close[np.argsort(rising[close], kind="stable")]
        order[close] = order[mended]
        rising[close] = rising[mended]
    rising += 0.0  # turns -0 into 0
    return order, rising


def empirical_curve(scores: Floats, is_case: Bools, counts: Ints | Floats | None = None) -> Curve:
    """Tally `scores`, which are higher in cases, with one sort. `counts` are what each row stands for."""
    row_numbers = np.arange(len(scores))
    rising_order, rising = _sorted(scores, row_numbers)
    order = rising_order[::-1]
    falling = rising[::-1]
    is_new = np.concatenate([[True], falling[1:] != falling[:-1]])
    untied = is_new.all()
    level = np.empty_like(row_numbers)
    level[order] = row_numbers if untied else np.cumsum(is_new) - 1
    cases = is_case.take(rising_order)[::-1].astype(float)
    controls = 1 - cases
    if counts is not None:
        weights = counts.take(rising_order)[::-1]
        cases *= weights
        controls *= weights
    if untied:
        return Curve(cases, controls, falling, level)
    starts = np.flatnonzero(is_new)
    return Curve(np.add.reduceat(cases, starts), np.add.reduceat(controls, starts), falling[starts], level)
