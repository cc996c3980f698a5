PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test test-quick lint gpu-check

run: install
	$(BIN)/disq serve --open $(ARGS)

install: .venv/.installed

test: .venv/.installed-dev
	bash tests/install_programs.sh
	$(BIN)/pytest -n auto $(ARGS)

test-quick: .venv/.installed-dev
	$(BIN)/pytest -n auto -m 'not (browser or postgresql or model or program or slow)' $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# It installs nothing, as a machine with a GPU may have no network.
gpu-check:
	$(if $(wildcard $(BIN)/python),$(BIN)/python,$(PYTHON)) -m benchmarks.gpu_check $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "DISQ Studio needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt -e .
	$(BIN)/python -m disq_core.english
	touch $@

.venv/.installed-dev: requirements-dev.txt requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -r requirements-dev.txt -e .
	$(BIN)/python -m disq_core.english
	touch .venv/.installed $@
