"""Publishes a repository of a version 0.1.0 catalog again, from the text that the catalog holds."""

from vera.indexing.pool import WorkerPool
from vera.models.embedder import Embedder
from vera.settings import Settings
from vera.store.catalog import released
from vera.store.catalog.connection import Connection
from vera.store.catalog.manifest import Manifest
from vera.store.parsed_file import ParsedFile
from vera.workspace.catalog.publish import Published, open_writer
from vera.workspace.catalog.texts import batches, leads_outside, parse_texts


def convert(
    connection: Connection, old: Manifest, settings: Settings, pool: WorkerPool, embedder: Embedder | None
) -> Published:
    """The old indexes are only read."""
    writer = open_writer(connection, old.name, settings, embedder if old.model_key else None)
    writer.manifest.commit, writer.manifest.origin, writer.manifest.published = old.commit, old.origin, old.published
    writer.seen.clear()
    files = {file.path: file for file in released.files_of(connection, old) if not leads_outside(file.path)}
    for file in files.values():
        if file.skipped:  # with no stamp, so that the next publish judges it by today's rules
            writer.put(ParsedFile(file.path, 0, 0, None, file.skipped))
    for batch in batches(file for file in files.values() if not file.skipped):
        texts = zip((file.path for file in batch), released.texts_of(connection, old, batch), strict=True)
        for parsed in parse_texts(dict(texts), pool, settings.extensions):
            file, contents = files[parsed.path], parsed.contents
            contents = contents and contents._replace(entry=contents.entry._replace(encoding=file.encoding))
            writer.put(parsed._replace(stamp=file.stamp, contents=contents))
    writer.commit(is_last=True)
    return Published(old.name, old.commit, writer.manifest.file_count, writer.manifest.file_count, 0, [])
