"""The wizard's screen. It shows the rows that `questions` makes, and hands back each answer."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList, Static

from roctui.analyses import CATALOGUE
from roctui.errors import ExpectedError, InputError, Remedy
from roctui.tui.dialogs import Options, plain
from roctui.tui.forms import STEPS, ThreeSteps
from roctui.tui.jobs import in_thread
from roctui.tui.rows import Changed, Field, Row
from roctui.tui.wizard import checks, obvious, questions
from roctui.tui.wizard.answers import answer
from roctui.tui.wizard.draft import Draft
from roctui.tui.wizard.picture import picture

DIRECTION = "Who is a case, and are its values higher or lower? Medians are shown."
DIRECTION_OF_CLASSES = "In what order are the classes, and do values rise or fall along it?"
DIRECTION_OF_EVENTS = "Which status is the event, and do higher or lower values predict it?"
PAUSE_SECONDS = 0.05  # how long the keys must rest before the subjects are counted
REMEDY_KEYS = ("F2", "F3", "F4", "F5")  # a letter would go into a text box


class Wizard(ThreeSteps[dict[str, Any] | Remedy]):
    """Answers the analysis's parameters, or a remedy that names another analysis.

    Given an `error`, it opens at the field to correct.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key.lower(), f"remedy({index})") for index, key in enumerate(REMEDY_KEYS)
    ]

    def __init__(self, draft: Draft, title: str = "", error: ExpectedError | None = None) -> None:
        listing = CATALOGUE[draft.name]
        super().__init__(title or f"{listing.title}: {listing.question[0].lower()}{listing.question[1:]}")
        self.draft = draft
        self.error = error
        self.more = draft.has_rare_answers
        self.medians: dict[str, str] = {}
        self.remedies: Sequence[Remedy] = ()
        self.help_topic = listing.help_page
        self.finish = "Run"
        first = checks.step_of(draft, getattr(error, "field", None)) if error else checks.first_unanswered_step(draft)
        self.step = next(step for step in self.steps if step >= first)

    @property
    def steps(self) -> tuple[int, ...]:
        asked = (1, 2) if self.draft.layout.reads_data else (2,)
        return (0, *asked) if len(self.draft.layouts) > 1 else asked

    @property
    def step_names(self) -> Sequence[str]:
        has_direction = self.draft.is_asked("lower") and (self.draft.ranked or not self.draft.markers)
        return STEPS if has_direction else (*STEPS[:2], "Options")

    def foot(self) -> ComposeResult:
        yield Static(id="counts")
        yield from super().foot()
        yield Static(id="remedies")

    async def begin(self) -> None:
        await self.show_step(self.step)
        if self.error:
            await self.correct(self.error)

    def fields(self) -> list[Field]:
        if self.step == 1:
            return list(questions.variables(self.draft))
        return list(questions.details(self.draft, self.more, self.medians))

    def rows(self, step: int) -> Iterable[Widget]:
        self.medians = {}
        self.draft.compute_columns()
        if step == 2:
            obvious.fill_in(self.draft)
        self.count()
        if step == 1:
            return [*map(Row, self.fields()), Static(picture(self.draft), id="picture")]
        if step == 2:
            intro = (
                [Static(self._direction_question, classes="intro")] if questions.has_direction_rows(self.draft) else []
            )
            return [*intro, *map(Row, self.fields())]
        layouts = self.draft.layouts
        width = max(len(layout.title) for layout in layouts) + 2
        options = Options(*(Content.assemble(each.title.ljust(width), (each.description, "dim")) for each in layouts))
        options.highlighted = layouts.index(self.draft.layout)
        question = Static(self.draft.kind.layout_question, classes="intro")
        return [question, options, Static(self._explained(), id="picture")]

    @property
    def _direction_question(self) -> str:
        if questions.is_followed(self.draft):
            return DIRECTION_OF_EVENTS
        return DIRECTION if questions.is_binary(self.draft) else DIRECTION_OF_CLASSES

    def _explained(self) -> Content:
        return Content.styled(f"{self.draft.layout.explanation}\n\n", "dim") + picture(self.draft)

    def first_field(self) -> str:
        """The first that lacks an answer, or else the first direction."""
        if self.step != 2:
            return ""
        fields = self.fields()
        unanswered = [f.name for f in fields if f.name.partition(":")[0] in ("case", "order") and not f.value]
        directions = [f.name for f in fields if f.name.startswith("lower:")]
        return next(iter([*unanswered, *directions]), "")

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if self.step == 0:
            self.draft.choose(self.draft.layouts[event.option_index].name)
            self.query_one("#picture", Static).update(self._explained())

    async def on_option_list_option_selected(self) -> None:
        await self.action_accept()

    async def on_changed(self, event: Changed) -> None:
        if event.field.name == questions.MORE:
            self.more = event.value
        else:
            answer(self.draft, event.field.name, event.value)
        await self._show_answers()

    async def _show_answers(self) -> None:
        await self.update_rows(self.fields())
        if self.step == 1:
            self.query_one("#picture", Static).update(picture(self.draft))
        self.count()

    def leave(self, step: int) -> None:
        if step == 1:
            checks.require_variables(self.draft)
        elif step == 2:
            checks.require_details(self.draft)
            self.answer(self.draft.analysis().parameters())

    async def correct(self, error: ExpectedError) -> None:
        worded = checks.form_error(self.draft, error)
        self.more |= checks.names_a_rare_field(self.draft, error)
        step = checks.step_of(self.draft, worded.field)
        if worded.field and step != self.step and step in self.steps:
            await self.show_step(step)
        if self.step:
            await self.update_rows(self.fields())
        self.refuse(worded)
        self._offer(worded.remedies)

    def _offer(self, remedies: Sequence[Remedy]) -> None:
        if not (remedies or self.remedies):
            return  # any change of a line lays the whole form out again
        self.remedies = remedies[: len(REMEDY_KEYS)]
        keys = [
            Content.assemble((key, "bold $text-accent"), " ", plain(remedy.label))
            for key, remedy in zip(REMEDY_KEYS, self.remedies, strict=False)
        ]
        for line in self.query("#remedies").results(Static):
            line.update(Content("   ").join(keys))
            line.display = bool(keys)

    async def action_remedy(self, index: int) -> None:
        if index >= len(self.remedies):
            return
        remedy = self.remedies[index]
        if remedy.analysis or remedy.preparation:
            self.answer(remedy)
            return
        self.draft.remedy(remedy.parameters)
        self.remove_class("refused")
        await self._show_answers()

    def count(self) -> None:
        self._offer(())
        counts = self.query_one("#counts", Static)
        counts.display = self.step == 2 and self.draft.layout.reads_data
        if counts.display:
            self._count()

    @work(group="counts", exclusive=True)
    async def _count(self) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        draft = self.draft
        parameters = draft.parameters()
        try:
            checks.require_details(draft)
            words = plain(await in_thread(lambda: draft.describe(parameters)))
        except InputError as error:
            worded = checks.form_error(draft, error)
            words = plain(worded).stylize("$text-warning")
            self._offer(worded.remedies)
        for counts in self.query("#counts").results(Static):
            if counts.content != words:
                counts.update(words)
        if questions.has_direction_rows(draft):
            await self._show_medians(parameters)

    async def _show_medians(self, parameters: dict[str, Any]) -> None:
        markers = self.draft.ranked
        states = self.draft.states
        self.medians = await in_thread(lambda: self.draft.medians(parameters, markers, states))
        if self.step == 2:
            fields = {field.name: field for field in self.fields()}
            for row in self.query(Row):
                if row.field.name.startswith("lower:") and row.field.name in fields:
                    row.restyle(fields[row.field.name])
