"""`vera completion`: the script that teaches a shell Vera's commands and flags."""

import click
from click.shell_completion import get_completion_class


@click.command("completion", epilog='\b\nExample, for ~/.bashrc:\n  eval "$(vera completion bash)"')
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the completion script for a shell."""
    completion = get_completion_class(shell)
    assert completion
    click.echo(completion(context.find_root().command, {}, "vera", "_VERA_COMPLETE").source())
