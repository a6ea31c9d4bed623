"""What of a file is searchable: the terms that are indexed, and the texts that are embedded."""

from bisect import bisect_left

from vera.records import Chunk, Names, Outline, Parsed, Symbol
from vera.terms import name_keys, split_identifier, term_text


def chunk_documents(path: str, lines: list[bytes], outline: Outline, bodies: list[str]) -> list[dict[str, str]]:
    """In `body`, a chunk's symbol name counts three times, its file's name twice and its owner's name once."""
    file_name = term_text(path.rpartition("/")[2].partition(".")[0].encode())
    documents = []
    for chunk, body in zip(outline.chunks, bodies, strict=True):
        name = term_text(_name(chunk, outline.symbols).encode())
        owner = term_text(outline.symbols[chunk.symbol].owner.encode()) if chunk.symbol >= 0 else ""
        documents.append({"body": f"{body} {name} {name} {owner} {file_name} {file_name}", "name": name})
    kinds = [{outline.symbols[chunk.symbol].kind if chunk.symbol >= 0 else "block"} for chunk in outline.chunks]
    ends = [chunk.end for chunk in outline.chunks]
    for symbol in outline.symbols:
        if symbol.line <= len(lines):
            kinds[bisect_left(ends, symbol.line)].add(symbol.kind)
    return [document | {"kinds": " ".join(held)} for document, held in zip(documents, kinds, strict=True)]


def chunk_bodies(lines: list[bytes], chunks: list[Chunk]) -> list[str]:
    return [term_text(b" ".join(lines[chunk.start - 1 : chunk.end])) for chunk in chunks]


def file_document(path: str, source: bytes, parsed: Parsed, bodies: list[str]) -> dict[str, str]:
    defined = " ".join(symbol.name for symbol in parsed.symbols).encode()
    boundaries = [0, *parsed.names.inert, len(source)]
    code = b" ".join(source[start:end] for start, end in zip(boundaries[::2], boundaries[1::2], strict=False))
    return {
        "path": term_text(path.encode()),
        "text": " ".join(bodies),
        "symbols": term_text(" ".join(s.name for s in parsed.symbols if s.kind != "field").encode()),
        "comments": term_text(b" ".join(source[start:end] for start, end in parsed.comments)),
        "strings": term_text(b" ".join(parsed.phrases)),
        "defines": " ".join(name_keys(defined)),
        "uses": " ".join(name_keys(code + " ".join(["", *parsed.names.calls]).encode())),
    }


def imported_words(names: Names) -> str:
    return " ".join(name_keys(" ".join(f"{each.module} {each.name}" for each in names.imports).encode()))


def embedding_texts(path: str, lines: list[bytes], outline: Outline) -> list[str]:
    """One text for the file, then one for each chunk."""
    title = " ".join(split_identifier(path.rpartition("/")[2].partition(".")[0]))
    texts = [" ".join(split_identifier(path))]
    for chunk in outline.chunks:
        body = b"\n".join(lines[chunk.start - 1 : chunk.end]).decode()
        texts.append(f"{title} {' '.join(split_identifier(_name(chunk, outline.symbols)))}\n{body}")
    return texts


def _name(chunk: Chunk, symbols: list[Symbol]) -> str:
    return symbols[chunk.symbol].name if chunk.symbol >= 0 else ""
