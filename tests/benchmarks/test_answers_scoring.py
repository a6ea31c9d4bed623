"""An answer names a function by its range, and shows it with half of its lines."""

from benchmarks.answers.scoring import names, share_named, shows
from benchmarks.quality.labels import Label

LABELS = [Label("src/a.py", 1, ((1, 10),))]
LINES = [f"first_step_{number}()" for number in range(10)]


def test_a_place_names_a_function_only_if_it_is_not_much_longer():
    assert names("src/a.py:1-10 f", LABELS)
    assert not names("src/a.py:1-300 f", LABELS)
    assert not names("other/src/a.py:1-10 f", LABELS)
    assert share_named("src/a.py:1-300", [*LABELS, Label("b.py")]) == 0.5


def test_showing_takes_the_place_and_half_of_the_lines(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a.py").write_text("\n".join(LINES))
    assert shows("\n".join(["src/a.py:1-10", *LINES[:5]]), LABELS, tmp_path)
    assert not shows("\n".join(["src/a.py:1-10", *LINES[:4]]), LABELS, tmp_path)
    assert not shows("\n".join(LINES), LABELS, tmp_path)
