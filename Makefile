PYTHON ?= python3

.PHONY: demo test lint docs bench

demo: .venv/run.installed
	.venv/bin/gof demo

test: .venv/test.installed
	.venv/bin/pytest -q -n auto

lint: .venv/test.installed .venv/lint.installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

docs: .venv/run.installed
	.venv/bin/python docs/generate.py

# MLflow and the other peers get an environment of their own.
bench:
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install -q -e ".[bench]"
	.venv-bench/bin/python -m benchmarks $(SUITES)

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install -q -e ".$(if $(filter run,$*),,[$*])"
	touch $@
