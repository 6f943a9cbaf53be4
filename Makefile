PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: serve test lint install clean

serve: $(VENV)/.installed  ## Set up, and serve ./models or else the starter model
	$(BIN)/ngramd serve $(OPTIONS)

test: $(VENV)/.installed-test  ## Set up, and run the tests
	$(BIN)/python -m ngramd.warmup
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(OPTIONS)

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check . .ci
	$(BIN)/ruff format --check . .ci
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(VENV)/.installed-test $(VENV)/.installed-lint $(VENV)/.installed-peers  ## Everything

clean:
	rm -rf $(VENV)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --prefer-binary --editable .
	touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/pip install --quiet --prefer-binary --editable ".[$*]"
	touch $@
