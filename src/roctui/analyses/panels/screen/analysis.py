"""The analysis that ranks many markers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from roctui.analyses.core.analysis import Analysis
from roctui.analyses.core.declaration import declared
from roctui.analyses.core.fields import level_option, option, resamples_option, seed_option
from roctui.analyses.core.layouts import MarkerCount
from roctui.analyses.core.roles import MARKER
from roctui.analyses.designs.censored import AT_A_HORIZON, horizon_option, plain_option
from roctui.analyses.designs.markers import Markers
from roctui.analyses.designs.roster import Clusters, Counts
from roctui.analyses.designs.training import Training
from roctui.analyses.panels.candidates import Exceptions, chosen_columns
from roctui.analyses.panels.horizon import FollowedSubjects, OutcomeOrFollowUp
from roctui.analyses.panels.screen import tables, wording
from roctui.analyses.panels.screen.ranking import needed_classes, screen_classes, screen_followed
from roctui.analyses.panels.screen.selection import read_candidates, require_size
from roctui.analyses.panels.subjects import ONE_SAMPLE, StudySubjects
from roctui.data.columns import Columns
from roctui.engine.core.arrays import Bools
from roctui.engine.core.plan import Plan
from roctui.findings.result import FollowUp, Result
from roctui.findings.words import counted

PANEL_SIZE = 5  # the most markers in the panel that a screen invites


@declared
class Screen(OutcomeOrFollowUp, Markers, Exceptions, Training, Counts, Clusters, Analysis):
    """Rank many markers by how well each discriminates between cases and controls, allowing for the search.

    With a time of follow-up and a horizon, a case has had the event by then, and subjects are weighted for censoring.
    """

    name = "screen"
    example = "example:panel -y disease --train 'cohort = development'"
    layouts = (
        replace(ONE_SAMPLE, needs=("outcome",), offers=("control", "cluster")),
        replace(AT_A_HORIZON, needs=("outcome", "time")),
    )
    layout_question = "Is the outcome known for all, or does it take time?"
    marker_count = MarkerCount(least=0, proposed=0, most=0)

    markers: Sequence[str] = option(
        "column",
        "Markers",
        "a marker, or a pattern such as 'gene_*'; without any, every numeric column that has no other role",
        hint="Tick none to screen every numeric column that has no other role.",
        many=True,
        flags=("-m", "--marker"),
        role=MARKER,
    )
    at: float | None = horizon_option()
    plain: bool = plain_option()
    level: float = level_option()
    resamples: int = resamples_option()
    seed: int = seed_option()

    def check(self) -> None:
        self.check_follow_up(self.at, plain=self.plain)

    def who(self, columns: Columns) -> str:
        return f"{self._subjects(columns).sentence} Columns to screen: {len(chosen_columns(self, columns)):,}."

    def _subjects(
        self, columns: Columns, missing: Mapping[str, Bools] | None = None
    ) -> StudySubjects | FollowedSubjects:
        return self.followed_subjects(columns, self.at, missing) if self.time else self.study_subjects(columns, missing)

    def compute(self, columns: Columns, plan: Plan) -> Result:
        subjects = self._subjects(columns)
        require_size(len(chosen_columns(self, columns)), sum(part.account.subjects for part in subjects.parts))
        candidates = read_candidates(self, columns, subjects.training.rows, needed_classes(subjects))
        subjects = self._subjects(columns, candidates.lacking())
        markers = [marker.column for marker in candidates.markers]
        names = list(map(columns.shown, markers))
        if isinstance(subjects, FollowedSubjects):
            screened = screen_followed(candidates, subjects, self.level, plan, plain=self.plain)
            weights = subjects.weights_of_screen(screened.ranking.areas, names, self.level)
            horizon = subjects.when
            steps = [*subjects.steps, *weights.steps]
            remarks = weights.remarks
        else:
            screened = screen_classes(candidates, subjects, self.level, plan)
            horizon = ""
            steps = []
            remarks = []

        when = horizon and f" at {horizon}"
        design = {"is_followed": bool(horizon), "is_clustered": bool(self.cluster)}
        test = wording.name_of_test(**design)
        ranked = tables.ranked_frame(columns, markers, screened)
        best = tables.best_markers(names, screened, test, horizon, self.level)
        unranked = {columns.shown(name): reason for name, reason in candidates.unranked.items()}
        text = list(map(columns.shown, candidates.text))
        with_limits = list(map(columns.shown, candidates.with_limits(subjects.training.rows)))
        clusters = subjects.training.account.clusters
        cluster_count = np.inf if clusters is None else int(clusters.max()) + 1
        return Result(
            title=f"Screen: {counted(len(markers), 'marker')}{when}",
            answer=list(wording.answer(ranked, best[0], when)),
            who=subjects.who,
            remarks=[*remarks, *wording.notes(ranked, unranked, text, with_limits, cluster_count)],
            sections=[
                *tables.best_tables(ranked, best, when),
                tables.markers_table(ranked, columns, candidates.unranked),
            ],
            charts=tables.screen_charts(ranked, best, when),
            steps=[*steps, *wording.steps(screened, test, plan, **design, has_limits=bool(with_limits))],
            flow=subjects.flow,
            markers=tuple(marker.name for marker in best),
            case_definition=subjects.definition,
            follow_ups=self._invitations(ranked, markers, takes_all=not candidates.unranked),
        )

    def for_markers(self, analysis: str, markers: Sequence[str], lower: Sequence[str]) -> FollowUp:
        """What takes some of the markers to `roc`, `compare` or `combine`, with their directions.

        At a horizon, `survival` stands in for the first two.
        """
        changes: dict[str, Any] = {"markers": list(markers), "lower": list(lower)}
        without = ["excepted"]
        if analysis == "combine":
            changes["picked_on"] = "training" if self.train else "all"
            return self.follow_up("", "", analysis, keep=["at"], without=without, **changes)
        if self.train:
            # The validation subjects are not looked at while markers are being chosen.
            changes["where"] = f"({self.where}) and ({self.train})" if self.where else self.train
            without.append("train")
        if self.time:
            changes |= {"outcome": self.outcome[0], "at": [self.at], "plain": self.plain}
            analysis = "survival"
        return self.follow_up("", "", analysis, without=without, **changes)

    def _invitations(self, ranked: pd.DataFrame, markers: list[str], *, takes_all: bool) -> list[FollowUp]:
        """A panel that is chosen from all the markers again, so that its cross-validation covers the choice."""
        if len(ranked) < 2:
            return []
        changes: dict[str, Any] = {}
        if not (self.markers and takes_all):
            changes |= {"markers": markers, "excepted": []}
        label = "Combine: a panel of all the markers"
        if len(ranked) > PANEL_SIZE:
            changes["best"] = PANEL_SIZE
            label = f"Combine: a panel of the best {PANEL_SIZE}"
        sizes = ranked["cases"] + ranked["controls"]
        if sizes.min() < sizes.max():
            changes["impute"] = True
        return [self.follow_up("c", label, "combine", keep=["at"], **changes)]
