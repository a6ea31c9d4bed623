"""The branches for macOS and Windows, run on any system."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest
from raw_client import eventually

from vera.files import source
from vera.files.explain import explain
from vera.files.selection import Selection
from vera.records import IndexOptions
from vera.settings.storage import saved_key
from vera.system import platforms
from vera.system.process import kill_tree


def altered(status, **fields):
    return SimpleNamespace(**{name: getattr(status, name) for name in dir(status) if name.startswith("st_")} | fields)


@pytest.mark.parametrize(
    ("path", "uri"),
    [(r"C:\a b\#1.db", "file:///C:/a%20b/%231.db"), (r"\\server\share\a.db", "file:////server/share/a.db")],
)
def test_drive_and_unc_paths_make_uris_without_a_host(path, uri):
    assert platforms.sqlite_uri(PureWindowsPath(path)) == uri


@pytest.mark.skipif(os.name != "posix", reason="POSIX reads //a/b as /a/b")
def test_sqlite_opens_the_form_for_a_unc_path(tmp_path):
    uri = platforms.sqlite_uri(PureWindowsPath(f"/{tmp_path}/a 100%.db"))
    with closing(sqlite3.connect(f"{uri}?mode=rwc", uri=True)) as connection:
        connection.execute("CREATE TABLE t (x)")
    assert uri.startswith("file:////") and os.listdir(tmp_path) == ["a 100%.db"]


def test_a_name_in_another_case_is_the_same_file_where_the_system_says_so(project, monkeypatch):
    project.write("Src/Cafe\u0301.py", "")
    assert explain(project.root, "src/CAFÉ.py", IndexOptions()).decision == "missing" or sys.platform != "linux"
    monkeypatch.setattr(platforms, "SYSTEM", "darwin")
    monkeypatch.setattr(os.path, "lexists", lambda path: not str(path).endswith("ignore"))
    assert platforms.real_path(project.root.with_name("PROJECT") / "src") == project.root / "Src"
    assert explain(project.root, "src/CAFÉ.py", IndexOptions())[:2] == ("Src/Cafe\u0301.py", "indexed")


def test_a_junction_is_a_link(project, monkeypatch):
    project.write("junction/a.py", "").write("plain/b.py", "")
    lstat = os.lstat

    def tagged(path, **options):
        return altered(lstat(path, **options), st_reparse_tag=0xA0000003 * str(path).endswith("junction"))

    monkeypatch.setattr(platforms, "SYSTEM", "win32")
    monkeypatch.setattr(os, "lstat", tagged)
    assert list(Selection(project.root, IndexOptions()).stamps) == ["plain/b.py"]


def test_a_file_is_not_read_again_when_its_ctime_differs_once_it_is_open(project, monkeypatch):
    stamp, fstat = Selection(project.write("a.py", "").root, IndexOptions()).stamps["a.py"], os.fstat
    monkeypatch.setattr(os, "fstat", lambda descriptor: altered(fstat(descriptor), st_ctime_ns=1))
    eventually(lambda: source.read_bytes(project.root, "a.py")[1] != source.UNSETTLED)
    assert source.read_bytes(project.root, "a.py")[1] == stamp


def test_windows_ends_a_process_tree_with_taskkill_and_has_no_file_modes(tmp_path, monkeypatch):
    (tmp_path / "keys.toml").write_text('"http://localhost" = "key"')
    (tmp_path / "keys.toml").chmod(0o666)
    commands = []
    monkeypatch.setattr(platforms, "SYSTEM", "win32")
    monkeypatch.setattr("vera.system.process.run", lambda command, *_, **__: commands.append(command))
    monkeypatch.delattr(os, "killpg", raising=False)
    kill_tree(7)
    assert commands == [["taskkill", "/F", "/T", "/PID", "7"]]
    assert saved_key(tmp_path / "keys.toml", "http://localhost") == "key"


def test_no_thread_of_a_child_blocks_on_descriptor_0():
    child = "from vera.system.process import *; listen_to_parent(print); print(os.read(0, 1), flush=True); os._exit(0)"
    with subprocess.Popen([sys.executable, "-c", child], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.wait(60) == 0 and process.stdout.read().strip() == b"b''"


def test_the_nearest_mount_says_whether_other_machines_write_to_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(platforms, "MOUNTS", tmp_path / "mounts")
    assert not platforms.is_shared_mount(Path("/mnt/my code"))
    platforms.MOUNTS.write_text("a / ext4 rw\nb /mnt/my\\040code nfs4 rw\nc /mnt/my\\040code/own tmpfs rw\n")
    folders = ("/mnt", "/mnt/my code/shop", "/mnt/my code/own/shop")
    assert [platforms.is_shared_mount(Path(each)) for each in folders] == [False, True, False]
