PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= test

BUILT := $(VENV)/built
INSTALLED := $(VENV)/installed-$(EXTRAS)
DEMO := build/demo
PIP_INSTALL := $(VENV)/bin/python -m pip install --quiet --no-compile
# pip would compile bytecode on one core, and for the libraries' own tests too. As in pip, a file
# that does not compile is no error.
COMPILE := $(VENV)/bin/python -m compileall -qq -j 0 -x /tests/ $(VENV)/lib || true
# Or each command that a test starts would compile relsvm anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test install

demo: $(BUILT)
	rm -rf $(DEMO)
	$(VENV)/bin/relsvm sample $(DEMO)
	$(VENV)/bin/relsvm train $(DEMO)/train.jsonl $(DEMO)/model.h5
	$(VENV)/bin/relsvm evaluate $(DEMO)/model.h5 $(DEMO)/test.jsonl

test: $(INSTALLED)
	$(VENV)/bin/pytest --numprocesses auto --dist worksteal

install: $(INSTALLED)

# An editable install: Python changes apply at once, and C++ changes at the next make.
$(BUILT): pyproject.toml CMakeLists.txt $(shell find relsvm/native solvers/native -type f)
	$(PYTHON) -m venv $(VENV)
	$(PIP_INSTALL) --editable .
	$(COMPILE)
	touch $@

# By name, which finds the copy that is installed, and adds the extras without building it again.
$(INSTALLED): $(BUILT)
	$(PIP_INSTALL) "relsvm[$(EXTRAS)]"
	$(COMPILE)
	touch $@
