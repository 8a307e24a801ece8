"""The rows of the second and third steps."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

from roctui.analyses.core.declaration import face_of
from roctui.analyses.core.fields import Option
from roctui.analyses.core.layouts import names
from roctui.analyses.core.roles import COVARIATE, GROUP, VERIFIED_BY
from roctui.data import cells
from roctui.data.outcome import REST
from roctui.data.propose import MOST_LABELS, rating_order
from roctui.findings import rounding
from roctui.findings.text import Words
from roctui.findings.words import capitalised, join_values, listed
from roctui.tui.rows import Field
from roctui.tui.wizard.draft import Draft

MORE = "more"
MOST_INTERACTING = 8  # covariates whose pairs are offered
LOWER_AMONG_MANY = "lower among many"
MOST_DIRECTION_ROWS = 8
CODED = "coded column"
_DIRECTION = "Say which from what you know of the test. The data never choose it."
_CONTROL_TITLE = "… of a control"
_CLASS_NAMES = ("case_name", "control_name")
_NAMES_IN_FOLLOW_UP = {
    "case_name": ("The event is called", "What a paper calls the event, such as 'relapse'."),
    "control_name": ("Its absence is called", "What a paper calls being free of the event, such as 'remission'."),
}
_OWN_ROWS = ("lower", "order", "case", "control")  # asked beside the columns that they describe


def _help(draft: Draft, option: Option) -> str:
    return option.hint or f"{capitalised(in_form_words(draft, option.help))}."


def variables(draft: Draft) -> Iterator[Field]:
    previous: Option | None = None
    for option in draft.variables:
        if option.role == VERIFIED_BY and not (draft.values[option.name] or _lacks_some_outcomes(draft)):
            continue
        starts_group = previous is not None and (
            draft.is_ticked(previous) or draft.is_ticked(option) or previous.rare != option.rare
        )
        field = Field(option.name, option.label, help=_help(draft, option), apart=starts_group)
        yield from _variable(draft, option, field)
        previous = option


def _lacks_some_outcomes(draft: Draft) -> bool:
    """Only then can some subjects be unverified."""
    for column in draft.states:
        labels = draft.labels(column)
        if draft.frame[column].isna().any() or (labels is not None and (labels.codes < 0).any()):
            return True
    return False


def _variable(draft: Draft, option: Option, field: Field) -> Iterator[Field]:
    chosen = names(draft.values[option.name])
    columns = list(draft.profiles)
    if draft.is_ticked(option):
        taken = draft.taken_from(option)
        yield replace(field, value=tuple(chosen), choices=[column for column in columns if column not in taken])
        return
    is_state = option.role is not None and option.role.is_state
    if is_state or option.role == GROUP:
        columns.sort(key=lambda column: draft.profiles[column].distinct > MOST_LABELS)
    if is_state and draft.layout.outcome_for_each_marker:
        for marker, outcome in draft.pairs.items():
            others = [column for column in columns if column != marker]
            yield Field(f"{option.name}:{marker}", f"Outcome of {marker}", outcome, ["", *others], field.help)
        return
    optional = option.name not in draft.layout.needs
    choices = ["", *columns] if optional or not chosen else columns
    yield replace(field, value=next(iter(chosen), ""), choices=choices, placeholder="none" if optional else "choose")


def details(draft: Draft, more: bool, medians: Mapping[str, str] | None = None) -> Iterator[Field]:
    """The case value, the directions, and then the analysis's options. The rare ones come only with `more`."""
    options = sorted((option for option in draft.options.values() if _has_plain_row(draft, option)), key=_place)
    censored = [field for option in options if option.name == "censored" for field in _option(draft, option)]
    options = [option for option in options if option.name != "censored"]
    about_the_classes = [*_case_values(draft), *censored, *_directions(draft, medians or {})]
    yield from about_the_classes
    rare = [option for option in options if option.rare and not option.is_answer]
    usual = [field for option in options if option not in rare for field in _option(draft, option)]
    if rare:
        text = f"Less often needed: {listed((option.label.partition(',')[0].lower() for option in rare), most=5)}."
        usual.append(Field(MORE, "More options", more, help=text, names=("hide", "show")))
    for index, field in enumerate(sorted(usual, key=_part_of)):
        yield replace(field, apart=index == 0 and bool(about_the_classes))
    if more:
        for option in rare:
            if not option.is_standing:
                yield from _option(draft, option)
        yield from _interactions(draft)
        yield from _codes(draft, [option for option in rare if option.is_standing])
    yield from _lower_among_many(draft)


def _place(option: Option) -> int:
    """Values of the outcome come first, then the method and its options, who is analysed, and the classes' names."""
    if option.name in _CLASS_NAMES:
        return 4
    if option.describes_state:
        return 0
    if option.selects:
        return 3
    return 1 if option.name == "method" else 2


def coded_column(draft: Draft) -> str:
    if draft.coded_column:
        return draft.coded_column
    used = [column for option in draft.variables for column in draft.columns_of(option.name)]
    return next(iter([*used, *draft.profiles]))


