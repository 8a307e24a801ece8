"""The field that sets some rows apart for choosing or fitting, and leaves the others for validation."""

from collections.abc import Sequence

import numpy as np

from roctui.analyses.core.declaration import Design, declared
from roctui.analyses.core.fields import option
from roctui.analyses.designs.roster import Roster
from roctui.data.columns import Columns, Labels
from roctui.data.filter import rows_where
from roctui.engine.core.arrays import Bools, Ints
from roctui.errors import InputError
from roctui.findings.flow import Flow
from roctui.findings.text import Text
from roctui.findings.words import counted, quoted

NEITHER = "in neither cohort"
OTHER_COHORT = "outside this cohort"


@declared
class Training(Design):
    train: str | None = option(
        "text",
        "Training rows",
        "choose or fit on these rows, and validate on the others, as in 'cohort = A'",
        hint="Choose or fit on these rows, and validate on the others: cohort = A. If it is empty, all are used.",
    )

    def cohorts(self, columns: Columns) -> tuple[Columns, Columns | None]:
        """The training rows, and the validation rows if there are any.

        Each cohort counts every other row under `OTHER_COHORT`, which is no loss. A row whose cohort is missing meets
        neither the condition nor its opposite: `in_neither_cohort` counts it, and the rows outside the filter too.
        """
        if not self.train:
            return columns, None
        training = rows_where(columns, self.train, field="train")
        validation = rows_where(columns, f"not ({self.train})", field="train")
        return _cohort(columns, training, "train on"), _cohort(columns, validation, "validate on")


def _cohort(columns: Columns, rows: Bools, purpose: str) -> Columns:
    cohort = columns.within(rows)
    if not cohort.kept.any():
        cause = Text("{field.train} leaves no rows to {purpose}.", purpose=purpose)
        raise InputError(cause, "Check its condition.", field="train")
    cohort.outside = {OTHER_COHORT: ~cohort.kept}
    return cohort


def require_whole_clusters(clusters: Labels | None, training: Sequence[Ints], validation: Sequence[Ints]) -> None:
    """Each cohort is given as the rows of its samples."""
    if clusters is None:
        return
    trained, validated = (clusters.codes[np.concatenate(rows)] for rows in (training, validation))
    if shared := len(np.intersect1d(trained, validated)):
        cause = (
            f"There are rows in both cohorts for {counted(shared, 'value')} of {quoted(clusters.column)}, so the "
            "validation would not be independent."
        )
        raise InputError(cause, Text("Give {field.train} a condition that keeps each cluster whole."), field="train")


def in_neither_cohort(roster: Roster, training: Columns, validation: Columns) -> Flow | None:
    """The subjects whom neither cohort counts, if there are any. The `roster` is that of all the rows."""
    rows = ~(training.kept | validation.kept)
    account = roster.account({NEITHER: rows}, rows, NEITHER)
    return account.flow(0, 0) if account.excluded else None
