"""A form that makes an edit of the sheet."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from roctui.data.sheet.edit import Edit
from roctui.errors import InputError
from roctui.tui.dialogs import Notice
from roctui.tui.forms import Form
from roctui.tui.host import Host
from roctui.tui.rows import Field, Row
from roctui.tui.sheet.edited import EditedPane
from roctui.tui.sheet.long_box import LongRow

Values = dict[str, Any]
MakeEdit = Callable[[Values], Edit]
_LONG_FIELDS: Collection[str] = ("derive", "where")


class EditForm(Form[Edit]):
    """Stays open until its edit has been made, so that a refusal can be corrected in place."""

    def __init__(
        self,
        pane: EditedPane,
        title: str,
        fields: Sequence[Field],
        make: MakeEdit,
        intro: str,
        topic: str,
        focus: str = "",
    ) -> None:
        super().__init__(title, fields, make, intro=intro, help_topic=topic)
        self.pane = pane
        self.make = make
        self.first_field = focus

    def row_for(self, field: Field) -> Row:
        return LongRow(field) if field.name in _LONG_FIELDS else Row(field)

    def on_mount(self) -> None:
        for row in self.query(Row):
            if self.query(LongRow):  # its box takes the room that short labels leave
                row.query_one(".label").styles.width = max(len(field.label) for field in self.fields) + 2
            if row.field.name == self.first_field:
                row.control.focus()

    async def accept(self) -> None:
        edit = self.make(self.values)

        async def attempt(app: Host) -> None:
            try:
                await self.pane.change(edit, self.fields)
            except InputError as error:
                self.refuse(error)
            else:
                self.answer(edit)

        self.pane.app.perform(attempt)


async def ask_for_edit(
    pane: EditedPane,
    title: str,
    fields: list[Field],
    make: MakeEdit,
    intro: str = "",
    topic: str = "sheet#transforms",
    focus: str = "",
) -> None:
    """Ask for an edit and make it. An account that is too long for the lines under the grid is shown whole.

    `topic` is its page of the manual, and `focus` the field that the cursor starts in.
    """
    before = pane.table
    await pane.app.ask(EditForm(pane, title, fields, make, intro, topic, focus))
    if pane.table is not before and not pane.shows_whole_message:
        await pane.app.ask(Notice(title, pane.message))
