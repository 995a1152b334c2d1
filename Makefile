PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo test test-release test-extras lint install

demo: $(READY)
	$(BIN)/clinjudge demo

test: $(READY)
	$(BIN)/python -m pytest

# Ray runs where it can reach nothing but itself, so its models must be here first: the demo fetches them.
test-release: demo
	$(BIN)/python -m pytest tests/release/test_install.py tests/release/test_limits.py -m "not extras"
	if .ci/loopback-only true; then .ci/loopback-only $(BIN)/python -m pytest -n0 tests/release/test_ray.py; \
	else echo "Ray is not tested: this machine gives no network namespace."; fi

test-extras: demo
	$(BIN)/python -m pytest -n0 tests/release/test_install.py -m extras

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "clinjudge needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv. The first time takes a few minutes."
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[all,dev]'
	@touch $@
