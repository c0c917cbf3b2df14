# The first of these that is new enough is used.
PYTHON ?= python3 python3.13 python3.12 python3.11 python3.14
BIN := .venv/bin
new_enough = $(shell for python in $(1); do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python; done; true)

.PHONY: run test trials lowest-check libraries-check lint monkey fuzz gensim-tests cuda-tests gpu-check wine-check arm-check FORCE

run: .venv/ready
	@$(BIN)/w2vtui $(ARGS)

test: .venv/ready-dev
	$(BIN)/pytest $(ARGS)

trials: .venv/ready-dev
	$(BIN)/pytest -m slow $(ARGS)

# The tests on the oldest Python and the oldest release of each dependency that pyproject.toml allows. Needs uv.
lowest-check:
	uv venv --clear --python 3.11 .venv-lowest
	uv pip install --python .venv-lowest --resolution lowest-direct --editable '.[dev]'
	.venv-lowest/bin/pytest $(ARGS)

# Five libraries that import gensim, with and without the patch, and then the tests on the NumPy 1.26 that they need.
# DATA is the folder that docs/performance.md describes. BENCH goes to the benchmark, as in BENCH="--seeds 1 2".
DATA ?= $(W2VTUI_TEST_DATA)
libraries-check: .venv-libraries/ready
	.venv-libraries/bin/python -m benchmarks $(or $(DATA),$(error Set DATA to the folder of data)) --only libraries $(BENCH)
	.venv-libraries/bin/pytest $(ARGS)

lint: .venv/ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Random keys, clicks and resizes: STEPS on each screen of each scene, for each of the SEEDS.
STEPS ?= 100
SEEDS ?= 1-3
monkey: .venv/ready-dev
	MONKEY_STEPS=$(STEPS) MONKEY_SEEDS=$(SEEDS) $(BIN)/pytest -m "" -n 2 tests/tui/test_monkey.py $(ARGS)

# Mutated queries, conditions, tables, vector files and models: CASES for each parser, drawn from the SEED.
CASES ?= 3000
SEED ?= 1
fuzz: .venv/ready-dev
	FUZZ_CASES=$(CASES) FUZZ_SEED=$(SEED) $(BIN)/pytest -n 2 tests/fuzz $(ARGS)

# The installed gensim's own tests, against w2vtui.compat and then under the patch. Both use the same kernels.
FILES ?= keyedvectors word2vec fasttext
gensim-tests: .venv/ready-dev
	$(BIN)/python -m pytest -n 0 -p tests.compat.gensim_plugin --pyargs $(FILES:%=gensim.test.test_%) $(ARGS)
	$(BIN)/python -m pytest -n 0 -p tests.patch.gensim_plugin --pyargs $(FILES:%=gensim.test.test_%) $(ARGS)

# The GPU path on Numba's simulator. It installs the CUDA libraries, which `make test` does not.
cuda-tests: .venv/ready-cuda
	$(BIN)/pytest tests/kernels/test_cuda.py $(ARGS)

# Needs an NVIDIA GPU. DATA is the folder that docs/performance.md describes.
gpu-check: .venv/ready-cuda
	$(BIN)/pytest tests/kernels/cuda_checks.py
	$(BIN)/python -m benchmarks $(DATA) --only gpu

# Windows and Arm, emulated on x86-64 Linux. ARGS goes to pytest, and replaces the usual journey.
wine-check:
	tests/platforms/emulate.sh wine $(ARGS)

arm-check:
	tests/platforms/emulate.sh arm $(ARGS)

# Made again if its Python is too old or has gone.
.venv/pyvenv.cfg: $(if $(call new_enough,$(BIN)/python),,FORCE)
	@python='$(firstword $(call new_enough,$(PYTHON)))'; \
	if [ -z "$$python" ]; then \
		echo "No Python 3.11 or later among: $(PYTHON). Set PYTHON to one, or use: uv run w2vtui" >&2; exit 1; \
	fi; \
	"$$python" -m venv --clear .venv

# An environment that uv made has no pip.
INSTALL = { [ -x $(BIN)/pip ] || $(BIN)/python -m ensurepip --default-pip; } && $(BIN)/python -m pip install --editable

.venv/ready: pyproject.toml .venv/pyvenv.cfg
	$(INSTALL) .
	@touch $@

.venv/ready-dev: pyproject.toml .venv/pyvenv.cfg
	$(INSTALL) '.[dev]'
	@touch $@ .venv/ready

# NumPy 1.26 has no wheel past Python 3.12.
.venv-libraries/ready: pyproject.toml
	$(or $(firstword $(call new_enough,python3.12 python3.11)),$(error NumPy 1.26 needs python3.11 or python3.12)) \
		-m venv --clear $(@D)
	$(@D)/bin/pip install --editable '.[test,cluster,compat]' testfixtures \
		node2vec==0.5.0 wefe==1.0.1 fastnode2vec==0.0.7 textaugment==3.0.0 compress-fasttext==0.1.5
	$(@D)/bin/python -c 'import numpy; assert numpy.__version__ == "1.26.4", numpy.__version__'
	@touch $@

.venv/ready-cuda: pyproject.toml .venv/pyvenv.cfg
	$(INSTALL) '.[dev,cuda]'
	@touch $@ .venv/ready-dev .venv/ready
