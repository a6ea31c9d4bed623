"""Python distributions, from the `.dist-info` and `.egg-info` folders of a project's environments."""

import base64
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from vera.workspace.dependencies.package import Package, data_of, field_of, folders_in, text_of, variable_paths

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements*.txt", "environment.y*ml", "pixi.toml")

_SITE_FOLDERS = ("lib/py*3*/*-packages", "lib64/py*3*/*-packages", "Lib/site-packages")
_METADATA = re.compile(r"(?P<name>[^-]+)(?:-(?P<version>[^-]+))?.*\.(?:dist|egg)-info")
_SOURCE_SUFFIXES = (".py", ".pyi")


@dataclass(frozen=True)
class _Distribution(Package):
    metadata: str = ""  # the name of that folder

    def in_full(self) -> Package:
        assert self.folder
        info = self.folder / self.metadata
        origin = data_of(info / "direct_url.json")
        if field_of(origin, "dir_info", "editable", default=False):
            from urllib.request import url2pathname

            source = Path(url2pathname(field_of(origin, "url", default="").removeprefix("file://")))
            return Package(self.name, self.version, source, is_checkout=True)
        recorded = (line.rsplit(",", 2)[0].strip('"') for line in text_of(info / "RECORD").splitlines())
        files = [file for file in recorded if file and not file.startswith(("..", "/", self.metadata))]
        if files:
            paths = _outermost_packages(files)
        else:  # the system's package managers leave RECORD out
            names = text_of(info / "top_level.txt").split() or [self.name.replace("-", "_")]
            paths = [path for name in names for path in (name, f"{name}.py") if os.path.exists(self.folder / path)]
        modules = (re.sub(r"\..*", "", path).replace("/", ".") for path in paths)
        only = (*paths, f"{self.metadata}/METADATA")  # which holds its README
        return Package(self.name, self.version, self.folder, self.store, tuple(modules), only=only)


def installed(project: Path) -> Iterator[Package]:
    """In the environments that lie in the project or are made for it."""
    markers = ("*/pyvenv.cfg", ".*/pyvenv.cfg", "*/conda-meta", ".*/conda-meta", ".pixi/envs/*/conda-meta")
    inside = {marker.parent for pattern in markers for marker in project.glob(pattern)}
    for environment in sorted(inside, key=lambda each: (each.name not in (".venv", "venv", "default"), each)):
        yield from _distributions(environment, store=None)
    for environment in _managed_environments(project):
        yield from _distributions(environment, store=environment)


def default(project: Path) -> Iterator[Package]:
    """For a project with no environment of its own: the active one, or that of the `python` on the PATH."""
    environments = variable_paths("UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV", "CONDA_PREFIX")[:1]
    if not environments and any(file for pattern in (*MANIFESTS, "*.py") for file in project.glob(pattern)):
        environments = _default_environments(project)
    for environment in environments:
        yield from _distributions(project / environment, store=project / environment)


def _managed_environments(project: Path) -> Iterator[Path]:
    """Poetry names them by a hash of the project's path. Pipenv and virtualenvwrapper leave the path in a file."""
    digest = hashlib.sha256(os.fsencode(os.path.normcase(project))).digest()
    caches = [*variable_paths("POETRY_CACHE_DIR"), platformdirs.user_cache_path("pypoetry", False)]
    for home in [*variable_paths("POETRY_VIRTUALENVS_PATH"), *(cache / "virtualenvs" for cache in caches)]:
        yield from folders_in(home, f"*-{base64.urlsafe_b64encode(digest).decode()[:8]}-py*")
    for home in [*variable_paths("WORKON_HOME"), *folders_in(Path.home(), ".local/share/virtualenvs", ".virtualenvs")]:
        yield from (each for each in folders_in(home, "*") if text_of(each / ".project").strip() == str(project))


def _default_environments(project: Path) -> list[Path]:
    pyenv = [*variable_paths("PYENV_ROOT"), Path.home() / ".pyenv"][0]
    program = Path(shutil.which("python3") or shutil.which("python") or "/usr/bin/python3")
    if program.is_relative_to(pyenv / "shims"):
        chosen = re.match(r"\w[\w.-]*", text_of(project / ".python-version") or text_of(pyenv / "version"))
        return folders_in(pyenv / "versions", chosen[0], f"{chosen[0]}.*")[:1] if chosen else []
    prefix = program.parent.parent if program.parent.name in ("bin", "Scripts") else program.parent
    if (prefix / "pyvenv.cfg").exists():
        return [prefix]
    return [Path.home() / ".local", prefix / "local", prefix]


def _distributions(environment: Path, store: Path | None) -> Iterator[Package]:
    for site in folders_in(environment, *_SITE_FOLDERS):
        for name in sorted(os.listdir(site)):
            if parts := _METADATA.fullmatch(name):
                stated = parts["name"].replace("_", "-").lower()
                yield _Distribution(stated, parts["version"] or "", site, store, metadata=name)


def _outermost_packages(files: list[str]) -> list[str]:
    """A folder without `__init__.py` may be a namespace that others share, as `google` is, so it is looked into."""
    packages = {file.rpartition("/")[0] for file in files if file.endswith(("/__init__.py", "/__init__.pyi"))}
    found = set()
    for file in files:
        parts = file.split("/")
        folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
        if package := next((folder for folder in folders if folder in packages), None):
            found.add(package)
        elif file.endswith(_SOURCE_SUFFIXES):
            found.add(file)
    return sorted(found)
