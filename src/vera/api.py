"""The Python API: the seven tools as methods."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from vera import log
from vera.render.answer import Answer
from vera.settings import load_settings
from vera.tools.dispatch import dispatch
from vera.workspace.call import Call
from vera.workspace.roots import Roots
from vera.workspace.workspace import Workspace


class Vera:
    """Search a repository from Python. The index builds on the first call, and every call sees the latest edits.

    `repo` defaults to the project around the working directory. `model` (a hub name, a folder or "none") and
    `index_dir` override the user's settings. Keyword arguments of the methods are those of the MCP tools. Bad input
    raises `VeraError`.
    """

    def __init__(
        self,
        repo: str | os.PathLike[str] | None = None,
        *,
        model: str | os.PathLike[str] | None = None,
        index_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        log.configure(os.environ)
        settings = load_settings({**os.environ, "VERA_MODEL": os.fspath(model)} if model else os.environ)
        if index_dir:
            settings = replace(settings, index_dir=Path(index_dir).absolute())
        roots = Roots(Path.cwd(), Path.home(), [os.fspath(repo)] if repo else [])
        self.workspace = Workspace(settings, roots, watch=True)

    def search_code(self, query: str = "", **arguments: Any) -> Answer:
        """Ranked regions for a question, a name or an error. With `trace=True`, the steps of a flow."""
        return self._run("search_code", query=query, **arguments)

    def regex_search(self, pattern: str, **arguments: Any) -> Answer:
        """Lines that match a regex."""
        return self._run("regex_search", pattern=pattern, **arguments)

    def structural_search(self, kind: str, query: str = "", **arguments: Any) -> Answer:
        """Definitions, implementations, env reads, routes, SQL, unused symbols or a code pattern."""
        return self._run("structural_search", kind=kind, query=query, **arguments)

    def find_references(self, symbol: str = "", **arguments: Any) -> Answer:
        """Callers and uses of a symbol, or what it calls. With no symbol, the impact of a change."""
        return self._run("find_references", symbol=symbol, **arguments)

    def get_overview(self, path: str | os.PathLike[str] = "", **arguments: Any) -> Answer:
        """The map of a folder, or the outline of a file."""
        return self._run("get_overview", path=path, **arguments)

    def explain_path(self, path: str | os.PathLike[str], **arguments: Any) -> Answer:
        """Why a file is or is not indexed."""
        return self._run("explain_path", path=path, **arguments)

    def get_stats(self, **arguments: Any) -> Answer:
        """The index's size and health."""
        return self._run("get_stats", **arguments)

    def close(self) -> None:
        """Stop the watcher and the worker processes."""
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, name: str, /, **given: Any) -> Answer:
        return dispatch(self.workspace, name, given, Call())
