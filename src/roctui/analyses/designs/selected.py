"""The samples that an analysis selected, and the words that say who they are."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from roctui.analyses.designs.markers import (
    COMPLETE_ROWS_NOTE,
    LIMITS_STEP,
    Marker,
    direction_steps,
    directions,
    limit_notes,
)
from roctui.analyses.designs.roster import Roster, exclusions
from roctui.analyses.designs.verified import (
    Verified,
    unclassified,
    unreached_sentence,
    verification_notes,
    verification_of,
)
from roctui.data import cells
from roctui.data.outcome import Outcome
from roctui.engine.core.arrays import Bools, Ints
from roctui.engine.core.curve import Curve
from roctui.engine.core.sample import Sample
from roctui.errors import InputError
from roctui.findings.chart import Chart
from roctui.findings.faces import COMMAND
from roctui.findings.flow import Flow
from roctui.findings.method import Method
from roctui.findings.note import Note
from roctui.findings.result import FollowUp, Result
from roctui.findings.table import Table
from roctui.findings.text import Text, Words, run_together
from roctui.findings.words import counted, listed, quoted

MOST_SIZES_LISTED = 4  # beyond it a sentence gives the range, and the table each marker's counts
MOST_IN_TITLE = 8


@dataclass(frozen=True, eq=False)
class Group:
    """One sample with no missing value, and where it came from."""

    sample: Sample
    markers: Sequence[Marker]
    outcome: Outcome
    rows: Ints  # the position in the frame of each of the sample's rows
    flow: Flow
    verified: Verified | None = None  # where it is corrected for partial verification
    label: str = ""  # its value in the column of groups


@dataclass(frozen=True, eq=False)
class NamedCurve:
    name: str
    group: Group
    index: int  # among its group's markers

    @property
    def marker(self) -> Marker:
        return self.group.markers[self.index]

    @property
    def curve(self) -> Curve:
        return self.group.sample.curves[self.index]

    @property
    def sample(self) -> Sample:
        """Its group's sample, with this marker alone."""
        return self.group.sample.only(self.index)


