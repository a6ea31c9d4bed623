"""A `Vera` that is ready to give its best answers, and the options that say where to open it."""

import argparse
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vera import Vera

MODEL_WAIT_SECONDS = 120


@contextmanager
def opened(root: Path, model: str, indexes: Path) -> Iterator[Vera]:
    """The Python API would answer while the second stage is still loading."""
    with Vera(root, model=model, index_dir=indexes) as vera:
        models, until = vera.workspace.models, time.monotonic() + MODEL_WAIT_SECONDS
        while models.has_rescorer and not models.rescore("ready", ["ready"], math.inf)[0]:
            if time.monotonic() > until:
                raise SystemExit("The second stage did not load. Run `vera doctor`.")
            time.sleep(0.05)
        yield vera


def parser_for_clones(program: str, description: str | None) -> argparse.ArgumentParser:
    """With the options of a benchmark that opens labelled repositories."""
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks.{program}", description=description)
    add = parser.add_argument
    add("--out", type=lambda text: Path(text).absolute(), required=True, help="folder for work trees and indexes")
    add("--clones", type=Path, action="append", default=[], help="folder of clones by name; repeatable")
    add("--model", default="none", help="a static model's folder, which also turns a search's second stage on")
    add("--repos", type=lambda text: text.split(","), help="measure only these, separated by commas")
    return parser
