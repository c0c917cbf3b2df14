PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint gpu-check

run: .venv/ready
	@$(BIN)/w2vtui $(ARGS)

test: .venv/ready-dev
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs an NVIDIA GPU. DATA is the folder that docs/performance.md describes.
gpu-check: .venv/ready-dev
	$(BIN)/pytest tests/kernels/cuda_checks.py
	$(BIN)/python -m benchmarks $(DATA) --only gpu

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/ready: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	@touch $@

.venv/ready-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable '.[dev]'
	@touch $@ .venv/ready
