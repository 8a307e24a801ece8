"""Markers, a time and how follow-up ended: the design of outcomes that take time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from roctui.analyses.core.declaration import Design, declared
from roctui.analyses.core.fields import option
from roctui.analyses.core.given import CellValues
from roctui.analyses.core.layouts import GROUPED, PAIRED, Layout
from roctui.analyses.core.roles import OUTCOME, Role
from roctui.analyses.designs.binary import ClassNames
from roctui.analyses.designs.endings import Endings, read_endings, with_entries
from roctui.analyses.designs.followed import FollowedGroup, FollowedSelection
from roctui.analyses.designs.markers import Directions, Marker, Markers, read_markers
from roctui.analyses.designs.roster import Account, Roster, exclusions
from roctui.analyses.designs.rows import Rows
from roctui.analyses.designs.statuses import require_each_status
from roctui.analyses.designs.training import Training, require_whole_clusters
from roctui.data.columns import Columns
from roctui.data.propose import Profile
from roctui.engine.core.arrays import Bools
from roctui.engine.survival.censoring import EVENT, CensoringChoice
from roctui.engine.survival.sample import FollowedSample
from roctui.errors import InputError
from roctui.findings.text import Parameter, Text
from roctui.findings.words import counted, quoted

MOST_CURVES = 30
MOST_STATUSES = 6  # distinct values in a column that is proposed as the status

_TIME_WORDS = frozenset(
    {
        "time",
        "futime",
        "survtime",
        "stime",
        "followup",
        "follow",
        "fu",
        "duration",
        "tte",
        "aval",
        "tempo",
        "seguimento",
    }
)
_UNIT_WORDS = frozenset({"days", "weeks", "months", "years", "hours", "dias", "semanas", "meses", "anos"})
_ENDPOINT_WORDS = frozenset({"os", "pfs", "dfs", "rfs", "efs", "survival", "surv", "sobrevida"})
_NOT_DURATIONS = frozenset({"age", "idade", "date", "data", "pack", "prothrombin", "education", "entry"})
_STATUS_WORDS = frozenset(
    {"status", "fustat", "event", "cause", "cens", "censor", "censored", "cnsr", "estado", "evento"}
)
_EVENT_WORDS = frozenset({"death", "dead", "died", "relapse", "recurrence", "outcome", "obito", "desfecho"})


def likely_times(columns: Sequence[Profile]) -> list[str]:
    measures = [column for column in columns if column.numeric and column.distinct > 2]
    durations = [column for column in measures if not column.named(_NOT_DURATIONS | _STATUS_WORDS)]
    names = [
        column.name
        for words in (_TIME_WORDS, _UNIT_WORDS, _ENDPOINT_WORDS)
        for column in durations
        if column.named(words)
    ]
    return list(dict.fromkeys(names))


def _likely_statuses(columns: Sequence[Profile]) -> list[str]:
    few = [column for column in columns if 2 <= column.distinct <= MOST_STATUSES]
    names = [
        column.name for words in (_STATUS_WORDS, _EVENT_WORDS, _ENDPOINT_WORDS) for column in few if column.named(words)
    ]
    return list(dict.fromkeys(names))


def has_a_time_and_a_status(columns: Sequence[Profile]) -> bool:
    """By their names alone. A column called 'death' or 'outcome' need not be censored, so it is no sign."""
    statuses = {column.name for column in columns if column.named(_STATUS_WORDS)}
    return bool(likely_times(columns)) and not statuses.isdisjoint(_likely_statuses(columns))


TIME = Role("time", propose=likely_times)
ENTRY = Role("entry")
# It shares the outcome's name, so that the case value is handed on with its own column from one analysis to the next.
STATUS = Role(OUTCOME.name, title="status", propose=_likely_statuses, is_state=True)

# The layouts of a followed cohort share a name, so that the next wizard does not open as if nobody were censored.
ONE_COHORT = replace(
    PAIRED.needing("time"), name="followed", title="One cohort", description="Every marker on the same subjects"
)
SEVERAL_COHORTS = GROUPED.needing("time")
# For an analysis of a binary outcome that can also work at a horizon.
AT_A_HORIZON = Layout(
    name=ONE_COHORT.name,
    title="Followed in time",
    description="Each subject has a time and a status",
    needs=("markers", "outcome", "time"),
    offers=("censored", "entry", "censoring", "at", "plain"),
)


def plain_option() -> Any:
    text = "give the textbook interval of an AUC, even with few events or heavy ties"
    return option("switch", "Plain intervals", text, rare=True)


def horizon_option(**details: Any) -> Any:
    """An analysis declares it as its own `at`. In a design it would be handed on to analyses where `at` is no time."""
    text = "the time by which the event is predicted, in the units of the follow-up"
    return option("number", "Horizon", text, **details)


def risk_horizon_option(**details: Any) -> Any:
    """Risks hold for one horizon, so it is handed on from the model that predicts them to their evaluation."""
    return horizon_option(carries_over=True, remembered_as="horizon of risks", **details)


@declared
class FollowUpTime(Design):
    """It may stand beside `Binary`, whose outcome is then the status wherever a time is named."""

    time: str | None = option(
        "column",
        "Time",
        "how long each subject was followed, until the event or the end of follow-up",
        hint="How long each subject was followed: a duration, not a date.",
        role=TIME,
    )
    censored: CellValues = option(
        "text",
        "Censored",
        "the status of those censored; a value that is neither this nor the event is a competing event",
        hint="Follow-up ended without an event. A value that is neither this nor the event is a competing event.",
        many=True,
        describes_state=True,
    )
    entry: str | None = option(
        "column",
        "Entry",
        "when each subject came under observation, counted from the same origin as the time",
        hint="Only if subjects joined after time zero: when each did, counted from the same origin as the time.",
        role=ENTRY,
        rare=True,
    )
    censoring: CensoringChoice = option(
        "choice",
        "Censoring weights",
        "km is the Kaplan-Meier estimate, and cox a model on the markers; auto uses cox if censoring depends on them",
        "auto",
        choices={"auto": "As the data require", "km": "Kaplan-Meier", "cox": "Cox model on the markers"},
        rare=True,
    )

    def endings(self, columns: Columns, status: str | None, case: Sequence[str]) -> Endings | None:
        """Every row's time and ending, or nothing if no time is named."""
        self.require_time(censored=self.censored, entry=self.entry, censoring=self.censoring != "auto")
        if not self.time:
            return None
        if not status:
            cure = Text("Give the column of events with {field.outcome}.")
            raise InputError("No status is named.", cure, field="outcome")
        if self.entry and self.censoring == "cox":
            cause = "A Cox model of censoring cannot be combined with late entry."
            raise InputError(cause, Text("Omit {field.censoring}."), field="censoring")
        endings = replace(read_endings(columns, self.time, status, case, self.censored), censoring=self.censoring)
        return with_entries(endings, columns, self.entry) if self.entry else endings

    def require_time(self, **is_given: object) -> None:
        """Refuse any of these fields that is given without a time."""
        for field in is_given:
            if is_given[field] and not self.time:
                cause = Text("{given} needs a time of follow-up.", given=Parameter(field))
                raise InputError(cause, Text("Give its column with {field.time}."), field="time")


