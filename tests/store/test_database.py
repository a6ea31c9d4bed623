"""Where the database may live, and which errors cost a rebuild."""

import errno
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from vera.store.errors import CannotWrite, IndexDamaged
from vera.store.local.database import connect, database_uri, storage_errors


@pytest.mark.parametrize(
    ("path", "uri"),
    [(r"C:\a b\index.db", "file:///C:/a%20b/index.db"), (r"\\host\share\index.db", "file:////host/share/index.db")],
)
def test_windows_paths_leave_the_uris_host_empty(path, uri):
    assert database_uri(PureWindowsPath(path)) == uri


def test_a_folders_name_stays_text_in_the_uri(tmp_path):
    (epoch := tmp_path / "a?mode=ro#%41 é\udcff").mkdir()
    with closing(connect(epoch, "rwc")) as connection:
        connection.execute("CREATE TABLE t (x)")
    assert [path.name for path in epoch.iterdir()] == ["index.db"]


@pytest.mark.parametrize(
    ("error", "meaning"),
    [
        (ValueError("a fault in Vera"), ValueError),
        (sqlite3.ProgrammingError("a fault in Vera"), sqlite3.ProgrammingError),
        (OSError(errno.EMFILE, "Too many open files"), CannotWrite),
        (OSError(errno.ENOMEM, "Cannot allocate memory"), CannotWrite),
        (OSError(errno.ENOENT, "No such file"), IndexDamaged),
        (sqlite3.DatabaseError("malformed"), IndexDamaged),
    ],
)
def test_only_damage_is_taken_for_damage(error, meaning):
    with pytest.raises(meaning), storage_errors():
        raise error
