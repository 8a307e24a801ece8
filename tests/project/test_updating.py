import numpy as np
import pandas as pd
import pytest

import roctui
from roctui.data.sheet import Sheet
from roctui.data.sheet.computed import Derive
from roctui.data.sheet.edits import DeleteRows, Sort, WriteCells
from roctui.data.sheet.structure import DeleteColumns, LabelColumn, Rename
from roctui.findings.alongside import counterparts
from roctui.project import journals
from roctui.project.model import Project
from roctui.project.opened import OpenProject
from roctui.project.recovery import Journal, recover
from roctui.project.updating import UndoHistory, update
from tests.project.revising import QUICK, disagreements, study, subjects


@pytest.fixture
def opened():
    return study(subjects(np.random.default_rng(1), 60))


def correct(project, row, column, value):
    project.sheet.apply(WriteCells(row, project.sheet.table.index(column), [[str(value)]]))


def built_afresh(project):
    table = project.sheet.table
    (score,) = [column.name for column in table.columns if column.score]
    return study(table.frame([column.name for column in table.columns if not column.is_computed]), score)


@pytest.mark.parametrize("seed", range(4))
def test_after_any_changes_what_is_shown_as_current_equals_a_project_built_afresh(seed, tmp_path):
    rng = np.random.default_rng(seed)
    opened = study(subjects(rng, 60))
    project = opened.record
    history = UndoHistory(project)
    built = len(project.sheet.history)
    for turn in range(14):
        table = project.sheet.table
        row = int(rng.integers(table.rows))
        change = rng.choice(["edit", "age", "append", "join", "delete", "sort", "rename", "undo", "undo", "update"])
        if change == "edit":
            correct(project, row, "m_a", round(rng.uniform(0.2, 5), 3))
        elif change == "age":
            correct(project, row, "age", rng.integers(30, 80))
        elif change == "append":
            more = subjects(rng, 6, first=1000 * (turn + 1))
            roctui.Preparation(opened).append(more, source_column="")
        elif change == "join":
            codes = table.frame(["code"])["code"]
            other = pd.DataFrame({"code": codes, f"m_{turn}": rng.normal(size=len(codes)).round(3)})
            roctui.Preparation(opened).join(other, "code")
        elif change == "delete":
            project.sheet.apply(DeleteRows(row, 1))
        elif change == "sort":
            project.sheet.apply(Sort(rng.choice(["age", "m_b"]), descending=bool(turn % 2)))
        elif change == "rename":
            project.sheet.apply(Rename(next(c.name for c in table.columns if c.score), f"risk{turn}"))
        elif change == "undo" and len(project.sheet.history) > built:
            history.undo()
        elif change == "update":
            history.take_in(list(update(project.snapshot())))
            assert opened.outdated == []
        fresh = built_afresh(project)
        for entry in project.results:
            if not project.is_outdated(entry):
                assert disagreements(entry.result, fresh[entry.id]) == [], (turn, change, entry.id)
    assert opened.update().failed == {}
    opened.save(tmp_path / "study.roc")
    reopened = roctui.open_project(tmp_path / "study.roc")
    assert reopened.outdated == []
    for result, fresh_result in zip(reopened.results, built_afresh(project).results, strict=True):
        assert disagreements(result, fresh_result) == []


def test_what_depends_on_an_outdated_score_is_outdated_and_cannot_be_run(opened):
    opened.add(roctui.Roc(markers="score", outcome="ill"))
    correct(opened.record, 0, "m_a", 9)
    assert opened.outdated == [1, 2, 3, 4, 5]
    assert opened[5].summary.startswith("This result is outdated")
    for analysis, parameters in (
        (roctui.Roc, {"markers": "percent"}),
        (roctui.Roc(markers="score", outcome="ill"), {}),
    ):
        with pytest.raises(roctui.InputError, match="comes from result 2, which is outdated"):
            opened.run(analysis, **parameters)
    with pytest.raises(roctui.InputError, match="outdated"):
        _ = opened.frame
    assert opened.update().updated == [1, 2, 3, 4, 5]
    assert [column.name for column in opened.record.sheet.table.columns if column.score] == ["score"]
    panel = opened[2].tables["performance"].set_index("sample")["auc"]["cross-validated"]
    assert opened[5].tables["auc"]["auc"][0] == pytest.approx(panel)


