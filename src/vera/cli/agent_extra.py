"""What `vera ask`, `vera chat` and `vera acp` share."""

import sys
from importlib.util import find_spec
from pathlib import Path

import click

from vera.errors import VeraError, reinstall_with

_PACKAGES = ("acp", "anthropic", "google", "google.genai", "openai", "prompt_toolkit", "pydantic_ai", "yaml")

mode_option = click.option("--mode", type=click.Choice(["readonly", "ask", "auto"]), help="The permission mode.")
agent_option = click.option("--agent", metavar="NAME", help="A definition: build, plan, investigate or your own.")
model_option = click.option("--model", metavar="NAME", help="A model named in agent.toml.")
repo_option = click.option("--repo", metavar="DIR", help="Work in this folder instead of the current one.")


def require_agent() -> None:
    if sys.platform == "win32":
        raise VeraError("Vera's agent needs Linux or macOS.", "On Windows, run it in WSL.")
    if not all(map(find_spec, _PACKAGES)):
        raise VeraError("The agent's libraries are not installed.", reinstall_with("agent"))


def working_folder(repo: str | None) -> Path:
    try:
        folder = Path.cwd() / Path(repo or "").expanduser()
    except OSError:
        raise VeraError("The working directory no longer exists.", "Change to another folder.") from None
    if not folder.is_dir():
        raise VeraError(f"There is no folder {repo!r}.", "Give the path of a repository's folder.")
    return folder


def message_from(argument: str) -> str:
    return sys.stdin.buffer.read().decode(errors="replace") if argument == "-" else argument
