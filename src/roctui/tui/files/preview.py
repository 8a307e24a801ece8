"""The import preview: how a file is being read, what that gives, and the means to change it."""

import asyncio
import dataclasses
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import pandas as pd
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from roctui.data.answering import CellAnswers, CellQuestion
from roctui.data.reading import Ambiguous, Imported, ReadOptions, options_for, read_data
from roctui.data.reading.options import CHOICES
from roctui.data.sheet import entry, storage
from roctui.errors import InputError
from roctui.findings.words import capitalised, counted, printable
from roctui.tui.dialogs import plain
from roctui.tui.forms import RowDialog
from roctui.tui.jobs import Cancelled, in_thread
from roctui.tui.rows import Box, Field, Pick, Row
from roctui.tui.sheet.face import sheet_face

FACE = sheet_face([Field(option.name, option.metadata["label"], "") for option in dataclasses.fields(ReadOptions)])

_CELL_WIDTH = 16
_DIGITS_SHOWN = 7
_ROWS_JUDGED = 1000
_REMEDY_KEYS = ("F2", "F3", "F4")
_SKIP_KEY = "F5"


@dataclasses.dataclass(frozen=True)
class ImportSettings:
    options: ReadOptions
    answers: CellAnswers


class Preview(RowDialog[ImportSettings]):
    """A field left on "auto" shows what the reader made of it. `problem` is why the file did not simply open.

    Under the fields it asks, one at a time, what an analysis would ask about the cells.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key.lower(), f"remedy({index})") for index, key in enumerate(_REMEDY_KEYS)),
        Binding(_SKIP_KEY.lower(), "skip"),
    ]
    DEFAULT_CSS = """
    Preview #box { height: 30; }
    Preview #question { max-height: 3; color: $text-warning; text-style: bold; }
    Preview #reading { max-height: 4; margin-top: 1; }
    Preview #doubt { max-height: 5; color: $text-warning; }
    Preview #sample { height: 1fr; text-wrap: nowrap; text-overflow: clip; }
    Preview #box > Hints { height: 1; padding: 0; }
    """
    hints = (("Enter", "Open"), ("F1", "Help"), ("Esc", "Cancel"))
    help_topic = "data#the-import-preview"

    def __init__(
        self, source: str, options: ReadOptions | None, problem: InputError | None, *, asks_about_cells: bool = True
    ) -> None:
        super().__init__(f"Import {Path(source).name}", classes="wide")
        self.source = source
        self.problem = problem
        self.applicable = options_for(source)
        self.given = {
            name: "" if value is None else str(value) for name, value in vars(options or ReadOptions()).items()
        }
        self.choices: dict[str, Sequence[str]] = dict(CHOICES)
        if isinstance(problem, Ambiguous) and problem.field:
            self.given[problem.field] = problem.choices[0]
            if problem.field == "sheet":
                self.choices["sheet"] = problem.choices
        self.imported: Imported | None = None
        self.reading = Static(id="reading")
        self.sample = Static(id="sample")
        self.asks_about_cells = asks_about_cells
        self.cell_answers = CellAnswers()
        self.cell_question: CellQuestion | None = None
        self.doubt = Static(id="doubt")

    def body(self) -> ComposeResult:
        if isinstance(self.problem, Ambiguous):
            yield Static(plain(FACE.word(self.problem.cause)), id="question")
        for field in dataclasses.fields(ReadOptions):
            if field.name in self.applicable:
                choices = ["", *self.choices[field.name]] if field.name in self.choices else []
                label = field.metadata["label"]
                help = f"{capitalised(field.metadata['help'])}."
                yield Row(Field(field.name, label, self.given[field.name], choices, help, placeholder="auto"))
        yield self.reading
        yield self.doubt
        yield self.sample
        yield from self.foot()

    def on_mount(self) -> None:
        asked = [row.control for row in self.query(Row) if self.problem and row.field.name == self.problem.field]
        self.set_focus(next(iter([*asked, *self.focus_chain]), None))
        self.on_changed()

    def on_changed(self) -> None:
        self.run_worker(self._read, group="counts", exclusive=True)  # type: ignore[arg-type]

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(**{name: value for name, value in self.values.items() if value.strip()})

    async def accept(self) -> None:
        self.answer(ImportSettings(self.options, self.cell_answers))

    def refuse(self, error: InputError) -> None:
        super().refuse(InputError(error.worded(FACE), field=error.field))

    async def action_remedy(self, index: int) -> None:
        if self.cell_question and index < len(self.cell_question.remedies):
            self.cell_answers = self.cell_answers.taking(self.cell_question.remedies[index])
            await self._ask_about_cells()

    async def action_skip(self) -> None:
        if self.cell_question:
            self.cell_answers = self.cell_answers.skipping(self.cell_question.column)
            await self._ask_about_cells()

    async def _ask_about_cells(self) -> None:
        self.cell_question = None
        if self.asks_about_cells and (imported := self.imported):
            self.cell_question = await in_thread(lambda: self.cell_answers.next_question(imported.frame))
        self.doubt.display = self.cell_question is not None
        if self.cell_question:
            self.doubt.update(_with_keys(self.cell_question))
        self.call_after_refresh(self._draw)

    async def _read(self) -> None:
        superseded = threading.Event()

        def progress(_: float) -> None:
            if superseded.is_set():
                raise Cancelled

        self.imported = None
        self.cell_answers = CellAnswers()  # they were about other cells
        await self._ask_about_cells()
        self.reading.update("Reading…")
        try:
            await asyncio.sleep(0.1)  # a number is typed a digit at a time
            options = self.options
            self.imported = await in_thread(lambda: read_data(self.source, options, progress))
        except InputError as error:
            self.reading.update(plain(f"✗ {error.worded(FACE)}").stylize("$text-error"))
        else:
            self._show_understood(self.imported)
        finally:
            superseded.set()
        await self._ask_about_cells()

    def _show_understood(self, imported: Imported) -> None:
        for row in self.query(Row):
            value = getattr(imported.understood, row.field.name)
            automatic = "auto" if row.value or value is None else printable(f"auto: {value}")
            if isinstance(row.control, Pick):
                row.control.names[0] = automatic
                row.control.refresh()
            elif isinstance(row.control, Box):
                row.control.placeholder = automatic
        frame = imported.frame
        size = Content.styled(f"{counted(len(frame), 'row')} of {counted(frame.shape[1], 'column')}. ", "bold")
        has_listed_sheets = isinstance(self.problem, Ambiguous) and self.problem.field == "sheet"
        is_one_of_several = len(imported.sheets) > 1 and not has_listed_sheets
        sheets = [f"Sheets: {', '.join(imported.sheets)}."] if is_one_of_several else []
        notes = map(FACE.word, imported.notes)
        self.reading.update(size + plain(" ".join(map(printable, [*notes, *sheets]))))
        self.call_after_refresh(self._draw)

    def _draw(self) -> None:
        self.sample.update(_sample(self.imported.frame, *self.sample.size) if self.imported else "")


def _with_keys(question: CellQuestion) -> Content:
    labels = dict(zip(_REMEDY_KEYS, (remedy.label for remedy in question.remedies), strict=False))
    labels[_SKIP_KEY] = "Skip this column"
    keys = [Content.assemble((key, "bold $text-accent"), " ", plain(label)) for key, label in labels.items()]
    return plain(question.cause) + "\n" + Content("   ").join(keys)


def _shown(value: float | str) -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return ""
    return f"{value:.0f}" if 10**_DIGITS_SHOWN <= abs(value) < 1e15 else f"{value + 0.0:.{_DIGITS_SHOWN}g}"


def _sample(frame: pd.DataFrame, width: int, height: int) -> Content:
    """The names, the kinds, and the first and last rows: a title or a footnote that slipped in shows there."""
    room = max(height - 2, 3)
    rows: list[int | None] = list(range(len(frame))) if len(frame) <= room else [*range(room - 2), None, -1]
    lines = [Content()] * (len(rows) + 2)
    for name, column in frame.iloc[:, : width // 3 + 1].items():
        is_number = entry.kind_of(storage.cells_of(column.iloc[:_ROWS_JUDGED])) == "number"
        values = ["…" if row is None else _shown(column.iloc[row]) for row in rows]
        texts = [plain(printable(text)) for text in (name, "number" if is_number else "text", *values)]
        size = min(max(text.cell_length for text in texts), _CELL_WIDTH)
        if lines[0].cell_length + size > width:  # part of a number would read as another
            lines[0] += "›"
            break
        styles = {0: "bold", 1: "dim"}
        for number, text in enumerate(texts):
            cell = text.truncate(size, ellipsis=True).stylize(styles.get(number, ""))
            padding = size - cell.cell_length
            lines[number] += (cell.pad_left(padding) if is_number else cell.pad_right(padding)) + "  "
    return Content("\n").join(lines)
