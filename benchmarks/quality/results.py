"""Raw answers on disk: one JSONL file for each tool and suite, one row for each query."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from benchmarks.quality.metrics import Hit


@dataclass(frozen=True)
class Row:
    """A tool's answer, with paths from the repository's top. A failure has `error` and no hits."""

    query_id: str
    hits: list[Hit] = field(default_factory=list)
    hits_in_line_budget: list[Hit] = field(default_factory=list)
    default_answer_characters: int | None = None
    error: str | None = None


@dataclass(frozen=True)
class Results:
    folder: Path

    def load(self, tool: str, suite: str) -> dict[str, Row]:
        """Rows by query. A later row replaces an earlier one."""
        path = self._path(tool, suite)
        rows = {}
        for line in path.read_bytes().splitlines() if path.exists() else []:
            try:
                fields = json.loads(line)
            except json.JSONDecodeError:
                continue  # Cut short by an interruption: that query is asked again.
            for name in ("hits", "hits_in_line_budget"):
                fields[name] = [Hit(*hit) for hit in fields[name]]
            rows[fields["query_id"]] = Row(**fields)
        return rows

    def append(self, tool: str, suite: str, row: Row) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._path(tool, suite).open("a", encoding="utf-8") as file:
            # The line break comes first, so that a row never joins one that was cut short.
            file.write(("\n" if file.tell() else "") + json.dumps(asdict(row)))

    def _path(self, tool: str, suite: str) -> Path:
        return self.folder / f"{tool}.{suite}.jsonl"