def test_a_score_keeps_its_caution_under_any_name_and_through_a_formula(opened):
    opened.record.sheet.apply(Rename("score", "my index"))
    for marker in ("my index", "percent"):
        assert f"The values of {marker} were cross-validated" in opened.run(roctui.Roc, markers=marker).summary


def test_a_pattern_takes_a_new_column_but_never_a_later_score():
    opened = study(subjects(np.random.default_rng(2), 60), score="m_score")
    assert opened.outdated == []
    opened.record.sheet.apply(Derive("m_c = log(m_a) * m_b"))
    assert opened.outdated == [2, 3, 4]
    opened.update()
    assert opened[2].markers == ("m_a", "m_b", "m_c")


def test_an_analysis_of_every_column_is_outdated_by_a_new_one(opened):
    opened.add(roctui.Describe(outcome="ill"))
    opened.record.sheet.apply(Derive("old = age > 60"))
    assert opened.outdated == [5]


def test_a_result_that_fails_stays_outdated_with_its_dependants_and_the_rest_are_updated(opened):
    opened.record.sheet.apply(Derive("m_c = m_a * m_b"))
    opened.record.sheet.apply(Derive('m_c = if(code = 3, "lost", m_a)', replaces=True))
    correct(opened.record, 0, "m_a", 9)
    account = opened.update()
    assert (account.updated, list(account.failed), opened.outdated) == ([1], [2, 3, 4], [2, 3, 4])
    assert "It depends on result 2, which could not be updated." in str(account)
    opened.record.sheet.apply(DeleteColumns(["m_c"]))
    assert opened.update().updated == [2, 3, 4]


def test_a_result_follows_its_columns_through_renames_and_takes_their_display_names(opened):
    sheet = opened.record.sheet
    opened.add(roctui.Roc(markers="twice", derive="twice = 2 * m_a", outcome="ill", where="age > 40 and m_b > 0"))
    before = opened[5].tables["auc"]["auc"][0]
    for old, new in (("m_a", "spare"), ("m_b", "m_a"), ("spare", "m_b"), ("age", "Age, years"), ("ill", "state")):
        sheet.apply(Rename(old, new))
    sheet.apply(LabelColumn("ratio", "A/B ratio"))
    assert opened.update().failed == {}
    assert opened[5].tables["auc"]["auc"][0] == before
    assert opened[5].parameters["where"] == "`Age, years` > 40 and m_a > 0"
    assert "A/B ratio" in opened[1].summary


def test_a_result_that_comes_to_read_its_own_score_is_refused(opened):
    opened.record.sheet.apply(Derive("m_c = m_a * m_b"))
    opened.update()
    opened.record.sheet.apply(Derive("m_c = score * 2", replaces=True))
    assert "its own score" in str(opened.update().failed[2])


def test_the_account_gives_each_estimate_before_and_after_and_a_changed_verdict():
    frame = pd.DataFrame({"ill": [0] * 40 + [1] * 40, "a": np.arange(80.0), "b": np.tile(np.arange(40.0), 2)})
    frame.loc[[0, 79], "a"] = [60.5, 20.5]
    opened = OpenProject(Project(Sheet.from_frame(frame)))
    opened.add(roctui.Compare(markers=["a", "b"], outcome="ill"))
    roctui.Preparation(opened).overwrite("b = if(a = 5, 70, a)")
    printed = " ".join(str(opened.update()).split())
    assert "Updated 1 result. 1 verdict changed." in printed
    assert "is no longer statistically significant (p < 0.001 before;" in printed
    is_higher = frame.a[40:].to_numpy()[:, None] > np.where(frame.a[:40] == 5, 70, frame.a[:40])
    is_tied = frame.a[40:].to_numpy()[:, None] == np.where(frame.a[:40] == 5, 70, frame.a[:40])
    assert "AUC of b 0.500 (" in printed
    assert f") {(is_higher + is_tied / 2).mean():.3f} (" in printed


