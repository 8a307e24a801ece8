"""What a step needs before the wizard goes on, and which step and field a refusal belongs to."""

from roctui.analyses.core.layouts import names
from roctui.errors import ExpectedError, InputError
from roctui.findings.text import Parameter, parts_of
from roctui.findings.words import counted, quoted
from roctui.tui.wizard.draft import Draft
from roctui.tui.wizard.questions import details, in_form_words, is_followed, variables


def first_unanswered_step(draft: Draft) -> int:
    """A proposal needs an answer, and the user's own last answer does not."""
    proposer = draft.proposer
    is_layout_known = draft.layout.reads_data and draft.layout.name in (proposer.last_layout, proposer.own_last_layout)
    if not (draft.is_edit or is_layout_known):
        return 0
    try:
        require_variables(draft)
    except InputError:
        return 1
    for option in draft.variables:
        if not draft.is_edit and draft.columns_of(option.name) != names(proposer.carried.get(option.name)):
            return 1
    return 2


def require_variables(draft: Draft) -> None:
    if "markers" in draft.layout.needs and not draft.columns_of("markers"):
        raise InputError("No marker is ticked.", "Move to one and press Space.", field="markers")
    for field in variables(draft):
        if not field.value and field.name.partition(":")[0] in draft.layout.needs:
            is_ticked = isinstance(field.value, tuple)
            cure = "Tick one with Space." if is_ticked else "Choose a column with the arrows or Space."
            raise InputError(f"{field.label}: nothing is chosen.", cure, field=field.name)
    least = draft.proposer.marker_count(draft.layout).least
    if "markers" in draft.layout.needs and len(draft.markers) < least:
        cure = "Tick another with Space, or go back and choose another layout."
        raise InputError(f"This needs {counted(least, 'marker')}.", cure, field="markers")
    if draft.layout.outcome_for_each_marker and len(set(draft.states)) < len(draft.states):
        cure = "Give each its own, or go back and choose paired samples."
        raise InputError("Two of the samples have the same outcome.", cure, field="outcome")


def require_details(draft: Draft) -> None:
    for field in details(draft, more=False):
        if field.name.startswith("order:") and isinstance(field.value, tuple) and len(field.value) < len(field.choices):
            cause = f"{quoted(field.name.partition(':')[2])} holds text, so its ratings need an order."
            cure = "Tick them all from lowest to highest, or declare a missing code under More options."
            raise InputError(cause, cure, field=field.name)
        if field.name == "case" and not field.value:
            meaning = "the event" if is_followed(draft) else "a case"
            raise InputError(f"Say which value of {quoted(draft.states[0])} marks {meaning}.", field="case")
        if field.name == "control" and field.value == () and len(field.choices) - len(draft.values["case"]) > 1:
            cure = "Rows with any other value are excluded."
            raise InputError("Tick the values that mark a control.", cure, field="control")


def step_of(draft: Draft, field: str | None) -> int:
    name = (field or "").partition(":")[0]
    return 1 if any(option.name == name for option in draft.variables) else 2


def form_error(draft: Draft, error: ExpectedError) -> InputError:
    """The error in a form's words, with those of its remedies that this analysis can take."""
    if not isinstance(error, InputError):
        return InputError(in_form_words(draft, error.words))
    remedies = [
        remedy
        for remedy in error.remedies
        if remedy.analysis or remedy.preparation or remedy.parameters.keys() <= draft.options.keys()
    ]
    # Where every answer is on a key, the keys say all that the cure would.
    has_only_keys = len(remedies) > 1 and len(remedies) == len(error.remedies)
    text = in_form_words(draft, error.cause if has_only_keys else error.words)
    return InputError(text, field=error.field, remedies=remedies)


def names_a_rare_field(draft: Draft, error: ExpectedError) -> bool:
    """Whether the error, or its cure, speaks of a field that is folded away."""
    field = getattr(error, "field", None)
    named = {field or "", *(parameter.field for parameter in parts_of(error.words, Parameter))}
    if len(getattr(error, "remedies", ())) > 1:
        return False
    return any(
        option.rare and not (option.role or option.is_answer) for option in map(draft.options.get, named) if option
    )
