"""The training rows that a cut-off is chosen on, and the validation rows in which it is validated."""

from dataclasses import dataclass, replace

from roctui.analyses.designs.binary import Binary
from roctui.analyses.designs.roster import Roster, exclusions
from roctui.analyses.designs.selected import NamedCurve, Selected
from roctui.analyses.designs.training import OTHER_COHORT, Training, in_neither_cohort, require_whole_clusters
from roctui.data.columns import Columns, Labels
from roctui.errors import InputError
from roctui.findings.flow import Flow
from roctui.findings.text import Text
from roctui.findings.words import quoted


@dataclass(frozen=True, eq=False)
class CutoffCohorts:
    """Without validation rows, the training rows are all the rows."""

    training: Selected
    validation: Selected | None = None
    neither: Flow | None = None

    @classmethod
    def of(cls, design: Binary, columns: Columns) -> "CutoffCohorts":
        training, validation = design.cohorts(columns) if isinstance(design, Training) else (columns, None)
        if validation is None:
            return cls(design.select(training))
        roster = Roster.of(design, columns)
        cohorts = cls(
            _select(design, training, "training"),
            _select(design, validation, "validation"),
            in_neither_cohort(roster, training, validation),
        )
        cohorts._require_same_curves()
        if roster.clusters is not None:
            cohorts._require_separate_clusters(roster.clusters)
        return replace(cohorts, training=cohorts._training_with_validating_values())

    def _training_with_validating_values(self) -> Selected:
        """So that a cut-off, when it is shortened for print, divides the validation rows alike too."""
        assert self.validation is not None
        others = {curve.marker.column: curve.marker.numbers.values for curve in self.validation.curves}
        markers = {
            marker: replace(marker, numbers=replace(marker.numbers, validating=others.get(marker.column)))
            for group in self.training.groups
            for marker in group.markers
        }
        groups = [replace(group, markers=[markers[each] for each in group.markers]) for group in self.training.groups]
        return replace(self.training, groups=groups)

    def validating(self, named: NamedCurve) -> NamedCurve | None:
        """The same marker's curve in the validation rows."""
        if self.validation is None:
            return None
        return self.validation.curves[self.training.curves.index(named)]

    @property
    def who(self) -> list[str]:
        if self.validation is None:
            return self.training.who
        # Each cohort's last sentence gives the directions, which are the same.
        training = ["Training rows.", *self.training.who[:-1]]
        *validation, directions = ["Validation rows.", *self.validation.who]
        outside = ["Other rows.", exclusions(self.neither.excluded)] if self.neither else []
        return [*training, *validation, *outside, directions]

    @property
    def flow(self) -> list[Flow]:
        if self.validation is None:
            return self.training.flow
        flows = []
        for cohort, selected in (("training", self.training), ("validation", self.validation)):
            flows += [replace(flow, sample=", ".join(filter(None, [flow.sample, cohort]))) for flow in selected.flow]
        return [*flows, self.neither] if self.neither else flows

    def _require_same_curves(self) -> None:
        assert self.validation is not None
        trained = self.training.curve_names
        validated = self.validation.curve_names
        for name in [*trained, *validated]:
            if name not in trained or name not in validated:
                cause = f"{quoted(name)} occurs only in the {'training' if name in trained else 'validation'} rows."
                cure = Text("Exclude that group with {field.where}, or change {field.train}.")
                raise InputError(cause, cure, field="train")

    def _require_separate_clusters(self, clusters: Labels) -> None:
        assert self.validation is not None
        rows = ([group.rows for group in selected.groups] for selected in (self.training, self.validation))
        require_whole_clusters(clusters, *rows)


def _select(design: Binary, columns: Columns, cohort: str) -> Selected:
    """One cohort, in whose account the other rows are not losses."""
    try:
        selected = design.select(columns)
    except InputError as error:
        raise InputError(f"In the {cohort} rows:", error.words, field=error.field, remedies=error.remedies) from None

    def within_cohort(flow: Flow) -> Flow:
        excluded = {reason: lost for reason, lost in flow.excluded.items() if reason != OTHER_COHORT}
        return replace(flow, read=flow.analysed + sum(excluded.values()), excluded=excluded)

    ungrouped = within_cohort(selected.ungrouped) if selected.ungrouped else None
    return replace(
        selected,
        groups=[replace(group, flow=within_cohort(group.flow)) for group in selected.groups],
        ungrouped=ungrouped if ungrouped and ungrouped.excluded else None,
        eligible=[within_cohort(flow) for flow in selected.eligible],
    )
