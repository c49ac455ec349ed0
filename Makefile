# Each target sets up .venv as far as it needs. `make PYTHON=/path/to/python …` chooses the interpreter.
NEW_ENOUGH := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c '$(NEW_ENOUGH)' 2>/dev/null && echo $$python && exit; done; echo python3)
# More than a small machine has cores, since the tests mostly wait on other processes.
JOBS ?= 4

BIN := .venv/bin
RUNTIME := .venv/runtime-installed
TOOLS := .venv/tools-installed
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: help demo run test lint bench chaos
.NOTPARALLEL:

help:
	@echo "make demo    try the bot on a local chat page, with no account"
	@echo "make run     serve a real workspace, with the settings in .env"
	@echo "make test    run the tests"
	@echo "make lint    check style, types and layers"
	@echo "make bench   measure speed against the stand-ins"
	@echo "make chaos   kill the bot under load, and count what is lost"
	@echo "ARGS=... passes options on, as in: make test ARGS=tests/core"

demo: $(RUNTIME)
	@$(BIN)/factbot demo $(ARGS)

run: $(RUNTIME)
	@$(BIN)/factbot serve $(ARGS)

test: $(TOOLS)
	$(BIN)/pytest --numprocesses $(JOBS) --dist worksteal $(ARGS)

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(TOOLS)
	$(BIN)/python -m benchmarks $(ARGS)

chaos: $(TOOLS)
	$(BIN)/python -m benchmarks.chaos $(ARGS)

# pip comes last, so an environment that was left half made is made again.
$(BIN)/pip:
	@$(PYTHON) -c '$(NEW_ENOUGH)' 2>/dev/null || { \
		echo "factbot needs Python 3.11 or later, and $(PYTHON) is $$($(PYTHON) -V 2>/dev/null || echo older or missing)."; \
		echo "Install a newer one, or name it: make PYTHON=/path/to/python3.11 $(MAKECMDGOALS)"; exit 1; } >&2
	$(PYTHON) -m venv .venv

$(RUNTIME): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing factbot into .venv; the first time takes about a minute."
	@$(INSTALL) --editable .
	@touch $@

$(TOOLS): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing factbot and its development tools into .venv; the first time takes a minute or two."
	@$(INSTALL) --editable '.[dev]'
	@touch $@ $(RUNTIME)
