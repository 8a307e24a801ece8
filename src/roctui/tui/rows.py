"""The lines of a form: a label, and a control that fits on the same line."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.events import Click
from textual.geometry import Size
from textual.message import Message
from textual.reactive import Reactive
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input, Static

from roctui.findings.words import printable
from roctui.render.lines import shortened
from roctui.tui.dialogs import Choose, ChooseOneOrAll, plain


@dataclass(frozen=True)
class Field:
    """A text box; a choice if it has `choices`; a switch if `value` is a bool; several choices if it is a tuple."""

    name: str
    label: str
    value: str | bool | tuple[str, ...] = ""
    choices: Sequence[str] = ()
    help: str = ""  # shown while it has the focus
    placeholder: str = ""  # what an empty value means
    names: Sequence[str] = ()  # the words shown for the choices, if not the choices themselves
    apart: bool = False  # it starts a new group of rows
    numbered: bool = False  # several choices show the order in which they were ticked
    remark: str = ""  # quiet words at the end of the line


class Changed(Message):
    """The user changed a control."""

    def __init__(self, field: Field, value: Any) -> None:
        super().__init__()
        self.field = field
        self.value = value


class Pick(Widget, can_focus=True):
    """One of some choices: all in view where they fit, else one at a time with a list on Space."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "step(1)"),
        Binding("left,h", "step(-1)"),
        Binding("space", "open"),
    ]
    USUAL_WIDTH = 52  # until it has been laid out

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.field = field
        self.values: list[Any] = [False, True] if isinstance(field.value, bool) else list(field.choices)
        self.names = [printable(name) for name in field.names] or [self._name_of(value) for value in self.values]
        self.index = self.values.index(field.value) if field.value in self.values else 0

    def _name_of(self, value: str | bool) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return printable(value) or self.field.placeholder or "none"

    @property
    def value(self) -> Any:
        return self.values[self.index]

    @property
    def all_fit(self) -> bool:
        width = self.size.width or self.USUAL_WIDTH
        return len(self.names) <= 5 and sum(cell_len(name) + 4 for name in self.names) <= width + 2

    def render(self) -> Content:
        chosen = "bold reverse" if self.has_focus else "bold"
        if not self.all_fit:
            name = Content(shortened(self.names[self.index], max(2, self.size.width - 4)))
            return Content.assemble(("‹ ", "dim"), name.stylize(chosen), (" ›", "dim"))
        return Content("  ").join(
            Content.styled(f"● {name}", chosen) if index == self.index else Content.styled(f"○ {name}", "dim")
            for index, name in enumerate(self.names)
        )

    def choose(self, index: int | None) -> None:
        if index is not None and index != self.index:
            self.index = index
            self.refresh()
            self.post_message(Changed(self.field, self.value))

    def action_step(self, step: int) -> None:
        self.choose((self.index + step) % len(self.values))

    def action_open(self) -> None:
        if self.all_fit:
            self.action_step(1)
        else:
            self.app.push_screen(Choose(self.field.label, self.names, current=self.index), self.choose)

    def on_click(self, event: Click) -> None:
        if not self.all_fit:
            self.action_open()
            return
        x = event.x
        for index, name in enumerate(self.names):
            if (x := x - Content(name).cell_length - 4) < 0:
                self.choose(index)
                return


