"""Every text field of every form keeps what is typed into it, key by key and pasted."""

import shlex

import pytest
from textual.widgets import Input

from roctui.analyses import CATALOGUE
from roctui.tui.forms import RowDialog, ThreeSteps
from roctui.tui.rows import Box, Row
from roctui.tui.wizard.screen import Wizard

TYPED = "3jk"  # j and k move elsewhere, and a first character can change which rows are asked
PASTED = "q 0.5"


async def try_boxes(user, tried):
    """Types into each text box in view that has not been tried, and puts back what it held. Returns how many."""
    screen = user.app.screen

    def box_called(name):
        return next((row.control for row in screen.query(Row) if row.field.name == name), None)

    names = [row.field.name for row in screen.query(Row) if isinstance(row.control, Box)]
    fresh = [name for name in names if name not in tried]
    for name in fresh:
        tried.add(name)
        before = box_called(name).value
        screen.set_focus(box_called(name))
        user.send("end", "ctrl+u", *TYPED)
        await user.paste(PASTED)
        assert (name, box_called(name).value) == (name, TYPED + PASTED)
        user.send("ctrl+u")
        await user.paste(before)
    return len(fresh)


@pytest.fixture(scope="module")
def shared_fields():
    """The fields that every analysis has are tried in the first that offers them."""
    return set()


@pytest.mark.parametrize("name", CATALOGUE)
async def test_a_wizards_text_fields(drive, name, shared_fields):
    file = shlex.split(CATALOGUE[name].load().example)[0]
    async with drive(file if file.startswith("example:") else None) as user:
        await user.press("a", *name, "enter")
        wizard = user.app.screen
        assert isinstance(wizard, Wizard) and wizard.draft.name == name
        wizard.more = True
        await wizard.show_step(2)
        await user.settle()
        common = {field for field, option in wizard.draft.options.items() if option.rare}
        tried = {row.field.name for row in wizard.query(Row) if row.field.name.partition(":")[0] in shared_fields}
        await try_boxes(user, tried)
        assert tried
        shared_fields |= common


async def test_the_text_fields_of_every_other_form(drive):
    async with drive("example:neonatal") as user:
        await user.press("a", "enter", "enter", "enter", "enter")
        boxes = 0
        for action in user.app.actions:
            if action.menu == "Analyze" or not action.label.endswith("…") or action.blocked(user.app):
                continue
            action.start(user.app)
            await user.settle()
            if isinstance(user.app.screen, RowDialog):
                boxes += await try_boxes(user, set())
                if isinstance(user.app.screen, ThreeSteps):
                    await user.press("enter")
                    boxes += await try_boxes(user, set())
            elif isinstance(user.app.focused, Input):
                await user.press("end", "ctrl+u", *"kj37")
                assert (action.label, user.app.focused.value) == (action.label, "kj37")
                boxes += 1
            while len(user.app.screen_stack) > 1:
                await user.press("escape")
        assert boxes > 15


async def go_to_cutoff_field(user, name):
    await user.press("a", *"cutoff", "enter", "enter", "enter")
    while user.app.focused.field.name != name:
        await user.press("down")


async def test_a_stated_cut_off_is_run_as_typed(drive):
    async with drive("example:cardio") as user:
        await go_to_cutoff_field(user, "at")
        await user.press("3")
        await user.press("7", "enter")
        assert user.app.entry.result.parameters["at"] == ["37"]


async def test_the_search_keeps_every_letter_and_says_when_nothing_matches(drive):
    async with drive("example:neonatal") as user:
        await user.press("a", *"kjq")
        assert "roctui has no analysis for 'kjq'. The nearest is:" in user.screen
        await user.press("ctrl+u", *"nri")
        assert "Predicted risks" in user.screen
        await user.press("escape", "ctrl+p", *"kjq")
        assert "Nothing matches 'kjq'." in user.screen


async def test_a_text_longer_than_its_box_scrolls_with_the_cursor(drive):
    async with drive("example:cardio") as user:
        await go_to_cutoff_field(user, "case_name")
        await user.paste("adults at a high risk of cardiovascular disease, by the criteria of the")
        await user.type(" study")
        assert "criteria of the study" in user.screen and "adults at a" not in user.screen
        await user.press("home")
        assert "adults at a" in user.screen
