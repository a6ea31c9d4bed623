"""Ruby gems: `Gemfile.lock` gives each version, and the code is in Bundler's path or one of RubyGems' folders."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from glob import escape
from pathlib import Path

from vera.workspace.dependencies.package import Package, first_folder, folders_in, text_of, variable_paths

MANIFESTS = ("Gemfile", "gems.rb")

_IN_HOME = (
    *(".gem/ruby/*", ".local/share/gem/ruby/*", ".rvm/gems/*"),
    *(".rbenv/versions/*/lib/ruby/gems/*", ".rubies/*/lib/ruby/gems/*"),
    *(".asdf/installs/ruby/*/lib/ruby/gems/*", ".local/share/mise/installs/ruby/*/lib/ruby/gems/*"),
)
_IN_SYSTEM = (
    *("usr/local/bundle", "usr/local/lib/ruby/gems/*", "opt/homebrew/lib/ruby/gems/*", "Library/Ruby/Gems/*"),
    *("var/lib/gems/*", "usr/share/gems", "usr/share/rubygems-integration/*", "usr/lib/ruby/gems/*"),
    "usr/lib/*-linux-*/rubygems-integration/*",
)
_SPEC = re.compile(r"^ {4}([\w.-]+) \(([\w.]+)(-[\w.-]+)?\)", re.MULTILINE)


def installed(project: Path) -> Iterator[Package]:
    if not (lock := text_of(project / "Gemfile.lock") or text_of(project / "gems.locked")):
        return
    homes = list(_gem_homes(project))
    for section in re.split(r"\n(?=[A-Z])", lock):
        fields = dict(re.findall(r"(?m)^ {2}(remote|revision): (.*\S)", section))
        remote = fields.get("remote", "")
        for name, version, platform in _SPEC.findall(section):
            modules = (name.replace("-", "/"),)
            if section.startswith("PATH"):
                yield Package(name, version, _gem_in(project / remote, name), modules=modules, is_checkout=True)
                continue
            if section.startswith("GIT"):
                repository = re.split("[/:]", remote.rstrip("/").removesuffix(".git"))[-1]
                path = f"bundler/gems/{repository}-{fields.get('revision', '')[:12]}"
            else:
                path = f"gems/{name}-{version}{platform}"
            # Where the lock names no platform, RubyGems may still have installed a build for this one.
            patterns = [escape(path)] if platform or section.startswith("GIT") else [path, f"{path}-[a-z]*"]
            found = ((each, store) for home, store in homes for each in folders_in(home, *patterns))
            place, store = next(found, (None, None))
            folder = place and _gem_in(place, name)
            if folder and (folder / "lib").is_dir():  # actionpack is required as action_dispatch, for one
                yield Package(
                    name, version, folder, store, (*modules, *(each.stem for each in folder.glob("lib/*.rb")))
                )
            else:
                yield _default_gem(name, version, homes) or Package(name, version, folder, store, modules)


def _default_gem(name: str, version: str, homes: Sequence[tuple[Path, Path | None]]) -> Package | None:
    """One that comes with Ruby, such as `json`. Its own folder is empty, and its files are in the standard library."""
    for home, store in homes:
        if store and (specification := text_of(home / f"specifications/default/{name}-{version}.gemspec")):
            library = home.parent.parent / home.name
            if files := tuple(dict.fromkeys(re.findall(r'"(?:lib/)?([\w/-]+\.rb)"', specification))):
                return Package(name, version, first_folder([library]), library, (name.replace("-", "/"),), only=files)
    return None


def _gem_homes(project: Path) -> Iterator[tuple[Path, Path | None]]:
    """Folders that hold `gems`, each with itself again if it is the user's choice and not the project's."""
    for path in [*_configured_path(project), Path("vendor/bundle"), Path(".bundle")]:
        yield from ((home, None) for home in folders_in(project / path, "*ruby/*"))
    users = [project / path for path in variable_paths("BUNDLE_PATH") + _configured_path(Path.home())]
    homes = [home for path in users for home in folders_in(path, "*ruby/*")] + variable_paths("GEM_HOME", "GEM_PATH")
    if ruby := shutil.which("ruby"):
        homes += folders_in(Path(ruby).parent.parent, "lib/ruby/gems/*")
    homes += folders_in(Path.home(), *_IN_HOME) + folders_in(Path("/"), *_IN_SYSTEM)
    yield from ((home, home) for home in homes)


def _configured_path(folder: Path) -> list[Path]:
    stated = re.findall(r"""(?m)^BUNDLE_PATH: *["']?([^"'\r\n]+)""", text_of(folder / ".bundle/config"))
    return [Path(os.path.expanduser(path)) for path in stated]


def _gem_in(folder: Path, name: str) -> Path | None:
    """One repository may hold several gems, as that of Rails does."""
    inner = [each.parent for each in folder.glob(f"*/{escape(name)}.gemspec")]
    return first_folder([*inner, folder])
