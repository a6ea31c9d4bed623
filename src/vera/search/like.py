"""`like`: the code at `path:line`, as a query."""

from typing import NamedTuple

from vera.errors import VeraError
from vera.files.explain import relative_path
from vera.lookup.places import read_place
from vera.records import CALLABLE_KINDS
from vera.search.corpus import Corpus, File
from vera.search.query import Query, telling_terms


class Origin(NamedTuple):
    file: File
    start: int
    end: int
    query: Query


def read_origin(place: str, intent: str, corpus: Corpus) -> Origin:
    """A line stands for the function or the chunk that holds it; a range, for the lines of the range."""
    if not (parts := read_place(place.strip())):
        raise VeraError(f"like needs a path and a line, not {place[:200]!r}.", "Give it as src/app.py:42.")
    path, start, end = parts
    file = _file(path, corpus)
    outline, line_count = file.outline, file.entry.lines
    if not 1 <= start <= line_count:
        raise VeraError(f"{file.path!r} has no line {start}.", f"It has {line_count} lines, counted from 1.")
    if start == end:
        symbol = outline.symbol_at(start)
        chunk = next(chunk for chunk in outline.chunks if chunk.end >= start)
        start, end = (symbol.start, symbol.end) if symbol and symbol.kind in CALLABLE_KINDS else chunk[:2]
    text = file.text(start, end).decode()
    terms = telling_terms(text, corpus)
    query = Query(text, "like", terms, terms, role=file.facts.role, intent=telling_terms(intent, corpus))
    return Origin(file, start, end, query)


def _file(given: str, corpus: Corpus) -> File:
    """A path that starts with a repository's name is looked up there first."""
    views = list(enumerate(corpus.views))
    name, _, rest = given.replace("\\", "/").partition("/")
    readings = [(repository, view, rest) for repository, view in views if view.name == name]
    for repository, view, spelling in [*readings, *((repository, view, given) for repository, view in views)]:
        path = relative_path(view.snapshot.root, spelling)
        if file := view.snapshot.file_at(path) if path else None:
            return corpus.file(repository, file)
    raise VeraError(
        f"like names {given[:200]!r}, which is not an indexed file.",
        "Give a path as a hit shows it; explain_path says why a file is left out.",
    )
