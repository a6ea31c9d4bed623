"""The files that the index lacks or could not parse, where one of them may change an answer that looks whole."""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from vera.deadline import Deadline
from vera.errors import some_of
from vera.files.source import read_bytes
from vera.records import FileEntry
from vera.secrets.tokens import masked_source
from vera.store.view import Skipped, View
from vera.syntax.languages import languages
from vera.terms import words

MAX_READ_BYTES = 64 << 20  # in a call. The files beyond are named unread
MAX_NAMES_TRIED_SINGLY = 30
_SNIFFED_BYTES = 8000
_REASONS = {
    "too_large": "too large",
    "too_deep": "too deeply nested",
    "unreadable": "unreadable",
    "undecodable_name": "its name is not UTF-8",
    "lock_file": "a lock file",
    "binary": "it holds NUL bytes",
    "secret": "it holds a key",
    "fallback": "it could not be parsed",
    "not_fetched": "the publisher lacked it",
}


def skipped_text_notice(views: Sequence[View], matches: Callable[[bytes], object], deadline: Deadline) -> str:
    """For a search of any text."""
    files = ((view, each) for view in views for each in view.skipped if each.is_admitted and each.reason != "fallback")
    return _notice(files, lambda _, text: matches(text), deadline)


def skipped_code_notice(
    views: Sequence[View],
    names: Collection[str] | None,
    deadline: Deadline,
    *,
    anywhere: bool,
    paths: Collection[str],
) -> str:
    """For an answer about some names, or with None about all code. `anywhere` takes in what the filters leave out.

    A file among the `paths` that were asked about counts whatever it holds.
    """
    files = (pair for pair in _code(views) if anywhere or pair[1].is_admitted)
    return _notice(files, lambda file, text: names is None or file.path in paths or _among(names, text), deadline)


def names_in_skipped_files(views: Sequence[View], names: Collection[str], deadline: Deadline) -> set[str]:
    return {name for *_, text in _texts(_code(views), deadline) for name in _among(names, text or b"")}


def _code(views: Sequence[View]) -> Iterator[tuple[View, Skipped]]:
    for view in views:
        for each in view.skipped:
            language = languages()[each.file.language]
            is_folder = each.file.path.endswith("/")
            if is_folder or (each.reason != "lock_file" and (language.category == "code" or language.template_tags)):
                yield view, each


def _notice(
    files: Iterable[tuple[View, Skipped]], matches: Callable[[FileEntry, bytes], object], deadline: Deadline
) -> str:
    named = [
        f"{view.shown_path(each.file)} ({_REASONS[each.reason]})"
        for view, each, text in _texts(files, deadline)
        if text is None or matches(each.file, text)
    ]
    return f"Skipped files that could change this answer: {some_of(named)}." if named else ""


def _texts(files: Iterable[tuple[View, Skipped]], deadline: Deadline) -> Iterator[tuple[View, Skipped, bytes | None]]:
    """None where it cannot be had. A key is masked, or the answers to patterns would spell it out."""
    room = MAX_READ_BYTES
    for view, each in files:
        path = view.snapshot.root / each.file.path
        try:
            if each.reason == "fallback":
                text = view.snapshot.text(each.file)
            elif not path.is_absolute():  # in the catalog, which has no more of it than its name
                if each.reason in ("too_large", "not_fetched"):
                    yield view, each, None
                continue
            elif os.path.realpath(path) != str(path) or _is_binary(str(path)):
                continue
            else:
                text = read_bytes(view.snapshot.root, each.file.path, 0 if deadline.has_passed() else room)[0]
        except FileNotFoundError:
            continue
        except OSError:
            yield view, each, None
        else:
            room -= len(text)
            text = text.replace(b"\0", b"").replace(b"\r\n", b"\n").decode(errors="replace").encode()
            yield view, each, masked_source(text) if each.reason == "secret" else text


def _is_binary(path: str) -> bool:
    """A stray NUL makes no text binary, nor do those of UTF-16 without a mark. Raises `OSError`."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError(path)
    with open(path, "rb") as file:
        start = file.read(_SNIFFED_BYTES)
    return b"\0" in start and bool(re.search(rb"[\1-\7\x0e-\x1a]|\0{4}", start))


def _among(names: Collection[str], text: bytes) -> set[str]:
    spelt = {name.encode(errors="replace"): name for name in names if name}
    if len(spelt) > MAX_NAMES_TRIED_SINGLY:
        return {spelt[word] for word in spelt.keys() & words(text)}
    return {name for word, name in spelt.items() if re.search(rb"%b(?!\w)(?<!\w%b)" % ((re.escape(word),) * 2), text)}
