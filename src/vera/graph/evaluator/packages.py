"""The packages and namespaces that files declare, which need not match their folders."""

import re
from collections import defaultdict
from collections.abc import Collection

from vera.records import FileEntry
from vera.store.protocols import Snapshot

_Name = tuple[str, ...]


class DeclaredPackages:
    def __init__(self, snapshot: Snapshot, language_names: Collection[str]) -> None:
        self.of_file: dict[str, _Name] = {}
        self._files: dict[_Name, list[FileEntry]] = defaultdict(list)
        for file, site in snapshot.sites("package"):
            if file.language in language_names:
                outer = self.of_file.get(file.path, ()) if file.language == "scala" else ()  # whose clauses add up
                name = self.of_file[file.path] = (*outer, *re.findall(r"\w+", site.value))
                self._files[name].append(file)
        self._roots = {name[:2] for name in self._files}
        self._inner_parts = {part for name in self._files for part in name[1:]}

    def files(self, name: _Name) -> tuple[FileEntry, ...]:
        return tuple(self._files.get(name, ()))

    def is_foreign(self, name: _Name) -> bool:
        """Whether a qualified name starts as none of them does, even if it is read from inside one."""
        if not self._files or len(name) < 2 or name[0] in self._inner_parts:
            return False
        return self._roots.isdisjoint((name[:1], name[:2]))
