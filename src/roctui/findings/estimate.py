"""An estimate with its limits, and the verdict of a test."""

import math
from dataclasses import dataclass, replace
from typing import Self

from roctui.findings import rounding
from roctui.findings.rounding import NumberScale
from roctui.findings.words import capitalised


@dataclass(frozen=True)
class Measure:
    """What is estimated. `name` is the field's term, as it stands within a sentence."""

    name: str
    scale: NumberScale = "fraction"
    abbreviation: str = ""  # used in its place, and spelled out under a table

    @property
    def term(self) -> str:
        return self.abbreviation or self.name

    @property
    def heading(self) -> str:
        return capitalised(self.term)

    @property
    def difference(self) -> "Measure":
        return Measure(f"difference in {self.term}", "points" if self.scale == "percent" else self.scale)

    @property
    def ratio(self) -> "Measure":
        return Measure(f"ratio of {self.term}", "ratio")


AUC = Measure("area under the ROC curve", abbreviation="AUC")
SENSITIVITY = Measure("sensitivity", "percent")
SPECIFICITY = Measure("specificity", "percent")
PPV = Measure("positive predictive value", "percent", "PPV")
NPV = Measure("negative predictive value", "percent", "NPV")
LR_POSITIVE = Measure("positive likelihood ratio", "ratio", "LR+")
LR_NEGATIVE = Measure("negative likelihood ratio", "ratio", "LR−")
DIAGNOSTIC_ODDS_RATIO = Measure("diagnostic odds ratio", "ratio")
ODDS_RATIO = Measure("odds ratio", "ratio")
HAZARD_RATIO = Measure("hazard ratio", "ratio")
PREVALENCE = Measure("prevalence", "percent")
COHENS_KAPPA = Measure("Cohen's kappa")
CALIBRATION_INTERCEPT = Measure("calibration intercept", "statistic")
CALIBRATION_SLOPE = Measure("calibration slope", "statistic")
CUT_OFF = Measure("cut-off", "exact")

INTERVAL_NAMES = {"CI": "confidence interval", "CrI": "credible interval", "PI": "prediction interval"}


@dataclass(frozen=True)
class Estimate:
    """A value of a measure. NaN stands for whatever could not be computed."""

    measure: Measure
    value: float
    lower: float = math.nan
    upper: float = math.nan
    level: float = 0.95
    kind: str = "CI"  # of interval: one of `INTERVAL_NAMES`
    method: str = ""  # of the limits: "logit, with DeLong's variance"
    se: float = math.nan
    numerator: float | None = None
    denominator: float | None = None
    marker: str = ""  # or the test, the reader, or the pair of them, as the user sees it named
    at: str = ""  # what sets it apart from that marker's others: a cut-off, a horizon, a subgroup, a sample
    setting: str = ""  # where `at` names a cut-off, the rest of it; another run may choose another cut-off
    comparison: str = ""  # who the cases and controls are; this and the rest are filled in by the result
    population: str = ""  # the filter that chose the rows
    decimals: int | None = None  # in place of those that follow from its interval

    def __post_init__(self) -> None:
        for name in ("value", "lower", "upper", "se"):
            object.__setattr__(self, name, float(getattr(self, name)))

    @property
    def has_interval(self) -> bool:
        return not (math.isnan(self.lower) or math.isnan(self.upper))

    @property
    def interval_name(self) -> str:
        """'95% CI'."""
        return rounding.level_name(self.level, self.kind)

    @property
    def shown_decimals(self) -> int | None:
        if self.decimals is not None:
            return self.decimals
        return rounding.decimals_for(self.measure.scale, self.value, self.lower, self.upper)

    def with_decimals(self, decimals: int) -> Self:
        return replace(self, decimals=decimals)

    def without_interval(self) -> Self:
        """It keeps the digits that its interval gave it."""
        return replace(self, lower=math.nan, upper=math.nan, decimals=self.shown_decimals)

    def __format__(self, form: str) -> str:
        """Every form has the same digits.

        (none)    75.0%                                      bare      75.0
        ci        75.0% (95% CI 57.8 to 87.9)                cell      75.0 (57.8 to 87.9)
        inline    75.0%, 95% CI 57.8 to 87.9                 short     75.0% (57.8 to 87.9)
        counts    75.0% (27/36)                              fraction  27/36
        full      75.0% (27/36; 95% CI 57.8 to 87.9)         interval  95% CI 57.8 to 87.9
        lower     57.8%                                      upper     87.9%
        """
        limits = f"{self._digits(self.lower)} to {self._digits(self.upper)}" if self.has_interval else ""
        interval = f"{self.interval_name} {limits}" if limits else ""
        value = self._with_unit(self.value)
        forms = {
            "": value,
            "bare": self._digits(self.value),
            "lower": self._with_unit(self.lower),
            "upper": self._with_unit(self.upper),
            "fraction": self._fraction(),
            "interval": interval or "no interval",
            "inline": ", ".join(filter(None, [value, interval])),
            "ci": _followed_by(value, interval),
            "cell": _followed_by(self._digits(self.value), limits),
            "short": _followed_by(value, limits),
            "counts": _followed_by(value, self._fraction()),
            "full": _followed_by(value, self._fraction(), interval),
        }
        return forms[form]

    def _digits(self, value: float) -> str:
        return rounding.number(value, self.measure.scale, self.shown_decimals)

    def _with_unit(self, value: float) -> str:
        return self._digits(value) + ("" if math.isnan(value) else rounding.unit_of(self.measure.scale))

    def _fraction(self) -> str:
        if self.numerator is None or self.denominator is None:
            return ""
        return f"{rounding.number(self.numerator, 'count')}/{rounding.number(self.denominator, 'count')}"


@dataclass(frozen=True)
class Verdict:
    """What a test says of a claim. An update of the project reports each verdict that has changed."""

    claim: str  # what a small p supports: "the AUCs of crib and ntiss differ"
    p: float
    test: str = ""  # "DeLong's test"
    alpha: float = 0.05
    p_adjusted: float | None = None  # for the other tests of its family
    adjustment: str = ""  # "Holm-adjusted"

    def __post_init__(self) -> None:
        object.__setattr__(self, "p", float(self.p))

    @property
    def deciding_p(self) -> float:
        return self.p if self.p_adjusted is None else self.p_adjusted

    @property
    def is_tested(self) -> bool:
        return not math.isnan(self.p)

    @property
    def holds(self) -> bool:
        return self.deciding_p < self.alpha

    @property
    def significance(self) -> str:
        return "statistically significant" if self.holds else "not statistically significant"

    def __format__(self, form: str) -> str:
        """(none) gives "DeLong's test, p = 0.85", `p` gives "p = 0.85", and `cell` gives "0.85"."""
        p = f"{self.adjustment} {rounding.p_is(self.deciding_p)}".strip()
        forms = {"": ", ".join(filter(None, [self.test, p])), "p": p, "cell": rounding.p_value(self.deciding_p)}
        return forms[form]


def _followed_by(value: str, *details: str) -> str:
    within = "; ".join(filter(None, details))
    return f"{value} ({within})" if within else value
