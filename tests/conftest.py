import gc
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """Apart from the tests' own folders, all of which pytest lists whenever it makes another."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def private_folders(homes, monkeypatch):
    """No test reads or writes the real user's settings or recovery files."""
    home = Path(tempfile.mkdtemp(dir=homes))
    for kind in ("STATE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))


@pytest.fixture(scope="session")
def samples():
    """The folder of small data files, all simulated or typed for this project."""
    return Path(__file__).parent / "samples"


@pytest.fixture(scope="session")
def made(samples):
    return lambda name: pd.read_csv(samples / name)


def pytest_collection_finish():
    """What the libraries hold never becomes garbage, and searching it again and again would slow every test."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000)
