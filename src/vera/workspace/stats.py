"""An index's size and health."""

import time
from collections import Counter, defaultdict
from typing import Any

from vera.arguments import Filters
from vera.records import FileEntry
from vera.store.local.vectors import embedded_chunk_count
from vera.workspace.call import Call
from vera.workspace.group import RepositoryGroup

MAX_LISTED_FILES = 200


def gather_stats(repositories: RepositoryGroup, call: Call) -> dict[str, Any]:
    (repository,) = repositories
    repositories.start_loading_model()
    with repositories.views(Filters(include_generated=True), call):
        embedder = repositories.embedder(call)
    folder, selection = repository.index.folder, repository.refresher.selection or repository.refresher.select()
    with repository.index.snapshot() as snapshot:
        files = snapshot.files()
        by_language: dict[str, list[FileEntry]] = defaultdict(list)
        for file in files:
            by_language[file.language].append(file)
        languages = [{"language": name, **_counts(group)} for name, group in by_language.items()]
        return {
            "root": str(repository.root),
            "file_count": len(files),
            "chunk_count": sum(file.chunk_count for file in files),
            "index_size_bytes": folder.size(),
            "index_path": str(folder.path),
            "languages": sorted(languages, key=lambda row: (-row["files"], row["language"])),
            "index_health": {
                "fresh": not call.pending_files,
                "pending_files": call.pending_files,
                "last_change": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(snapshot.updated)),
                "parse_errors": sum(file.problem == "parse_error" for file in files),
                "fallbacks": sum(file.problem == "fallback" for file in files),
                "parse_error_files": [file.path for file in files if file.problem == "parse_error"][:MAX_LISTED_FILES],
                "fallback_files": [file.path for file in files if file.problem == "fallback"][:MAX_LISTED_FILES],
                "generated_files": sum(file.generated for file in files),
                "skipped": dict(snapshot.skipped() + selection.skipped),
                "embedded_chunks": embedded_chunk_count(snapshot, embedder.key) if embedder else 0,
            },
            "model": embedder.key.rpartition("-")[0] if embedder else None,
            "options": folder.options()._asdict(),
        }


def _counts(files: list[FileEntry]) -> dict[str, Any]:
    problems = Counter(file.problem for file in files)
    return {
        "files": len(files),
        "lines": sum(file.lines for file in files),
        "chunks": sum(file.chunk_count for file in files),
        "parse_errors": problems["parse_error"],
        "fallbacks": problems["fallback"],
    }
