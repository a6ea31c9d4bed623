"""A command's workspace, from the process's environment, and its call, with progress and timings on stderr."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from vera.cli.options import wants_timing
from vera.errors import VeraError
from vera.settings import load_settings
from vera.system import platforms
from vera.workspace.call import Call
from vera.workspace.roots import Roots
from vera.workspace.workspace import Workspace


def open_workspace(*, long_lived: bool = False, served: Sequence[str] = (), **roots_options: Any) -> Workspace:
    try:
        working_folder = Path.cwd()
    except OSError:
        raise VeraError("The working directory no longer exists.", "Change to another folder.") from None
    if long_lived:
        platforms.limit_idle_memory()
    settings = replace(load_settings(os.environ), short_lived=not long_lived)
    roots = Roots(working_folder, Path.home(), served, **roots_options)
    return Workspace(settings, roots, watch=long_lived)


@contextmanager
def terminal_call() -> Iterator[Call]:
    call = Call()
    started = time.perf_counter()
    with ExitStack() as stack:
        if sys.stderr.isatty():
            from vera.cli.terminal import ProgressBar

            call.on_progress = stack.enter_context(ProgressBar()).show
        yield call
    if wants_timing():
        click.echo(f"Timing: {call.describe_timings(time.perf_counter() - started)}", err=True)
