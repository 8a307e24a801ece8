"""Waiting as a user does, in a pseudo-terminal: for the first frame, for a result, and for a small command."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pexpect

import roctui
from benchmarks.measure import Measurement, seconds
from roctui import examples

BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("Analyze")

Bare().run()
"""
OURS = "from roctui.cli.main import main; main()"
REPEATS = 7


READING_SECONDS = 1.0  # a quick user's pause at each step of the wizard
COMPARE = ["compare", "example:neonatal", "-y", "death", "-m", "crib", "-m", "ntiss"]
PROC = f"""
    suppressMessages(library(pROC)); d <- read.csv("{examples.path("neonatal")}")
    print(roc.test(roc(d$death, d$crib, quiet = TRUE), roc(d$death, d$ntiss, quiet = TRUE)))
"""


@contextmanager
def terminal(code, *arguments):
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"TERM": "xterm-256color", "XDG_CONFIG_HOME": home, "XDG_STATE_HOME": home}
        with pexpect.spawn(sys.executable, ["-c", code, *arguments], env=environment, dimensions=(24, 80)) as child:
            child.delaybeforesend = None
            yield child


def first_frame(code, *arguments):
    start = time.perf_counter()
    with terminal(code, *arguments) as child:
        child.expect("Analyze")
        return time.perf_counter() - start


def result_after(child, keys):
    """The seconds from the last Enter to the result, after each of the keys that come before it."""
    for key in keys:
        child.send(key)
        with suppress(pexpect.TIMEOUT):
            while True:  # until the screen has been still for that long
                child.expect(".+", timeout=READING_SECONDS)
    start = time.perf_counter()
    child.send("\r")
    child.expect("Areas under the ROC curves")
    return time.perf_counter() - start


def first_and_later_result():
    with terminal(OURS, "example:neonatal") as child:
        child.expect("169 rows")
        first = result_after(child, ["a", "\r", "\r", "\r"])
        # The first result is closed, so that its text cannot be taken for the second's.
        return first, result_after(child, ["w", "c", "a", "\r"])


def command_seconds(*commands):
    """The best time of each. They take turns, so that a slow spell of the machine falls on all alike."""
    runs = [partial(subprocess.run, words, capture_output=True, check=True) for words in commands]
    rounds = [[seconds(run, 1) for run in runs] for _ in range(REPEATS)]
    return map(min, zip(*rounds, strict=True))


def measurements():
    compileall.compile_dir(roctui.__path__[0], quiet=1)  # as an install does
    jobs = ((BARE,), (OURS,), (OURS, "example:neonatal"))
    rounds = [[first_frame(*job) for job in jobs] for _ in range(REPEATS)]
    bare, start, with_file = map(min, zip(*rounds, strict=True))
    yield Measurement("First frame", start, peer="a bare Textual app", theirs=bare, most=2)
    yield Measurement("First frame, given a file", with_file, peer="a bare Textual app", theirs=bare, most=2)
    first, later = map(min, zip(*[first_and_later_result() for _ in range(3)], strict=True))
    yield Measurement("From Enter to the first comparison", first, peer="a later one", theirs=later, most=2)
    script, libraries, as_text, as_json = command_seconds(
        ["Rscript", "-e", PROC],
        [sys.executable, "-c", "import pandas, scipy.special"],
        [sys.executable, "-c", OURS, *COMPARE],
        [sys.executable, "-c", OURS, *COMPARE, "--format", "json"],
    )
    yield Measurement(
        "A small `compare` from the shell, with its chart", as_text, peer="R with pROC", theirs=script, most=2
    )
    yield Measurement("The same as JSON", as_json, peer="R with pROC", theirs=script)
    yield Measurement("The same as JSON", as_json, peer="importing pandas and SciPy alone", theirs=libraries)
    with tempfile.TemporaryDirectory() as folder:
        files = [shutil.copy(examples.path("neonatal"), Path(folder, f"{number}.csv")) for number in range(30)]
        one, thirty = command_seconds(
            *([sys.executable, "-c", OURS, "compare", *some, *COMPARE[2:]] for some in (files[:1], files))
        )
    yield Measurement("The same of thirty files", thirty, peer="one file", theirs=one, most=2)
