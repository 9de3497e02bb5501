PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: setup demo serve test lint check-clients check-demo check-install

setup: $(INSTALLED)

# Exit code 3 only means that you left the room waiting.
demo: $(INSTALLED)
	$(BIN)/ropeteam demo || [ $$? = 3 ]

serve: $(INSTALLED)
	$(BIN)/ropeteam serve

# The language model needs every core, so its tests run alone.
test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not local_model and not clients"
	$(BIN)/pytest -m "local_model and not demo"

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

check-clients: $(INSTALLED)
	$(BIN)/pytest -m clients

check-demo: $(INSTALLED)
	$(BIN)/pytest -m demo

check-install: $(INSTALLED)
	$(BIN)/python scripts/check_install.py

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Ropeteam needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	@echo 'Installing into .venv. The first time takes a few minutes.'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q src
	@touch $@