@dataclass(frozen=True, eq=False)
class Selected:
    groups: Sequence[Group]
    ungrouped: Flow | None = None  # the rows that fall in no group
    names: Sequence[str] = ()  # of the curves, where they are a part of a larger selection
    eligible: Sequence[Flow] = ()  # where groups share subjects: the samples with each subject counted once
    has_own_rows: bool = False  # each marker has a group of its own, of the rows in which it has a value
    has_same_controls: bool = False  # the groups are of cases, and each has all the controls
    was_long: bool = False  # the markers were rows of their subjects

    def only(self, curves: Collection[int]) -> "Selected":
        """Some of the curves, on the same subjects."""
        groups = []
        for group in self.groups:
            if kept := [curve.index for n, curve in enumerate(self.curves) if n in curves and curve.group is group]:
                groups.append(replace(group, sample=group.sample.only(*kept), markers=[group.markers[i] for i in kept]))
        return replace(self, groups=groups, names=[self.curves[number].name for number in sorted(curves)])

    @property
    def samples(self) -> list[Sample]:
        return [group.sample for group in self.groups]

    @cached_property
    def curves(self) -> list[NamedCurve]:
        """Group by group, and marker by marker within each."""
        members = [(group, index) for group in self.groups for index in range(len(group.markers))]
        names = self.names or [_curve_name(group, group.markers[index]) for group, index in members]
        return [NamedCurve(name, *member) for name, member in zip(names, members, strict=True)]

    @property
    def curve_names(self) -> list[str]:
        return [curve.name for curve in self.curves]

    def find(self, name: str, field: str) -> int:
        """The place of the curve that the user has named in `field`."""
        markers = [curve.marker.column for curve in self.curves]
        keys = [cells.label_key(known) for known in self.curve_names]
        groups = [cells.label_key(curve.group.label) for curve in self.curves]
        key = cells.label_key(name)
        for known, wanted in ((self.curve_names, name), (markers, name), (keys, key), (groups, key)):
            if known.count(wanted) == 1:
                return known.index(wanted)
        cure = f"Choose {listed(map(quoted, self.curve_names), 'or')}."
        raise InputError(f"There is no curve {quoted(name)}.", cure, field=field)

    def require_two_curves(self) -> None:
        if len(self.curves) < 2:
            cure = Text(
                "Give a second marker with {field.markers}, or split the rows with {field.group}. For one curve, use "
                "roc."
            )
            raise InputError("A comparison needs at least two curves.", cure, field="markers")

    @property
    def markers(self) -> list[Marker]:
        return list({curve.marker.name: curve.marker for curve in self.curves}.values())

    @property
    def marker_names(self) -> list[str]:
        return [marker.name for marker in self.markers]

    @property
    def flow(self) -> list[Flow]:
        return [group.flow for group in self.groups] + ([self.ungrouped] if self.ungrouped else [])

    @property
    def design(self) -> str:
        """'paired', 'independent', and so on, for a sentence."""
        if self.has_same_controls:
            return "groups of cases compared with the same controls"
        if self.has_own_rows:
            return "partly paired" if len(self.eligible) == 1 else "partly paired within independent groups"
        if len(self.groups) == 1:
            return "paired"
        return "independent" if len(self.curves) == len(self.groups) else "paired within independent groups"

    @property
    def overlaps(self) -> bool:
        """Whether different groups share subjects, so that they are neither paired nor independent."""
        return self.has_own_rows or self.has_same_controls

    @property
    def subjects(self) -> str:
        """`who`, as the wizard shows it."""
        return COMMAND.word(run_together(self.who))

    @property
    def who(self) -> list[str]:
        """Who was analysed: the case value, the counts, the rows excluded and the directions."""
        flows = self.eligible or [group.flow for group in self.groups]
        case_rule = listed(dict.fromkeys(group.outcome.case_rule for group in self.groups))
        control_rule = listed(dict.fromkeys(group.outcome.control_rule for group in self.groups))
        if len(flows) == 1:
            sentences = [f"Cases: {case_rule} ({flows[0].cases:,}). Controls: {control_rule} ({flows[0].controls:,})."]
        else:
            sentences = [f"Cases: {case_rule}. Controls: {control_rule}."]
            sentences.append(f"Independent samples (cases + controls): {_sizes(flows)}.")
        if self.was_long:
            sentences.append("Each subject's rows are paired.")
        if self.groups[0].sample.clusters is not None:
            sentences.append(f"They come from {counted(self._clusters(), 'cluster')}.")
        excluded = Counter(self.ungrouped.excluded if self.ungrouped and not self.has_same_controls else {})
        for flow in flows:
            excluded.update(flow.excluded)
        if self.groups[0].sample.sampling is not None:
            sentences.append("They have sampling weights.")
        if unverified := excluded.pop("not verified", 0):
            sentences.append(f"They were verified, and are weighted to represent {unverified:,} who were not.")
        sentences.append(exclusions(excluded))
        if self.has_same_controls:
            sentences.append(self._same_controls())
        if self.has_own_rows:
            sentences.append(self._own_rows())
        sentences.append(directions(self.markers))
        return list(filter(None, sentences))

    @property
    def verified(self) -> list[Verified]:
        return [group.verified for group in self.groups if group.verified]

    @property
    def is_weighted(self) -> bool:
        return self.groups[0].sample.is_weighted

    def uncorrected(self) -> "Selected":
        """The verified subjects as if they were everybody, for the naive figures."""
        groups = [replace(group, sample=group.sample.uncorrected(), verified=None) for group in self.groups]
        return replace(self, groups=groups)

    def _clusters(self) -> int:
        if self.overlaps:
            shared = [sample.identities for sample in self.samples if sample.identities is not None]
            return len(np.unique(np.concatenate(shared)))
        return sum(len(np.unique(sample.clusters)) for sample in self.samples if sample.clusters is not None)

    def _same_controls(self) -> str:
        opening = "Each group of cases is compared with the same controls"
        if self.has_own_rows:
            return f"{opening}."
        return f"{opening}: {listed(f'{group.flow.sample} ({group.sample.cases:,})' for group in self.groups)}."

    def _own_rows(self) -> str:
        opening = "Each marker uses the rows in which it has a value"
        if len(self.groups) <= MOST_SIZES_LISTED:
            return f"{opening} (cases + controls): {_sizes([group.flow for group in self.groups])}."
        sizes = {group.flow.sample: group.sample.cases + group.sample.controls for group in self.groups}
        fewest = min(sizes, key=sizes.__getitem__)
        return f"{opening}: from {sizes[fewest]:,} ({fewest}) to {max(sizes.values()):,}."

    @property
    def remarks(self) -> list[Note]:
        notes = [*verification_notes(self.verified), *self._limit_notes]
        for group in self.groups:
            if len(group.markers) > 1 and missing_markers(group.markers).keys() & group.flow.excluded.keys():
                return [*notes, COMPLETE_ROWS_NOTE]
        return notes

    @property
    def steps(self) -> list[Method]:
        """Those that say how the markers were read."""
        return [*direction_steps(self.markers), *([LIMITS_STEP] if self._limit_notes else [])]

    @cached_property
    def _limit_notes(self) -> list[Note]:
        notes = []
        for curve in self.curves:
            if curve.marker.numbers.limits:
                is_limit = curve.marker.numbers.is_limit[curve.group.rows]
                notes += limit_notes(curve.name, int(curve.group.sample.weights[is_limit].sum()))
        return notes

    def findings(
        self,
        title: str,
        answer: Iterable[Words],
        *,
        sections: Iterable[Table],
        charts: Iterable[Chart],
        steps: Iterable[Method],
        remarks: Iterable[Note] = (),
        follow_ups: Iterable[FollowUp] = (),
    ) -> Result:
        """A `Result` that says who was analysed, titled with the markers' names."""
        names = tuple(marker.name for marker in self.markers)
        return Result(
            title=titled(title, names),
            answer=list(filter(None, [unreached_sentence(self.verified), *answer])),
            who=self.who,
            remarks=[*remarks, *self.remarks],
            sections=list(sections),
            charts=list(charts),
            steps=[*self.steps, *steps],
            flow=self.flow,
            markers=names,
            case_definition=self.groups[0].outcome.definition,
            follow_ups=list(follow_ups),
        )


