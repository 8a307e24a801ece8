"""When each row's follow-up ended and how, read from a time column and a status column."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from roctui.analyses.designs.durations import TimeScale, read_durations
from roctui.analyses.designs.roster import Account
from roctui.data import cells
from roctui.data.columns import Columns, Labels
from roctui.data.outcome import obvious_case
from roctui.engine.core.arrays import Bools, Floats, Ints
from roctui.engine.survival.censoring import CENSORED, COMPETING, EVENT, CensoringChoice, Histories, sorted_histories
from roctui.errors import InputError, Remedy
from roctui.findings.flow import CaseDefinition
from roctui.findings.text import Text
from roctui.findings.words import listed, quoted, words_in

UNKNOWN = -1  # the ending of a row without a status
NOBODY = "none"  # as the censored value, where everybody had one event or another


@dataclass(frozen=True, eq=False, kw_only=True)
class Endings:
    time_column: str
    status_column: str
    status_name: str  # as it is shown
    scale: TimeScale
    times: Floats  # NaN where missing
    kinds: Ints  # EVENT, COMPETING, CENSORED or UNKNOWN
    kinds_before_filter: Ints
    event_rule: str  # "status = relapse"
    censored_rule: str  # this and the next are empty where no value means that
    competing_rule: str
    entry_column: str = ""
    entry_name: str = ""
    entries: Floats | None = None
    censoring: CensoringChoice = "auto"

    @property
    def has_competing(self) -> bool:
        return bool(self.competing_rule)

    @property
    def missing(self) -> dict[str, Bools]:
        """The rows that lack each of its columns."""
        missing = {self.time_column: np.isnan(self.times), self.status_column: self.kinds == UNKNOWN}
        return missing if self.entries is None else missing | {self.entry_column: np.isnan(self.entries)}

    @property
    def lacking(self) -> dict[str, Bools]:
        """The rows that cannot be analysed, by reason, as `Roster.account` takes them."""
        reasons = {f"missing {column}": rows for column, rows in self.missing.items()}
        if self.entries is not None:
            reasons["not followed after entry"] = self.entries == self.times
        return reasons

    def histories(self, account: Account) -> tuple[Histories, Ints]:
        """Of the analysed rows, with their counts, entries and clusters; and the frame's rows in the same order."""
        rows = account.rows
        histories, order = sorted_histories(
            self.times[rows],
            self.kinds[rows],
            account.counts,
            entries=None if self.entries is None else self.entries[rows],
            clusters=account.clusters,
            censoring=self.censoring,
        )
        return histories, rows[order]

    def definition(self, time: float | None = None) -> CaseDefinition:
        """Of the cases and the controls at one horizon, or at any."""
        cases, controls = self.event_rule, "event-free"
        if time is not None:
            cases += f" by {self.scale.words(time)}"
            controls += f" at {self.scale.words(time)}"
        if self.has_competing:
            controls += f", or {self.competing_rule}"
        return CaseDefinition(self.status_name, cases, controls)


def read_endings(columns: Columns, time: str, status: str, case: Sequence[str], censored: Sequence[str]) -> Endings:
    time = columns.name(time, "time")
    times = read_durations(columns, time, "time")
    labels = columns.labels(status, "outcome")
    if not labels.names:
        raise InputError(f"Column {quoted(labels.column)} is empty.", "Choose another status.", field="outcome")
    everywhere = columns.unfiltered().labels(labels.column)
    meanings = _meanings(labels, everywhere, case, censored)

    def kinds_of(labels: Labels) -> Ints:
        return np.array([*(meanings[name] for name in labels.names), UNKNOWN])[labels.codes]

    def rule(kind: int, names: Sequence[str]) -> str:
        names = [name for name in names if meanings[name] == kind]
        return f"{columns.shown(labels.column)} = {listed(names, 'or')}" if names else ""

    return Endings(
        time_column=time,
        status_column=labels.column,
        status_name=columns.shown(labels.column),
        scale=TimeScale(columns.shown(time)),
        times=times,
        kinds=kinds_of(labels),
        kinds_before_filter=kinds_of(everywhere),
        event_rule=rule(EVENT, labels.names) or rule(EVENT, everywhere.names),
        censored_rule=rule(CENSORED, labels.names),
        competing_rule=rule(COMPETING, labels.names),
    )


