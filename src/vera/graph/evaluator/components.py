"""Files that are definitions, as a Vue or Razor component is."""

import posixpath
from collections import defaultdict

from vera.graph.evaluator.resolution import Place
from vera.records import FileEntry, Symbol
from vera.store.protocols import Snapshot
from vera.syntax.languages import languages
from vera.syntax.spelling import spelled


def component_of(file: FileEntry) -> Place | None:
    if not languages()[file.language].component:
        return None
    stem = posixpath.basename(file.path).partition(".")[0]
    name = spelled(posixpath.basename(file.folder) if stem == "index" and file.folder else stem, "{Name}")
    return Place(file, Symbol(name, "class", "", line=1, start=1, end=max(1, file.lines), signature_end=1, role=""))


def components_named(snapshot: Snapshot, name: str) -> list[Place]:
    return snapshot.cached(_components).get(name, []) if name[:1].isupper() else []


def _components(snapshot: Snapshot) -> dict[str, list[Place]]:
    by_name = defaultdict(list)
    names = {name for name, row in languages().items() if row.component}
    for place in filter(None, (component_of(file) for file in snapshot.files() if file.language in names)):
        by_name[place.symbol.name].append(place)
    return by_name
