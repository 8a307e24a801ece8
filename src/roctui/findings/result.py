"""What an analysis returns: its findings, from which the words, the JSON and the figures are made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from roctui.errors import InputError
from roctui.findings import precision
from roctui.findings.chart import Chart
from roctui.findings.estimate import Estimate, Verdict
from roctui.findings.faces import PYTHON, Face, Wording
from roctui.findings.flow import CaseDefinition, Flow
from roctui.findings.method import Method, cited_by
from roctui.findings.note import Note, merged_notes
from roctui.findings.table import Table
from roctui.findings.text import Words, parts_of, run_together, with_estimates
from roctui.findings.words import listed, quoted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NOTES_OF_A_KIND = 3


@dataclass(frozen=True)
class FollowUp:
    """An analysis that this result invites, one key away in the app."""

    key: str
    label: str
    analysis: str
    parameters: dict[str, Any]
    variation: str = ""  # names a kind of sensitivity analysis of this result; `parameters` then holds only the changes


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """The result of an analysis. `print` shows it, and a notebook displays it.

    Attributes
    ----------
    summary, subjects, notes
        The answer to the question, who was analysed, and what to bear in mind, as text.
    tables : dict of str to DataFrame
        The unrounded numbers, with the same names as in the JSON. NaN stands for what could not be computed.
    estimates : list of Estimate
        Every estimate, with its limits, their method, and the marker to which it belongs.
    methods, references
        A paragraph for a paper, and its sources.
    flow : list of Flow
        For each sample, the numbers of subjects read, excluded by reason, and analysed.
    charts : list of Chart
        The axes and points of each chart. `figure` draws one.
    new_columns : dict of str to list
        A panel's risks or a latent model's probabilities, with a value for each row of the data.
    parameters : dict
        Every parameter that was used, defaults included.
    """

    title: str  # short, for a list: "Compare: crib, ntiss"
    answer: Sequence[Words]  # to the question, a sentence each, the most important first
    who: Sequence[Words] = ()  # was analysed: the case value, the counts, the rows excluded and the directions
    remarks: Sequence[Note] = ()
    sections: list[Table] = field(default_factory=list)  # the main table first
    charts: list[Chart] = field(default_factory=list)  # the main chart first
    steps: Sequence[Method] = ()  # from the parameters really used
    flow: list[Flow] = field(default_factory=list)
    markers: tuple[str, ...] = ()  # what was evaluated, as the user sees it named
    case_definition: CaseDefinition | None = None
    follow_ups: list[FollowUp] = field(default_factory=list)
    new_columns: dict[str, list[float | None]] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)  # those read; this and the next two come from `Analysis.run`
    analysis: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    has_findings: bool = True  # a result of a project in format 1 or 2 has only the words that were stored

    def worded(self, face: Face) -> Wording:
        notes = (face.word(note.words) for note in merged_notes(self.remarks, MOST_NOTES_OF_A_KIND))
        return Wording(
            summary=face.word(run_together(self.answer)),
            subjects=face.word(run_together(self.who)),
            notes=list(dict.fromkeys(filter(None, notes))),
            methods=" ".join(dict.fromkeys(face.word(step.text) for step in self.steps)),
        )

    @property
    def summary(self) -> str:
        return self.worded(PYTHON).summary

    @property
    def subjects(self) -> str:
        return self.worded(PYTHON).subjects

    @property
    def notes(self) -> list[str]:
        return self.worded(PYTHON).notes

    @property
    def methods(self) -> str:
        return self.worded(PYTHON).methods

    @property
    def references(self) -> list[str]:
        return [str(paper) for paper in cited_by(self.steps)]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {table.name: table.frame.copy(deep=False) for table in self.sections if table.is_exported}

    @property
    def main_estimates(self) -> list[Estimate]:
        """Those that the answer quotes."""
        return _each_once(list(parts_of(run_together(self.answer), Estimate)))

    @property
    def estimates(self) -> list[Estimate]:
        in_tables = [estimate for table in self.sections for estimate in table.estimates]
        return _each_once([*in_tables, *self.main_estimates])

    @property
    def verdicts(self) -> list[Verdict]:
        """Those that the answer quotes."""
        return list({verdict.claim: verdict for verdict in parts_of(run_together(self.answer), Verdict)}.values())

    def with_estimates(self, change: Callable[[Estimate], Estimate]) -> "Result":
        """A copy in which every estimate has been changed, wherever it stands."""
        return replace(
            self,
            answer=[with_estimates(sentence, change) for sentence in self.answer],
            who=[with_estimates(sentence, change) for sentence in self.who],
            remarks=[replace(note, text=with_estimates(note.text, change)) for note in self.remarks],
            sections=[precision.table_with_estimates(table, change) for table in self.sections],
            charts=[precision.chart_with_estimates(chart, change) for chart in self.charts],
        )

    def rounded(self, digits: int | None = None) -> "Result":
        """A copy that prints AUCs and proportions to `digits` decimals, so that 2 gives 0.86 and 75%.

        Without `digits`, the precision follows each interval, and values that a table compares are kept apart.
        """
        if digits is None:
            return self.with_estimates(precision.keeping_apart(self.sections))
        fixed = self.with_estimates(precision.fixed_at(digits))
        return replace(fixed, sections=[precision.numbers_fixed_at(table, digits) for table in fixed.sections])

    def chart(self, name: str | None = None) -> Chart:
        """The first chart, or the one with this name."""
        charts = [chart for chart in self.charts if name in (None, chart.name)]
        if not charts:
            names = listed((quoted(chart.name) for chart in self.charts), most=len(self.charts))
            raise InputError("This result has no such chart.", f"Its charts are {names}." if names else "")
        return charts[0]

    def figure(self, name: str | None = None, *others: str) -> "Figure":
        """The first chart, or the one named, as a matplotlib figure. Several names give panels A, B and C."""
        from roctui.render.image import chart_figure
        from roctui.render.pictures import Panels

        charts = tuple(map(self.chart, (name, *others)))
        return chart_figure(Panels(charts) if others else charts[0])

    def __str__(self) -> str:
        from roctui.render.text import render_text

        return render_text(self, face=PYTHON)

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        from roctui.render.html import fragment

        return fragment(self)

    def __repr__(self) -> str:
        return f"<Result {self.summary!r}, tables {list(self.tables)}>"


def _each_once(estimates: Sequence[Estimate]) -> list[Estimate]:
    """NaN equals nothing, so estimates are told apart by what they are of and by their value as it is written."""
    return list({(each.measure, each.marker, each.at, repr(each.value)): each for each in estimates}.values())
