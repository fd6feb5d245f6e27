PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint benchmark

demo: .venv/.plain
	$(BIN)/vnsframe run paper-hcvns.yaml

# Many tests start a process, which is quicker with the bytecode made, even where Python is told not to write any.
test: .venv/.test
	$(BIN)/python -m compileall -q vnsframe plugins
	$(BIN)/pytest -q -n 2

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# `make benchmark DATA=folder`; without a folder, generated data stands in.
benchmark: .venv/.benchmark
	$(BIN)/python -m tests.benchmarks $(DATA)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Each marker stands for an editable install with the extra of its name.
.venv/.plain .venv/.test .venv/.lint .venv/.benchmark: .venv/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".$(filter-out [plain],[$*])"
	touch $@
