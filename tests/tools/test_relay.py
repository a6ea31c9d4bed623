"""Commands that a running server answers."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from harness import VERA, Project

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it has no Unix sockets")

NO_GIT = {"PATH": ""}  # a command that looks at the tree itself needs git


@contextmanager
def watching(project):
    options = {"cwd": project.root, "env": project.env, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([*VERA, "watch"], **options) as process:
        try:
            assert b"Watching" in process.stderr.readline()
            yield process
        finally:
            process.kill()


def test_a_watcher_gives_the_commands_own_answers_and_its_end_costs_none(shop):
    commands = [("search", "purge sessions"), ("--json", "references", "purge"), ("grep", "import", "--path", "src")]
    alone = [shop.text(*command) for command in commands]
    with watching(shop) as watcher:
        assert [shop.text(*command, env=NO_GIT) for command in commands] == alone
        shop.write("late.py", "def latecomer(): pass\n")
        assert shop.places("structural", "defs", "latecomer") == [("late.py", 1)]
        assert "Invalid regex" in shop.error("grep", "(")
        assert "needs git" in shop.error("search", "purge", env=NO_GIT | {"VERA_MAX_OUTPUT_CHARS": "3000"})
        os.kill(watcher.pid, signal.SIGSTOP)
        assert shop.places("structural", "defs", "latecomer") == [("late.py", 1)]
    assert shop.places("structural", "defs", "latecomer") == [("late.py", 1)]
    assert not list(shop.root.parent.glob("home/**/servers/*"))


@pytest.mark.parametrize("flags", [(), ("--restrict",)])
async def test_a_server_answers_only_for_what_it_has_open_and_never_when_restricted(shop, flags):
    other = Project(shop.root.parent / "other", shop.root.parent / "home").write("a.py", "def purge(): pass\n")
    async with shop.server("--repo", shop.root, *flags) as agent:
        await agent.call("search_code", query="purge")
        assert (shop.run("search", "purge", env=NO_GIT).returncode == 0) == (not flags)
        assert "needs git" in other.error("search", "purge", env=NO_GIT)


def test_a_command_with_other_variables_gets_the_answer_that_it_would_get_alone(shop, tmp_path):
    shop.write("notes.tmp", "needle\n").write("../ignore", "*.tmp\n")
    shop.write("../system", f"[core]\nexcludesFile = {tmp_path / 'ignore'}\n")
    shop.write("../env/lib/python3.12/site-packages/flask-3.dist-info/RECORD", "flask/__init__.py,,\n")
    counted = {"COUNT": "1", "KEY_0": "core.excludesFile", "VALUE_0": str(tmp_path / "ignore")}
    with watching(shop):
        assert shop.places("grep", "needle")
        for variables in (counted, {"SYSTEM": str(tmp_path / "system")}):
            assert not shop.places(
                "grep", "needle", env={f"GIT_CONFIG_{name}": each for name, each in variables.items()}
            )
        assert "dep:flask" in shop.text("references", "Flask", env={"VIRTUAL_ENV": str(tmp_path / "env")})
