PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: demo ui test test-services lint bench docs

demo: .venv/.installed  ## Simulate a city for a month and run everything
	$(BIN)/pt-pipeline demo

ui: demo  ## Serve the Dagster UI on the demo
	$(BIN)/pt-pipeline ui --project data/demo

test: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-services: .venv/.dev  ## Slower tests; they need chromium, redis-server and PostgreSQL
	$(BIN)/pytest -m services

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

RIDES ?= 1000000
bench: .venv/.dev  ## Each step's rate and memory beside its baseline, for a day of RIDES rides
	$(BIN)/python -m benchmarks.speed --rides $(RIDES) $(ONLY)

docs: .venv/.dev  ## Rewrite the pages that are generated from the declarations
	$(BIN)/python -m docs.generate

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[dev,cluster]"
	touch $@ .venv/.installed
