"""The log says why, on stderr, and only when asked."""

import logging

import pytest

from vera import log
from vera.errors import VeraError


def test_the_log_is_off_until_asked_for_and_leaves_other_libraries_off(capsys, monkeypatch):
    logger = logging.getLogger("vera")
    monkeypatch.setattr(logger, "handlers", [])
    monkeypatch.setattr(logger, "propagate", True)
    try:
        for environ in ({}, {"VERA_LOG": " Debug"}, {"VERA_LOG": "debug"}):
            log.configure(environ)
            logging.getLogger("vera.files").debug("ours")
            logging.getLogger("httpx2").debug("theirs")
    finally:
        logger.setLevel(logging.NOTSET)
    printed = capsys.readouterr()
    assert (printed.out, [line.split(" ", 2)[2] for line in printed.err.splitlines()]) == ("", ["vera.files: ours"] * 2)
    with pytest.raises(VeraError, match="Did you mean 'debug'"):
        log.configure({"VERA_LOG": "debgu"})
