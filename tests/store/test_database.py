"""Where the database may live, and which errors cost a rebuild."""

import errno
import sqlite3
from contextlib import closing

import pytest

from vera import Vera
from vera.store.errors import CannotWrite, IndexDamaged
from vera.store.local.database import connect, has_log, storage_errors
from vera.store.local.writer import empty_log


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


def test_a_log_that_a_reader_kept_is_emptied_after_it(shop, isolated):
    with Vera(shop.root) as vera, vera.workspace.repositories([""]) as (repository,):
        vera.get_stats()
        folder = repository.index.folder
        with repository.index.snapshot():
            shop.write("late.py", "def latecomer(): pass\n")
            assert vera.search_code("latecomer").hits
        assert has_log(folder.current_epoch())
        empty_log(folder)
        assert not has_log(folder.current_epoch())
        assert vera.search_code("latecomer").notices == []
