"""What of a file is searchable: the terms that are indexed, and the texts that are embedded."""

from bisect import bisect_left
from collections.abc import Iterator

from vera.records import Chunk, FileEntry, Names, Outline, Parsed, Symbol
from vera.secrets.tokens import masked
from vera.store.filters import tags_of
from vera.store.parsed_file import Document
from vera.terms import WordCache, name_keys, split_identifier, word_terms, words

_terms_by_word = WordCache(lambda word: " ".join(word_terms(word)), max_words=300_000)


def documents_of(
    file: FileEntry, source: bytes, lines: list[bytes], parsed: Parsed, outline: Outline
) -> list[Document]:
    """The file's own, then its chunks'."""
    bodies = [_terms(b" ".join(lines[chunk.start - 1 : chunk.end])) for chunk in outline.chunks]
    own = Document(_file_fields(file.path, source, parsed, bodies), tags_of(file))
    chunks = zip(_chunk_fields(file.path, outline, bodies), _kinds(outline), strict=True)
    return [own, *(Document(fields, tags_of(file, kinds)) for fields, kinds in chunks)]


def _file_fields(path: str, source: bytes, parsed: Parsed, bodies: list[str]) -> dict[str, str]:
    defined = " ".join(symbol.name for symbol in parsed.symbols).encode()
    code = parsed.names.code_in(source)
    return {
        "path": _terms(path.encode()),
        "text": " ".join(bodies),
        "symbols": _terms(" ".join(s.name for s in parsed.symbols if s.kind != "field").encode()),
        "comments": _terms(b" ".join(source[start:end] for start, end in parsed.comments)),
        "strings": _terms(b" ".join(parsed.phrases)),
        "defines": " ".join(name_keys(defined)),
        "uses": " ".join(name_keys(code + " ".join(["", *parsed.names.calls]).encode())),
    }


def _chunk_fields(path: str, outline: Outline, bodies: list[str]) -> Iterator[dict[str, str]]:
    """In `body`, a chunk's symbol name counts three times, its file's name twice and its owner's name once."""
    file_name = _terms(path.rpartition("/")[2].partition(".")[0].encode())
    for chunk, body in zip(outline.chunks, bodies, strict=True):
        name = _terms(_name(chunk, outline.symbols).encode())
        owner = _terms(outline.symbols[chunk.symbol].owner.encode()) if chunk.symbol >= 0 else ""
        yield {"body": f"{body} {name} {name} {file_name} {file_name} {owner}", "name": name}


def _kinds(outline: Outline) -> list[set[str]]:
    """Of the symbols in each chunk."""
    kinds = [{outline.symbols[chunk.symbol].kind if chunk.symbol >= 0 else "block"} for chunk in outline.chunks]
    ends = [chunk.end for chunk in outline.chunks]
    for symbol in outline.symbols:
        if (chunk := bisect_left(ends, symbol.line)) < len(kinds):
            kinds[chunk].add(symbol.kind)
    return kinds


def imported_words(names: Names) -> str:
    return " ".join(name_keys(" ".join(f"{each.module} {each.name}" for each in names.imports).encode()))


def embedding_texts(path: str, lines: list[bytes], outline: Outline, *, masks_names: bool = False) -> list[str]:
    """One text for the file, then one for each chunk. A name may hold a secret, which is not recognised once split."""
    title = " ".join(split_identifier(path.rpartition("/")[2].partition(".")[0]))
    texts = [" ".join(split_identifier(path))]
    for chunk in outline.chunks:
        body = b"\n".join(lines[chunk.start - 1 : chunk.end]).decode()
        name = _name(chunk, outline.symbols)
        texts.append(f"{title} {' '.join(split_identifier(masked(name) if masks_names else name))}\n{body}")
    return texts


def _terms(text: bytes) -> str:
    return " ".join(map(_terms_by_word.__getitem__, words(text)))


def _name(chunk: Chunk, symbols: list[Symbol]) -> str:
    return symbols[chunk.symbol].name if chunk.symbol >= 0 else ""
