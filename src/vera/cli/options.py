"""Flags that work both before and after a command."""

import os

import click

from vera import log


def _remember(context: click.Context, option: click.Parameter, value: bool) -> None:
    if value:
        context.meta[f"vera.{option.name}"] = True


def _start_log(context: click.Context, option: click.Parameter, value: bool) -> None:
    if value:
        os.environ["VERA_LOG"] = "debug"  # for child processes too
    log.configure(os.environ)


debug_option = click.option(
    "--debug", is_flag=True, expose_value=False, callback=_start_log, help="Log what Vera does, and why, to stderr."
)
json_option = click.option(
    "--json", is_flag=True, expose_value=False, callback=_remember, help="Print JSON, whole; notices go to stderr."
)
timing_option = click.option(
    "--timing", is_flag=True, expose_value=False, callback=_remember, help="Print each stage's time to stderr."
)


def wants_json() -> bool:
    return "vera.json" in click.get_current_context().meta


def wants_timing() -> bool:
    return "vera.timing" in click.get_current_context().meta
