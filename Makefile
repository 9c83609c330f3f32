PYTHON ?= python3
PORT ?= 8000
VENV := .venv
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)

PIP := $(VENV)/bin/python -m pip --disable-pip-version-check install --quiet
LOCK := $(VENV)/bin/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
NODE_FOLDER := $(VENV)/bin/python -c 'from playground.tools.programs import NODE; print(NODE.path().parent)'
NPM := command -v npm >/dev/null || PATH="$$($(NODE_FOLDER)):$$PATH"; npm
APT_INSTALL := apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends
SERVER_TESTS := tests/browser tests/deployment tests/repository tests/safety tests/triage tests/web
TESTED_KUBE_VERSIONS := 1.21 1.25 1.29
IS_DEBIAN_ROOT := [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null

.PHONY: run test prepared lint bundle browser registry lock
.NOTPARALLEL:

run: $(VENV)/.installed bundle
	exec $(VENV)/bin/chart-playground serve --port $(PORT)

# With no ARGS, the suite runs in two halves side by side, which take about as long as each other.
test: prepared
ifdef ARGS
	$(VENV)/bin/pytest $(ARGS)
else
	@$(VENV)/bin/pytest -q -p no:cacheprovider $(SERVER_TESTS) > $(VENV)/server-tests.log 2>&1 & first=$$!; \
	trap 'kill $$first' INT TERM; \
	$(VENV)/bin/pytest -q $(addprefix --ignore=,$(SERVER_TESTS)); second=$$?; \
	wait $$first; first=$$?; cat $(VENV)/server-tests.log; [ $$first = 0 ] && [ $$second = 0 ]
endif

# An old API server takes a minute to unpack, which no test should wait for. That runs beside the other steps.
prepared: $(VENV)/.installed
	@PLAYGROUND_KUBE_VERSIONS="$(TESTED_KUBE_VERSIONS)" $(VENV)/bin/chart-playground install >/dev/null & programs=$$!; \
	trap 'kill $$programs' INT TERM; \
	$(MAKE) --no-print-directory lint bundle browser registry; others=$$?; wait $$programs && [ $$others = 0 ]

lint: $(VENV)/.installed-dev node_modules/.package-lock.json
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports
	@$(NPM) run --silent lint

bundle: node_modules/.package-lock.json
	@$(NPM) run --silent build

# Chromium's headless shell takes half the processor time of the whole browser.
browser: $(VENV)/.installed-dev
	@command -v chromium-headless-shell >/dev/null || \
	{ $(IS_DEBIAN_ROOT) && grep -qx ID=debian /etc/os-release && $(APT_INSTALL) chromium-headless-shell; } || \
	command -v chromium >/dev/null || \
	$(VENV)/bin/playwright install $$($(IS_DEBIAN_ROOT) && echo --with-deps) chromium

# The tests of OCI charts run a real registry. Without root, its package is only unpacked.
registry: $(VENV)/.installed
	@command -v docker-registry >/dev/null || \
	if $(IS_DEBIAN_ROOT); then $(APT_INSTALL) docker-registry; \
	elif command -v apt-get >/dev/null; then cd $(VENV) && apt-get download docker-registry && \
	  dpkg -x docker-registry_*.deb registry && ln -sf ../registry/usr/bin/docker-registry bin/; \
	else echo "Put the CNCF Distribution registry on PATH as docker-registry." >&2; exit 1; fi

# After a change to the dependencies in pyproject.toml. ARGS=--upgrade moves to the newest versions.
lock: $(VENV)/.installed-dev
	$(LOCK) $(ARGS) pyproject.toml --extra dev --output-file requirements-dev.lock
	$(LOCK) $(ARGS) pyproject.toml --constraint requirements-dev.lock --output-file requirements.lock

$(VENV)/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: set PYTHON.")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml requirements.lock | $(VENV)/bin/pip
	@echo "Installing Python packages ..."
	$(PIP) --no-deps --requirement requirements.lock
	$(PIP) --editable .
	$(VENV)/bin/python -m compileall -q playground
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed requirements-dev.lock
	$(PIP) --no-deps --requirement requirements-dev.lock
	@touch $@

node_modules/.package-lock.json: package-lock.json | $(VENV)/.installed
	@$(NPM) ci --no-audit --no-fund