def _codes(draft: Draft, options: list[Option]) -> Iterator[Field]:
    """A column to pick, and then a row for each thing that can be declared of it."""
    if not options:
        return
    column = coded_column(draft)
    declared = list(dict.fromkeys(name for option in options for name in draft.values[option.name]))
    text = "The column that the rows below describe."
    remark = f"declared for {listed(declared, most=4)}" if declared else ""
    yield Field(CODED, "Codes and name of", column, list(draft.profiles), text, apart=True, remark=remark)
    for option in options:
        yield _mapping_row(draft, option, column, f"  {option.label}")


def _mapping_row(draft: Draft, option: Option, column: str, label: str) -> Field:
    texts = draft.values[option.name].get(column, ())
    typed = ", ".join(texts) if option.is_prose else "; ".join(texts)
    text = capitalised(in_form_words(draft, option.help)).partition(", as ")[0]
    return Field(
        f"{option.name}:{column}",
        label,
        typed,
        help=f"{text}." if option.is_prose else f"{text}. Put ; between several.",
    )


def _part_of(field: Field) -> float:
    """Sorts the first parts of all fields before their second, so that each published area stands by its error."""
    part = field.name.partition(":")[2]
    return int(part) if part.isdecimal() else math.inf


def _has_plain_row(draft: Draft, option: Option) -> bool:
    if option.role or option.name in _OWN_ROWS or option.name in draft.layout.sets:
        return False
    if option.is_answer and not draft.values[option.name]:
        return False
    least = 3 if option.among == "curves" else 1  # of two curves there is nothing to pick
    if option.among and len(draft.among(option)) < least and not draft.values[option.name]:
        return False
    return draft.is_asked(option.name) and (option.selects or not draft.only_selection)


def _interactions(draft: Draft) -> Iterator[Field]:
    for option in draft.variables:
        covariates = draft.columns_of(option.name)
        if option.role == COVARIATE and len(covariates) > 1:
            pairs = [":".join(pair) for pair in combinations(covariates[:MOST_INTERACTING], 2)]
            chosen = tuple(term for term in draft.values[option.name] if term not in draft.profiles)
            text = "Let the effect of one covariate depend on another."
            yield Field("interactions", "Interactions", chosen, list(dict.fromkeys([*pairs, *chosen])), text)


def is_one_marker(draft: Draft) -> bool:
    """Whether the columns that have a direction hold one marker between them, as cases beside controls do."""
    return not draft.is_asked("markers")


def is_binary(draft: Draft) -> bool:
    """Whether the outcome has cases and controls, and not several classes."""
    return "case" in draft.options or "control" not in draft.options


def is_followed(draft: Draft) -> bool:
    """Whether the outcome is an event in time, so that the questions speak of events and not of cases."""
    return "time" in draft.layout.needs


def has_direction_rows(draft: Draft) -> bool:
    """Many markers share one row of ticks, which would otherwise push the options off the screen."""
    return draft.is_asked("lower") and 0 < len(draft.ranked) <= MOST_DIRECTION_ROWS


def _lower_among_many(draft: Draft) -> Iterator[Field]:
    if draft.is_asked("lower") and len(draft.ranked) > MOST_DIRECTION_ROWS:
        lower = tuple(marker for marker in draft.ranked if marker in draft.values["lower"])
        text = f"Tick each marker that is lower {_in_whom(draft)}. The data never choose the direction."
        yield Field(LOWER_AMONG_MANY, f"Lower {_in_whom(draft)}", lower, draft.ranked, text, apart=True)


def _directions(draft: Draft, medians: Mapping[str, str]) -> Iterator[Field]:
    markers = draft.ranked
    ratings = draft.ratings if draft.is_asked("order") else {}
    is_one = is_one_marker(draft)
    asks_each = has_direction_rows(draft)
    for marker in markers[:1] if is_one else markers:
        if labels := ratings.get(marker):
            yield _order_row(draft, marker, labels)
        if asks_each:
            lower = any(name in draft.values["lower"] for name in (markers if is_one else [marker]))
            label = "Direction" if is_one else f"{marker} {_in_whom(draft)}"
            remark = medians.get(marker, " ")
            yield Field(f"lower:{marker}", label, lower, help=_DIRECTION, names=("higher", "lower"), remark=remark)


def _in_whom(draft: Draft) -> str:
    if is_followed(draft):
        return "at high risk"
    return "in cases" if is_binary(draft) else "in later classes"


def _classes(draft: Draft) -> Iterator[Field]:
    """An outcome of several classes has no case value, but may have an order and a class of controls."""
    labels = draft.labels(draft.states[0]) if draft.is_asked("control") else None
    if labels is None:
        return
    option = draft.options["control"]
    control = next((name for name in labels.names if name in names(draft.values["control"])), "")
    yield Field("control", option.label, control, ["", *labels.names], _help(draft, option))
    if not draft.profiles[labels.column].numeric and not control:
        yield _order_row(draft, labels.column, labels.names)


