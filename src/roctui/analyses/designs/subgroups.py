"""Subgroups: the columns that split one curve's subjects, each in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from roctui.analyses.core.declaration import Design, declared
from roctui.analyses.core.fields import option
from roctui.analyses.core.roles import Role
from roctui.analyses.designs.roster import Roster
from roctui.analyses.designs.selected import NamedCurve, describes_only_cases
from roctui.data.columns import Columns
from roctui.engine.core.arrays import Ints
from roctui.engine.core.sample import Sample
from roctui.errors import InputError
from roctui.findings.words import quoted

SUBGROUP = Role("subgroup", is_shared=True, may_overlap=True)  # the outcome may itself name the kinds of case
MOST_CODES = 12  # a numeric column with more values is a measurement, and is cut into thirds
MOST_SUBGROUPS = 40  # of one column


@declared
class Subgroups(Design):
    subgroups: Sequence[str] = option(
        "column",
        "Subgroups",
        "a column, such as sex or stage, whose subgroups are compared; a measurement is cut into thirds",
        hint="Only for accuracy in subgroups: columns such as sex, age or stage.",
        many=True,
        flags=("--subgroup",),
        role=SUBGROUP,
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class SubgroupSplit:
    """One curve's subjects, split by one column."""

    column: str  # as shown
    samples: dict[str, Sample]  # by subgroup; one may lack cases or controls
    unlabelled: int  # the subjects with no value in the column
    in_thirds: bool
    same_controls: bool  # the column describes only the cases


@dataclass(frozen=True, eq=False, kw_only=True)
class SubgroupCodes:
    """The subgroup of each row of a sample, by one column."""

    column: str  # as shown
    codes: Ints  # an index into `names`, or -1; the controls have -1 where the column describes only the cases
    names: Sequence[str]  # those that some row has
    unlabelled: int  # the subjects who could have a value in the column, and have none
    in_thirds: bool
    same_controls: bool


def subgroup_codes(columns: Columns, column: str, rows: Ints, sample: Sample) -> SubgroupCodes:
    """`rows` are the positions in the frame of the sample's rows."""
    column = columns.name(column, "subgroups")
    codes, names, in_thirds = _subgroups(columns, column, rows, sample)
    same_controls = describes_only_cases(codes, sample.is_case, ~sample.is_case)
    is_described = sample.is_case if same_controls else np.ones_like(sample.is_case)
    is_labelled = is_described & (codes >= 0)
    present = np.unique(codes[is_labelled])
    return SubgroupCodes(
        column=columns.shown(column),
        codes=np.where(is_labelled, np.searchsorted(present, codes), -1),
        names=[names[code] for code in present],
        unlabelled=int(sample.weights[is_described & ~is_labelled].sum()),
        in_thirds=in_thirds,
        same_controls=same_controls,
    )


def split_by(columns: Columns, column: str, named: NamedCurve, roster: Roster) -> SubgroupSplit:
    rows = named.group.rows
    subgroups = subgroup_codes(columns, column, rows, named.sample)
    sample = replace(named.sample, identities=rows if roster.clusters is None else roster.clusters.codes[rows])
    shared = ~sample.is_case & subgroups.same_controls
    return SubgroupSplit(
        column=subgroups.column,
        samples={name: sample.part((subgroups.codes == code) | shared) for code, name in enumerate(subgroups.names)},
        unlabelled=subgroups.unlabelled,
        in_thirds=subgroups.in_thirds,
        same_controls=subgroups.same_controls,
    )


def _subgroups(columns: Columns, column: str, rows: Ints, sample: Sample) -> tuple[Ints, list[str], bool]:
    """The subgroup of each row, or -1; their names; and whether they are a measurement's thirds."""
    labels = columns.labels(column, "subgroups")
    codes = labels.codes[rows]
    present = len(np.unique(codes[codes >= 0]))
    if not present:
        raise InputError(f"Column {quoted(column)} is empty in these rows.", "Choose another.", field="subgroups")
    if present > MOST_CODES and columns.is_numeric(column) and not (numbers := columns.numbers(column)).is_rating:
        values = numbers.values[rows]
        known = ~np.isnan(values)
        cuts = np.unique(
            np.quantile(values[known], [1 / 3, 2 / 3], weights=sample.weights[known], method="inverted_cdf")
        )
        ends = [numbers.text(numbers.shortened(float(cut), upward=True)) for cut in cuts]
        names = [f"<= {ends[0]}", *(f"> {low} to {high}" for low, high in pairwise(ends)), f"> {ends[-1]}"]
        return np.where(known, np.searchsorted(cuts, values), -1), names, True
    if present > MOST_SUBGROUPS:
        cause = f"Column {quoted(column)} has {present:,} labels, and may make up to {MOST_SUBGROUPS} subgroups."
        raise InputError(cause, "Choose a column with a few labels.", field="subgroups")
    return codes, labels.names, False
