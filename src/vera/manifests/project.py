"""What a project calls itself. Its folder's name says nothing: the same files rank the same wherever they lie."""

import re
from collections.abc import Callable

from vera.records import FileEntry

MAX_WORDS = 8
_HEAD_BYTES = 6000
_NAME_FIELD = r"""(?m)^\s*"?name"?\s*[:=]\s*["']?([\w@./-]+)"""
_TITLE = r"(?m)(?:^# +|<h1[^>]*>\s*)\W*([\w.-]+(?: [\w.-]+)?)|^([\w.-]+(?: [\w.-]+)?).*\n={3}"
_NAMES_IN = {
    **dict.fromkeys(["package.json", "composer.json", "pyproject.toml", "setup.cfg", "setup.py"], _NAME_FIELD),
    **dict.fromkeys(["Cargo.toml", "Package.swift", "pubspec.yaml"], _NAME_FIELD),
    **dict.fromkeys(["settings.gradle", "settings.gradle.kts"], r"""rootProject\.name\s*=\s*["']([\w.-]+)"""),
    **dict.fromkeys(["README.md", "readme.md", "Readme.md", "README.rst"], _TITLE),
    "go.mod": r"(?m)^module\s+\S*?([\w.-]+)(?:/v\d+)?$",
    "pom.xml": r"(?s)(?:</parent>|\A(?!.*</parent>)).*?<artifactId>([\w.-]+)",
    "mix.exs": r"\bapp: :(\w+)",
    "CMakeLists.txt": r"(?im)^project\s*\(\s*([\w.-]+)",
}


def project_names(file_at: Callable[[str], FileEntry | None], text: Callable[[FileEntry], bytes]) -> frozenset[str]:
    """By its manifests and its README's title. `@owner/my-app` gives `ownermyapp`, `myapp`, `ownermy`..."""
    names: set[str] = set()
    for path, pattern in _NAMES_IN.items():
        file = file_at(path)
        if file and (found := re.search(pattern, text(file)[:_HEAD_BYTES].decode(errors="replace"))):
            words = re.findall(r"[^\W_]+", found[found.lastindex or 0].lower())[-MAX_WORDS:]
            names.update("".join(part) for cut in range(1, len(words) + 1) for part in (words[:cut], words[-cut:]))
    return frozenset(names)
