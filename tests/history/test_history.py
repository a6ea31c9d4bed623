"""Reading git's history, each commit once."""

import logging

from vera.deadline import Deadline
from vera.history import read_history, reader


def test_history_follows_renames_and_reads_only_new_commits(project, tmp_path, caplog):
    def read():
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "vera.history.reader"):
            history = read_history(project.root, tmp_path, Deadline())
        return [sorted(each.paths) for each in history.commits], caplog.messages

    assert read() == ([], [])
    project.write("a.py", "1").write("old/b é.py", "x").commit()
    project.write("a.py", "2").write("old/b é.py", "y").commit()
    assert read() == ([["a.py", "old/b é.py"]], ["Reading 1 of 1 commits from git"])

    project.git("mv", "a.py", "z.py")
    project.git("mv", "old", "new")
    project.write("new/b é.py", "edited as it moved").commit().commit()
    moved = [[], ["new/b é.py"], ["new/b é.py", "z.py"]]
    assert read() == (moved, ["Reading 2 of 3 commits from git"])

    for number in range(41):
        project.write(f"many/{number}.py", "")
    project.commit()
    assert read()[0] == [[], *moved]
    project.git("reset", "-q", "--hard", "HEAD~1")
    reader._reader.cache_clear()  # as in another process
    assert read() == (moved, [])

    (cache,) = tmp_path.glob("history*")
    cache.write_text('{"broken": 1}')
    reader._reader.cache_clear()
    assert read() == (moved, ["Reading 3 of 3 commits from git"])