def test_a_cut_off_that_moves_keeps_its_verdict_and_has_each_estimate_beside_its_former_value():
    stages = [None] * 60 + ["early", "late"] * 30
    cases = np.ravel([np.linspace(20.25, 70.25, 30), np.linspace(80, 99, 30)], order="F")
    frame = pd.DataFrame({"ill": [0] * 60 + [1] * 60, "a": [*np.arange(60.0), *cases], "stage": stages})
    opened = OpenProject(Project(Sheet.from_frame(frame)))
    options = {"criterion": "specificity", "min_specificity": 0.9, "subgroups": ["stage"], "resamples": 100}
    opened.add(roctui.Cutoff(markers=["a"], outcome="ill", **options))
    before = opened[1]
    roctui.Preparation(opened).overwrite("a = a + 100")
    printed = " ".join(str(opened.update()).split())
    assert [verdict.holds for verdict in before.verdicts] == [True]
    assert "No verdict changed." in printed
    rates = [each for each in opened[1].main_estimates if "stage" in each.at]
    assert len(rates) == 2
    assert [each.value for each in counterparts(rates, before.main_estimates)] == [each.value for each in rates]


def test_a_finding_that_the_summary_stops_quoting_is_not_called_insignificant():
    frame = pd.DataFrame({"ill": [0] * 40 + [1] * 40, "a": np.arange(80.0), "b": np.arange(80.0) % 70})
    frame["c"] = np.tile(np.arange(40.0), 2)
    opened = OpenProject(Project(Sheet.from_frame(frame)))
    opened.add(roctui.Screen(markers=["a", "b", "c"], outcome="ill"))
    roctui.Preparation(opened).overwrite("a = if(a > 67, 0, a)")
    printed = " ".join(str(opened.update()).split())
    assert "no longer statistically significant" not in printed
    assert "the summary no longer reports that a differs between cases and controls" in printed


def test_one_undo_takes_back_a_whole_update_with_its_scores(opened):
    project = opened.record
    history = UndoHistory(project)
    correct(project, 0, "m_a", 9)
    table, results = project.sheet.table, [entry.result for entry in project.results]
    history.take_in(list(update(project.snapshot())))
    history.undo()
    assert (project.sheet.table, [entry.result for entry in project.results]) == (table, results)
    history.redo()
    assert opened.outdated == []
    history.undo()
    history.undo()
    assert opened.outdated == []


def test_recovery_keeps_the_dependencies_at_every_point_of_an_update(opened):
    project = opened.record
    journal = Journal(project, print)
    correct(project, 0, "m_a", 9)
    opened.update()
    journal.close(keep=True)
    (work,) = journals.abandoned()
    whole = list(work.lines)
    for cut in range(2, len(whole) + 1):
        work.lines[:] = whole[:cut]
        recovered = OpenProject(recover(work))
        for number in {1, 2, 3, 4} - set(recovered.outdated):
            assert disagreements(recovered[number], opened[number]) == []
        recovered.update()
        assert disagreements(recovered[3], opened[3]) == []
    assert recovered.record.entry(4).primary.is_kept_fixed


def test_a_closed_result_leaves_its_score_to_no_other(opened):
    project = opened.record
    for number in (4, 3, 2):
        project.remove(project.entry(number))
    opened.add(roctui.Combine(markers=["m_a", "age"], outcome="ill", **QUICK))
    assert [entry.id for entry in project.results] == [1, 3]
    assert opened.outdated == []


def test_saving_does_not_replace_what_another_has_saved_meanwhile(opened, tmp_path):
    opened.save(tmp_path / "study.roc")
    other = roctui.open_project(tmp_path / "study.roc")
    other.add(roctui.Roc, markers="m_a")
    other.save()
    with pytest.raises(roctui.InputError, match="has changed since it was opened"):
        opened.save()
