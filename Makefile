PYTHON ?= python3
BIN := .venv/bin
USABLE := .venv/.usable
READY := .venv/.installed
VERSIONS := tested-versions.txt
PARALLEL := --numprocesses auto --maxprocesses 4 --dist worksteal
QUICK := -m "not (program or browser or slow or docker or install)"
COMPILE := $(BIN)/uv pip compile --quiet --python $(BIN)/python --no-header --no-annotate pyproject.toml

# uv is several times faster than pip, but knows nothing of pip's settings, such as a company's mirror.
install = $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint $(VERSIONS) --editable $(1) $(2) \
	|| $(BIN)/pip install --quiet --constraint $(VERSIONS) --editable $(1)

.PHONY: demo test test-programs lint test-docker test-install test-lowest test-newest tested-versions learning-curve

demo: $(USABLE)
	$(BIN)/widesearch demo

test: $(READY)
	$(BIN)/pytest $(PARALLEL) $(QUICK)

test-programs: $(READY)
	$(BIN)/pytest $(PARALLEL) -m "program or browser or slow"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/inspect-evals-lint inspect_widesearch

test-docker: $(READY)
	$(BIN)/pytest -m docker

test-install: $(READY)
	$(BIN)/pytest -m install

# The quick tests, with each of the package's dependencies at its lower bound. Those versions are fixed first,
# so that a tool which only the tests need cannot raise one unnoticed. A version that has no wheel for this
# Python is passed over.
test-lowest: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(COMPILE) --extra ddgs --extra zim --extra k8s --no-deps --resolution lowest-direct --only-binary :all: \
		> .venv-lowest/bounds.txt
	$(BIN)/uv pip install --quiet --python .venv-lowest --constraint .venv-lowest/bounds.txt --editable ".[dev]"
	.venv-lowest/bin/pytest $(PARALLEL) $(QUICK)

# The quick tests, on the newest releases. A failure here that `make test` lacks is a library's change.
test-newest: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-newest
	$(BIN)/uv pip install --quiet --python .venv-newest --upgrade --editable ".[dev]"
	.venv-newest/bin/pytest $(PARALLEL) $(QUICK)

# Train a small model on this machine, and score it. pip, unlike uv, heeds its own settings for a build of torch.
learning-curve: | $(BIN)/uv
	test -d .venv-train || $(PYTHON) -m venv .venv-train
	.venv-train/bin/pip install --quiet --constraint examples/trl-versions.txt torch
	$(BIN)/uv pip install --quiet --python .venv-train --constraint examples/trl-versions.txt --editable ".[train]"
	.venv-train/bin/python benchmarks/learning_curve.py logs/learning-curve

# Write the newest versions into the file that `make` installs from. Run .ci/run before committing it.
tested-versions: | $(BIN)/uv
	$(COMPILE) --extra dev --universal --python-version 3.11 --upgrade --output-file $(VERSIONS)

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint $(VERSIONS) uv

$(USABLE): pyproject.toml $(VERSIONS) | $(BIN)/uv
	$(call install,.)
	touch $@

$(READY): pyproject.toml $(VERSIONS) | $(BIN)/uv
	$(call install,".[dev]",--compile-bytecode)
	touch $@ $(USABLE)
