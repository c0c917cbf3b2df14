PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test trials lint monkey gensim-tests gpu-check

run: .venv/ready
	@$(BIN)/w2vtui $(ARGS)

test: .venv/ready-dev
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

trials: .venv/ready-dev
	$(BIN)/pytest -n 2 --dist worksteal -m slow $(ARGS)

lint: .venv/ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Random keys, clicks and resizes: STEPS on each screen of each scene, for each of the SEEDS.
STEPS ?= 100
SEEDS ?= 1-3
monkey: .venv/ready-dev
	MONKEY_STEPS=$(STEPS) MONKEY_SEEDS=$(SEEDS) $(BIN)/pytest tests/tui/test_monkey.py $(ARGS)

# The installed gensim's own tests, against w2vtui.compat.
FILES ?= keyedvectors word2vec fasttext
gensim-tests: .venv/ready-dev
	$(BIN)/python -m pytest -p tests.compat.gensim_plugin --pyargs $(FILES:%=gensim.test.test_%) $(ARGS)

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
