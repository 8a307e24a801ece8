"""`survival`: how well does a marker predict an event in follow-up?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from roctui.analyses.core.analysis import Analysis
from roctui.analyses.core.declaration import declared
from roctui.analyses.core.fields import level_option, option, resamples_option, seed_option
from roctui.analyses.core.given import Amounts, CellValues
from roctui.analyses.core.layouts import MarkerCount
from roctui.analyses.designs.censored import (
    MOST_CURVES,
    ONE_COHORT,
    SEVERAL_COHORTS,
    Censored,
    horizon_option,
    plain_option,
)
from roctui.analyses.designs.followed import FollowedSelection, endings_of, excluded_in
from roctui.analyses.designs.roster import Clusters, Counts, Groups
from roctui.analyses.designs.selected import titled
from roctui.analyses.designs.training import Training
from roctui.analyses.shared.cutoff_rules import check_minimum
from roctui.analyses.survival import wording
from roctui.analyses.survival.aucs import HARRELL, UNO, CurveEstimates, aucs_over
from roctui.analyses.survival.charts import survival_charts
from roctui.analyses.survival.cutoffs import chosen_cutoffs, stated_cutoffs, validated
from roctui.analyses.survival.evaluation import FollowUpEvaluation
from roctui.analyses.survival.hazards import hazards_at
from roctui.analyses.survival.methods import survival_steps
from roctui.analyses.survival.tables import survival_tables
from roctui.data.columns import Columns
from roctui.engine.core.plan import Plan
from roctui.engine.survival.concordance import concordances
from roctui.engine.survival.horizons import charted_times, proposed_horizons
from roctui.engine.thresholds.optimum import CLOSEST, YOUDEN, Criterion, decimal
from roctui.errors import InputError
from roctui.findings.flow import Flow
from roctui.findings.note import Note, advice
from roctui.findings.result import Result
from roctui.findings.text import Text, Words
from roctui.findings.words import listed

MOST_HORIZONS = 20
CHOSEN = {"cutoff": ((),)}


@declared
class Survival(Censored, Groups, Counts, Clusters, Training, Analysis):
    """Time-dependent ROC curves, AUCs, concordance, cut-offs and hazard ratios, for follow-up with censoring.

    At a horizon, subjects who have had the event are compared with those who are event-free or have had a competing
    event. The first horizon leads the result. With training rows, cut-offs are chosen in them, and everything is
    evaluated in the others.
    """

    name = "survival"
    example = (
        "example:followup --time months -y status --case relapse --censored censored -m signature -m nodes --at 36"
    )
    layouts = (ONE_COHORT, SEVERAL_COHORTS)
    layout_question = "Is there one cohort, or are there independent groups?"
    marker_count = MarkerCount(proposed=2, most=MOST_CURVES)

    at: Amounts = horizon_option(
        many=True, hint="The times by which the event is predicted. If none is given, round ones are proposed."
    )
    criterion: Literal["youden", "closest", "sensitivity", "specificity"] = option(
        "choice",
        "Criterion",
        "how a cut-off is chosen: highest Youden index, closest to (0, 1), or a minimum sensitivity or specificity",
        "youden",
        choices={
            "youden": "Highest Youden index",
            "closest": "Closest to (0, 1)",
            "sensitivity": "A minimum sensitivity",
            "specificity": "A minimum specificity",
        },
        when=CHOSEN,
    )
    min_sensitivity: float = option(
        "number",
        "Minimum sensitivity",
        "the sensitivity that the cut-off must reach",
        0.9,
        when={"criterion": ("sensitivity",)},
    )
    min_specificity: float = option(
        "number",
        "Minimum specificity",
        "the specificity that the cut-off must reach",
        0.9,
        when={"criterion": ("specificity",)},
    )
    cutoff: CellValues = option(
        "text", "Stated cut-off", "evaluate this value or rating, and choose none", many=True, rare=True
    )
    plain: bool = plain_option()
    level: float = level_option()
    resamples: int = resamples_option(when=CHOSEN)
    seed: int = seed_option()

    def check(self) -> None:
        check_minimum("min_sensitivity", self.min_sensitivity)
        check_minimum("min_specificity", self.min_specificity)
        if len(self.at) > MOST_HORIZONS:
            cure = f"Give up to {MOST_HORIZONS}. The chart of the AUC against time covers those between."
            raise InputError(f"There are {len(self.at):,} horizons.", cure, field="at")
        if self.train and self.cutoff:
            omit = Text("Omit {field.train}, and select rows with {field.where}.")
            raise InputError("A stated cut-off leaves nothing to choose in the training rows.", omit, field="train")

    def who(self, columns: Columns) -> str:
        evaluated, training = self.selections(columns)
        at_risk = evaluated.at_risk(self.horizons(evaluated, training))
        return " ".join(filter(None, [*evaluated.statuses, at_risk, excluded_in(_flow(evaluated, training))]))

    def horizons(self, evaluated: FollowedSelection, training: FollowedSelection | None) -> list[float]:
        """Those given, or else round ones within the follow-up of every sample. They rise."""
        selections = [evaluated, training] if training else [evaluated]
        histories = [sample for selection in selections for sample in selection.histories]
        times = sorted(set(self.at)) or proposed_horizons(histories, evaluated.scale.calendar)
        if not times:
            cause = "There is no time at which every sample has had an event and still has somebody event-free."
            cure = Text("Check {field.time} and {field.case}, or exclude a small group.")
            raise InputError(cause, cure, field="time")
        for selection in selections:
            for time in times:
                selection.require_horizon(time)
        return times

    def main_horizon(self, times: Sequence[float]) -> float:
        return self.at[0] if self.at else times[len(times) // 2]

    def cutoff_criterion(self) -> Criterion:
        if self.criterion == "sensitivity":
            return Criterion("sensitivity", decimal(self.min_sensitivity))
        if self.criterion == "specificity":
            return Criterion("specificity", decimal(self.min_specificity))
        return YOUDEN if self.criterion == "youden" else CLOSEST

    def compute(self, columns: Columns, plan: Plan) -> Result:
        evaluation = self._evaluation(columns, plan)
        selection = evaluation.selection
        markers = tuple(marker.name for marker in selection.markers)
        return Result(
            title=titled("Survival", markers),
            answer=list(wording.answer(evaluation)),
            who=self._who(selection, evaluation.training),
            remarks=[*self._notes(evaluation), *wording.notes(evaluation)],
            sections=survival_tables(evaluation),
            charts=survival_charts(evaluation),
            steps=list(survival_steps(evaluation, self._aim, plan)),
            flow=_flow(selection, evaluation.training),
            markers=markers,
            case_definition=selection.endings.definition(),
        )

    def _evaluation(self, columns: Columns, plan: Plan) -> FollowUpEvaluation:
        selection, training = self.selections(columns)
        times = self.horizons(selection, training)
        stages = plan.stages(5 if training else 4)
        level = self.level
        charted = aucs_over(selection, charted_times(selection.histories, times), level, next(stages), plain=self.plain)
        concordant = concordances(selection.samples, times[-1], level, next(stages), plain=self.plain)
        choosing = next(stages)
        if self.cutoff:
            cutoffs = stated_cutoffs(selection, times, self.cutoff, level, plain=self.plain)
        else:
            cutoffs = chosen_cutoffs(
                training or selection, times, self.cutoff_criterion(), level, choosing, plain=self.plain
            )
        validation = validated(cutoffs, selection, plain=self.plain) if training else []
        is_stated = bool(self.cutoff)
        is_optimistic = not (is_stated or training)
        hazards = hazards_at(
            validation or cutoffs, level, next(stages), is_stated=is_stated, is_optimistic=is_optimistic
        )
        return FollowUpEvaluation(
            selection=selection,
            training=training,
            times=times,
            main_time=self.main_horizon(times),
            level=level,
            charted=charted,
            training_aucs=aucs_over(training, times, level, next(stages), plain=self.plain) if training else {},
            harrell=CurveEstimates(HARRELL, selection.curve_names, concordant.harrell, ""),
            uno=CurveEstimates(UNO, selection.curve_names, concordant.uno, selection.scale.words(times[-1])),
            cutoffs=cutoffs,
            validation=validation,
            hazards=hazards,
        )

    def _who(self, selection: FollowedSelection, training: FollowedSelection | None) -> list[str]:
        sentences = selection.statuses
        if training:
            sizes = f"Training: {training.subjects:,} subjects where {self.train}. Validation: {selection.subjects:,}"
            sentences = [f"{sizes}, to whom the other counts refer.", *sentences]
        if len(selection.groups) > 1:
            groups = [f"{group.name} {group.account.subjects:,}" for group in selection.groups]
            sentences.append(f"Independent samples: {listed(groups, most=len(groups))}.")
        return list(filter(None, [*sentences, excluded_in(_flow(selection, training)), selection.directions]))

    @property
    def _aim(self) -> Words:
        aims: dict[str, Words] = {
            "youden": "the highest Youden index",
            "closest": "the smallest distance to (0, 1)",
            "sensitivity": Text("a sensitivity of at least {minimum:stated}", minimum=self.min_sensitivity),
            "specificity": Text("a specificity of at least {minimum:stated}", minimum=self.min_specificity),
        }
        return "" if self.cutoff else aims[self.criterion]

    def _notes(self, evaluation: FollowUpEvaluation) -> Iterator[Note]:
        if not self.at:
            text = Text(
                "No horizon was given, so round ones within the follow-up were used: {times}. Give your own with "
                "{field.at}.",
                times=evaluation.selection.scale.words(*evaluation.times),
            )
            yield advice("proposed horizons", text)
        if self.cutoff:
            caution = "A stated cut-off is taken as fixed in advance. If it came from these data, it is optimistic."
            yield advice("stated cut-off", caution)
        else:
            yield from wording.tie_notes(evaluation)


def _flow(evaluated: FollowedSelection, training: FollowedSelection | None) -> list[Flow]:
    """Who is a control depends on the horizon, so the flow ends with those analysed."""
    cohorts = {"training": training, "validation": evaluated} if training else {"": evaluated}
    flow = [
        replace(
            group.account.flow(),
            sample=", ".join(filter(None, [group.name, cohort])),
            endings=endings_of(group.sample.histories),
        )
        for cohort, selection in cohorts.items()
        for group in selection.groups
    ]
    return [*flow, *evaluated.outside]
