"""Rust: the target that compiles a file, its module there, and the features that it needs."""

import posixpath
import re
import shlex
from typing import NamedTuple

from vera.impact.runners.folders import all_in, data_of, files_in, holds, is_under, value_at
from vera.impact.runners.records import Home
from vera.manifests.imports import joined
from vera.store.protocols import Snapshot


class _Place(NamedTuple):
    target: str  # the flag that selects it
    features: tuple[str, ...] = ()
    module: tuple[str, ...] = ()


def cargo(snapshot: Snapshot, home: Home) -> Home | None:
    text, folder = snapshot.text(home.file), home.suite.folder
    has_tests = holds(text, rf"(?m)^\s*{home.suite.runner.mark}")
    may_make_tests = home.file.scope == "tests" and holds(text, r"(?m)^\w*test\w*!")
    is_a_target = snapshot.cached(_roots, folder).get(home.file.path, _Place("")).target.startswith("--test=")
    if not has_tests and not may_make_tests and not (is_a_target and holds(text, r"(?m)^(?:mod |fn main|\w+!)")):
        return None
    if not (place := snapshot.cached(_place, folder, home.file.path)):
        # A `#[path]` or a macro includes it, so only the suite is sure to.
        return home._replace(name="", takes_names=False) if re.match(r"src/|tests/[^/]*$", home.path) else None
    features = sorted({*place.features, *_features(all_in(text.decode(), r"(?m)^#!\[cfg\([^\]]*\]"))})
    suite = home.suite._replace(options=shlex.quote(f"--features={','.join(features)}") if features else "")
    return home._replace(suite=suite, name=place.target, module=place.module, is_part=not is_a_target)


def _roots(snapshot: Snapshot, folder: str) -> dict[str, _Place]:
    """The first file of each target."""
    manifest = data_of(snapshot, posixpath.join(folder, "Cargo.toml"))
    roots = {joined(folder, "src/main.rs"): _Place("--bins")}
    for kind, within in (("bin", "src/bin"), ("test", "tests")):
        start = joined(folder, within)
        paths = (file.path[len(start) + 1 :] for file in snapshot.files() if is_under(file.path, start))
        usual = {found[1]: found[0] for path in paths if (found := re.fullmatch(r"([^/]+?)(?:/main)?\.rs", path))}
        if value_at(manifest, "package", f"auto{kind}s") is not False:
            roots |= {f"{start}/{path}": _Place(f"--{kind}={name}") for name, path in usual.items()}
        for row in rows if isinstance(rows := manifest.get(kind), list) else ():
            name, features = str(value_at(row, "name")), value_at(row, "required-features")
            path = joined(folder, str(value_at(row, "path") or f"{within}/{usual.get(name)}"))
            roots[path] = _Place(f"--{kind}={name}", tuple(map(str, features)) if isinstance(features, list) else ())
    return {joined(folder, str(value_at(manifest, "lib", "path") or "src/lib.rs")): _Place("--lib")} | roots


def _place(snapshot: Snapshot, folder: str, path: str) -> _Place | None:
    """By the `mod` lines that lead to it."""
    roots = snapshot.cached(_roots, folder)
    if path in roots:
        return roots[path]
    above, name = posixpath.split(path.removesuffix(".rs").removesuffix("/mod"))
    beside = [file.path for file in files_in(snapshot, above, r".*\.rs") if file.path in roots]
    for parent in filter(None, map(snapshot.file_at, [f"{above}/mod.rs", f"{above}.rs", *beside])):
        declared = snapshot.cached(_modules, parent.path)
        if name in declared and parent.path != path and (place := snapshot.cached(_place, folder, parent.path)):
            return _Place(place.target, (*place.features, *declared[name]), (*place.module, name))
    return None


def _modules(snapshot: Snapshot, path: str) -> dict[str, list[str]]:
    """Those that a file declares, each with the features that it needs."""
    file = snapshot.file_at(path)
    text = snapshot.text(file).decode() if file else ""
    found = all_in(text, r"(?m)^\s*((?:#\[[^\]]*\]\s*)*)(?:pub(?:\([^)]*\))? )?mod (\w+);")
    own = all_in(text, r"(?m)^#!\[cfg\([^\]]*\]")
    return {name: _features([*own, marks]) for marks, name in found if "#[path" not in marks}


def _features(attributes: list[str]) -> list[str]:
    conditions = (each for text in attributes for each in all_in(text, r"\[cfg\([^\]]*\]"))
    wanted = (re.sub(r"not\((?:[^()]|\([^()]*\))*\)", "", each) for each in conditions)
    return [feature for each in wanted for feature in all_in(each, r'\bfeature\s*=\s*"([^"]+)"')]
