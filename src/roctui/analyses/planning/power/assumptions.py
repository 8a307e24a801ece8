"""What a planned study of AUCs assumes, from stated values or from a pilot."""

from dataclasses import dataclass, replace
from fractions import Fraction

from roctui.analyses.designs.selected import Selected
from roctui.analyses.planning.power.request import Request
from roctui.engine.planning.binormal import BinormalStudy
from roctui.engine.planning.obuchowski import ObuchowskiStudy
from roctui.engine.planning.study import AreaStudy, Pilot
from roctui.errors import InputError
from roctui.findings import rounding
from roctui.findings.text import Text
from roctui.findings.words import counted, quoted

NO_VARIANCE = 1e-12  # what rounding leaves of the variance between two markers that rank alike

PILOT = "The pilot study was as follows."


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    study: AreaStudy
    markers: tuple[str, ...] = ()  # a pilot's, in the order of the study's areas
    samples: int = 1  # 2 when two curves come from different subjects
    is_first_sought: bool = False  # the first area was solved for, and not stated

    def swapped(self) -> "Assumptions":
        return replace(self, study=self.study.swapped(), markers=self.markers[::-1])

    def larger_first(self) -> "Assumptions":
        """So that nothing depends on the order in which the curves were named."""
        areas = self.study.areas
        is_in_order = (areas[0], self.markers[:1]) >= (areas[-1], self.markers[-1:])
        return self if is_in_order else self.swapped()

    @property
    def names(self) -> list[str]:
        """Of the curves, for a sentence."""
        areas = self.study.areas
        if self.markers:
            return [f"{name} (AUC {rounding.number(area)})" for name, area in zip(self.markers, areas, strict=True)]
        first = rounding.number(areas[0]) if self.is_first_sought else f"{areas[0]:g}"
        return [f"an AUC of {first}", *(f"an AUC of {area:g}" for area in areas[1:])]

    @property
    def claim(self) -> str:
        """Completes 'to show that ...'."""
        names = self.names
        if len(names) == 1:
            return f"{names[0]} differs from {self.study.null:g}"
        if self.study.margin:
            return f"{names[0]} is non-inferior to {names[1]} at a margin of {self.study.margin:g}"
        return f"{names[0]} differs from {names[1]}"

    @property
    def estimate(self) -> str:
        names = self.names
        return names[0] if len(names) == 1 else f"the difference between {names[0]} and {names[1]}"


def from_statements(request: Request) -> Assumptions:
    areas = tuple(request.auc)
    if request.find == "area":  # the first area only holds the place of the one that is sought
        areas = (request.null,) if request.baseline is None else (request.baseline, request.baseline)
    study = _study(request, areas, request.stated_ratio or Fraction(1), None)
    are_independent = len(areas) == 2 and request.correlation is None
    return Assumptions(study=study, samples=2 if are_independent else 1).larger_first()


def from_pilot(request: Request, selected: Selected) -> Assumptions:
    """Stated areas take the place of the pilot's own, in the order of its curves."""
    _check_options(request, len(selected.curves))
    _check_curves(selected)
    samples = selected.samples
    pilot_ratio = Fraction(sum(sample.controls for sample in samples), sum(sample.cases for sample in samples))
    ratio = request.stated_ratio or pilot_ratio
    pilot = Pilot.of(samples)
    if pilot.variance(float(ratio)) < NO_VARIANCE:
        cause = "The pilot's two markers rank the subjects alike, so their difference shows no variance."
        raise InputError(cause, "State the AUCs and their correlation, and name no marker.", field="markers")
    study = _study(request, tuple(request.auc or pilot.areas.tolist()), ratio, pilot)
    markers = tuple(named.name for named in selected.curves)
    return Assumptions(study=study, markers=markers, samples=len(samples)).larger_first()


def _study(request: Request, areas: tuple[float, ...], ratio: Fraction, pilot: Pilot | None) -> AreaStudy:
    kind = ObuchowskiStudy if request.method == "obuchowski" else BinormalStudy
    return kind(
        areas=areas,
        ratio=ratio,
        null=request.null,
        margin=request.margin or 0,
        tail=request.tail,
        level=request.level,
        spread_ratio=request.spread_ratio,
        correlation=request.correlation or 0,
        pilot=pilot,
    )


def _check_options(request: Request, curves: int) -> None:
    if curves > 2:
        raise InputError(f"The pilot has {curves} curves.", "Plan for one, or for two.", field="markers")
    if request.auc and len(request.auc) != curves:
        cause = f"The pilot has {counted(curves, 'curve')}, and the plan has {counted(len(request.auc), 'AUC')}."
        raise InputError(cause, "Give one for each curve, or none.", field="auc")
    if curves == 2 and request.null != 0.5:
        raise InputError(
            Text("{field.null} applies only to one curve."), Text("For two, use {field.margin}."), field="null"
        )
    if curves == 1 and request.margin:
        raise InputError(
            Text("{field.margin} applies only to two curves."),
            Text("Add a second, or use {field.null}."),
            field="margin",
        )


def _check_curves(selected: Selected) -> None:
    for named in selected.curves:
        area = float(named.curve.area)
        name = quoted(named.name)
        if area in (0, 1) or min(named.group.sample.units) < 2:
            cause = f"The pilot is too small, or {name} too well separated, to show a variance."
            raise InputError(cause, "State the AUCs, and name no marker.", field="markers")
        if len(named.curve.cases) == 1:
            raise InputError(f"In the pilot {name} has only one value.", "Choose another marker.", field="markers")
        if area < 0.5:
            cause = f"In the pilot {name} has an AUC of {rounding.number(area)}, which is below 0.5."
            cure = Text("Check {field.lower} and {field.case}, or state the AUC and name no marker.")
            raise InputError(cause, cure, field="lower")
