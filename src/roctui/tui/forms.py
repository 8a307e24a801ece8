"""Dialogs made of rows: a plain form, and the frame of the three steps."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, ClassVar, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from roctui.errors import InputError
from roctui.tui.dialogs import Dialog, plain
from roctui.tui.hints import Hint, Hints
from roctui.tui.rows import Box, Changed, Field, Pick, Row, Several

T = TypeVar("T")
STEPS = ("Sample", "Variables", "Direction")


def _can_stay(row: Row, field: Field, has_focus: bool) -> bool:
    """Whether a row's control can show `field`. A text box that is being typed in always can, so it loses no key."""
    if has_focus and isinstance(row.control, Box):
        return True
    old = row.field
    is_same_control = (type(old.value), old.choices, old.names) == (type(field.value), field.choices, field.names)
    return is_same_control and (has_focus or row.value == field.value)


class RowList(VerticalScroll, can_focus=False, inherit_bindings=False):
    """Scrolls to follow the focus, and leaves the arrow keys to the form."""


class RowDialog(Dialog[T]):
    """Up and down move between rows, Enter calls `accept`, and an `InputError` puts the cursor on its field."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "app.focus_next"),
        Binding("up,k", "app.focus_previous"),
        Binding("enter", "accept", priority=True),
    ]

    async def accept(self) -> None:
        raise NotImplementedError

    @property
    def focus_chain(self) -> list[Widget]:
        """In the order written. Textual's goes by position, which new rows do not have yet."""
        able = set(super().focus_chain)
        return [widget for widget in self.walk_children(Widget) if widget in able]

    @property
    def values(self) -> dict[str, Any]:
        """What the rows in view hold, by field name."""
        return {row.field.name: row.value for row in self.query(Row)}

    async def action_accept(self) -> None:
        try:
            await self.accept()
        except InputError as error:
            await self.correct(error)

    async def correct(self, error: InputError) -> None:
        """Make the field to correct one of the rows in view, if it is not, and refuse."""
        self.refuse(error)

    async def update_rows(self, fields: Sequence[Field]) -> None:
        """Show `fields`. A row whose choices are as they were stays as it is, cursor and all."""
        holder = self.query_one(RowList)
        had_focus = next((row.field.name for row in holder.query(Row) if row.control is self.focused), "")
        old = {row.field.name: row for row in holder.query(Row)}
        rows = []
        for field in fields:
            row = old.get(field.name)
            if row and _can_stay(row, field, field.name == had_focus):
                row.restyle(field)
                rows.append(row)
            else:
                rows.append(Row(field))
        if rows == list(old.values()):
            return
        async with holder.batch():
            await holder.mount_all(
                [row for row in rows if row not in holder.children], before=holder.query(Row).first()
            )
            self.set_focus(next((row.control for row in rows if row.field.name == had_focus), self.focused))
            await holder.remove_children([row for row in old.values() if row not in rows])
            for earlier, row in pairwise(rows):
                holder.move_child(row, after=earlier)

    def refuse(self, error: InputError) -> None:
        for row in self.query(Row):
            if error.field in (row.field.name, row.field.name.partition(":")[0]):
                self.set_focus(row.control)
                break
        self.query_one("#problem", Static).update(plain(f"✗ {error}"))
        self.add_class("refused")

    @on(Changed)
    def _forget_problem(self) -> None:
        self.remove_class("refused")

    def foot(self) -> ComposeResult:
        yield Static(id="problem")
        yield Static(id="help")

    def on_descendant_focus(self) -> None:
        row = self.focused.parent if self.focused else None
        self.query_one("#help", Static).update(plain(row.field.help if isinstance(row, Row) else ""))
        self.show_hints()

    def show_hints(self) -> None:
        keys: list[Hint] = []
        if isinstance(self.focused, Several):
            keys = [("←→↑↓", "Move"), ("Space", "Tick"), ("/", "Search"), ("*", "All/none")]
        elif isinstance(self.focused, Pick):
            keys = [("←→", "Change")]
            if not self.focused.all_fit:
                keys.append(("Space", "List"))
        if len(self.focus_chain) > 1:
            keys.append(("Tab" if isinstance(self.focused, Several) else "↑↓", "Field"))
        self.query_one(Hints).show([self.hints[0], *keys, *self.hints[1:]])


class Form(RowDialog[T]):
    """Asks for `fields`. Answers what `accept` makes of their values; it may raise `InputError(field=...)`."""

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        accept: Callable[[dict[str, Any]], T],
        *,
        intro: str = "",
        help_topic: str = "keys",
    ) -> None:
        super().__init__(title)
        self.fields = fields
        self._accept = accept
        self.intro = intro
        self.help_topic = help_topic

    def body(self) -> ComposeResult:
        if self.intro:
            yield Static(plain(self.intro), classes="intro")
        yield RowList(*map(self.row_for, self.fields), classes="fitted")
        yield from self.foot()

    def row_for(self, field: Field) -> Row:
        return Row(field)

    async def accept(self) -> None:
        self.answer(self._accept(self.values))


class ThreeSteps(RowDialog[T]):
    """Sample, Variables, Direction. Enter goes on and Esc goes back.

    A subclass writes `rows`, which builds a step, and `leave`, which takes its `values` or raises `InputError`.
    On leaving the last step it calls `answer`.
    """

    DEFAULT_CLASSES = "steps"
    step = 0
    finish = "Finish"  # what Enter does on the last step

    @property
    def steps(self) -> tuple[int, ...]:
        """Those that are asked."""
        return (0, 1, 2)

    @property
    def step_names(self) -> Sequence[str]:
        return STEPS

    def rows(self, step: int) -> Iterable[Widget]:
        raise NotImplementedError

    def leave(self, step: int) -> None:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield Static(id="steps")
        yield RowList()
        yield from self.foot()

    async def on_mount(self) -> None:
        await self.begin()

    async def begin(self) -> None:
        await self.show_step(self.step)

    def first_field(self) -> str:
        """Where the cursor starts in the step just built, if not at the top."""
        return ""

    async def show_step(self, step: int, focus: str = "") -> None:
        """Build a step afresh, with the cursor on the field called `focus` or else on the first."""
        self.step = step
        onward = self.finish if step == 2 else "Next"
        back = "Cancel" if step == self.steps[0] else "Back"
        self.hints = (("Enter", onward), ("F1", "Help"), ("Esc", back))
        names = (
            Content.styled(f" {index + 1} {name} ", "bold reverse $text-primary" if index == step else "dim")
            for index, name in enumerate(self.step_names)
        )
        heading = self.query_one("#steps", Static)
        heading.update(Content.styled(" ── ", "dim").join(names))
        heading.display = step != 2 or 1 in self.steps
        self.remove_class("refused")
        holder = self.query_one(RowList)
        async with holder.batch():
            self.set_focus(None)
            await holder.remove_children()
            await holder.mount_all(list(self.rows(step)))
        focus = focus or self.first_field()
        wanted = [row.control for row in self.query(Row) if row.field.name == focus]
        self.set_focus(next(iter([*wanted, *self.focus_chain]), None))
        self.show_hints()

    async def accept(self) -> None:
        self.leave(self.step)
        if self.step < 2:
            await self.show_step(self.steps[self.steps.index(self.step) + 1])

    async def action_back(self) -> None:  # type: ignore[override]
        if self.step != self.steps[0]:
            await self.show_step(self.steps[self.steps.index(self.step) - 1])
        else:
            self.answer(None)
