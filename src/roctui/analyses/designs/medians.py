"""Each marker's median in cases and in controls, which the wizard shows so that a wrong direction is seen in time."""

import numpy as np
import pandas as pd

from roctui.analyses.core.layouts import names
from roctui.analyses.designs.roster import Roster
from roctui.analyses.designs.rows import Rows
from roctui.data.columns import Numbers
from roctui.data.outcome import REST, classify
from roctui.engine.core.arrays import Bools, Floats
from roctui.errors import InputError
from roctui.findings import rounding


def class_medians(analysis: object, frame: pd.DataFrame, markers: list[str], states: list[str]) -> dict[str, str]:
    """Words for each marker that can be read. With no `states`, the two markers hold the cases and the controls."""
    if not isinstance(analysis, Rows):
        return {}
    columns = analysis.columns(frame)
    if not states:
        if getattr(analysis, "case_column", None) is None or len(markers) != 2:
            return {}
        cases, controls = (_median(columns.numbers(name), columns.kept, None) for name in markers)
        return {markers[0]: _words(cases, controls)}
    case = names(getattr(analysis, "case", ()))
    control = names(getattr(analysis, "control", ())) or [REST]
    outcomes = [classify(columns, state, case, control) for state in states]
    counts = Roster.of(analysis, columns).counts
    is_followed = bool(getattr(analysis, "time", None))
    medians = {}
    for place, marker in enumerate(markers):
        outcome = outcomes[min(place, len(outcomes) - 1)]
        try:
            numbers = columns.numbers(marker)
        except InputError:
            continue  # the live counts name the cause
        cases, controls = (_median(numbers, rows, counts) for rows in (outcome.is_case, outcome.is_control))
        medians[marker] = f"events {cases}, others {controls}" if is_followed else _words(cases, controls)
    return medians


def _words(cases: str, controls: str) -> str:
    return f"cases {cases}, controls {controls}"


def _median(numbers: Numbers, rows: Bools, counts: Floats | None) -> str:
    """A rating or a detection limit is given by its name, and so by the lower of two middle values."""
    weights = np.ones(len(rows)) if counts is None else np.nan_to_num(counts)
    rows = rows & ~np.isnan(numbers.values) & (weights > 0)
    if not rows.any():
        return rounding.ABSENT
    values = numbers.values[rows]
    lower, negated_upper = (
        float(np.quantile(sign * values, 0.5, weights=weights[rows], method="inverted_cdf")) for sign in (1, -1)
    )
    if numbers.is_rating or lower in numbers.names or not np.isfinite([lower, negated_upper]).all():
        return numbers.text(lower)
    return rounding.number(lower / 2 - negated_upper / 2, "units")
