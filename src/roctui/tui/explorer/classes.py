"""The cases above the controls along the marker's axis, cut in two by the threshold."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from rich.color import Color
from textual.content import Content
from textual.events import MouseDown, MouseMove
from textual.message import Message
from textual.widget import Widget

from roctui.analyses.thresholds.cutoff.explorer import Explorer
from roctui.findings.words import counted
from roctui.render.scales import numbered
from roctui.render.strokes import COLOURS
from roctui.tui.dialogs import plain

CONTROLS, CASES = (Color.from_ansi(code).get_truecolor().hex for code in COLOURS[:2])  # as in every other chart
KEYS = {"youden": "y", "closest": "c", "cost": "o", "sensitivity": "s", "specificity": "p"}
# From an empty cell to a full one. Those classified correctly are solid and the others dotted, even without colour.
_UNICODE_RAMPS = (" ▁▂▃▄▅▆▇█", " ⣀⣀⣤⣤⣶⣶⣿⣿")
_ASCII_RAMPS = (" ___#####", " ....::::")
_NARROW_BAR = 3  # columns: such bars touch, because gaps would show that they cannot all be equally far apart
_ROOMY_DECADE = 16  # columns, which hold three labels
_AROUND = 5  # rows that are not the two shapes: a caption for each, the axis, its ticks and the pointer


class Pointed(Message):
    def __init__(self, fraction: float) -> None:
        super().__init__()
        self.fraction = fraction


class ClassShapes(Widget):
    ALLOW_SELECT = False

    def __init__(self, model: Explorer, ascii: bool) -> None:
        super().__init__()
        self.model = model
        self.ascii = ascii

    def on_mouse_down(self, event: MouseDown | MouseMove) -> None:
        if event.button == 1:
            self.post_message(Pointed(event.x / max(self.size.width - 1, 1)))

    on_mouse_move = on_mouse_down

    def render(self) -> Content:
        model = self.model
        width, height = self.size
        if width < 20 or height < _AROUND + 2:
            return Content()
        rows = (height - _AROUND) // 2
        line = self._column(model.along())
        table = model.accuracy.table
        cases = self._heights(model.shape.cases)
        controls = self._heights(model.shape.controls)
        top = max(cases.max(), controls.max())
        on_left = model.marker.lower  # where the positives are
        detected = f"{counted(table.tp, 'case')} detected"
        missed = f"{counted(table.fn, 'case')} missed"
        flagged = f"{counted(table.fp, 'control')} flagged"
        cleared = f"{counted(table.tn, 'control')} cleared"
        lines = [
            self._caption(missed, detected, line, CASES),
            *self._shape(cases / top, rows + (height - _AROUND) % 2, rows, line, on_left, CASES),
            self._caption(cleared, flagged, line, CONTROLS),
            *self._shape(controls / top, rows, rows, line, not on_left, CONTROLS),
        ]
        return Content("\n").join([*lines, *self._axis(line)])

    def _column(self, fraction: float) -> int:
        return round(fraction * (self.size.width - 1))

    def _heights(self, heights: np.ndarray) -> np.ndarray:
        """One for each column. Bars stand between the columns that the threshold can take."""
        shape = self.model.shape
        columns = self.size.width
        if shape.levels is None:
            return np.asarray(np.interp(np.linspace(0, 1, columns), np.linspace(0, 1, len(heights)), heights))
        drawn = np.zeros(columns)
        each = (columns - 1) // len(heights)
        for index, height in enumerate(heights):
            left = self._column(index / len(heights))
            if each > _NARROW_BAR:
                gap = max(1, each // 6)
                drawn[left + gap : left + each - gap + 1] = height
            else:
                drawn[left : self._column((index + 1) / len(heights)) + 1] = height
        return drawn

    def _shape(
        self, heights: np.ndarray, rows: int, scale: int, line: int, is_correct_on_left: bool, colour: str
    ) -> list[Content]:
        """`rows` lines, in which a height of 1 fills `scale` of them. The threshold stands in column `line`."""
        eighths = np.ceil(heights * scale * 8 - 0.25).astype(int)
        solid, dotted = _ASCII_RAMPS if self.ascii else _UNICODE_RAMPS
        left_ramp, right_ramp = (solid, dotted) if is_correct_on_left else (dotted, solid)
        lines = []
        for row in reversed(range(rows)):
            filled = np.clip(eighths - 8 * row, 0, 8).tolist()
            left = "".join(left_ramp[level] for level in filled[:line])
            right = "".join(right_ramp[level] for level in filled[line + 1 :])
            lines.append(Content.assemble((left, colour), ("┃", "bold"), (right, colour)))
        return lines

    def _caption(self, negative: str, positive: str, line: int, colour: str) -> Content:
        left, right = (positive, negative) if self.model.marker.lower else (negative, positive)
        text = left + right.rjust(max(self.size.width - len(left), len(right) + 1))
        if text[max(line - 1, 0) : line + 2].strip():
            return Content.styled(text, colour)
        return Content.assemble((text[:line], colour), ("┃", "bold"), (text[line + 1 :], colour))

    def _axis(self, line: int) -> list[Content]:
        """The axis with each optimum's key on it, the ticks' labels, and a pointer at the threshold."""
        model = self.model
        width = self.size.width
        axis = [("─", "dim")] * width
        labels = Content()
        for column, name in self._ticks():
            label = plain(name)
            start = min(max(column - label.cell_length // 2, 0), width - label.cell_length)
            if start > labels.cell_length or not labels:
                axis[column] = ("┬", "dim")
                labels += label.pad_left(max(0, start - labels.cell_length))
        for name, key in reversed(KEYS.items()):
            if best := model.optima[name]:
                axis[self._column(model.along(best[0]))] = (key, "bold")
        axis[line] = ("┸", "bold") if axis[line][1] == "dim" else (axis[line][0], "bold reverse")
        runs = [("".join(mark for mark, _ in run), style) for style, run in groupby(axis, lambda cell: cell[1])]
        value = plain(model.rule.short_text).truncate(width // 2 - 2, ellipsis=True)
        if line + 2 + value.cell_length <= width:
            pointer = (Content("▲ ") + value).pad_left(line)
        else:
            pointer = (value + " ▲").pad_left(line - value.cell_length - 1)
        return [Content.assemble(*runs), labels.stylize("dim"), pointer.stylize("bold")]

    def _ticks(self) -> list[tuple[int, str]]:
        shape = self.model.shape
        width = self.size.width
        if shape.levels is not None:
            names = [plain(self.model.marker.numbers.text(level + 0.0)) for level in shape.levels.tolist()]
            each = (width - 1) / len(names)
            # A rating's name may be cut short, but a number never is.
            room = max(3, int(each) - 1) if self.model.marker.numbers.is_rating else width
            names = [name.truncate(room, ellipsis=True) for name in names]
            stride = math.ceil((max(name.cell_length for name in names) + 1) / each)
            return [(round((index + 0.5) * each), name.plain) for index, name in enumerate(names)][::stride]
        low = float(shape.x[0])
        high = float(shape.x[-1])
        ticks = numbered((low, high), width, across=True).ticks
        if shape.logarithmic:
            factors = _tick_factors(high - low, width)
            values = (float(f"{factor}e{power}") for power in range(int(low) - 1, int(high) + 1) for factor in factors)
            ticks = {float(np.log10(value)): f"{value:g}" for value in values if value > 0}
        return [(self._column((at - low) / (high - low)), name) for at, name in ticks.items() if low <= at <= high]


def _tick_factors(decades: float, width: int) -> Sequence[int]:
    """The multiples of each power of ten that a log axis has room to label."""
    if decades < 1:
        return range(1, 10)
    return (1, 2, 5) if width / decades > _ROOMY_DECADE else (1,)
