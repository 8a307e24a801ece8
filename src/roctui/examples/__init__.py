"""Bundled data sets. All are simulated, each by a seeded script in scripts/examples, and describe no real person."""

from pathlib import Path

from roctui.errors import InputError
from roctui.findings.words import listed, quoted

EXAMPLES = {
    "neonatal": "Four severity scores and death in 169 newborns",
    "hospitals": "One score in four hospitals of unequal size",
    "cardio": "Body mass index and cardiovascular risk, by age and sex",
    "screening": "Two blood tests and a fallible reference in 3 settings",
    "panel": "Forty markers in a development and a validation cohort",
    "triage": "Two yes/no tests, and three stages of a disease",
    "followup": "Two prognostic markers, relapse and a competing death",
    "readings": "Six readers who rate scans with and without an aid",
    "infection": "Four yes/no tests and no gold standard, in two districts",
    "review": "Fourteen studies of one test, for a meta-analysis",
}


def path(name: str) -> Path:
    if name not in EXAMPLES:
        raise InputError(f"There is no example called {quoted(name)}.", f"Choose {listed(EXAMPLES, 'or')}.")
    return Path(__file__).with_name(f"{name}.csv")
