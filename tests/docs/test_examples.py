import subprocess
import sys
from pathlib import Path

from harness import Project


def run_example(project, name, *arguments):
    command = [sys.executable, Path(__file__).parents[2] / "examples" / name, *arguments]
    return subprocess.run(command, env=project.env, capture_output=True, text=True, check=True, timeout=120).stdout


def test_python_api(indexed_shop):
    output = run_example(indexed_shop, "python_api.py", indexed_shop.root, "remove expired sessions")
    assert output.startswith("src/auth/session.py:20-23 purge\n")
    assert "store.purge(0)" in output


def test_mcp_client(indexed_shop):
    output = run_example(indexed_shop, "mcp_client.py", indexed_shop.root, "formatPrice")
    assert output.startswith("Tools: search_code, regex_search, ")
    assert "```src/price.ts:1-3 function:formatPrice" in output


def test_several_repositories(indexed_shop, tmp_path):
    other = Project(tmp_path / "mailer", tmp_path / "home").write("outbox.py", "def purge(): pass\n")
    output = run_example(indexed_shop, "several_repositories.py", "purge", indexed_shop.root, other.root)
    assert {"mailer: outbox.py:1", "shop: src/auth/session.py:20"} <= set(output.splitlines())


def test_other_code(indexed_shop, tmp_path):
    app = Project(tmp_path / "app", tmp_path / "home").write("package.json", "{}")
    app.write("node_modules/bin/package.json", '{"name": "bin", "version": "1.0.0"}')
    app.write("node_modules/bin/index.js", "function purge() {}\n")
    output = run_example(app, "other_code.py", app.root, "purge", "dep:bin", indexed_shop.root.as_uri(), "catalog:*")
    assert "  index.js:1 purge\n" in output and "  src/auth/session.py:20 purge\n" in output
    assert "catalog:*\n  No catalog is set up." in output