class Several(Widget, can_focus=True):
    """Any number of choices, in the order they were ticked. Arrows move, Space ticks and / searches."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "step(1)"),
        Binding("left,h", "step(-1)"),
        Binding("down,j", "line(1)"),
        Binding("up,k", "line(-1)"),
        Binding("space", "tick"),
        Binding("asterisk", "all_or_none"),
        Binding("slash", "search"),
    ]
    MOST_LINES = 4
    WIDEST = 44

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.field = field
        self.names = [shortened(printable(name), self.WIDEST) for name in field.names or field.choices]
        self.value = field.value if isinstance(field.value, tuple) else ()
        ticked = set(self.value)
        self.index = next((index for index, choice in enumerate(field.choices) if choice in ticked), 0)
        self._lines = functools.cache(self._lines_within)

    def _chip(self, index: int) -> Content:
        ticked = self.field.choices[index] in self.value
        styles = ["bold"] if ticked else []
        if self.has_focus and index == self.index:
            styles.append("reverse")
        mark = "x" if ticked else " "
        if ticked and self.field.numbered:
            mark = str(self.value.index(self.field.choices[index]) + 1)
        return Content.assemble(f"[{mark}] ", self.names[index]).stylize(" ".join(styles))

    def _lines_within(self, width: int) -> list[list[int]]:
        """The choices on each line."""
        lines: list[list[int]] = [[]]
        used = 0
        for index, name in enumerate(self.names):
            size = cell_len(name) + 6
            if used and used + size - 2 > width:
                lines.append([])
                used = 0
            lines[-1].append(index)
            used += size
        return lines

    def _cursor_line(self, lines: list[list[int]]) -> int:
        return next((number for number, indices in enumerate(lines) if self.index in indices), 0)

    def _in_view(self, width: int) -> list[list[int]]:
        lines = self._lines(width)
        if len(lines) <= self.MOST_LINES + 1:
            return lines  # the last takes the place of the count
        line = self._cursor_line(lines)
        top = max(0, min(line - self.MOST_LINES + 2, len(lines) - self.MOST_LINES))
        return lines[top : top + self.MOST_LINES]

    def render(self) -> Content:
        lines = self._in_view(self.size.width)
        shown = [Content("  ").join(map(self._chip, indices)) for indices in lines]
        if sum(map(len, lines)) < len(self.names):
            shown.append(Content.styled(f"{len(self.value):,} of {len(self.names):,} ticked; / searches", "dim"))
        return Content("\n").join(shown)

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        lines = self._in_view(width)
        return len(lines) + (sum(map(len, lines)) < len(self.names))

    def action_step(self, step: int) -> None:
        self.index = (self.index + step) % max(1, len(self.names))
        self.refresh()

    def action_line(self, step: int) -> None:
        """Beyond the first or last line, the key goes to the form."""
        lines = self._lines(self.size.width or self.app.size.width)
        line = self._cursor_line(lines)
        if not 0 <= line + step < len(lines):
            raise SkipAction
        self.index = lines[line + step][min(lines[line].index(self.index), len(lines[line + step]) - 1)]
        self.refresh()

    def action_all_or_none(self) -> None:
        self._hold(() if set(self.value) & set(self.field.choices) else tuple(self.field.choices))

    def _hold(self, value: tuple[str, ...]) -> None:
        self.value = value
        self.refresh()
        self.post_message(Changed(self.field, value))

    def action_tick(self) -> None:
        self.tick(self.index if self.names else None)

    def tick(self, index: int | None) -> None:
        if index is None:
            return
        self.index = index
        choice = self.field.choices[index]
        others = tuple(other for other in self.value if other != choice)
        self._hold(others if choice in self.value else (*others, choice))

    def action_search(self) -> None:
        ticked = set(self.value)
        ticks = ["ticked" if choice in ticked else "" for choice in self.field.choices]
        dialog = ChooseOneOrAll(self.field.label, self.field.choices, details=ticks, current=self.index)

        def chosen(index: int | None) -> None:
            if index != dialog.ALL:
                self.tick(index)
                return
            found = [self.field.choices[place] for place in sorted(dialog.found)]
            self._hold((*self.value, *(choice for choice in found if choice not in ticked)))

        self.app.push_screen(dialog, chosen)

    def on_click(self, event: Click) -> None:
        x = event.x
        for indices in self._in_view(self.size.width)[event.y : event.y + 1]:
            self.tick(next((index for index in indices if (x := x - self._chip(index).cell_length - 2) < 0), None))


class Box(Input):
    virtual_size = Reactive(Size(0, 0))  # as Textual declares it, each key would lay the whole form out again

    def __init__(self, field: Field) -> None:
        super().__init__(printable(field.value), printable(field.placeholder), compact=True)
        self.field = field
        self._told = self.value
        self.cursor_blink = False

    def render_line(self, y: int) -> Strip:
        """A faint rule fills the rest of the line, so that an empty box shows in any theme."""
        strip = super().render_line(y)
        used = min(cell_len(self.value or self.placeholder) + self.has_focus, strip.cell_length)
        rule = Segment("_" * (strip.cell_length - used), self.rich_style + Style(dim=True))
        return strip.crop(0, used) + Strip([rule])

    def on_input_changed(self) -> None:
        if self.value != self._told:
            self._told = self.value
            self.post_message(Changed(self.field, self.value))


class Row(Horizontal):
    def __init__(self, field: Field) -> None:
        super().__init__(classes="apart" if field.apart else None)
        self.set_class(bool(field.remark), "remarked")
        self.field = field
        self.remark = Static(plain(field.remark), classes="remark")
        self.control: Pick | Several | Box
        if isinstance(field.value, tuple):
            self.control = Several(field)
        else:
            self.control = Pick(field) if field.choices or isinstance(field.value, bool) else Box(field)

    def compose(self) -> ComposeResult:
        yield Static(plain(self.field.label), classes="label")
        yield self.control
        yield self.remark

    def restyle(self, field: Field) -> None:
        """Take another label, help or remark, and leave the control as it is."""
        old = self.field
        self.field = field
        self.set_class(field.apart, "apart")
        self.set_class(bool(field.remark), "remarked")
        if field.remark != old.remark:
            self.remark.update(plain(field.remark))
        if field.label != old.label:
            self.query_one(".label", Static).update(plain(field.label))

    def on_descendant_focus(self) -> None:
        self.add_class("current")

    def on_descendant_blur(self) -> None:
        self.remove_class("current")

    @property
    def value(self) -> Any:
        return self.control.value
