# Each target sets up what it needs, in .venv (and .venv-model for the local model).
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint format e2e bench

demo: .venv/.plain
	@$(BIN)/wordpace demo

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

format: .venv/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

e2e: .venv/.dev .venv-model/.ready
	$(BIN)/pytest e2e --timeout 900

bench: .venv/.dev
	$(BIN)/python -m benchmarks.pacing $(RECORDINGS)
	$(BIN)/python -m benchmarks.scaling

.venv/.plain: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: .venv/.plain
	$(BIN)/pip install --quiet --editable ".[icu,record]" --group dev
	touch $@

.venv-model/.ready: .venv/.plain
	$(PYTHON) -m venv .venv-model
	$(BIN)/pip --python .venv-model/bin/python install --quiet --group model
	touch $@
