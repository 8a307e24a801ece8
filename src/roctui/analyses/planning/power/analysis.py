"""How many subjects are needed, and what would a given number achieve?"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from roctui.analyses.core.analysis import Analysis
from roctui.analyses.core.declaration import declared, options_of
from roctui.analyses.core.layouts import Layout, MarkerCount
from roctui.analyses.designs.binary import SideBySide
from roctui.analyses.designs.readings.design import Readings
from roctui.analyses.designs.roster import Counts, Groups
from roctui.analyses.planning.power.aims import PILOTS, READER_PILOT, STATED_AIMS
from roctui.analyses.planning.power.areas import plan_areas
from roctui.analyses.planning.power.assumptions import PILOT, from_pilot, from_statements
from roctui.analyses.planning.power.reader_study import ReaderRequest, plan_reader_study
from roctui.analyses.planning.power.request import AREAS, RISK_MODELS, YES_NO
from roctui.analyses.planning.power.risk_models import RiskModelRequest, plan_development, plan_validation
from roctui.analyses.planning.power.yes_no import plan_yes_no
from roctui.data.columns import Columns
from roctui.engine.core.plan import Plan
from roctui.errors import InputError
from roctui.findings.note import advice
from roctui.findings.result import Result
from roctui.findings.text import Parameter, Text
from roctui.findings.words import counted

FROM_DATA = ("pilot", "readers")
RATES = ("sensitivity", "specificity")
# The aims that each published formula serves, and those in words.
FORMULAS = {
    "obuchowski": (AREAS, "AUCs"),
    "buderer": (("accuracy",), "the precision of one yes/no test"),
    "connor": (("two-tests",), "two paired yes/no tests"),
}


@declared
class Power(Readings, Groups, SideBySide, Counts, RiskModelRequest, ReaderRequest, Analysis):
    """Plan a study: the subjects for a power or an interval width, or what a given size can do.

    Give one AUC to test it against a null value, or two to compare them; or a pilot file with one or two markers,
    which supplies the AUCs and their variance. Given the cases and no AUC, it finds the smallest detectable AUC.
    For a yes/no test give its sensitivity, its specificity and a width; give each twice to compare two paired tests.
    To develop or validate a risk model, give that aim, an AUC, a prevalence and, to develop it, its parameters.
    A pilot with readers and subjects sizes a reader study, as a table of readers against subjects.
    """

    name = "power"
    example = "--auc 0.8 --power 0.9 --ratio 2"
    layouts = (*STATED_AIMS, *PILOTS, READER_PILOT)
    layout_question = "What is the study to show?"
    marker_count = MarkerCount(most=2)

    @classmethod
    def layout_of(cls, parameters: Mapping[str, Any]) -> Layout:
        return super().layout_of({**parameters, "aim": cls._aim_of(parameters)})

    @classmethod
    def _aim_of(cls, given: Mapping[str, Any]) -> str:
        """The aim that was named, or else the one that the other parameters point to."""
        if given.get("aim") not in (None, "area"):
            return str(given["aim"])
        if any(given.get(name) for name in (*READER_PILOT.offers, "readers", "difference")):
            return "readers"
        if any(given.get(name) for name, field in options_of(cls).items() if field.selects):
            return "pilot"
        if given.get("predictor_parameters") or given.get("r_squared"):
            return "develop"
        counts = {name: len(options_of(cls)[name].coerce(given.get(name))) for name in ("auc", *RATES)}
        if tests := max(counts[name] for name in RATES):
            return "accuracy" if tests == 1 else "two-tests"
        if given.get("width"):
            return "area-width"
        if counts["auc"] > 1 or any(given.get(name) is not None for name in ("baseline", "correlation", "margin")):
            return "two-areas"
        return "area"

    def implied(self) -> dict[str, Any]:
        aim = self._aim_of(vars(self))
        if self.find != "size" or not (self.cases or self.controls):
            return {"aim": aim}
        lacks_auc = aim in ("area", "two-areas") and not self.auc
        return {"aim": aim, "find": "area" if lacks_auc else "power"}

    def check(self) -> None:
        if self.find != "size" and not self.cases:
            raise InputError(
                "A study of a given size needs its number of cases.", Text("Give it with {field.cases}."), field="cases"
            )
        if self.find == "area" and self.aim not in ("area", "two-areas", "pilot"):
            cause = "Only a study that tests an AUC has a detectable AUC."
            raise InputError(cause, "Find the size, or what a given size achieves.", field="find")
        if self.find == "size" and self.is_for_precision and not self.width and self.aim not in RISK_MODELS:
            cure = Text("Give {field.width}, such as 0.1 for about 0.05 to either side.")
            raise InputError("There is no interval width to plan for.", cure, field="width")
        implied_aim = self._aim_of(vars(self) | {"aim": None})
        if implied_aim in FROM_DATA and self.aim not in (implied_aim, "readers"):
            raise InputError("Columns are named that this aim does not use.", Text("Omit {field.aim}."), field="aim")
        self._check_formula()
        if self.aim in YES_NO:
            self._check_rates()
        elif self.aim == "readers":
            self._check_readings()
        elif self.aim in RISK_MODELS:
            self.check_risk_model()
        else:
            self._check_areas()

    def _check_readings(self) -> None:
        for name in ("group", "count", "case_column", "control_column"):
            if getattr(self, name):
                cause = Text("{name} does not apply to a reader study.", name=Parameter(name))
                raise InputError(cause, "Omit it.", field=name)

    def _check_formula(self) -> None:
        if self.method == "matched":
            return
        aims, purpose = FORMULAS[self.method]
        formula = f"{self.method.title()}'s formula"
        if self.aim not in aims:
            raise InputError(f"{formula} is for {purpose}.", Text("Choose another {field.method}."), field="method")
        if self.spread_ratio != 1:
            cure = Text("Choose another {field.method}, or omit {field.spread_ratio}.")
            raise InputError(f"{formula} assumes equal variances.", cure, field="spread_ratio")
        if self.method == "connor" and self.margin:
            raise InputError(f"{formula} takes no margin.", Text("Choose another {field.method}."), field="method")

    def _check_rates(self) -> None:
        if not (self.sensitivity or self.specificity):
            cure = Text("Give {field.sensitivity}, {field.specificity} or both.")
            raise InputError("There is no accuracy to plan for.", cure, field="sensitivity")
        tests = 1 if self.aim == "accuracy" else 2
        for name in RATES:
            if (given := len(getattr(self, name))) not in (0, tests):
                cause = f"The {name} has {counted(given, 'value')}, and this plan is for {counted(tests, 'test')}."
                raise InputError(cause, "Give one for each test, or none.", field=name)

    def _check_areas(self) -> None:
        given = len(self.auc)
        if given > 2:
            raise InputError(f"{given} AUCs are given.", "Give one, or two to compare.", field="auc")
        if self.aim == "pilot":
            return
        if self.find == "area":
            if self.aim == "two-areas" and self.baseline is None:
                raise InputError(
                    "There is no AUC to compare with.", Text("Give it with {field.baseline}."), field="baseline"
                )
            return
        if not given:
            cure = "State one, such as 0.8, or plan from a pilot study with its marker and outcome."
            raise InputError("There is no AUC to plan for.", cure, field="auc")
        if given == 1 and (self.aim == "two-areas" or self.correlation is not None):
            cause = "A comparison, a margin and a correlation each need two curves."
            raise InputError(cause, "Give a second AUC.", field="auc")

    def who(self, columns: Columns) -> str:
        pilot = self.select_readings(columns) if self.aim == "readers" else self.select(columns)
        return pilot.subjects

    def compute(self, columns: Columns, plan: Plan) -> Result:
        if self.aim == "readers":
            return plan_reader_study(self, self.select_readings(columns))
        if self.aim == "pilot":
            return self._from_pilot(columns)
        result = self._from_statements()
        if columns.frame.empty:
            return result
        unused = advice("unused data", "No marker is named, so the data are not used.")
        return replace(result, remarks=[*result.remarks, unused])

    def _from_statements(self) -> Result:
        if self.aim == "develop":
            return plan_development(self)
        if self.aim == "validate":
            return plan_validation(self)
        return plan_yes_no(self) if self.aim in YES_NO else plan_areas(self, from_statements(self))

    def _from_pilot(self, columns: Columns) -> Result:
        pilot = self.select(columns)
        plan = plan_areas(self, from_pilot(self, pilot))
        result = pilot.findings(
            "Study size",
            plan.answer,
            sections=plan.sections,
            charts=plan.charts,
            steps=plan.steps,
            remarks=plan.remarks,
        )
        return replace(result, who=[PILOT, *result.who])
