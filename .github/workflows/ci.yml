name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install uv
      - run: .ci/run
      - run: make wheels

  # Much of the suite needs Linux's signals, limits and /proc, so the others run the commands and the portable tests.
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    env:
      VERA_MODEL: none
      PYTHONUTF8: "1"
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install '.[dev]'
      - name: Index, query, and start the MCP server
        run: |
          vera index
          vera search "replace a worker that dies" --path src | grep src/vera/
          vera references is_linked_worktree | grep selection.py
          vera doctor
      - run: python -m pytest tests/system tests/syntax tests/search tests/references tests/files/test_git.py
      - run: python -m pytest tests/workspace/test_watcher.py -k "easy_to_miss or announced"
