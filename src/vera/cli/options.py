"""Flags that work both before and after a command."""

import click


def _remember(context: click.Context, option: click.Parameter, value: bool) -> None:
    if value:
        context.meta[f"vera.{option.name}"] = True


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
