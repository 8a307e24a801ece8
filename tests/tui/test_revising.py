import time

import numpy as np
import pytest

from roctui.project import updating
from roctui.project.entries import Primary
from roctui.tui.rows import Row
from tests.project.revising import study, subjects


@pytest.fixture
def saved(tmp_path):
    study(subjects(np.random.default_rng(1), 60)).save(tmp_path / "study.roc")
    return tmp_path / "study.roc"


async def correct_a_marker(user):
    await user.press("shift+tab", "right", "right", "right", *"9.5", "enter")


def outdated(user):
    return [entry.id for entry in user.app.project.results if user.app.project.is_outdated(entry)]


async def test_after_an_edit_one_key_updates_everything_and_one_takes_that_back(drive, saved):
    async with drive(saved) as user:
        await correct_a_marker(user)
        assert "4 outdated results" in user.screen
        await user.press("u")
        assert "Updated 4 results." in await user.look()
        assert "AUC of ratio" in user.words
        await user.press("enter")
        assert outdated(user) == []
        await user.press("ctrl+z")
        assert outdated(user) == [1, 2, 3, 4]
        await user.press("ctrl+z")
        assert outdated(user) == []


async def test_nothing_outdated_is_exported_in_silence(drive, saved):
    async with drive(saved) as user:
        await correct_a_marker(user)
        await user.press("right", "right", "right")
        assert "Outdated; u updates it." in await user.look()
        await user.do("export data")
        assert "comes from a result that is outdated" in user.words
        await user.press("enter", "tab", "S")
        assert "must be computed again before the export" in user.words


async def test_stopping_an_update_keeps_the_results_that_were_finished(drive, saved, monkeypatch):
    recomputed = updating.recomputed

    def endless(project, entry, progress, jobs):
        while entry.id == 2:
            if not waiting:
                user.app.call_from_thread(user.send, "escape")
            waiting.append(progress(0.5))
            time.sleep(0.01)
        return recomputed(project, entry, progress, jobs)

    waiting = []
    monkeypatch.setattr(updating, "recomputed", endless)
    async with drive(saved) as user:
        await correct_a_marker(user)
        await user.press("u")
        assert "Update stopped" in await user.look()
        assert outdated(user) == [2, 3, 4]


async def test_a_sensitivity_analysis_of_a_panel_asks_whether_to_refit_it(drive, saved):
    async with drive(saved) as user:
        await user.press("left", "left", "E")
        wizard = user.app.screen
        await user.press(*["enter"] * (2 - wizard.step))
        wizard.set_focus(next(row.control for row in wizard.query(Row) if row.field.name == "where"))
        await user.press(*"age < 70")
        await user.press("enter")
        assert "Keep the panel fixed" in user.words
        await user.press("r")
        assert user.app.entry.primary == Primary(2)
        assert "(like 2)" in await user.look()
        assert "Row filter: age < 70" in " ".join(line.plain for line in user.app.workspace.results.page.body)
        assert not user.app.memory.carried()["where"]
