# Each target sets up what it needs in .venv, given Python 3.15 or newer.
PYTHON ?= python3
BIN := .venv/bin
IS_NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 15))'
PYTEST := $(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder

QUICK := tests/stats tests/grounding $(addprefix --ignore tests/grounding/test_,scorer.py evidence.py) \
    $(addprefix tests/audits/test_,outcomes.py capacity.py events.py skew.py trust.py) \
    $(addprefix tests/sources/test_,files.py refusals.py debug_logs.py)

# Only wheels are installed, because compiling a library takes minutes and usually fails.
define install
$(BIN)/python -m pip install --quiet --only-binary :all: --constraint constraints.txt --editable $(1) \
|| { echo 'Set-up failed. If pip found no matching distribution, that library has no wheel for' \
          'this Python or platform. Delete .venv and use CPython 3.15 on a 64-bit system.' >&2; exit 1; }
endef

.PHONY: demo test quick lint browser promtool python

demo: .venv/installed
	$(BIN)/afaudit demo

# The tests start many processes, each of which would otherwise compile the package.
test: .venv/installed-dev browser promtool
	$(BIN)/python -m compileall -q toolkit
	$(PYTEST)

quick: .venv/installed-dev
	$(PYTEST) $(QUICK)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests drive Chromium: the one on PATH, else Debian's (as root), else Playwright's own.
browser: .venv/installed-dev
	@command -v chromium >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release \
	     && apt-get update -qq && apt-get install -y -qq chromium >/dev/null; } \
	|| $(BIN)/playwright install chromium

# The tests check `afaudit metrics` with Prometheus's own tool. Debian's package is only unpacked,
# because installing it would start a server.
promtool: .venv/installed-dev
	@PATH="$(BIN):$$PATH" command -v promtool >/dev/null \
	|| { [ -f /etc/debian_version ] && { [ "$$(id -u)" != 0 ] || apt-get update -qq; } \
	     && cd "$$(mktemp -d)" && { apt-get download -qq promtool || apt-get download -qq prometheus; } 2>/dev/null \
	     && dpkg -x ./*.deb . && cp usr/bin/promtool "$(CURDIR)/$(BIN)"; } \
	|| { echo 'The tests need promtool. Install Prometheus, which has it.' >&2; exit 1; }

python:
	@if [ -d .venv ]; then \
	    $(BIN)/python $(IS_NEW_ENOUGH) \
	    || { echo '.venv does not have Python 3.15. Delete it and run make again.' >&2; exit 1; }; \
	else \
	    $(PYTHON) $(IS_NEW_ENOUGH) \
	    || { echo 'afaudit needs Python 3.15. Install it, then run: make PYTHON=python3.15' >&2; exit 1; }; \
	    $(PYTHON) -m venv .venv; \
	fi

.venv/installed: pyproject.toml constraints.txt | python
	@echo 'Installing afaudit in .venv'
	@$(call install,.)
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | python
	@echo 'Installing afaudit and its test tools in .venv'
	@$(call install,'.[dev]')
	@touch $@ .venv/installed
