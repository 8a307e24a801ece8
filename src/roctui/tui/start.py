"""The first thing a user sees: open, new, the examples and the recent files."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from roctui.examples import EXAMPLES
from roctui.tui import settings
from roctui.tui.actions import Action
from roctui.tui.dialogs import Options, plain
from roctui.tui.files.opening import open_file
from roctui.tui.menus import all_actions
from roctui.version import __version__

if TYPE_CHECKING:
    from roctui.tui.host import Host

_CURVE = ("│  ⣠⠴⠒⠊⠉⠉", "│⢠⠞⠁     ", "│⡏       ", "└─────────")
_ASCII_CURVE = ("|   .--''", "| .'     ", "|/       ", "+---------")
_WORDS = (
    ("roctui", "bold $text-primary"),
    ("ROC curve analysis in a terminal", "bold"),
    (__version__, "dim"),
    ("", ""),
)


class StartPage(Vertical):
    app: Host
    help_topic = "first-comparison"
    hints = (("Enter", "Choose"), ("Ctrl+P", "Find an action"), ("q", "Quit"))

    def compose(self) -> ComposeResult:
        curve = _ASCII_CURVE if self.app.ascii else _CURVE
        lines = (
            Content.assemble((art.ljust(13), "$text-primary"), words) for art, words in zip(curve, _WORDS, strict=True)
        )
        yield Static(Content("\n").join(lines), id="banner")
        self.items = list(self._items())
        yield Options(*(_option(*item) for item in self.items))

    def _items(self) -> Iterator[tuple[str, str, Action | None]]:
        keyed = {action.key: action for action in all_actions()}
        yield "Open…", "A project, or a CSV, Excel, SPSS, Stata, SAS or R file", keyed.get("ctrl+o")
        yield "New…", "An empty sheet to type or paste into", keyed.get("ctrl+n")
        yield "Without data…", "Plan a study's size, or compare published AUCs", keyed.get("a")
        if recent := settings.recent()[:4]:
            yield "Recent", "", None
            yield from ((Path(file).name, str(Path(file).parent), _opening(file)) for file in recent)
        yield "Simulated examples", "", None
        yield from ((name, description, _opening(f"example:{name}")) for name, description in EXAMPLES.items())

    def on_mount(self) -> None:
        self.query_one(Options).highlighted = 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if action := self.items[event.option_index][2]:
            action.start(self.app)


def _opening(source: str) -> Action:
    return Action("", "", partial(open_file, source=source))


def _option(name: str, detail: str, action: Action | None) -> Option:
    if action is None:
        return Option(Content.styled(f"\n{name}", "bold $text-primary"), disabled=True)
    label = plain(name)
    return Option(label.pad_right(max(2, 18 - label.cell_length)) + plain(detail).stylize("dim"))
