PYTHON ?= python3
BIN := .venv/bin
# Bytecode, as an installed package has it, for the many processes that tests and benchmarks start.
COMPILE := $(BIN)/python -m compileall -q tagscore flows metrics sql configs
PYTEST := $(BIN)/pytest --numprocesses 2 --dist worksteal

.PHONY: demo test test-long lint docs benchmark

demo: .venv/.demo
	$(BIN)/tagscore demo

test: .venv/.dev
	$(COMPILE)
	$(PYTEST) -m "not (service or long)"

test-long: .venv/.dev .venv/.azurite
	$(COMPILE)
	$(PYTEST) -m "service or long"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p tagscore
	$(BIN)/lint-imports --no-cache
	$(BIN)/sqruff lint sql

docs: .venv/.dev
	$(BIN)/python -m docs.generate

benchmark: .venv/.dev
	$(COMPILE)
	$(BIN)/python -m benchmarks.run
	$(BIN)/python -m benchmarks.nights
	$(BIN)/python -m benchmarks.drilldown

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

# Without bytecode, Prefect's embedded server starts far slower.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable

.venv/.demo: pyproject.toml | $(BIN)/uv
	$(INSTALL) .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/uv
	$(INSTALL) '.[dev]'
	touch $@

# Microsoft's emulator of Azure's storage. Without npm, the tests that need it are skipped.
.venv/.azurite: | .venv/.dev
	if command -v npm; then npm install --silent --no-audit --prefix .venv azurite@3.35 && touch $@; fi
