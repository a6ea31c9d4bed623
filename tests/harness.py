"""Drive the real CLI and the real stdio server on small projects."""

import atexit
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import textwrap
from contextlib import asynccontextmanager, closing
from functools import cache
from pathlib import Path

VERA = [sys.executable, "-P", "-m", "vera"]

SHOP = '''
--- README.md
# Shop

A small web shop.

## Deploying

Set SESSION_TTL and run the server behind a proxy.
--- pyproject.toml
[project]
name = "shop"
dependencies = ["flask"]
--- src/auth/session.py
"""Signed-in users' sessions."""

import os
import time

TTL = int(os.environ.get("SESSION_TTL", "3600"))


class SessionStore:
    """Keeps sessions in the database."""

    def __init__(self, db):
        self.db = db

    def create_session(self, user):
        """Start a session for a user who has signed in."""
        self.db.execute("INSERT INTO sessions VALUES (?, ?)", (user, time.time()))
        return user

    def purge(self, now):
        """Remove the sessions that have expired."""
        cutoff = expiry_cutoff(now)
        self.db.execute("DELETE FROM sessions WHERE started < ?", (cutoff,))

    def count(self):
        """How many users are signed in."""
        rows = self.db.fetch_all()
        return len(rows)


class CachedStore(SessionStore):
    pass


def expiry_cutoff(now):
    return now - TTL
--- src/web.py
from flask import Flask

from auth.session import SessionStore

app = Flask(__name__)


@app.post("/login")
def login(store: SessionStore):
    store.purge(0)
    return store.create_session("ada")
--- src/price.ts
export function formatPrice(cents: number): string {
  return `$${(cents / 100).toFixed(2)}`;
}
--- tests/test_session.py
from web import login


def test_login():
    assert login(None)
'''


@cache
def preloaded():
    """The same command as `VERA`, but quick to start. Tests of the process itself, such as of signals, use `VERA`."""
    if sys.platform != "linux" or os.environ.get("COLD_START"):
        return VERA
    script, folder = Path(__file__).with_name("preloaded.py"), tempfile.TemporaryDirectory()
    address = f"{folder.name}/socket"
    env = {"LANG": "C.UTF-8", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", script, "--serve", address]
    process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    atexit.register(folder.cleanup)
    atexit.register(process.kill)
    assert process.stdout.readline() == b"ready\n"
    return [sys.executable, "-I", "-S", str(script), address, "vera"]


class Project:
    """A folder of files, and Vera with a home of its own and no model."""

    def __init__(self, root, home):
        self.root = root
        self.starts_cold = False  # for a test of the process itself
        root.mkdir(parents=True, exist_ok=True)
        home.mkdir(parents=True, exist_ok=True)
        kept = ("PATH", "SYSTEMROOT", "TMPDIR", "LD_LIBRARY_PATH")
        self.env = {name: os.environ[name] for name in kept if name in os.environ}
        self.env |= {"HOME": str(home), "VERA_HOME": str(home / "vera"), "VERA_MODEL": "none", "LANG": "C.UTF-8"}
        self.env["USERPROFILE"] = str(home)
        self.env["VERA_RESCORER"] = "none"  # also where a test turns a model on

    def write(self, path, content):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def add(self, files):
        """Several files in one string, each after a line `--- path`."""
        parts = re.split(r"(?m)^--- (.+)\n", textwrap.dedent(files))
        for path, content in zip(parts[1::2], parts[2::2], strict=True):
            self.write(path, content)
        return self

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]
        command = ["git", *identity, "-c", "protocol.file.allow=always", *map(str, arguments)]
        return subprocess.run(command, cwd=self.root, env=self.env, check=True, capture_output=True, text=True).stdout

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-qm", "Change", "--allow-empty")
        return self

    def run(self, *arguments, cwd="", env=None, unprivileged=False, **options):
        """`unprivileged` makes file permissions hold for root too."""
        drop_powers = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
        shapes_start = "preexec_fn" in options or any(name.startswith(("PYTHON", "LC_")) for name in env or {})
        program = VERA if self.starts_cold or unprivileged or shapes_start else preloaded()
        return subprocess.run(
            [*(drop_powers if unprivileged and os.geteuid() == 0 else []), *program, *map(str, arguments)],
            cwd=self.root / cwd,
            env=self.env | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            **({} if "input" in options else {"stdin": subprocess.DEVNULL}) | options,
        )

    def text(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments, **options):
        return json.loads(self.text("--json", *arguments, **options))

    def places(self, *arguments, **options):
        return [(hit["file_path"], hit["line"]) for hit in self.json(*arguments, **options)]

    def error(self, *arguments, status=1, **options):
        """The one line that a refused command prints."""
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (status, "", 1), done.stderr
        return done.stderr

    def count_rows(self, table):
        (database,) = self.root.glob(".vera/v1/*/index.db")
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

    @asynccontextmanager
    async def server(self, *arguments, cwd="", env=None, **client_options):
        from mcp import Client, StdioServerParameters

        parameters = StdioServerParameters(
            command=preloaded()[0],
            args=[*preloaded()[1:], "mcp", *map(str, arguments)],
            env=self.env | (env or {}),
            cwd=Path(self.root, cwd),
        )
        async with Client(parameters, **client_options) as client:
            yield Agent(client)


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, /, **arguments):
        return await self._text(tool, arguments, is_error=False)

    async def error(self, tool, /, **arguments):
        return await self._text(tool, arguments, is_error=True)

    async def _text(self, tool, arguments, is_error):
        result = await self.client.call_tool(tool, arguments)
        (block,) = result.content
        assert (result.is_error, result.structured_content) == (is_error, None), block.text
        return block.text
