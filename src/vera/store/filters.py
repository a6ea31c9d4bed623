"""Which files a query is about, as a test of a file and as tags that an engine looks for."""

from collections.abc import Collection
from typing import NamedTuple

from vera.records import FileEntry

GENERATED = "generated"


class FileFilter(NamedTuple):
    include_generated: bool = True
    paths: frozenset[str] | None = None  # None admits any path
    languages: Collection[str] = ()
    scope: str = ""
    kinds: Collection[str] = ()  # where chunks are scored by terms, they must hold a symbol of one of these

    @property
    def is_narrowed(self) -> bool:
        """By more than whether a file is generated."""
        return self.paths is not None or bool(self.languages or self.scope)

    def admits(self, file: FileEntry) -> bool:
        return (
            (self.include_generated or not file.generated)
            and (self.paths is None or file.path in self.paths)
            and (not self.languages or file.language in self.languages)
            and self.scope in ("", file.scope)
        )

    def required_tags(self, *, of_chunks: bool) -> list[list[str]]:
        """A document must have one of each list, and lack `GENERATED` unless that is included."""
        wanted = {"language": self.languages, "scope": self.scope.split(), "kind": self.kinds if of_chunks else ()}
        tags = [[f"{name}:{value}" for value in values] for name, values in wanted.items() if values]
        return tags if self.paths is None else [*tags, [f"path:{path}" for path in self.paths]]


def tags_of(file: FileEntry, kinds: Collection[str] = ()) -> list[str]:
    own = [f"path:{file.path}", f"language:{file.language}", f"scope:{file.scope}"]
    return [*own, *[GENERATED] * file.generated, *(f"kind:{kind}" for kind in kinds)]
