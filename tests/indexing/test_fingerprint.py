"""What causes a rebuild, and what doesn't."""

import io
import tokenize
from pathlib import Path
from types import SimpleNamespace

import pytest

from vera.indexing import fingerprint


@pytest.mark.parametrize(
    ("path", "one", "other", "is_same"),
    [
        ("a.py", '"""Old."""\nx = 1  # why\n', '"""New "words".\n\nMore."""\n# note\n\nx = 1\n', True),
        ("a.py", 'def f():\n    """Old."""\n    pass\n', "def f():\n    pass  # it's so\n", True),
        ("a.scm", "; old\n(call) @call\n", "(call) @call ; new\n", True),
        ("a.py", 'x = "a # b"\n', 'x = "a # c"\n', False),
        ("a.py", 'x = """\nA\n"""\ny = 1\nz = """\nB\n"""\n', 'x = """\nA\n"""\ny = 2\nz = """\nB\n"""\n', False),
        ("a.scm", '(x " ;" (a) (#eq? @a "b"))\n', '(x " ;" (a) (#eq? @a "c"))\n', False),
    ],
)
def test_comments_do_not_count_and_code_does(path, one, other, is_same):
    stripped = {fingerprint._without_comments(path, text.encode()) for text in (one, other)}
    assert (len(stripped) == 1) == is_same


def test_nothing_but_comments_is_left_out_of_veras_own_code():
    def code(text):
        tokens = tokenize.tokenize(io.BytesIO(text).readline)
        kept = (token for token in tokens if token.type != tokenize.COMMENT)
        return "".join("".join(token.string for token in kept if not token.line.lstrip().startswith('"""')).split())

    for name in fingerprint._SHAPING_CODE:
        for path in fingerprint._files_under(str(Path(fingerprint.__file__).parents[1] / name)):
            if path.endswith(".py"):
                text = Path(path).read_bytes()
                assert code(fingerprint._without_comments(path, text)) == code(text), path


def test_an_upgraded_grammar_changes_the_fingerprint(tmp_path, monkeypatch):
    assert any(name.startswith("tree_sitter_language_pack-") for name in fingerprint._package_versions())
    monkeypatch.setattr(fingerprint, "_package_versions", fingerprint._package_versions.__wrapped__)
    monkeypatch.setattr(fingerprint, "find_spec", lambda name: SimpleNamespace(origin=tmp_path / name / "__init__.py"))
    (tmp_path / "tree_sitter_yaml-0.7.1.dist-info").mkdir()
    before = fingerprint.fingerprint({})
    (tmp_path / "click-9.0.dist-info").mkdir()
    assert fingerprint.fingerprint({}) == before
    (tmp_path / "tree_sitter_yaml-0.7.1.dist-info").rename(tmp_path / "tree_sitter_yaml-0.7.2.dist-info")
    assert fingerprint.fingerprint({}) != before