def with_entries(endings: Endings, columns: Columns, entry: str) -> Endings:
    column = columns.name(entry, "entry")
    entries = read_durations(columns, column, "entry")
    if len(late := np.flatnonzero(entries > endings.times)):
        cause = f"{columns.place(column, late[0])}: the entry is later than the time in {quoted(endings.time_column)}."
        cure = "Count both from the same origin, such as diagnosis. The time runs from that origin, and not from entry."
        raise InputError(cause, cure, field="entry")
    return replace(endings, entry_column=column, entry_name=columns.shown(column), entries=entries)


def _meanings(labels: Labels, everywhere: Labels, case: Sequence[str], censored: Sequence[str]) -> dict[str, int]:
    """The ending that each status stands for. `labels` are of the rows within the filter, and `everywhere` of all."""
    events = _named(everywhere, case, "case")
    is_nobody = [cells.label_key(text) for text in censored] == [NOBODY] and everywhere.find(NOBODY) is None
    censorings = set() if is_nobody else _named(everywhere, censored, "censored")
    if both := events & censorings:
        cause = f"{quoted(min(both))} is named both as the event and as censored."
        raise InputError(cause, "Name it as one or the other.", field="censored")
    keys = {name: everywhere.names[code] for name in labels.names if (code := everywhere.find(name)) is not None}
    others = [name for name in keys.values() if name not in events and name not in censorings]
    if not case and censored and len(others) == 1:
        events = set(others)
    elif not case:
        # A filter that leaves only the 1s of a column coded 1 and 2 does not make them events.
        deciding = labels if len(labels.names) > 1 else everywhere
        event = deciding.names[_conventional_event(deciding, censorings)]
        events = {keys.get(event, event)}
    others = [name for name in others if name not in events]
    if not censored and len(others) > 1:
        cause = f"Besides the event, column {quoted(labels.column)} holds {listed(map(quoted, others))}."
        cure = Text("Give the value that means censored with {field.censored}. Any other is then a competing event.")
        remedies = [Remedy(f"Censored: {name}", {"censored": [name]}) for name in others]
        raise InputError(cause, cure, field="censored", remedies=remedies[:3])
    meanings = dict.fromkeys(everywhere.names, COMPETING if censored else CENSORED)
    meanings |= dict.fromkeys(censorings, CENSORED) | dict.fromkeys(events, EVENT)
    return meanings | {name: meanings[key] for name, key in keys.items()}


def _named(labels: Labels, texts: Sequence[str], field: str) -> set[str]:
    """The labels that the user has typed, as the data spell them."""
    names = set()
    for text in texts:
        code = labels.find(text)
        if code is None:
            cause = f"{quoted(text)} is not a value of {quoted(labels.column)}."
            raise InputError(cause, f"Choose {listed(map(quoted, labels.names), 'or')}.", field=field)
        names.add(labels.names[code])
    return names


def _conventional_event(labels: Labels, censorings: Collection[str]) -> int:
    """The event of a 0/1 or yes/no column. Any other coding is the user's to explain."""
    column = quoted(labels.column)
    code = obvious_case(labels)
    if code is not None and labels.names[code] not in censorings:
        if censorings or not any(word.startswith(("cens", "cnsr")) for word in words_in(labels.column)):
            return code
        cause = f"By its name, {quoted(labels.names[code])} in column {column} could mean censored, or the event."
        remedies = [Remedy(f"Censored: {name}", {"case": [], "censored": [name]}) for name in labels.names]
        cure = Text("Give the value that means censored with {field.censored}.")
        raise InputError(cause, cure, field="censored", remedies=remedies)
    if labels.names == ["1", "2"]:
        cause = f"Column {column} is coded 1 and 2, and either could be the event."
        cure = Text("Give the event with {field.case}. In R's survival package it is 2, which is {field.case:2}.")
        remedies = [Remedy(f"Event: {name}", {"case": [name]}) for name in ("2", "1")]
        raise InputError(cause, cure, field="case", remedies=remedies)
    cure = Text("Give the event with {field.case}.")
    if len(labels.names) > 2 and not censorings:
        cure = Text("Give the event with {field.case}, and the value that means censored with {field.censored}.")
    raise InputError(f"Column {column} holds {listed(map(quoted, labels.names))}.", cure, field="case")