@declared
class EventStatus(ClassNames, Design):
    outcome: str | None = option(
        "column",
        "Status",
        "how each follow-up ended: the event, censoring, or a competing event",
        flags=("-y", "--outcome"),
        role=STATUS,
    )
    case: CellValues = option(
        "text", "Event", "the status of the event; 1, true and yes need none", many=True, describes_state=True
    )


@declared
class Censored(Markers, FollowUpTime, EventStatus, Directions, Rows):
    """An analysis that also takes `Groups`, `Counts`, `Clusters` or `Training` has them honoured by `selections`."""

    def selections(self, columns: Columns) -> tuple[FollowedSelection, FollowedSelection | None]:
        """The subjects in whom the markers are evaluated, and those set apart for training if there are any."""
        markers = read_markers(self, columns)
        endings = self.endings(columns, self.outcome, self.case)
        if endings is None:
            cure = Text("Give the column of follow-up times with {field.time}.")
            raise InputError("No time is named.", cure, field="time")
        roster = Roster.of(self, columns)
        samples = roster.samples()
        curves = len(markers) * len(samples)
        if not 1 <= curves <= MOST_CURVES:
            cause = f"That makes {counted(curves, 'curve')}, and this analysis takes from 1 to {MOST_CURVES}."
            cure = Text("Choose fewer markers, or a group column with a few labels.")
            raise InputError(cause, cure, field="markers" if len(samples) == 1 else "group")
        missing = {marker.column: np.isnan(marker.numbers.values) for marker in markers}
        require_each_status(columns, endings, missing, self.where)
        reasons = endings.lacking | {f"missing {marker.name}": missing[marker.column] for marker in markers}

        def select(cohort: Bools, cohort_name: str = "") -> FollowedSelection:
            groups = []
            for name, rows in samples.items():
                where = f" in {quoted(name)}" if name else ""
                where += f" among the {cohort_name} rows" if cohort_name else ""
                require_each_status(columns, endings, missing, None, rows & cohort, where)
                groups.append(_gather(roster.account(reasons, rows & cohort, name), markers, endings, where))
            roster.require_independent([group.account.rows for group in groups])
            ungrouped = roster.ungrouped()
            return FollowedSelection(
                groups=groups, markers=markers, endings=endings, outside=[ungrouped] if ungrouped else []
            )

        for_training, for_validation = self.cohorts(columns) if isinstance(self, Training) else (columns, None)
        if for_validation is None:
            return select(np.ones(roster.size, dtype=bool)), None
        training = select(for_training.kept, "training")
        validation = select(for_validation.kept, "validation")
        rows = ([group.account.rows for group in cohort.groups] for cohort in (training, validation))
        require_whole_clusters(roster.clusters, *rows)
        in_neither = np.any(list(samples.values()), axis=0) & ~(for_training.kept | for_validation.kept)
        neither = roster.account({"in neither cohort": in_neither}, in_neither, "in neither cohort")
        outside = [*validation.outside, *([neither.flow(0, 0)] if neither.excluded else [])]
        return replace(validation, outside=outside), replace(training, outside=[])


def require_an_event(account: Account, endings: Endings, where: str) -> None:
    if (endings.kinds[account.rows] == EVENT).any():
        return
    cause = f"Nobody{where} had the event ({endings.event_rule}). {exclusions(account.excluded)}".strip()
    if where:
        cure = Text("Every group and cohort needs an event. Check {field.case}, or exclude it with {field.where}.")
        raise InputError(cause, cure, field="case")
    raise InputError(cause, Text("Check {field.case} and the missing values."), field="case")


def _gather(account: Account, markers: Sequence[Marker], endings: Endings, where: str) -> FollowedGroup:
    require_an_event(account, endings, where)
    histories, rows = endings.histories(account)
    scores = np.stack([marker.scores[rows] for marker in markers])
    for marker, values in zip(markers, scores, strict=True):
        if values.min() == values.max():
            cause = f"Marker {quoted(marker.column)} is {marker.text(values[0])} in all {counted(len(rows), 'row')}"
            cure = "A constant cannot rank subjects, so choose another column."
            raise InputError(f"{cause}{where}.", cure, field="markers")
    return FollowedGroup(sample=FollowedSample.merged(histories, scores), account=account, where=where)
