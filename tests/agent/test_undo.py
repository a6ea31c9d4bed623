"""`/undo` and `/diff`: no edit is lost, and none hidden."""

from agent.calls import delegate, edit, read, write


def files_of(work):
    paths = (path for path in work.root.rglob("*") if not {".git", ".vera"} & set(path.parts))
    return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def test_undo_takes_back_one_turn_at_a_time_whatever_git_knows(work, model):
    work.write(".gitignore", "local/\n").commit()
    work.write("untracked.txt", "line\r\n" * 3000).write("local/ignored.cfg", "caf\xe9 = 1\n".encode("utf-16"))
    (work.root / "untracked.txt").chmod(0o751)
    at_first = files_of(work)
    work.turn([read("untracked.txt", end=1), write("untracked.txt"), edit("local/ignored.cfg", "1", "2")])
    after_one = files_of(work)
    childs = [write("new/deep/file.txt"), edit("untracked.txt", "text", "other")]
    work.turn(edit("README.md", "small", "tiny"), delegate("build"), childs, options=["--resume"])
    work.turn(options=["--resume"])

    assert work.undo() == "Restored README.md.\nDeleted new/deep/file.txt.\nRestored untracked.txt.\n"
    assert files_of(work) == after_one
    assert work.json("chat", "--resume", "--print", "/undo")["usage"]["requests"] == 0
    assert files_of(work) == at_first
    assert "no edits to take back" in work.error("chat", "--resume", "--print", "/undo")
    work.turn(options=["--resume"])
    assert "Restored local/ignored.cfg" in model.requests[0]["messages"][-2]["content"]


def test_undo_never_overwrites_a_later_change(work, model):
    def meddle(request):
        work.write("between.txt", "mine\n")
        return [read("between.txt"), edit("between.txt", "mine", "mine, and the model's")]

    work.write("changed.txt", "old\n").write("deleted.txt", "old\n").write("linked.txt", "old\n")
    edits = [edit(name, "old", "new") for name in ("changed.txt", "deleted.txt", "linked.txt")]
    work.turn([*edits, write("created.txt"), write("between.txt"), write("folder/a.txt")], meddle)
    work.write("changed.txt", "new\nmine\n").write("created.txt", "mine\n").write("folder/mine.txt", "mine\n")
    (work.root / "deleted.txt").unlink()
    (work.root / "linked.txt").rename(work.root / "moved.txt")
    (work.root / "linked.txt").symlink_to("moved.txt")
    expected = files_of(work)
    del expected[work.root / "folder/a.txt"]
    lines = work.undo().splitlines()
    assert [line.split()[0] for line in lines] == ["Kept"] * 5 + ["Deleted"] and files_of(work) == expected
    with open(lines[0].partition(" is in ")[2][:-1]) as earlier:
        assert earlier.read() == "old\n"
    assert "no edits to take back" in work.error("chat", "--resume", "--print", "/undo")
    work.write("changed.txt", "new\n")
    assert work.undo().startswith("Restored changed.txt.\nKept") and (work.root / "changed.txt").read_text() == "old\n"
    assert "takes no argument" in work.error("chat", "--resume", "--print", "/undo all")


def test_diff_shows_each_edit_and_then_what_else_is_uncommitted(work, model):
    work.write(".gitignore", "local/\n").commit()
    work.write("local/a.cfg", "one\n").write("untracked.txt", "precious\n").write("src/price.ts", "// mine\n")
    calls = [edit("local/a.cfg", "one", "two"), read("untracked.txt"), write("untracked.txt"), write("local/new", "")]
    work.turn([*calls, edit("README.md", "small", "tiny"), edit("src/price.ts", "\n", "")])
    own, others = work.text("chat", "--resume", "--print", "/diff").split("Other uncommitted changes:")
    for lines in ("-one\n+two", "-precious\n+text", "+++ b/local/new", "+A tiny web shop."):
        assert lines in own and lines not in others
    assert "-// mine\n+// mine\n\\ No newline" in own and "-export function" in others and "export" not in own
