"""Turns on Vera's log, for `--debug` and `VERA_LOG`. Modules write to it with `logging.getLogger(__name__)`.

It goes to stderr, since a server's stdout carries the protocol. Other libraries' logs stay off: they can show keys.
"""

import sys
from collections.abc import Mapping

from vera.errors import unknown_name

LEVELS = ("debug", "info", "warning", "error")
_FORMAT = "%(asctime)s.%(msecs)03d %(process)d %(name)s: %(message)s"


def configure(environ: Mapping[str, str], debug: bool = False) -> None:
    level = "debug" if debug else environ.get("VERA_LOG", "").strip().lower()
    if not level:
        return
    if level not in LEVELS:
        raise unknown_name("VERA_LOG level", level, LEVELS)
    import logging

    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter(_FORMAT, "%H:%M:%S"))
    logger = logging.getLogger("vera")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(level.upper())
