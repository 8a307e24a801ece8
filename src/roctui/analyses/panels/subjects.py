"""The cases and controls of a study, in its training rows and its validation rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from roctui.analyses.core.declaration import declared
from roctui.analyses.core.layouts import Layout
from roctui.analyses.designs.binary import CaseValues, TrueState
from roctui.analyses.designs.roster import Account, Roster, exclusions
from roctui.analyses.designs.rows import Rows
from roctui.analyses.designs.training import Training, require_whole_clusters
from roctui.data.columns import Columns
from roctui.data.outcome import Outcome, classify
from roctui.engine.core.arrays import Bools, Ints
from roctui.errors import InputError, Remedy
from roctui.findings.flow import CaseDefinition, Flow
from roctui.findings.text import Text
from roctui.findings.words import counted

ONE_SAMPLE = Layout(
    name="paired",
    title="One sample",
    description="A row for each subject, and a column for each marker",
    needs=("markers", "outcome"),
)


@dataclass(frozen=True, eq=False)
class StudyPart:
    """The analysed rows of one cohort."""

    account: Account
    is_case: Bools  # of those rows

    @property
    def rows(self) -> Ints:
        return self.account.rows

    @property
    def counts(self) -> Ints:
        return np.ones(len(self.rows), dtype=np.int64) if self.account.counts is None else self.account.counts

    @property
    def cases(self) -> int:
        return int(self.counts[self.is_case].sum())

    @property
    def controls(self) -> int:
        return self.account.subjects - self.cases

    @property
    def flow(self) -> Flow:
        return self.account.flow(self.cases, self.controls)


class HasFlow(Protocol):
    @property
    def flow(self) -> Flow: ...


Part = TypeVar("Part", bound=HasFlow)


@dataclass(frozen=True, eq=False, kw_only=True)
class StudyCohorts(Generic[Part]):
    training: Part  # everybody, where no rows are set apart
    validation: Part | None = None
    outside: Account | None = None  # the rows in neither cohort

    @property
    def parts(self) -> list[Part]:
        return [self.training] if self.validation is None else [self.training, self.validation]

    @property
    def flow(self) -> list[Flow]:
        flow = [part.flow for part in self.parts]
        if self.outside and self.outside.excluded:
            flow.append(self.outside.flow(0, 0))
        return flow

    @property
    def excluded(self) -> dict[str, int]:
        return excluded_from(self.flow)


@dataclass(frozen=True, eq=False, kw_only=True)
class StudySubjects(StudyCohorts[StudyPart]):
    outcome: Outcome

    @property
    def definition(self) -> CaseDefinition:
        return self.outcome.definition

    @property
    def sentence(self) -> str:
        """`who`, as the wizard shows it."""
        return " ".join(self.who)

    @property
    def who(self) -> list[str]:
        """Who was analysed, a sentence each."""
        outcome = self.outcome
        training = self.training
        if self.validation is None:
            words = [f"Cases: {outcome.case_rule} ({training.cases:,})."]
            words.append(f"Controls: {outcome.control_rule} ({training.controls:,}).")
        else:
            words = [f"Cases: {outcome.case_rule}. Controls: {outcome.control_rule}."]
            words.append(
                f"Training: {counted(training.cases, 'case')} and {counted(training.controls, 'control')}. "
                f"Validation: {self.validation.cases:,} and {self.validation.controls:,}."
            )
        clusters = [len(np.unique(part.account.clusters)) for part in self.parts if part.account.clusters is not None]
        if clusters:
            words.append(f"They come from {counted(sum(clusters), 'cluster')}.")
        return list(filter(None, [*words, exclusions(self.excluded)]))


@declared
class OneOutcome(TrueState, CaseValues, Rows):
    """An analysis that also takes `Training`, `Counts` or `Clusters` has them honoured by `study_subjects`."""

    def only_outcome(self, columns: Columns) -> str:
        if not self.outcome:
            cure = Text("Give the column of true states with {field.outcome}.")
            raise InputError("No outcome is named.", cure, field="outcome")
        if len({columns.name(name, "outcome") for name in self.outcome}) > 1:
            cause = "This analysis cannot take an outcome for each marker."
            raise InputError(cause, "Give one, with a row for each subject.", field="outcome")
        return self.outcome[0]

    def classified(self, columns: Columns) -> Outcome:
        return classify(columns, self.only_outcome(columns), self.case, self.control)

    def study_subjects(
        self, columns: Columns, missing: Mapping[str, Bools] | None = None, remedies: Sequence[Remedy] = ()
    ) -> StudySubjects:
        """`missing` gives, by column, the rows that lack a value. The `remedies` are for when too few are left."""
        outcome = self.classified(columns)
        roster = Roster.of(self, columns)
        reasons = unclassified(outcome) | {f"missing {name}": rows for name, rows in (missing or {}).items()}

        def part(name: str, present: Bools | None) -> StudyPart:
            account = roster.account(reasons, present, name)
            cohort = StudyPart(account, outcome.is_case[account.rows])
            _require_both_classes(cohort, outcome, remedies)
            return cohort

        training, validation = self.cohorts(columns) if isinstance(self, Training) else (columns, None)
        if validation is None:
            return StudySubjects(outcome=outcome, training=part("", None))
        in_neither = ~(training.kept | validation.kept)
        subjects = StudySubjects(
            outcome=outcome,
            training=part("training", training.kept),
            validation=part("validation", validation.kept),
            outside=roster.account({"in neither cohort": in_neither}, in_neither, "in neither cohort"),
        )
        require_whole_clusters(roster.clusters, *([each.rows] for each in subjects.parts))
        return subjects


def excluded_from(flows: Sequence[Flow]) -> dict[str, int]:
    excluded: Counter[str] = Counter()
    for flow in flows:
        excluded.update(flow.excluded)
    return dict(excluded)


def unclassified(outcome: Outcome) -> dict[str, Bools]:
    return {
        f"missing {outcome.column}": ~outcome.is_known,
        "neither case nor control": ~(outcome.is_case | outcome.is_control),
    }


def _require_both_classes(part: StudyPart, outcome: Outcome, remedies: Sequence[Remedy]) -> None:
    if part.cases and part.controls:
        return
    lacking = f"controls ({outcome.control_rule})" if part.cases else f"cases ({outcome.case_rule})"
    among = f" among the {part.account.name} rows" if part.account.name else ""
    cause = f"There are no {lacking}{among}. {exclusions(part.account.excluded)}".strip()
    if remedies:
        cure = Text("Name fewer markers, or impute their missing values with {field.impute}.")
        raise InputError(cause, cure, field="markers", remedies=remedies)
    if among:
        cure = Text("Each cohort needs both classes: check the condition in {field.train}.")
        raise InputError(cause, cure, field="train")
    raise InputError(cause, Text("Both classes are needed: check {field.case} and the missing values."), field="case")
