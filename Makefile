PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= test

INSTALLED := $(VENV)/installed-$(EXTRAS)
DEMO := build/demo

.PHONY: demo test install

demo: $(INSTALLED)
	rm -rf $(DEMO)
	$(VENV)/bin/relsvm sample $(DEMO)
	$(VENV)/bin/relsvm train $(DEMO)/train.jsonl $(DEMO)/model.h5
	$(VENV)/bin/relsvm evaluate $(DEMO)/model.h5 $(DEMO)/test.jsonl

test: $(INSTALLED)
	$(VENV)/bin/pytest

install: $(INSTALLED)

# An editable install: Python changes apply at once, and C++ changes at the next make.
$(INSTALLED): pyproject.toml CMakeLists.txt $(shell find relsvm/native solvers/native -type f)
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --editable ".[$(EXTRAS)]"
	touch $@
