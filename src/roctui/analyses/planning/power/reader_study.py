"""What `power` does with a reader study as its pilot: a table of readers against subjects."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from roctui.analyses.core.declaration import declared
from roctui.analyses.core.fields import option
from roctui.analyses.core.given import CellValue, Counts
from roctui.analyses.designs.readings import measures
from roctui.analyses.designs.readings.pilot import FEW_READERS, why_no_pilot
from roctui.analyses.designs.readings.selection import ReaderSelection
from roctui.analyses.planning.power import sizes
from roctui.analyses.planning.power.assumptions import PILOT
from roctui.analyses.planning.power.request import Request
from roctui.analyses.planning.power.sizes import Headcount
from roctui.analyses.references.readers import HILLIS_2011, OBUCHOWSKI_ROCKETTE
from roctui.engine.readers.components import Fixed
from roctui.engine.readers.inference import ObuchowskiRockette
from roctui.engine.readers.jackknife import ReaderMeasure
from roctui.engine.readers.sizing import MOST_CASES, PilotVariance, PlannedReaderStudy
from roctui.errors import InputError
from roctui.findings import column, rounding
from roctui.findings.chart import Axis, Chart, Layer, guide
from roctui.findings.estimate import Estimate
from roctui.findings.method import Method, detail
from roctui.findings.note import Note, advice, limitation
from roctui.findings.result import Result
from roctui.findings.table import Table
from roctui.findings.text import Text
from roctui.findings.words import listed

FOR_READERS = {"aim": ("readers",)}
USUAL_READERS = (3, 4, 5, 6, 8, 10, 15, 20)
MOST_CHOICES = 9  # numbers of readers, which then fit across a screen
MOST_CURVES = 4
CASE_MULTIPLES = (0.5, 0.75, 1, 1.5, 2, 3, 5)  # of the planned cases, for the table of power
CERTAIN = 0.995  # a power that would be printed as 100%
FEW_IN_CLASS = 25  # the smallest studies on which the analysis has been calibrated


@declared
class ReaderRequest(Request):
    difference: float | None = option(
        "number",
        "Expected difference",
        "in a reader study, the true difference to plan for; by default the pilot's, or 0 with a margin",
        hint="The smallest difference that matters. Left blank, it is the pilot's own, or 0 with a margin.",
        between=(-1, 1),
        when=FOR_READERS,
    )
    readers: Counts = option(
        "integer",
        "Numbers of readers",
        "a number of readers to plan for; repeatable, and from 3 to 20 by default",
        many=True,
        between=(2, 1000),
        when=FOR_READERS,
    )
    measure: ReaderMeasure = measures.measure_option(when=FOR_READERS, rare=True)
    at: CellValue = measures.rating_option(when=FOR_READERS | {"measure": measures.PROPORTIONS}, rare=True)
    standalone_at: CellValue = measures.algorithm_cutoff_option(
        when=FOR_READERS | {"measure": measures.PROPORTIONS}, rare=True
    )
    fixed: Fixed = measures.fixed_option(when=FOR_READERS, rare=True)


def plan_reader_study(request: ReaderRequest, selection: ReaderSelection) -> Result:
    if refusal := why_no_pilot(selection):
        raise refusal
    if len(set(request.readers)) > MOST_CHOICES:
        raise InputError("Too many numbers of readers are given.", f"Give up to {MOST_CHOICES}.", field="readers")
    measuring = measures.Measuring.of(selection, request.measure, request.at, request.standalone_at)
    if selection.algorithm:
        estimates = measuring.against_algorithm(request.measure)[0]
    else:
        estimates = measuring.of_readers(request.measure)
    observed = ObuchowskiRockette(estimates, request.fixed).difference(0, 1)
    if observed.se == 0:
        cause = "The difference does not vary in the pilot, so there is no variance to plan with."
        raise InputError(cause, "Use a larger pilot.", field="markers")
    difference = request.difference
    if difference is None:
        difference = 0.0 if request.margin else observed.value
    effect = difference + request.margin if request.margin else abs(difference)
    if effect <= 0:
        cause = f"A difference of {difference:g} leaves nothing to show."
        raise InputError(cause, Text("Give a larger one with {field.difference}."), field="difference")
    study = PlannedReaderStudy(
        pilot=PilotVariance.of(estimates, [0, 1]),
        effect=effect,
        tail=request.tail,
        is_two_sided=not (request.margin or request.one_sided),
        ratio=request.stated_ratio
        or Fraction(int((~estimates.study.is_case).sum()), int(estimates.study.is_case.sum())),
        fixed=request.fixed,
    )
    return ReaderPlan(request=request, measuring=measuring, study=study, difference=difference).result()


@dataclass(frozen=True)
class ReaderStudySize:
    readers: int
    cases: int  # this and the next are zero where no number of subjects would be enough
    controls: int
    power: float

    @property
    def subjects(self) -> int:
        return self.cases + self.controls

    @property
    def power_estimate(self) -> Estimate:
        return sizes.planned(sizes.POWER, self.power, at=f"{self.readers} readers")


@dataclass(frozen=True, eq=False, kw_only=True)
class ReaderPlan:
    request: ReaderRequest
    measuring: measures.Measuring
    study: PlannedReaderStudy
    difference: float

    def result(self) -> Result:
        selection = self.measuring.selection
        return Result(
            title=f"Study size: readers, difference {abs(self.difference):.3g}",
            answer=list(self._answer()),
            who=[PILOT, *selection.who],
            remarks=list(self._notes()),
            sections=[self._size_table(), self._power_table()],
            charts=[self._chart()],
            steps=list(self._steps()),
            flow=[selection.flow],
            case_definition=selection.outcome.definition,
        )

    @cached_property
    def reader_counts(self) -> list[int]:
        """Those stated, or else the usual ones and the pilot's own."""
        return list(dict.fromkeys(self.request.readers)) or sorted({*USUAL_READERS, self._pilot_readers})

    @property
    def _pilot_readers(self) -> int:
        return self.measuring.selection.study.reader_count

    @cached_property
    def options(self) -> list[ReaderStudySize]:
        return [self._size(readers) for readers in self.reader_counts]

    def _size(self, readers: int) -> ReaderStudySize:
        cases = self.request.cases or self.study.cases_for(readers, self.request.power)
        if cases is None:
            return ReaderStudySize(readers, 0, 0, math.nan)
        planned = np.array([float(cases)])
        controls = int(self.study.controls(planned)[0])
        return ReaderStudySize(readers, cases, controls, float(self.study.power(readers, planned)[0]))

    @cached_property
    def chosen(self) -> ReaderStudySize:
        """The size that leads the result: the first stated, or else the first with at least the pilot's readers."""
        reached = [size for size in self.options if size.cases]
        if not reached:
            cause = f"With up to {max(self.reader_counts)} readers, {MOST_CASES:,} cases would not give that power."
            cure = Text("Plan for a larger {field.difference}, or for more {field.readers}.")
            raise InputError(cause, cure, field="difference")
        if self.request.readers:
            return reached[0]
        return next((size for size in reached if size.readers >= self._pilot_readers), reached[-1])

    def _claim(self) -> str:
        request = self.request
        selection = self.measuring.selection
        names = [name or "the readers" for name in selection.modalities]
        if selection.algorithm:
            names.insert(0, selection.algorithm.marker.name)
        measure = f"mean {measures.MEASURES[request.measure].term}"

        def amount(difference: float) -> str:
            digits = f"{difference:.3g}" if request.measure == "auc" else f"{100 * difference:.3g} percentage points"
            return digits.replace("-", rounding.MINUS)

        if request.margin:
            return (
                f"show non-inferiority in {measure} at a margin of {amount(request.margin)}, given a true difference "
                f"of {amount(self.difference)} between {listed(names)}"
            )
        return f"detect a difference of {amount(abs(self.difference))} in {measure} between {listed(names)}"

    def _answer(self) -> Iterator[Text]:
        request = self.request
        size = self.chosen
        yield Text(
            "A study in which {readers} each read {subjects} would have {power} power to {claim} ({test}).",
            readers=sizes.number_of("reader", size.readers),
            subjects=Headcount(size.cases, size.controls).words(),
            power=size.power_estimate if request.cases else rounding.stated_percent(request.power),
            claim=self._claim(),
            test=request.sides,
        )
        more = next((other for other in self.options if other.cases and other.readers >= 1.5 * size.readers), None)
        if more and request.cases:
            yield Text("With {n} readers, the power would be {power}.", n=more.readers, power=more.power_estimate)
        elif more:
            yield Text("With {n} readers, {subjects} subjects would suffice.", n=more.readers, subjects=more.subjects)

    def _notes(self) -> Iterator[Note]:
        request = self.request
        if request.difference is None and not request.margin:
            cure = Text("Give the smallest one that matters with {field.difference}.")
            yield limitation("uncertain pilot", "The difference is the pilot's own, and is uncertain.", advice=cure)
        if unreached := [size.readers for size in self.options if not size.cases]:
            text = (
                f"With {listed(unreached, 'or')} readers, no number of subjects offsets the variance between readers."
            )
            yield advice("too few readers", text)
        if request.fixed != "readers" and self.study.pilot.interaction == 0:
            text = (
                "In the pilot, the difference varied no more between readers than chance explains, so that variance "
                "was taken as zero. If readers do differ, these sizes are too small, especially for few readers."
            )
            yield limitation("no reader variance", text)
        elif request.fixed != "readers" and self._pilot_readers <= FEW_READERS:
            text = f"The pilot study had only {self._pilot_readers} readers, so the sizes are approximate."
            yield limitation("few pilot readers", text)
        if any(min(size.cases, size.controls) < FEW_IN_CLASS for size in self.options if size.cases):
            text = f"A size with fewer than {FEW_IN_CLASS} cases or controls is approximate. Recruit more if you can."
            yield advice("small plan", text)

    def _size_table(self) -> Table:
        modalities = self.measuring.selection.study.modality_count
        readings = [modalities * size.readers * size.subjects or None for size in self.options]
        columns = [
            column.count("readers", "Readers", [size.readers for size in self.options]),
            *sizes.headcount_columns([Headcount(size.cases or None, size.controls or None) for size in self.options]),
            column.count("readings", "Readings", sizes.whole_numbers(readings)),
            column.number("power", "Power", [size.power if size.cases else None for size in self.options], "percent"),
        ]
        return Table("size", "Study size", columns, footnote="Every reader reads every subject in each modality.")

    def _power_table(self) -> Table:
        counts = sorted({max(2, math.ceil(multiple * self.chosen.cases)) for multiple in CASE_MULTIPLES})
        cases = np.array(counts, dtype=float)
        columns = [
            column.count("cases", "Cases", counts),
            column.count("controls", "Controls", self.study.controls(cases).astype(int)),
        ]
        for readers in sorted(self.reader_counts):
            powers = self.study.power(readers, cases)
            columns.append(column.exported(f"readers_{readers}", powers))
            cells = [rounding.number(power, "percent", 0) if power < CERTAIN else ">99" for power in powers.tolist()]
            columns.append(column.text("", str(readers), cells))
        footnote = "The columns after the first two are headed by the number of readers."
        return Table("power", "Power (%), by subjects and readers", columns, footnote=footnote)

    def _chart(self) -> Chart:
        size = self.chosen
        cases = np.unique(np.linspace(2, max(3 * size.cases, 10), 120).round())
        drawn = sorted(self.reader_counts)
        if len(drawn) > MOST_CURVES:
            drawn = sorted({drawn[0], size.readers, drawn[2 * len(drawn) // 3], drawn[-1]})
        layers = [guide((0, cases[-1]), (size.power, size.power))]
        for series, readers in enumerate(drawn):
            layers.append(Layer("line", cases, self.study.power(readers, cases), f"{readers} readers", series))
        planned = (np.array([float(size.cases)]), np.array([size.power]))
        layers.append(Layer("points", *planned, series=drawn.index(size.readers)))
        x = Axis(sizes.cases_axis_label(float(self.study.ratio)), (0, float(cases[-1])))
        caption = f"The power of a {self.request.sides} against the number of cases, for several numbers of readers."
        return Chart("power", "Power curves", x, Axis("Power", (0, 1)), tuple(layers), caption=caption)

    def _steps(self) -> Iterator[Method]:
        selection = self.measuring.selection
        text = Text(
            "Power was calculated as by {hillis:named}, for a fully crossed study analysed by the method of "
            "{method:named} with {generalisation}.",
            hillis=HILLIS_2011,
            method=OBUCHOWSKI_ROCKETTE,
            generalisation=measures.generalisation(self.request.fixed),
        )
        yield Method("planned reader power", text)
        pilot = (
            f"The variance components came from a pilot study of {self._pilot_readers} readers, "
            f"{selection.flow.cases:,} cases and {selection.flow.controls:,} controls ({selection.design})."
        )
        yield Method("reader pilot", pilot)
        if self.request.measure != "auc":
            rules = [rule.words for rule in (self.measuring.rule, self.measuring.algorithm_rule) if rule]
            yield Method("planned positive reading", f"In the pilot, a result was positive at {listed(rules)}.")
        yield detail(
            "own rule: planned mix of cases",
            "By a rule of roctui's own, the cases' and the controls' parts of the pilot's jackknife covariances were "
            "each scaled to the planned number.",
        )
        if self.study.pilot.interaction == 0:
            negative = "The pilot's estimate of the modality × reader variance was negative, and was taken as zero."
            yield detail("negative planned variance", negative)
