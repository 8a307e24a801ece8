"""A screen or a check of risks whose outcome takes time: the cases and controls are those at one horizon."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from roctui.analyses.core.declaration import declared
from roctui.analyses.designs.censored import FollowUpTime, require_an_event
from roctui.analyses.designs.endings import Endings
from roctui.analyses.designs.followed import classes_step, design_sentences, endings_of, require_horizon
from roctui.analyses.designs.roster import Account, Roster, exclusions
from roctui.analyses.designs.statuses import require_each_status
from roctui.analyses.designs.training import Training, require_whole_clusters
from roctui.analyses.designs.weighting import WeightsUsed
from roctui.analyses.panels.subjects import OneOutcome, StudyCohorts
from roctui.data.columns import Columns
from roctui.engine.core.arrays import Bools, Floats, Ints
from roctui.engine.panels.marker_aucs import DirectedAreas
from roctui.engine.survival.censoring import CENSORED, AtHorizon
from roctui.engine.survival.comparison import ComparedEstimates
from roctui.engine.survival.horizons import proposed_horizons
from roctui.engine.survival.many import FollowedAucs
from roctui.engine.survival.sample import FollowedSample
from roctui.errors import InputError, Remedy
from roctui.findings import rounding
from roctui.findings.flow import CaseDefinition, Flow
from roctui.findings.method import Method
from roctui.findings.text import Parameter, Text
from roctui.findings.words import counted, listed


@dataclass(frozen=True, eq=False, kw_only=True)
class FollowedPart:
    """The analysed rows of one cohort."""

    account: Account
    horizon: AtHorizon  # its histories carry the entries, the clusters and the choice of weights
    rows: Ints  # positions in the frame, in the order of the horizon's histories

    @property
    def censored(self) -> int:
        return self.horizon.histories.ended(CENSORED, self.horizon.time)

    @property
    def flow(self) -> Flow:
        """Those censored by the horizon are analysed, though in neither class, so the flow ends before the classes."""
        return replace(self.account.flow(), endings=endings_of(self.horizon.histories))

    def sample(self, scores: Floats) -> FollowedSample:
        """With markers × `rows` scores. Its `at(time)` has weights that allow for censoring that depends on them."""
        return FollowedSample.merged(self.horizon.histories, scores)

    def one_by_one(self) -> tuple[AtHorizon, Ints]:
        """The horizon and the rows, with a row for each subject."""
        histories = self.horizon.histories
        each = np.repeat(np.arange(len(self.rows)), histories.counts.astype(np.int64))
        return AtHorizon(histories.taken(each, np.ones(len(each))), self.horizon.time), self.rows[each]


@dataclass(frozen=True, eq=False, kw_only=True)
class FollowedSubjects(StudyCohorts[FollowedPart]):
    endings: Endings

    @property
    def time(self) -> float:
        return self.training.horizon.time

    @property
    def when(self) -> str:
        """'36 months'"""
        return self.endings.scale.words(self.time)

    @property
    def definition(self) -> CaseDefinition:
        return self.endings.definition(self.time)

    @property
    def sentence(self) -> str:
        """`who`, as the wizard shows it."""
        return " ".join(self.who)

    @property
    def who(self) -> list[str]:
        """Who was analysed, a sentence each."""
        sentences = [f"Cases: {self.definition.case_rule}. Controls: {self.definition.control_rule}."]
        for part in self.parts:
            horizon = part.horizon
            numbers = [counted(horizon.cases, "case"), counted(horizon.controls, "control")]
            numbers.append(f"{part.censored:,} censored earlier")
            if later := part.account.subjects - horizon.cases - horizon.controls - part.censored:
                numbers.append(f"{later:,} who entered later")
            sentences.append(f"{part.account.name.capitalize() or 'Subjects'}: {listed(numbers)}.")
        sentences += design_sentences(self.endings, [part.horizon.histories for part in self.parts])
        return list(filter(None, [*sentences, exclusions(self.excluded)]))

    @property
    def steps(self) -> list[Method]:
        """Who was compared with whom. The steps of the weights and the intervals come from `WeightsUsed`."""
        return [classes_step(self.endings, [self.time])]

    def weights_of_sample(self, sample: FollowedSample, names: Sequence[str], aucs: ComparedEstimates) -> WeightsUsed:
        """For the `steps` and `remarks` of a result that took `aucs` from `areas_at([sample], ...)`."""
        return WeightsUsed.in_samples([sample], names, [self.time], aucs.curves, aucs.level)

    def weights_of_screen(self, aucs: DirectedAreas, names: Sequence[str], level: float) -> WeightsUsed:
        """For the `steps` and `remarks` of a result that took `aucs` from `screen_at(...).areas`."""
        assert isinstance(aucs, FollowedAucs)
        return WeightsUsed.in_screen(aucs, names, level)


@declared
class OutcomeOrFollowUp(OneOutcome, FollowUpTime):
    """With a time, the outcome is the status at the end of follow-up. The analysis declares the horizon as `at`.

    An analysis that also takes `Training`, `Counts` or `Clusters` has them honoured by `followed_subjects`.
    """

    def check_follow_up(self, at: float | None, *, plain: bool) -> None:
        is_weighted = self.censoring != "auto"
        self.require_time(
            at=at is not None, censored=self.censored, entry=self.entry, censoring=is_weighted, plain=plain
        )
        if self.time and self.control:
            cause = "With a time of follow-up, the controls are those who are event-free at the horizon."
            cure = Text("Omit {field.control}, and give the status of those censored with {field.censored}.")
            raise InputError(cause, cure, field="control")

    def followed_subjects(
        self, columns: Columns, at: float | None, missing: Mapping[str, Bools] | None = None
    ) -> FollowedSubjects:
        """`missing` gives, by column, the rows that lack a value."""
        endings = self.endings(columns, self.only_outcome(columns), self.case)
        assert endings is not None
        missing = missing or {}
        require_each_status(columns, endings, missing, self.where)
        roster = Roster.of(self, columns)
        reasons = endings.lacking | {f"missing {name}": rows for name, rows in missing.items()}

        def part(name: str, present: Bools | None) -> FollowedPart:
            where = f" among the {name} rows" if name else ""
            require_each_status(columns, endings, missing, None, present, where)
            return _part(roster.account(reasons, present, name), endings, at, where)

        training, validation = self.cohorts(columns) if isinstance(self, Training) else (columns, None)
        if validation is None:
            return FollowedSubjects(endings=endings, training=part("", None))
        trained = part("training", training.kept)
        validated = part("validation", validation.kept)
        require_whole_clusters(roster.clusters, [trained.account.rows], [validated.account.rows])
        in_neither = ~(training.kept | validation.kept)
        outside = roster.account({"in neither cohort": in_neither}, in_neither, "in neither cohort")
        return FollowedSubjects(endings=endings, training=trained, validation=validated, outside=outside)


def _part(account: Account, endings: Endings, at: float | None, where: str) -> FollowedPart:
    require_an_event(account, endings, where)
    histories, rows = endings.histories(account)
    if at is None:
        times = proposed_horizons([histories], endings.scale.calendar)
        horizon = Parameter("at", rounding.exact(times[len(times) // 2]) if times else "")
        cure = Text("Give the time by which the event is predicted, as with {horizon}.", horizon=horizon)
        remedies = [Remedy(f"At {endings.scale.words(time)}", {"at": time}) for time in times]
        raise InputError("No horizon is given.", cure, field="at", remedies=remedies)
    require_horizon(histories, at, endings, where)
    return FollowedPart(account=account, horizon=AtHorizon(histories, at), rows=rows)