def _order_row(draft: Draft, column: str, labels: list[str]) -> Field:
    known = {cells.label_key(label): label for label in labels}
    keys = map(cells.label_key, draft.values["order"].get(column, ()))
    order = tuple(known[key] for key in keys if key in known)
    text = "Tick them from lowest to highest."
    return Field(f"order:{column}", f"Order of {column}", order, rating_order(labels) or labels, text, numbered=True)


def _case_title(draft: Draft) -> str:
    if is_followed(draft):
        return "Event"
    if not draft.is_asked("outcome") and draft.is_asked("reference"):
        return "Positive reference"
    return f"{draft.states[0]} of a case" if len(draft.states) == 1 else "Outcome of a case"


def _case_values(draft: Draft) -> Iterator[Field]:
    if not draft.is_asked("case"):
        yield from _classes(draft)
        return
    column = draft.states[0]
    labels = draft.labels(column)
    case = names(draft.values["case"])
    control = names(draft.values.get("control"))
    has_control = draft.is_asked("control")
    title = _case_title(draft)
    if labels is None or any(labels.find(text) is None for text in [*case, *control] if text != REST):
        text = "A value, or a split of a measurement such as >7. Put ; between several."
        yield Field("case", title, "; ".join(case), help=text, placeholder="such as >7")
        if has_control:
            yield Field("control", _CONTROL_TITLE, "; ".join(control), help=text, placeholder="the rest")
        return

    def as_spelled(texts: list[str]) -> tuple[str, ...]:
        return tuple(labels.names[code] for text in texts if (code := labels.find(text)) is not None)

    cases = as_spelled(case)
    meaning = (
        f"of {column} that marks the event" if is_followed(draft) else "that marks a subject who has the condition"
    )
    if len(labels.names) == 2:
        choices = labels.names if cases else ["", *labels.names]
        text = f"The value {meaning}."
        yield Field("case", title, next(iter(cases), ""), choices, text, placeholder="choose")
        return
    yield Field("case", title, cases, labels.names, f"Tick every value {meaning}.")
    if has_control:
        controls = (
            tuple(name for name in labels.names if name not in cases) if control == [REST] else as_spelled(control)
        )
        text = "Tick every value that marks a control. Rows with any other value are excluded."
        yield Field("control", _CONTROL_TITLE, controls, labels.names, text)


def _option(draft: Draft, option: Option) -> Iterator[Field]:
    value = draft.values[option.name]
    field = Field(option.name, option.label, help=_help(draft, option))
    if is_followed(draft) and option.name in _NAMES_IN_FOLLOW_UP:
        label, text = _NAMES_IN_FOLLOW_UP[option.name]
        field = replace(field, label=label, help=text)
    labels = draft.labels(draft.states[0]) if option.describes_state else None
    if parts := draft.parts_of(option):
        for index, label in enumerate(parts):
            typed = _text(value[index]) if index < len(value) else ""
            yield Field(f"{option.name}:{index}", label, typed, help=field.help)
    elif labels and option.many:
        yield replace(field, value=tuple(names(value)), choices=labels.names)
    elif option.kind == "mapping" and option.among:
        for column in draft.among(option):
            yield _mapping_row(draft, option, column, f"{option.label}: {column}")
    elif option.kind == "column" or option.among:
        choices = draft.among(option) if option.among else list(draft.profiles)
        if option.many:
            yield replace(field, value=tuple(names(value)), choices=choices)
        else:
            yield replace(field, value=value or "", choices=["", *choices])
    elif option.kind == "switch":
        yield replace(field, value=bool(value))
    elif option.kind == "choice" and option.many:
        yield replace(field, value=tuple(value), choices=list(option.choices))
    elif option.kind == "choice":
        choices_named = dict(option.choices) if option.default is not None else {"": "none", **option.choices}
        yield replace(field, value=value or "", choices=list(choices_named), names=list(choices_named.values()))
    elif option.kind == "mapping" and isinstance(value, dict):
        yield replace(field, value="; ".join(f"{column}={join_values(texts)}" for column, texts in value.items()))
    elif option.kind == "range":
        yield replace(field, value=" ".join(map(_text, value or ())), placeholder="from and to, such as 0 0.2")
    elif option.many or option.kind == "mapping":
        yield replace(field, value="; ".join(map(_text, value)), placeholder="put ; between several")
    else:
        yield replace(field, value=_text(value), placeholder=_text(option.default))


def _text(value: Any) -> str:
    if value is None:
        return ""
    return rounding.exact(value) if isinstance(value, float) else str(value)


def in_form_words(draft: Draft, text: Words) -> str:
    """A text that names the form's rows where a command's would name its flags."""
    titles = {"case": _case_title(draft), "control": _CONTROL_TITLE} if draft.is_asked("case") else {}
    return face_of(draft.kind, **titles).word(text)
