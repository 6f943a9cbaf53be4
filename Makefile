PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: serve test lint install clean

serve: $(VENV)/.installed  ## Set up, and serve ./models or else the starter model
	$(BIN)/ngramd serve $(OPTIONS)

test: $(VENV)/.installed-test  ## Set up, and run the tests
	$(BIN)/python -m ngramd.warmup
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/pytest --numprocesses 2 --dist loadfile $(OPTIONS)

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check . .ci
	$(BIN)/ruff format --check . .ci
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(VENV)/.installed-test $(VENV)/.installed-lint $(BIN)/build_binary  ## Everything

clean:
	rm -rf $(VENV)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --prefer-binary --editable .
	touch $@

# What the tests compare with. pyctcdecode pins an old NumPy, which it does not need. KenLM's
# build_binary is one source file beside the library that its Python module installs.
$(BIN)/build_binary: $(VENV)/.installed-peers
	$(BIN)/pip install --quiet --no-deps pyctcdecode pygtrie
	rm -rf $(VENV)/kenlm
	$(BIN)/pip download --quiet --no-deps --no-binary kenlm --dest $(VENV)/kenlm kenlm
	tar --extract --strip-components 1 --file $(VENV)/kenlm/*.tar.gz --directory $(VENV)/kenlm
	site=$$($(BIN)/python -c "import sysconfig; print(sysconfig.get_path('platlib'))"); \
	$(CXX) -w -std=c++11 -DKENLM_MAX_ORDER=6 -I $(VENV)/kenlm -o $@ \
		$(VENV)/kenlm/lm/build_binary_main.cc -L "$$site" -lkenlm -Wl,-rpath,"$$site"

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/pip install --quiet --prefer-binary --editable ".[$*]"
	touch $@
