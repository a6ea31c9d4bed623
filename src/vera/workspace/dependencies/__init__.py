"""`dep:NAME` as `repo`: a dependency at the version that is installed for the current repository.

It is read where it lies, and its index goes to the cache.
"""

import re
from difflib import get_close_matches
from pathlib import Path

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.files.globs import escaped
from vera.records import IndexOptions
from vera.settings import Settings
from vera.system.platforms import real_path
from vera.workspace.cache import entry_folder, note_use
from vera.workspace.dependencies.installed import ECOSYSTEMS, Found, Installed
from vera.workspace.dependencies.package import Package
from vera.workspace.location import Location
from vera.workspace.roots import Roots

MAX_NAMES_SHOWN = 5

_FORM = re.compile(
    rf"dep:\s*(?:(?P<ecosystem>{'|'.join(each.name for each in ECOSYSTEMS)}):)?(?P<name>.[^@]*)?(?:@(?P<version>.*))?",
    re.IGNORECASE | re.DOTALL,
)
# A package's ignore files hide what it ships, such as `dist`, so these rules take their place.
_NOT_SHIPPED_CODE = ("node_modules/", "__pycache__/", "*.map", "*.so", "*.o", "*.pyd", "*.node")


def locate(given: str, roots: Roots, settings: Settings, deadline: Deadline) -> Location:
    form = _FORM.fullmatch(given.strip())
    assert form
    wanted, name, version = (form[part] or "" for part in ("ecosystem", "name", "version"))
    root = roots.resolve("")
    installed = Installed(root, deadline, (each for each in ECOSYSTEMS if wanted.lower() in ("", each.name)))
    if not (found := installed.named(name, version)):
        raise _not_installed(installed, root, name, version)
    (ecosystem, package, _), *others = found
    if package.misfit:
        raise VeraError(package.misfit, "Activate the project's environment, or make one in its folder.")
    if package.folder is None:
        problem = f"{_title(package)} is a dependency of {root.name}, but its code is not on this machine."
        raise VeraError(problem, f"Run `{ecosystem.install_command}` there.")
    folder = real_path(package.folder)
    if not folder.is_relative_to(real_path(package.store or installed.top)):
        roots.resolve(str(folder))  # the repository's own files lead here, so it is checked like a folder that is named
    options = None if package.is_checkout else _shipped_files(package)
    label = _label(found[0])
    entry = entry_folder(settings, "dependency", f"{package.name}-{package.version}", f"{folder}{label}")
    note_use(entry, label)
    notice = f"{_title(package)}, in {folder}."
    if ecosystem.name == "node":
        others += installed.named(f"@types/{package.name.removeprefix('@').replace('/', '__')}", exact=True)[:1]
    if others := [each for each in others if each.package.folder]:
        notice += f" Also installed: {', '.join(map(_label, others[:MAX_NAMES_SHOWN]))}."
    return Location(folder, package.short_name, label, entry, options, notice)


def _shipped_files(package: Package) -> IndexOptions:
    """With `only`, the rules shut out each folder on the way, and let in again what is the package's."""
    rules: dict[str, None] = {}
    for path in package.only:
        parts = escaped(path).split("/")
        for depth, part in enumerate(parts):
            parent = "".join(f"/{each}" for each in parts[:depth])
            rules |= dict.fromkeys([f"{parent}/*", f"!{parent}/{part}"])
    return IndexOptions(exclude=(*rules, *_NOT_SHIPPED_CODE), no_ignore=True, no_default_excludes=True)


def _not_installed(installed: Installed, root: Path, name: str, version: str) -> VeraError:
    if version and (found := installed.named(name)):
        listed = ", ".join(map(_label, found[:MAX_NAMES_SHOWN]))
        return VeraError(f"{name} is not installed at version {version[:40]!r}.", f"Installed: {listed}.")
    if not (names := installed.names()):
        remedy = "Install them first. Vera reads Python environments, node_modules, Go, Cargo, Bundler and Composer."
        return VeraError(f"Found no installed dependencies for {root}.", remedy)
    wanted = name.lower()[:200]
    holding = sorted((each for each in names if wanted in each.lower()), key=lambda each: (len(each), each))
    by_last_part = {each.lower().rpartition("/")[2]: each for each in sorted(names)}
    similar = get_close_matches(wanted.rpartition("/")[2], by_last_part, MAX_NAMES_SHOWN, cutoff=0)
    nearest = list(dict.fromkeys([*holding[:2], *(by_last_part[each] for each in similar)]))[:MAX_NAMES_SHOWN]
    listed = ", ".join(f"dep:{each}" for each in nearest)
    return VeraError(f"No dependency {name[:80]!r} is installed for {root}.", f"The nearest are {listed}.")


def _title(package: Package) -> str:
    return f"{package.name} {package.version}".strip()


def _label(found: Found) -> str:
    ecosystem, package, _ = found
    return f"dep:{ecosystem.name}:{package.name}" + (f"@{package.version}" if package.version else "")
