PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check -c constraints.txt -e

# Each of the tests' many processes would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint system-packages

run: .venv/installed
	@exec $(BIN)/ai-memory serve

test: lint system-packages
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadgroup --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The stamps keep later runs off the network.
.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch $@ .venv/installed

$(BIN)/pip:
	@"$(PYTHON)" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "ai-memory needs Python 3.11 or newer; name one with PYTHON=python3.11." >&2; exit 1; }
	"$(PYTHON)" -m venv .venv
	@# Python 3.11 puts these 10 MB in every venv, and nothing here needs them.
	@$(BIN)/python -m pip uninstall -qqq --yes setuptools

# What the tests need beside Python's packages, as PROGRAM:PACKAGE.
system-packages:
	@missing=; for need in chromium:chromium msgfmt:gettext git:git; do \
		command -v "$${need%:*}" >/dev/null || missing="$$missing $${need#*:}"; \
	done; \
	if [ -z "$$missing" ]; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $$missing; \
	else \
		echo "The tests need$$missing; install that and run make test again." >&2; \
		exit 1; \
	fi
