"""Which files spell what the change spells."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from vera.files.source import split_lines
from vera.impact.measures.evidence import Evidence
from vera.impact.records import ChangedFile
from vera.lookup.names import last_name
from vera.store.filters import FileFilter
from vera.store.protocols import Terms
from vera.terms import term_text, words

MAX_WORDS = 60
MAX_MENTIONING_FILES = 80
MAX_FILES_OF_A_TELLING_WORD = 5
MAX_QUERY_TERMS = 50
MAX_SIMILAR_FILES = 25
MAX_PASSAGES = 40
MAX_FILES_WITH_A_PASSAGE = 12
MIN_PASSAGE_BYTES = 18
CONTEXT_LINES = 8
_STRING = re.compile(rb"""["'`]([^"'`\\%{}$]{6,})""")
_COMPOUND = re.compile(rb"[a-z\d][A-Z]|\w_\w")


def measure_words(evidence: Evidence) -> None:
    edited, gone, fresh, around = (set[bytes]() for _ in range(4))
    for file, new_lines, old_lines in evidence.deadline.in_time(evidence.edited_lines):
        new_words, old_words = set(words(b" ".join(new_lines))), set(words(b" ".join(old_lines)))
        if old_words - new_words:
            gone |= old_words.difference(words(evidence.snapshot.text(file.entry)) if file.entry else ())
        fresh |= new_words.difference(words(file.old_text)) if new_words - old_words else set()
        edited |= new_words | old_words | {last_name(edit.symbol.name).encode() for edit in file.comparison.edits}
        around.update(_words_around_edits(evidence, file))
    _measure_passages(evidence)
    _measure_mentions(evidence, gone)
    _measure_similarity(evidence, "similar_near", "text", around)
    _measure_similarity(evidence, "similar_chunk", "body", edited)
    _measure_similarity(evidence, "similar_path", "path", edited)
    _measure_similarity(evidence, "similar_fresh", "text", fresh | gone)


def _words_around_edits(evidence: Evidence, file: ChangedFile) -> list[bytes]:
    if not file.entry:
        return []
    lines = split_lines(evidence.snapshot.text(file.entry))
    near = {
        line - 1 + offset
        for line in file.comparison.touched_lines
        for offset in range(-CONTEXT_LINES, CONTEXT_LINES + 1)
    }
    return list(words(b" ".join(lines[index] for index in sorted(near) if 0 <= index < len(lines))))


def _measure_mentions(evidence: Evidence, gone: Iterable[bytes]) -> None:
    """Of the rarest words that the changed files no longer have. An everyday word is no reason to give."""
    count, own = evidence.snapshot.file_count, {each.path for each in evidence.changed}
    keys = {word: term for word in _longest(gone) if (term := term_text(word).partition(" ")[0])}
    frequencies = sorted(zip(evidence.snapshot.engine.frequencies("text", list(keys.values())), keys, strict=True))
    for frequency, word in evidence.deadline.in_time(frequencies[:MAX_WORDS]):
        if frequency > MAX_MENTIONING_FILES:
            break
        paths = [file.path for file in evidence.snapshot.files_with("text", [keys[word]]) if file.path not in own]
        for path in paths:
            evidence.add(path, "gone_words_share", 1 / len(paths))
            if frequency <= max(MAX_FILES_OF_A_TELLING_WORD, count / 100) and _COMPOUND.search(word):
                evidence.explain(path, "mention", f"still mentions `{word.decode(errors='replace')}`", word)


def _measure_passages(evidence: Evidence) -> None:
    """A line or a string that the change replaced may have a copy, or a test that expects it."""
    passages: set[bytes] = set()
    for _, new_lines, old_lines in evidence.edited_lines:
        kept = set(_STRING.findall(b"\n".join(new_lines)))
        # The lines of a function that was renamed or moved are both lost and gained.
        for line in set(map(bytes.strip, old_lines)).difference(map(bytes.strip, new_lines)):
            passages |= set(_STRING.findall(line)) - kept
            passages |= {line} if len(line) >= MIN_PASSAGE_BYTES else set()
    own = {each.path for each in evidence.changed}
    for passage in evidence.deadline.in_time(_longest(passages)[:MAX_PASSAGES]):
        files = [file for file in evidence.snapshot.files_that_may_hold([[passage]]) if file.path not in own]
        files = files if len(files) <= MAX_FILES_WITH_A_PASSAGE else []
        holding = [file for file in files if passage in evidence.snapshot.text(file)]
        for file in holding:
            evidence.add(file.path, "same_passage", 1 / math.sqrt(len(holding)))
            is_common = len(holding) > MAX_FILES_OF_A_TELLING_WORD
            evidence.explain(file.path, "passage", f"still has `{_shortened(passage)}`", is_guess=is_common)


def _measure_similarity(evidence: Evidence, name: str, field: str, spelt: set[bytes]) -> None:
    """BM25 of the change as a query, as a share of the best score among the tests, or among the other files."""
    snapshot = evidence.snapshot
    counts = Counter(term_text(b" ".join(sorted(spelt))).split())
    chosen = sorted(counts, key=lambda term: (-counts[term], -len(term), term))[: 4 * MAX_QUERY_TERMS]
    frequencies = sorted(
        pair for pair in zip(snapshot.engine.frequencies(field, chosen), chosen, strict=True) if pair[0]
    )
    if not frequencies:
        return
    query = Terms(field, {term: math.sqrt(counts[term]) for _, term in frequencies[:MAX_QUERY_TERMS]})
    own = {each.path for each in evidence.changed}
    for scope in ("source", "tests"):
        limit = MAX_SIMILAR_FILES * (3 if field == "body" else 1)
        spare = sum(each.entry.chunk_count if field == "body" else 1 for each in evidence.changed if each.entry)
        found = snapshot.engine.best(query, limit + spare, {snapshot.root: FileFilter(scope=scope)})
        best = sorted((each for each in found if each.file.path not in own), key=lambda each: -each.score)[:limit]
        highest = max((each.score for each in best), default=0.0)
        for each in best:
            evidence.at_least(each.file.path, name, each.score / highest)


def _longest(spelt: Iterable[bytes]) -> list[bytes]:
    """A long word is likelier to be rare."""
    return sorted((each for each in spelt if len(each) > 2), key=lambda each: (-len(each), each))[: 4 * MAX_WORDS]


def _shortened(passage: bytes) -> str:
    text = passage.decode(errors="replace")
    return text if len(text) <= 50 else f"{text[:49]}…"
