PYTHON ?= python3
BIN := .venv/bin
# uv is quicker, where there is one. The development packages are not compiled: Python caches what it really imports.
UV := $(shell command -v uv)
INSTALL := $(if $(UV),uv pip install --python $(BIN)/python,$(BIN)/python -m pip install) --quiet
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test check wheels

demo: .venv/installed
	$(BIN)/vera search "replace a worker that dies" --path src --limit 2
	$(BIN)/vera references is_linked_worktree

test: .venv/installed-dev
	$(BIN)/pytest --quiet --numprocesses auto --dist worksteal

check: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Fails if an installation on one of these systems would need a compiler. It needs uv.
SYSTEMS := x86_64-apple-darwin aarch64-apple-darwin x86_64-pc-windows-msvc x86_64-manylinux_2_28 aarch64-manylinux_2_28
wheels:
	for system in $(SYSTEMS); do for python in 3.11 3.13; do \
		uv pip compile --quiet pyproject.toml --extra agent --only-binary :all: \
			--python-platform $$system --python-version $$python > /dev/null || exit; \
	done; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) $(if $(UV),--compile-bytecode) --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) $(if $(UV),,--no-compile) --editable '.[dev]'
	touch $@ .venv/installed
