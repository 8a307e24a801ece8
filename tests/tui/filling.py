"""Fills in an open wizard by keys alone, so that it runs a wanted analysis."""

from roctui.analyses.core.declaration import options_of
from roctui.analyses.core.layouts import names
from roctui.tui.rows import Pick, Row, Several
from roctui.tui.wizard import obvious, questions
from roctui.tui.wizard.draft import Draft
from roctui.tui.wizard.screen import Wizard


async def fill_in(user, analysis):
    """What each row should hold is read from a second draft, made from the wanted parameters."""
    wizard = user.app.screen
    assert isinstance(wizard, Wizard)
    wanted = Draft(analysis.name, user.app.memory if user.app.has_project else None, analysis.parameters())
    obvious.fill_in(wanted)
    while wizard.step != wizard.steps[0]:
        await user.press("escape")
    if wizard.step == 0:
        while wizard.draft.layout != wanted.layout:
            await user.press("down")
        await user.press("enter")
    if wizard.step == 1:
        # Single columns come first, since a column that one of them holds cannot be ticked.
        fields = sorted(questions.variables(wanted), key=lambda field: isinstance(field.value, tuple))
        await answer_rows(user, fields)
        for field, option in options_of(type(analysis)).items():
            if option.role:
                assert wizard.draft.columns_of(field) == wanted.columns_of(field)
        await user.press("enter")
    await answer_rows(user, questions.details(wanted, more=wanted.has_rare_answers))
    await user.press("enter")


async def answer_rows(user, fields):
    for field in fields:
        rows = {row.field.name: row for row in user.app.screen.query(Row)}
        if rows[field.name].value == field.value:
            continue
        control = rows[field.name].control
        chain = user.app.screen.focus_chain
        await user.press(*["tab"] * ((chain.index(control) - chain.index(user.app.focused)) % len(chain)))
        if isinstance(control, Several):
            await tick(user, control, names(field.value))
        elif isinstance(control, Pick):
            await user.press(*["right"] * ((control.values.index(field.value) - control.index) % len(control.values)))
        else:
            await user.press("end", "ctrl+u", *field.value)


async def tick(user, control, wanted):
    if set(control.value) & set(control.field.choices):
        await user.press("*")
    choices = list(control.field.choices)
    for choice in wanted:
        await user.press(*["right"] * ((choices.index(choice) - control.index) % len(choices)), "space")
