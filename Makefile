PYTHON ?= python3
BIN := .venv/bin
JOBS ?= 2
# The tests start many processes, each of which would otherwise compile every module again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint check calibrate bench screenshots

run: .venv/.app
	$(BIN)/roctui example:neonatal

test: .venv/.test
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: lint test

calibrate: .venv/.test
	$(BIN)/python -m calibration.peer --write
	$(BIN)/python -m calibration.survival.peer --write
	$(BIN)/python -m calibration.panels.useless --write
	$(BIN)/python -m calibration.models.useless --write
	$(BIN)/python -m calibration --jobs $(JOBS) --write

bench: .venv/.test
	$(BIN)/python -m benchmarks --write

screenshots: .venv/.test .venv/.screenshots
	$(BIN)/python -m scripts.screenshots

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
