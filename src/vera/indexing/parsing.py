"""One file, from its bytes to all that the index keeps of it."""

from collections.abc import Mapping
from pathlib import Path

from vera.files.roles import is_generated, scope_of
from vera.files.source import UNSETTLED, digest_of, read_bytes, split_lines, to_source
from vera.files.unwanted import content_exclusion
from vera.indexing.documents import documents_of, imported_words
from vera.manifests.data import manifest_problems
from vera.records import FileEntry, Outline
from vera.secrets.tokens import masked_source
from vera.store.parsed_file import Contents, ParsedFile, pack
from vera.store.trigrams import trigram_filter
from vera.syntax.chunks import cut_chunks
from vera.syntax.languages import PLAIN_TEXT, detect_language
from vera.syntax.parse import parse
from vera.system.encoding import detect_encoding


def parse_file(
    path: str,
    data: bytes | None,
    root: Path,
    extensions: Mapping[str, str],
    keeps_text: bool,
    masks_secrets: bool,
    by_lines: bool,
) -> ParsedFile:
    """Without `data`, it is read from the root."""
    try:
        data, stamp = read_bytes(root, path) if data is None else (data, UNSETTLED)
    except OSError:
        return ParsedFile(path, UNSETTLED, 0, None, "unreadable")
    digest, encoding = digest_of(data), detect_encoding(data)
    source = to_source(data, encoding)
    if exclusion := content_exclusion(source):
        return ParsedFile(path, stamp, digest, None, exclusion.reason)
    source = masked_source(source) if masks_secrets else source
    language = detect_language(path, source, extensions)
    parsed = parse(source, PLAIN_TEXT if by_lines else language)
    lines = split_lines(source)
    outline = Outline(parsed.symbols, cut_chunks(lines, parsed.symbols))
    entry = FileEntry(
        id=0,
        path=path,
        language=language.name,
        scope=scope_of(path, language.category),
        generated=is_generated(path, source, language.category),
        size=len(source),
        lines=len(lines),
        chunk_count=len(outline.chunks),
        encoding=encoding,
        problem="fallback" if by_lines else "parse_error" if parsed.has_errors else "",
        digest=digest,
    )
    contents = Contents(
        entry=entry,
        outline=pack(outline),
        imported_words=imported_words(parsed.names),
        names=pack(parsed.names),
        text_trigrams=trigram_filter(source),
        name_trigrams=trigram_filter(" ".join(symbol.name for symbol in parsed.symbols).encode()),
        sites=[*parsed.sites, *manifest_problems(path, source)],
        documents=documents_of(entry, source, lines, parsed, outline),
        text=source if keeps_text else None,
    )
    return ParsedFile(path, stamp, digest, contents)
