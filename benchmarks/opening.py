"""A `Vera` that is ready to give its best answers."""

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
