"""Where the database may live, and which errors cost a rebuild."""

import errno
import sqlite3
from contextlib import closing

import pytest

from vera.store.errors import CannotWrite, IndexDamaged
from vera.store.local.database import connect, storage_errors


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
