"""PHP packages, from the list that Composer keeps in its vendor folder."""

from collections.abc import Iterator
from pathlib import Path

from vera.workspace.dependencies.package import Package, data_of, field_of, first_folder

MANIFESTS = ("composer.json",)


def installed(project: Path) -> Iterator[Package]:
    vendor = project / field_of(data_of(project / "composer.json"), "config", "vendor-dir", default="vendor")
    listing = data_of(vendor / "composer/installed.json") or data_of(project / "composer.lock")
    entries = field_of(listing, "packages", default=[]) + field_of(listing, "packages-dev", default=[])
    for entry in listing if isinstance(listing, list) else entries:  # Composer 1 wrote a bare list
        if name := field_of(entry, "name", default=""):
            folder = vendor / "composer" / field_of(entry, "install-path", default=f"../{name}")
            styles = (field_of(entry, "autoload", style, default={}) for style in ("psr-4", "psr-0"))
            yield Package(
                name,
                field_of(entry, "version", default=""),
                first_folder([folder]),
                modules=tuple(prefix for style in styles for prefix in style),
                is_checkout=folder.is_symlink(),
            )
