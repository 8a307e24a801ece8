"""Each analysis on the example of its own `--help`, and on ten times as many subjects."""

from functools import partial

import numpy as np
import pandas as pd

import roctui
from benchmarks.measure import Measurement, seconds
from roctui.analyses import CATALOGUE
from roctui.data.propose import MOST_LABELS, profiles
from tests.system.examples import example_of

COPIES = 10
MOST_GROWTH = 12
SLOW = 1  # seconds; a longer job is timed once


def tenfold(frame):
    """Each copy has ids of its own and jittered measurements, so that no two subjects can be merged."""
    rng = np.random.default_rng(1)
    copies = pd.concat([frame] * COPIES, ignore_index=True)
    copies.attrs = {}
    copy = np.repeat(np.arange(COPIES), len(frame)).astype(str)
    for column in profiles(frame):
        values = copies[column.name]
        if column.identifies or column.name == "study":
            copies[column.name] = values.astype(str) + "-" + copy
        elif column.numeric and column.distinct > MOST_LABELS and (values % 1 > 0).any():
            copies[column.name] = values * (1 - rng.random(len(values)) / 1000)
    return copies


def timed(analysis, frame):
    work = partial(analysis.run, frame)
    once = seconds(work, 1)
    return once if once > SLOW else min(once, seconds(work))


def measurements():
    for name in CATALOGUE:
        analysis, file = example_of(name)
        if file is not None:
            frame = roctui.read(file)
            copies = tenfold(frame)
            usual = timed(analysis, copies[: len(frame)])
            larger = timed(analysis, copies)
            job = f"{name}, {COPIES * len(frame):,} rows"
            yield Measurement(job, larger, peer=f"{len(frame):,} rows", theirs=usual, most=MOST_GROWTH)
