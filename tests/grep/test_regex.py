"""The prefilters never lose a match, and no pattern runs away."""

import random
from contextlib import suppress

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from vera import Vera
from vera.deadline import Deadline, Stopped
from vera.errors import VeraError
from vera.grep.matcher import LineMatcher
from vera.store.trigrams import TrigramFilters, trigram_filter

WORDS = st.sampled_from(["ask", "ASK", "aſ\u212a", "kiss", "é", "Écu", "a_1", " ", "x", "данные"])
ATOMS = WORDS | st.sampled_from([r"\w", r"\b", r"\.", ".", "[ak]", "[[:upper:]]", r"\pL", "^", "$", r"\s", "(?!x)"])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: (
        st.lists(inner, min_size=2, max_size=3).map("".join)
        | st.lists(inner, min_size=2, max_size=3).map(lambda parts: f"({'|'.join(parts)})")
        | st.builds("(?:{}){}".format, inner, st.sampled_from(["?", "*", "+", "{2}", "{0,2}"]))
        | inner.map("(?i:{})".format)
    ),
    max_leaves=5,
)
LINES = st.lists(st.lists(WORDS | st.just("."), max_size=4).map("".join), min_size=1, max_size=6)


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(PATTERNS, LINES, st.booleans())
def test_the_prefilters_never_lose_a_match(pattern, lines, ignore_case):
    source = "".join(f"{line}\n" for line in lines).encode()
    matcher = LineMatcher(pattern, ignore_case)
    expected = [number for number, line in enumerate(lines) if matcher.column(line.encode()) is not None]
    assert [source.count(b"\n", 0, start) for start in matcher.matching_lines(source, Deadline())] == expected
    filters = TrigramFilters([(1, trigram_filter(b"other")), (2, trigram_filter(source))])
    for clause in matcher.literals.clauses if expected else ():
        assert any(2 in filters.files_that_may_hold(literal) for literal in clause)
    if source.isascii() and "[:upper:]" not in pattern:
        reference = regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
        assert expected == [number for number, line in enumerate(lines) if reference.search(line)]


SAMPLE = ["foo", "a food", "<foo>", "b", "&", "café", "CAFÉ", "a.b", "aab", "éfoo ٣", "x[1]", "\u00a0", "]"]


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [  # as ripgrep 15 answers, and with -P where it refuses
        (r"\<foo\>", ["foo", "<foo>"]),
        (r"\b{start}foo", ["foo", "a food", "<foo>"]),
        (r"^[a-z&&[^b]]+$", ["foo"]),
        (r"^[\w--[a-e]]+$", ["foo", "CAFÉ"]),
        (r"^[[a-b][.]]+$", ["b", "a.b", "aab"]),
        (r"\w\x{e9}", ["café"]),
        (r"(?i)f\u{e9}\b", ["café", "CAFÉ"]),
        (r"(?<!x)\Qa.b\E", ["a.b"]),
        (r"(?U)\bcaf\w+", ["café"]),
        (r"(?-m)\Ab\z", ["b"]),
        (r"^a++ab", ["aab"]),
        (r"\s\d", ["éfoo ٣"]),
        (r"^\s$", ["\u00a0"]),
        (r"\b[[:alpha:]]+$", ["foo", "a food", "b", "a.b", "aab"]),
        (r"\[[^[]*\]", ["x[1]"]),
    ],
)
def test_ripgreps_syntax_gives_ripgreps_lines(pattern, lines):
    source = "\n".join(SAMPLE).encode()
    starts = LineMatcher(pattern, False).matching_lines(source, Deadline())
    assert [SAMPLE[source.count(b"\n", 0, start)] for start in starts] == lines


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (r"(?-u)\w", "(?-u)"),
        ("a{2}+", "{2}+"),
        ("(?i)[a-z--b]", "&& --"),
        (r"\x{110000}", "no character"),
        (r"\x{e9}\<a)b", "at position 9"),
    ],
)
def test_a_refusal_names_its_cause(pattern, message):
    with pytest.raises(VeraError) as refusal:
        LineMatcher(pattern, False)
    assert message in str(refusal.value)


