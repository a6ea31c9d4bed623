"""What of a file is searchable: the terms that are indexed, and the texts that are embedded."""

from bisect import bisect_left

from vera.records import Chunk, Names, Outline, Parsed, Symbol
from vera.secrets.tokens import masked
from vera.store.term_counts import hashed
from vera.terms import WordCache, name_keys, split_identifier, word_terms, words

_terms_by_word = WordCache(lambda word: hashed(word_terms(word)), max_words=300_000)


def chunk_documents(path: str, lines: list[bytes], outline: Outline, bodies: list[bytes]) -> list[dict[str, bytes]]:
    """In `body`, a chunk's symbol name counts three times, its file's name twice and its owner's name once."""
    file_name = _terms(path.rpartition("/")[2].partition(".")[0].encode())
    kinds = [{outline.symbols[chunk.symbol].kind if chunk.symbol >= 0 else "block"} for chunk in outline.chunks]
    ends = [chunk.end for chunk in outline.chunks]
    for symbol in outline.symbols:
        if symbol.line <= len(lines):
            kinds[bisect_left(ends, symbol.line)].add(symbol.kind)
    documents = []
    for chunk, body, held in zip(outline.chunks, bodies, kinds, strict=True):
        name = _terms(_name(chunk, outline.symbols).encode())
        owner = _terms(outline.symbols[chunk.symbol].owner.encode()) if chunk.symbol >= 0 else b""
        documents.append({"body": body + 2 * (name + file_name) + owner, "name": name, "kinds": hashed(held)})
    return documents


def chunk_bodies(lines: list[bytes], chunks: list[Chunk]) -> list[bytes]:
    return [_terms(b" ".join(lines[chunk.start - 1 : chunk.end])) for chunk in chunks]


def file_document(path: str, source: bytes, parsed: Parsed, bodies: list[bytes]) -> dict[str, bytes]:
    defined = " ".join(symbol.name for symbol in parsed.symbols).encode()
    boundaries = [0, *parsed.names.inert, len(source)]
    code = b" ".join(source[start:end] for start, end in zip(boundaries[::2], boundaries[1::2], strict=False))
    return {
        "path": _terms(path.encode()),
        "text": b"".join(bodies),
        "symbols": _terms(" ".join(s.name for s in parsed.symbols if s.kind != "field").encode()),
        "comments": _terms(b" ".join(source[start:end] for start, end in parsed.comments)),
        "strings": _terms(b" ".join(parsed.phrases)),
        "defines": hashed(name_keys(defined)),
        "uses": hashed(name_keys(code + " ".join(["", *parsed.names.calls]).encode())),
    }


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


def _terms(text: bytes) -> bytes:
    return b"".join(map(_terms_by_word.__getitem__, words(text)))


def _name(chunk: Chunk, symbols: list[Symbol]) -> str:
    return symbols[chunk.symbol].name if chunk.symbol >= 0 else ""
