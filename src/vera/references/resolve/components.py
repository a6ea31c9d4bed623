"""Files that are definitions, as a Vue or Razor component is, and the classes whose members a template sees."""

import posixpath
import re
from collections import defaultdict

from vera.lookup.mentions import files_mentioning
from vera.records import FileEntry, Symbol
from vera.references.resolve.manifests import joined
from vera.references.resolve.resolution import Place
from vera.store.protocols import Snapshot
from vera.syntax.languages import languages
from vera.syntax.spelling import spelled

_TEMPLATE_URL = re.compile(rb"""\btemplateUrl\s*:\s*["'`]([^"'`\n]+)""")


def component_of(file: FileEntry) -> Place | None:
    if not languages()[file.language].component:
        return None
    stem = posixpath.basename(file.path).partition(".")[0]
    name = spelled(posixpath.basename(file.folder) if stem == "index" and file.folder else stem, "{Name}")
    return Place(file, Symbol(name, "class", "", line=1, start=1, end=max(1, file.lines), signature_end=1, role=""))


def components_named(snapshot: Snapshot, name: str) -> list[Place]:
    return snapshot.cached(_components).get(name, []) if name[:1].isupper() else []


def classes_behind(snapshot: Snapshot, template: FileEntry) -> list[Place]:
    """Those that name it as their template, or else a component itself and its other half, as in `Cart.razor.cs`."""
    if not (component := component_of(template)):
        return snapshot.cached(_classes_by_template).get(template.path, [])
    if not (half := snapshot.file_at(f"{template.path}.cs")):
        return [component]
    symbols = snapshot.outline(half).symbols
    return [component, *(Place(half, each) for each in symbols if each.name == component.symbol.name)]


def _components(snapshot: Snapshot) -> dict[str, list[Place]]:
    by_name = defaultdict(list)
    names = {name for name, row in languages().items() if row.component}
    for place in filter(None, (component_of(file) for file in snapshot.files() if file.language in names)):
        by_name[place.symbol.name].append(place)
    return by_name


def _classes_by_template(snapshot: Snapshot) -> dict[str, list[Place]]:
    by_template: dict[str, list[Place]] = defaultdict(list)
    for file in files_mentioning(snapshot, "templateUrl"):
        source = snapshot.text(file)
        for found in _TEMPLATE_URL.finditer(source):
            line = source.count(b"\n", 0, found.start()) + 1
            around = (each for each in snapshot.outline(file).symbols if each.start <= line <= each.end)
            classes = [Place(file, each) for each in around if each.kind == "class"]
            by_template[joined(file.folder, found[1].decode())] += classes[-1:]
    return by_template