def titled(title: str, markers: Sequence[str]) -> str:
    """'Compare: crib, ntiss'."""
    return f"{title}: {', '.join(markers) if len(markers) <= MOST_IN_TITLE else counted(len(markers), 'marker')}"


def gather(
    roster: Roster,
    markers: Sequence[Marker],
    outcome: Outcome,
    reasons: Mapping[str, Bools],
    present: Bools | None = None,
    name: str = "",
) -> Group:
    """The sample made of the `present` rows that are complete and that none of `reasons` excludes."""
    missing = missing_markers(markers)
    if roster.referral is None:
        account = roster.account({**reasons, **unclassified(roster, outcome), **missing}, present, name)
    else:  # only a subject who has the markers counts as not verified
        account = roster.account({**reasons, **missing, **unclassified(roster, outcome)}, present, name)
    verified = verification_of(roster, account, outcome, {**reasons, **missing}, present)
    scores = np.stack([marker.scores for marker in markers])
    if len(account.rows) < roster.size:
        scores = scores.take(account.rows, axis=1)
    sample = Sample(
        scores=scores,
        is_case=outcome.is_case[account.rows],
        counts=account.counts,
        clusters=account.clusters,
        sampling=account.sampling,
        verification=verified.model if verified else None,
    )
    flow = account.flow(sample.cases, sample.controls)
    group = Group(sample, markers, outcome, account.rows, flow, verified, roster.label_of(name))
    _require_a_curve(group)
    return group


def gather_overlapping(
    roster: Roster,
    markers: Sequence[Marker],
    outcome: Outcome,
    reasons: Mapping[str, Bools],
    present: Bools,
    name: str,
) -> Group:
    """Like `gather`, for a sample that shares subjects with others."""
    group = gather(roster, markers, outcome, reasons, present, name)
    identities = group.rows if roster.clusters is None else roster.clusters.codes[group.rows]
    return replace(group, sample=replace(group.sample, identities=identities))


def eligible_flow(
    roster: Roster, outcome: Outcome, reasons: Mapping[str, Bools], present: Bools | None = None, name: str = ""
) -> Flow:
    """The cases and controls among the `present` rows that none of `reasons` excludes."""
    account = roster.account({**unclassified(roster, outcome), **reasons}, present, name)
    everyone = Sample(np.empty((0, len(account.rows))), outcome.is_case[account.rows], account.counts)
    return account.flow(everyone.cases, everyone.controls)


def missing_markers(markers: Sequence[Marker]) -> dict[str, Bools]:
    return {f"missing {marker.name}": np.isnan(marker.numbers.values) for marker in markers}


def describes_only_cases(codes: Ints, is_case: Bools, is_control: Bools) -> bool:
    """Whether labels such as stages belong to cases alone: the controls have none, or one that no case has."""
    of_cases = np.unique(codes[is_case & (codes >= 0)])
    of_controls = np.unique(codes[is_control & (codes >= 0)])
    return len(of_cases) > 0 and len(of_controls) <= 1 and not np.isin(of_controls, of_cases).any()


def _sizes(flows: Sequence[Flow]) -> str:
    return listed(f"{flow.sample} {flow.cases:,} + {flow.controls:,}" for flow in flows)


def _require_a_curve(group: Group) -> None:
    sample = group.sample
    outcome = group.outcome
    is_own_rows = group.flow.sample == group.markers[0].name
    within = f" in {quoted(group.flow.sample)}" if group.flow.sample else ""
    classes = (("cases", sample.cases, outcome.case_rule), ("controls", sample.controls, outcome.control_rule))
    for kind, size, rule in classes:
        if not size:
            cause = f"There are no {kind} ({rule}){within}. {exclusions(group.flow.excluded)}".strip()
            if is_own_rows:
                raise InputError(cause, "Check its missing values, or omit that marker.", field="markers")
            if within:
                cure = Text("Check {field.case} and the missing values, or exclude that group with {field.where}.")
                raise InputError(cause, cure, field="case")
            raise InputError(cause, Text("Check {field.case} and the missing values."), field="case")
    for marker, scores in zip(group.markers, sample.scores, strict=True):
        if scores.min() == scores.max():
            cause = f"Marker {quoted(marker.column)} is {marker.text(scores[0])} in all {counted(len(scores), 'row')}"
            remedy = "A constant cannot discriminate between cases and controls, so choose another column."
            if group.verified and group.verified.unreached:
                kinds = listed(group.verified.unreached, "or")
                cause = f"Nobody with {kinds} was verified, so {marker.name} has no curve"
                remedy = "Use accuracy, which gives the predictive value that can be estimated."
            raise InputError(f"{cause}{within}.", remedy, field="markers")


def _curve_name(group: Group, marker: Marker) -> str:
    if len(group.markers) > 1 and group.flow.sample:
        return f"{marker.name} ({group.flow.sample})"
    return group.flow.sample or marker.name
