PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
DEMO_READY := .venv/.installed-demo
LOWEST := build/lowest
# Old releases often have no wheels for a newer Python.
LOWEST_PYTHON ?= $(if $(shell python3.11 -V 2>/dev/null),python3.11,$(PYTHON))

.PHONY: demo test test-slow test-release test-extras test-lowest test-recipes lint install
# Two installs into one environment must not run at once.
.NOTPARALLEL:

demo: $(DEMO_READY)
	$(BIN)/clinjudge demo

test: $(READY)
	$(BIN)/python -m pytest -m "not slow"

test-slow: $(READY)
	$(BIN)/python -m pytest -m slow

# Ray runs where it can reach nothing but itself, so its models must be here first: the demo fetches them.
test-release: $(READY) demo
	$(BIN)/python -m pytest tests/release/test_install.py tests/release/test_limits.py -m "not extras"
	if .ci/loopback-only true; then .ci/loopback-only $(BIN)/python -m pytest -n0 tests/release/test_ray.py; \
	else echo "Ray is not tested: this machine gives no network namespace."; fi

test-extras: $(READY) demo
	$(BIN)/python -m pytest -n0 tests/release/test_install.py -m extras

test-lowest: $(LOWEST)/.installed
	$(LOWEST)/bin/python scripts/check_lowest.py
	$(LOWEST)/bin/python -m pytest

test-recipes: test-recipe-pytest test-recipe-inspect test-recipe-mlflow

test-recipe-%: $(READY) build/recipe-%/.installed
	$(BIN)/python -m pytest -n0 tests/release/test_recipes.py::test_$*

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(READY)

define PIP_INSTALL
@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "clinjudge needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
@$(PYTHON) -m venv .venv
@$(BIN)/python scripts/install.py --constraint constraints.txt --editable
endef

$(DEMO_READY): pyproject.toml constraints.txt
	@echo "Installing what the demo needs into .venv."
	$(PIP_INSTALL) '.[local]'
	@touch $@

$(READY): pyproject.toml constraints.txt
	@echo "Installing every extra and the developers' tools into .venv."
	$(PIP_INSTALL) '.[all,dev]'
	@touch $@ $(DEMO_READY)

# Each library has an environment of its own, so that none becomes a dependency.
.PRECIOUS: build/recipe-%/.installed
build/recipe-%/.installed: pyproject.toml
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python scripts/install.py --editable . $(subst inspect,inspect-ai,$*)
	@touch $@

# The developers' tools are left out of the first resolution, so they stay recent and can raise no minimum.
$(LOWEST)/.installed: pyproject.toml
	$(LOWEST_PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet --disable-pip-version-check uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct --extra all pyproject.toml --output-file $(LOWEST)/lowest.txt
	$(LOWEST)/bin/uv pip install --compile-bytecode --python $(LOWEST) --constraint $(LOWEST)/lowest.txt --editable '.[all,dev]'
	@touch $@
