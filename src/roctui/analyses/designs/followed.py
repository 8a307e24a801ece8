"""The followed samples that an analysis selected, the horizons that they allow, and the words for who they are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roctui.analyses.designs.durations import TimeScale
from roctui.analyses.designs.endings import Endings
from roctui.analyses.designs.markers import COMPLETE_ROWS_NOTE, LIMITS_STEP, Marker, direction_steps, limit_notes
from roctui.analyses.designs.roster import Account, exclusions
from roctui.data.expression import written_name
from roctui.engine.survival.censoring import CENSORED, COMPETING, EVENT, Histories
from roctui.engine.survival.sample import FollowedSample, RankedMarker
from roctui.errors import InputError
from roctui.findings import rounding
from roctui.findings.flow import Flow
from roctui.findings.method import Method
from roctui.findings.note import Note
from roctui.findings.text import Parameter, Text
from roctui.findings.words import counted, listed


@dataclass(frozen=True, eq=False, kw_only=True)
class FollowedGroup:
    """One independent sample, and where it came from."""

    sample: FollowedSample
    account: Account
    where: str  # " in 'North'", for a message; empty when there is only one sample

    @property
    def name(self) -> str:
        return self.account.name


@dataclass(frozen=True, eq=False, kw_only=True)
class FollowedCurve:
    name: str
    marker: Marker
    group: FollowedGroup
    index: int  # among its group's markers
    scale: TimeScale

    @property
    def sample(self) -> FollowedSample:
        return self.group.sample

    @property
    def histories(self) -> Histories:
        return self.group.sample.histories

    @property
    def ranked(self) -> RankedMarker:
        return self.group.sample.markers[self.index]


@dataclass(frozen=True, eq=False, kw_only=True)
class FollowedSelection:
    groups: Sequence[FollowedGroup]
    markers: Sequence[Marker]
    endings: Endings
    outside: Sequence[Flow] = ()  # the rows that fall in no group, or in neither cohort

    @property
    def samples(self) -> list[FollowedSample]:
        return [group.sample for group in self.groups]

    @property
    def histories(self) -> list[Histories]:
        return [group.sample.histories for group in self.groups]

    @property
    def scale(self) -> TimeScale:
        return self.endings.scale

    @cached_property
    def curves(self) -> list[FollowedCurve]:
        """Group by group, and marker by marker within each."""
        curves = []
        for group in self.groups:
            for index, marker in enumerate(self.markers):
                name = group.name or marker.name
                if group.name and len(self.markers) > 1:
                    name = f"{marker.name} ({group.name})"
                curves.append(FollowedCurve(name=name, marker=marker, group=group, index=index, scale=self.scale))
        return curves

    @property
    def curve_names(self) -> list[str]:
        return [curve.name for curve in self.curves]

    @property
    def subjects(self) -> int:
        return sum(group.account.subjects for group in self.groups)

    def ended(self, ending: int, by: float = float("inf")) -> int:
        return sum(histories.ended(ending, by) for histories in self.histories)

    def followed_to(self, time: float) -> int:
        return sum(histories.followed_to(time) for histories in self.histories)

    @property
    def statuses(self) -> list[str]:
        """How the follow-ups ended, a sentence for each way."""
        endings = self.endings
        sentences = [f"Events: {endings.event_rule} ({self.ended(EVENT):,})."]
        if competing := self.ended(COMPETING):
            sentences.append(f"Competing events: {endings.competing_rule} ({competing:,}).")
        censored = self.ended(CENSORED)
        sentences.append(f"Censored: {endings.censored_rule} ({censored:,})." if censored else "Nobody is censored.")
        return [*sentences, *design_sentences(endings, self.histories)]

    @property
    def directions(self) -> str:
        lower = [marker.name for marker in self.markers if marker.lower]
        if len(lower) in (0, len(self.markers)):
            return f"{'Lower' if lower else 'Higher'} values indicate a higher risk."
        return f"Higher values indicate a higher risk, but lower ones do for {listed(lower, most=len(lower))}."

    def at_risk(self, times: Sequence[float]) -> str:
        """'Event-free at 365 and 730 days: 310 and 122.'"""
        numbers = listed((f"{self.followed_to(time):,}" for time in times), most=len(times))
        return f"Event-free at {self.scale.words(*times)}: {numbers}."

    @property
    def remarks(self) -> list[Note]:
        reasons = {reason for group in self.groups for reason in group.account.excluded}
        if len(self.markers) > 1 and any(f"missing {marker.name}" in reasons for marker in self.markers):
            return [*self._limit_notes, COMPLETE_ROWS_NOTE]
        return self._limit_notes

    @property
    def steps(self) -> list[Method]:
        """Those that say how the markers were read."""
        return [*direction_steps(self.markers), *([LIMITS_STEP] if self._limit_notes else [])]

    @cached_property
    def _limit_notes(self) -> list[Note]:
        notes = []
        for curve in self.curves:
            account = curve.group.account
            is_limit = curve.marker.numbers.is_limit[account.rows]
            limits = is_limit.sum() if account.counts is None else account.counts[is_limit].sum()
            notes += limit_notes(curve.name, int(limits))
        return notes

    def require_horizon(self, time: float) -> None:
        for group in self.groups:
            require_horizon(group.sample.histories, time, self.endings, group.where)


def design_sentences(endings: Endings, samples: Sequence[Histories]) -> list[str]:
    """What is said of late entry and of clusters."""
    sentences = []
    if late := sum(int(each.counts @ (each.entries > 0)) for each in samples if each.entries is not None):
        sentences.append(f"Late entry: {endings.entry_name} ({late:,}).")
    if samples[0].clusters is not None:
        sentences.append(f"They come from {counted(sum(int(each.units) for each in samples), 'cluster')}.")
    return sentences


def excluded_in(flows: Sequence[Flow]) -> str:
    """The sentence on the rows that were excluded from any of the samples."""
    excluded: Counter[str] = Counter()
    for flow in flows:
        excluded.update(flow.excluded)
    return exclusions(excluded)


def classes_step(endings: Endings, times: Sequence[float]) -> Method:
    """Who the cases and the controls were."""
    horizons = endings.scale.words(*times)
    if endings.has_competing:
        template = (
            "At {horizons}, subjects who had had the event were compared with those who were event-free or had had a "
            "competing event."
        )
        return Method("horizon", Text(template, horizons=horizons))
    template = "At {horizons}, subjects who had had the event were compared with those who were event-free."
    return Method("horizon", Text(template, horizons=horizons))


def require_horizon(histories: Histories, time: float, endings: Endings, where: str = "") -> None:
    """Refuse a horizon with no event by then, or with nobody followed to it. The histories must hold an event."""
    scale = endings.scale
    if not histories.ended(EVENT, time):
        first = rounding.exact(histories.times[histories.endings == EVENT][0])
        cause = f"Nobody{where} had the event by {scale.words(time)}: the first event is at {first}."
        raise InputError(cause, Text("Give a later {field.at}, in the units of {name}.", name=scale.name), field="at")
    require_survivors(histories, time, endings, where)
    if histories.followed_to(time):
        return
    cause = f"Nobody{where} was followed to {scale.words(time)} without an event"
    if time < histories.times[-1]:
        raise InputError(f"{cause}: the others entered later.", Text("Give another {field.at}."), field="at")
    cause += f": the longest follow-up is {rounding.exact(histories.times[-1])}."
    raise InputError(cause, Text("Give an earlier {field.at}, in the units of {name}.", name=scale.name), field="at")


def require_survivors(histories: Histories, time: float, endings: Endings, where: str = "") -> None:
    """With late entry, refuse a follow-up in which everybody at risk had an event before the others entered."""
    entry = histories.late_entry
    if entry is None:
        return
    is_last = entry.has_event & (entry.sizes <= histories.counts)
    emptied = np.flatnonzero(is_last & (histories.times <= min(time, entry.entries.max())))
    if len(emptied):
        last = float(histories.times[emptied[-1]])
        cause = (
            f"Everybody{where} who was at risk at {endings.scale.words(last)} had an event then, before the others "
            "entered, so survival beyond that time cannot be estimated."
        )
        later = Parameter("where", f"{written_name(endings.time_column)} > {rounding.exact(last)}")
        cure = Text("To analyse those who were event-free then, use {later}.", later=later)
        raise InputError(cause, cure, field="where")


def endings_of(histories: Histories) -> dict[str, int]:
    """How the follow-ups ended, for a flow diagram."""
    phrases = {EVENT: "had the event", COMPETING: "had a competing event", CENSORED: "censored"}
    return {phrase: histories.ended(ending) for ending, phrase in phrases.items() if histories.ended(ending)}
