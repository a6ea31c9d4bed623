"""The engines' many ways of failing, as the two that callers can act on."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EMFILE)


class IndexDamaged(Exception):
    """A part of the index is missing or corrupt. The cure is a new epoch."""


class CannotWrite(Exception):
    """The disk is full or refuses writes. What was committed still serves."""


@contextmanager
def engine_errors() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, ValueError) as error:
        raise (CannotWrite if _is_refusal(error) else IndexDamaged)(str(error)) from error
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # tantivy's, which is no Exception and cannot be imported
            raise IndexDamaged(str(error)) from error
        raise


def _is_refusal(error: Exception) -> bool:
    if isinstance(error, sqlite3.Error):
        name: str = getattr(error, "sqlite_errorname", "")
        return name.startswith(("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHM", "SQLITE_READONLY"))
    if isinstance(error, OSError):
        return error.errno in _OUT_OF_ROOM
    return any(f"os error {number})" in str(error) or f"code: {number}," in str(error) for number in _OUT_OF_ROOM)
