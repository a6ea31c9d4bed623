"""The definitions benchmark, on a folder small enough to count by eye."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def run_benchmark(clones, language):
    command = [sys.executable, "-m", "benchmarks.definitions", clones, "--language", language, "--misses", "--jobs=1"]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True).stdout


def test_counts_python_definitions_and_named_calls(tmp_path):
    (tmp_path / "shop.py").write_bytes(
        b"\xef\xbb\xbfclass Cart:\r\n    def total(self):\r\n        a.b(c(), d[0]())\r\n"
    )
    table = run_benchmark(tmp_path, "python")
    assert "| Python | `ast` definitions | 1 | 2 | 2 | 100.00% |" in table
    assert "| Python | `ast` call sites | 1 | 2 | 2 | 100.00% |" in table


@pytest.mark.skipif(not shutil.which("ctags-universal"), reason="needs Universal Ctags")
def test_lists_a_tag_that_has_no_symbol(tmp_path):
    (tmp_path / "heap.c").write_text("int size(void) { return 0; }\nEXPORT(void clear(struct heap *heap)) {}\n")
    output = run_benchmark(tmp_path, "c")
    assert "heap.c:2: function EXPORT | " in output
    assert "| C | Ctags | 1 | 2 | 1 | 50.00% |" in output
