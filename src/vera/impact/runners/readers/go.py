"""Go: the build tags that a test file needs."""

import platform
import re
from itertools import combinations

from vera.impact.runners.folders import all_in
from vera.impact.runners.records import Home
from vera.store.protocols import Snapshot

MAX_TAGS = 6
MAX_CONSTRAINT_CHARS = 500
_SYSTEMS = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows zos"
_PROCESSORS = "386 amd64 arm arm64 loong64 mips mipsle mips64 mips64le ppc64 ppc64le riscv64 s390x wasm"
_PLATFORMS = frozenset(f"{_SYSTEMS} {_PROCESSORS}".split())
_NO_TAGS = _PLATFORMS | {"ignore", "unix", "cgo", "gc", "gccgo"}
_TESTS = r"(?m)^func (?:\(.*\) )?((?:Test|Fuzz|Example)\w*)|^var _ = .*(Describe)"


def go(snapshot: Snapshot, home: Home) -> Home | None:
    if re.search(r"(?:^|/)(?:[_.]|testdata/|vendor/)", home.path):
        return None
    text = snapshot.text(home.file).decode()
    if all(name == "TestMain" for name, _ in all_in(text, _TESTS)):
        return None
    given = _given()
    endings = home.path.rpartition("/")[2].removesuffix("_test.go").split("_")[1:][-2:]
    if endings and endings[-1] in _PLATFORMS and not given.issuperset(_PLATFORMS.intersection(endings)):
        return None
    constraint = _constraint(text.partition("\npackage ")[0])
    names = re.findall(r"[\w.]+", constraint)
    given |= {name for name in names if name.startswith("go1.")}
    tags = sorted(set(names) - _NO_TAGS - given)[:MAX_TAGS]
    for chosen in (each for count in range(len(tags) + 1) for each in combinations(tags, count)):
        if _is_met(constraint, given.union(chosen)):
            flags = ["-race"] * ("race" in chosen) + [f"-tags={','.join(chosen)}"] * (chosen not in ((), ("race",)))
            return home._replace(suite=home.suite._replace(options=" ".join(flags)), is_part=True)
    return None


def _given() -> set[str]:
    """The tags that hold on this machine."""
    system, machine = platform.system().lower(), platform.machine().lower()
    processor = {"x86_64": "amd64", "aarch64": "arm64"}.get(machine, machine)
    return {system, processor, "cgo", "gc", *["unix"] * (system != "windows")}


def _constraint(header: str) -> str:
    lines = all_in(header, r"(?m)^//go:build (.*)") or [
        "||".join(line.split()).replace(",", "&&") for line in all_in(header, r"(?m)^// \+build (.*)")
    ]
    return "&&".join(f"({line})" for line in lines)[:MAX_CONSTRAINT_CHARS]


def _is_met(constraint: str, tags: set[str]) -> bool:
    def value(flat: str) -> str:
        return str(int(any("0" not in each for each in flat.replace("!0", "1").replace("!1", "0").split("||"))))

    text, count = re.sub(r"[\w.]+", lambda name: str(int(name[0] in tags)), constraint).replace(" ", ""), 1
    while count:
        text, count = re.subn(r"\(([^()]*)\)", lambda inner: value(inner[1]), text)
    return value(text) == "1"
