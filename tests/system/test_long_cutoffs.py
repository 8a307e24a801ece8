"""A computed marker has sixteen digits. Its cut-offs are printed short, and still divide the subjects alike."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roctui import Adjust, Classes, Cutoff, Roc, Survival
from roctui.cli.main import main
from roctui.data.values import Numbers
from roctui.project import archive
from roctui.project.manuscript.draft import Manuscript
from roctui.render.formats import render
from roctui.render.markdown import markdown


def ratios(rows=300):
    """Simulated: a ratio of two counts, which rises with the stage and with the hazard."""
    rng = np.random.default_rng(1)
    stage = rng.integers(0, 3, rows)
    ratio = np.exp(rng.normal(stage / 2, 0.6))
    columns = {"stage": stage, "y": (stage > 0) * 1, "ratio": ratio, "age": rng.uniform(30, 80, rows)}
    return pd.DataFrame(columns).assign(sex=rng.choice(["F", "M"], rows), days=np.ceil(rng.exponential(400 / ratio)))


ONE = {"markers": "ratio", "outcome": "y", "resamples": 100}


@pytest.mark.parametrize(
    "analysis",
    [
        Cutoff(**ONE),
        Cutoff(**ONE, subgroups="sex"),
        Roc(**ONE, subgroups="age"),
        Adjust(**ONE, covariates="age"),
        Adjust(**ONE, covariates="sex"),
        Classes(markers="ratio", outcome="stage", resamples=100),
        Survival(markers="ratio", outcome="y", time="days", at=200, resamples=100),
    ],
    ids=lambda analysis: analysis.name,
)
def test_no_result_prints_all_the_digits(analysis):
    assert not re.findall(r"\d\.\d{7,}", render(analysis.run(ratios()), "markdown"))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_printed_cutoff_typed_back_gives_the_same_table_and_the_export_is_the_observed_value(sign):
    frame = ratios().assign(ratio=lambda frame: sign * frame.ratio)
    options = {"markers": "ratio", "outcome": "y", "lower": ["ratio"] if sign < 0 else []}
    chosen = Cutoff(**options, resamples=100).run(frame)
    printed = re.search(r"ratio [≥≤] (\S+)", chosen.summary)[1]
    first, again = (result.tables["cutoffs"].iloc[0] for result in (chosen, Cutoff(**options, at=printed).run(frame)))
    assert len(printed) <= 8 and first.threshold in frame.ratio.tolist()
    assert [first.tp, first.fp] == [again.tp, again.fp]


def test_recorded_values_and_whole_numbers_keep_their_digits():
    numbers = Numbers("x", np.array([0.123456, 12345678.0, 27.394529603754755, 27.3921, 5.0]))
    shortened = [numbers.shortened(value, upward=False) for value in numbers.values[:3]]
    assert shortened == [0.123456, 12345678, 27.3945]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=8), st.booleans())
def test_a_shortened_cutoff_leaves_every_value_on_its_side(values, upward):
    values = np.array([*values, np.nextafter(values[0], 0)])
    is_positive = np.less_equal if upward else np.greater_equal
    for value in values.tolist():
        short = Numbers("x", values).shortened(value, upward=upward)
        assert (is_positive(values, short) == is_positive(values, value)).all()


def test_a_manuscript_prints_short_cutoffs_and_no_test_without_what_it_tested(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ratios().to_csv("study.csv", index=False)
    assert main(shlex.split("cutoff study.csv -y y -m ratio --subgroup sex --resamples 100 --save study.roc")) == 0
    assert main(shlex.split("cutoff study.roc --like 1 --where 'age < 70' --save study.roc")) == 0
    text = markdown(Manuscript(archive.load("study.roc")).blocks()).partition("## References")[0]
    assert "The index test was ratio ≥" in text and not re.findall(r"\d\.\d{7,}", text)
    assert "In an analysis restricted" in text
    assert "among these subgroups" not in text.partition("In an analysis restricted")[2]


@pytest.mark.parametrize("kind", [Cutoff, Survival])
def test_a_validation_subject_just_under_the_cutoff_stays_under_the_printed_one(kind):
    frame = ratios().assign(cohort=["A", "B"] * 150)
    follow_up = {"time": "days", "at": 200} if kind is Survival else {}
    analysis = kind(**ONE, **follow_up, train="cohort = A")
    chosen = analysis.run(frame).tables["cutoffs"].threshold[0]
    frame.loc[1, "ratio"] = chosen - 1e-6
    printed = re.findall(r"≥ (\d\.\d+)", render(analysis.run(frame), "markdown"))
    assert printed and all(chosen - 1e-6 < float(each) <= chosen for each in printed)
