"""The answers of the third step that the data's own words leave in no doubt, for the user to confirm."""

from roctui.analyses.core.layouts import names
from roctui.data import propose
from roctui.data.columns import Columns, Labels
from roctui.data.outcome import obvious_case
from roctui.errors import InputError
from roctui.tui.wizard.draft import Draft

_CENSORED = ("censored", "censurado")


def fill_in(draft: Draft) -> None:
    """An answer that the user has already given is kept."""
    values = draft.values
    statuses = draft.labels(draft.states[0]) if draft.states else None
    if draft.is_asked("order"):
        values["order"] = _orders(draft, statuses)
    if statuses and draft.is_asked("case") and not (values["case"] or values.get("control")):
        values["case"] = names(_case_value(statuses))
    if statuses and draft.is_asked("censored") and not values["censored"]:
        values["censored"] = [name for name in statuses.names if name.casefold() in _CENSORED]
    if not (values.get("case_name") or values.get("control_name")):
        draft.recall_class_names()


def _case_value(statuses: Labels) -> str | None:
    obvious = obvious_case(statuses)
    return propose.case_value(statuses.names) if obvious is None else statuses.names[obvious]


def _orders(draft: Draft, statuses: Labels | None) -> dict[str, list[str]]:
    """Of the markers that are ratings, and of an outcome of several classes."""
    orders = dict(draft.values["order"])
    for marker, ratings in draft.ratings.items():
        orders[marker] = orders.get(marker) or _known_order(draft, marker, ratings)
    if statuses and draft.is_asked("control") and not draft.is_asked("case"):
        orders[statuses.column] = orders.get(statuses.column) or propose.rating_order(statuses.names)
    return orders


def _known_order(draft: Draft, column: str, ratings: list[str]) -> list[str]:
    """That of a well-known scale, or the one that reading the column proposes for titres or grades."""
    if order := propose.rating_order(ratings):
        return order
    try:
        Columns(draft.frame).numbers(column, "markers")
    except InputError as error:
        orders = [remedy.parameters["order"] for remedy in error.remedies if "order" in remedy.parameters]
        return list(orders[0][column]) if orders else []
    return []
