"""Each analysis as its own `--help` shows it, with few resamples."""

import shlex

from roctui.analyses import CATALOGUE
from roctui.analyses.core.analysis import build
from roctui.analyses.core.declaration import options_of
from roctui.cli.parser import parse


def example_of(name):
    """The analysis, and the file that it reads."""
    kind = CATALOGUE[name].load()
    arguments = parse([name, *shlex.split(kind.example)])
    given = {field: value for field in options_of(kind) if (value := getattr(arguments, field)) is not None}
    return kind(**given), next(iter(getattr(arguments, "files", ())), None)


def quick_example(name, resamples=100):
    analysis, file = example_of(name)
    parameters = analysis.parameters()
    quick = {"resamples": resamples, "burn_in": 100, "draws": 100}
    return build(name, parameters | {field: quick[field] for field in quick.keys() & parameters}), file
