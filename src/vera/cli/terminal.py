"""For a person at a terminal: a progress bar, highlighted code and a trace's tree."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from vera.workspace.repository import Progress

if TYPE_CHECKING:
    import rich.progress

_BLOCK = re.compile(r"^(`{3,})(.+)\n((?s:.*?))\n\1$", re.MULTILINE)


class ProgressBar:
    """Appears only once there is progress to show."""

    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None

    def show(self, progress: Progress) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress as Bar

            self._bar = Bar(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(progress.task)
            self._bar.start()
        self._bar.update(
            self._bar.task_ids[0], description=progress.task, completed=progress.done, total=progress.total
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()


def print_highlighted(text: str) -> None:
    """The same text as is piped, with each block's info string as its heading."""
    from rich.console import Console
    from rich.syntax import Syntax
    from rich.text import Text

    console = Console(soft_wrap=True)
    position = 0
    for block in _BLOCK.finditer(text):
        console.print(Text(text[position : block.start()]), end="")
        console.print(Text(block[2], "bold cyan"))
        lexer = Syntax.guess_lexer(re.sub(r":\d+-\d+.*", "", block[2]))
        code = Syntax("", lexer, theme="ansi_dark").highlight(block[3])
        code.rstrip()
        console.print(code, end="")
        position = block.end()
    console.print(Text(text[position:]))


def print_tree(steps: Sequence[Mapping[str, Any]]) -> None:
    """The same steps as are piped."""
    from rich.console import Console
    from rich.syntax import Syntax
    from rich.text import Text
    from rich.tree import Tree

    from vera.render import trace
    from vera.render.text import label, one_line

    console, trees = Console(), list[Tree]()
    for step in steps:
        hop, entry, effects = trace.hop_of(step), trace.entry_of(step), trace.effects_of(step)
        heading = [(hop and f"[{hop}]", "magenta"), (label(step["name"]), "bold"), (trace.place_of(step), "cyan")]
        rows = [Text(" ").join(Text(*each) for each in heading if each[0]), Text(entry, "green")]
        for line in step["lines"]:
            code = Syntax("", Syntax.guess_lexer(step["file_path"]), theme="ansi_dark").highlight(
                one_line(line["text"])
            )
            code.rstrip()
            rows.append(Text.assemble((f"{line['line']}: ", "dim"), code))
        text = Text("\n").join(filter(None, [*rows, Text(effects, "yellow")]))
        trees.append(Tree(text, guide_style="dim") if step["parent"] is None else trees[step["parent"]].add(text))
    for position in (position for position, step in enumerate(steps) if step["parent"] is None):
        if position:
            console.print(Text(f"\n{trace.heading_of(steps, position)}", "red"))
        console.print(trees[position])
    if not all(step["certain"] for step in steps):
        console.print(Text(trace.IN_DOUBT, "dim"))