def test_any_text_is_a_pattern_or_gets_a_clear_error():
    escapes = [f"\\{letter}" for letter in "QExpbgN1"]
    pieces = [*"[]()^$|*+?{},.-&~:<>=!#\\ aé1P\0\n\ud800", *escapes, "(?", "(?x)", "(?i", "[:", ":]", "&&"]
    chance, source, answered = random.Random(1), "\n".join(SAMPLE).encode(), 0
    for _ in range(1500):
        with suppress(VeraError):
            matcher = LineMatcher("".join(chance.choices(pieces, k=chance.randint(1, 7))), chance.random() < 0.3)
            expected = [line for line in SAMPLE if matcher.column(line.encode()) is not None]
            starts = matcher.matching_lines(source, Deadline())
            assert [SAMPLE[source.count(b"\n", 0, start)] for start in starts] == expected
            answered += 1
    assert 300 < answered < 1400


@pytest.mark.parametrize("pattern", [r"(\w+\s?)+$", r"\b(\w|\w\w)+\b$"])
def test_unicode_classes_do_not_backtrack(pattern):
    assert LineMatcher(pattern, False).matching_lines(("é" * 5000 + "!").encode(), Deadline()) == []


def test_the_backtracking_engine_stops_between_lines():
    matcher, deadline = LineMatcher("(?=a)", False), Deadline(0)
    assert matcher.matching_lines(b"a\n", deadline) == []
    deadline.cancel()
    with pytest.raises(Stopped):
        matcher.matching_lines(b"a\n", deadline)


def test_the_trigram_filter_rules_files_out():
    filters = TrigramFilters([(1, trigram_filter(b"def purge(self): pass")), (2, trigram_filter(b"class Store: pass"))])
    assert [filters.files_that_may_hold(word) for word in (b"PURGE(self", b": pass", b"nowhere")] == [
        {1},
        {1, 2},
        set(),
    ]


@pytest.mark.parametrize("shape", ["%sab", "a%sb", "ab%s"])
def test_each_byte_of_a_trigram_counts_even_in_the_smallest_filter(shape):
    filters = TrigramFilters([(1, trigram_filter((shape % "z").encode()))])
    assert sum(bool(filters.files_that_may_hold((shape % letter).encode())) for letter in "0123456789cdefgjrz") <= 2


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [(r"(a+)+$", []), (r"\bдан\w+", [2]), (r"(?<=x = )(\d)\1", [3]), ("--force", [4]), (r"\Q-", [4])],
)
def test_patterns_through_the_cli(project, pattern, lines):
    project.write("a.md", "a" * 5000 + "!\nданные\nx = 11\ngit push --force\n")
    assert [line for _, line in project.places("grep", "--", pattern)] == lines


def test_a_pattern_that_backtracks_without_end_is_refused(project):
    project.write("a.md", "a" * 5000 + "!\n")
    assert "nested repetition" in project.error("grep", r"(?=a)(a|aa)+\1$")
    assert "repeats more than" in project.error("grep", r"((a{1000}){1000}){1000}")


def test_each_hit_of_a_long_file_names_its_own_symbol(project):
    project.write("a.py", "class Big:\n" + "".join(f"    def m{n}(self):\n        return {n}\n\n" for n in range(100)))
    hits = project.json("grep", "return", "--type", "method", "--limit", 100)
    assert [hit["symbol_name"] for hit in hits] == [f"m{n}" for n in range(100)]


def test_counting_stops_past_a_thousand_lines_and_pages_still_reach_the_last(project, isolated):
    for number in range(8):
        project.write(f"m{number}.txt", "needle\n" * 300)
    with Vera(project.root) as vera:
        assert vera.regex_search("needle", limit=2).text.endswith(
            "Matching lines: at least 1,200. Showing 1-2. Next: offset=2"
        )
        assert vera.regex_search("needle", offset=1198, limit=2).text.endswith(
            "at least 1,500. Showing 1199-1200. Next: offset=1200"
        )
        assert vera.regex_search("needle", offset=2398).text.endswith("Matching lines: 2,400. Showing 2399-2400.")
        assert len(vera.regex_search("needle", limit=9999).hits) == 2400
