"""How many of a framework's own routes Vera lists with the right method and the whole path, and how many it adds.

    python -m benchmarks.routes CLONES CACHE [--application NAME] [--misses]

CLONES holds a checkout of each of `APPLICATIONS`, under its key. CACHE keeps the indexes, the oracles' answers and the
packages that they need. It takes `go`, `npm`, `uv` with Python 3.13, and Debian's ruby-actionpack and
golang-github-gin-gonic-gin-dev.

Where the yardstick is an API's description, both sides are spelt as OpenAPI spells a path, without regard to case. Such
a description leaves out pages and private routes, so those outside the prefixes that it covers are counted apart.
"""

import argparse
import json
import os
import re
import subprocess
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.routes.listing import route_hits
from vera import Vera

HERE = Path(__file__).parent.resolve()
METHODS = ("get", "put", "post", "delete", "options", "head", "patch")
NODE_PACKAGES = ("next@16.2.6", "typescript@5.9.3")


def _output(root: Path, *command: str | Path, **env: str) -> str:
    return subprocess.run(command, cwd=root, env=os.environ | env, check=True, stdout=subprocess.PIPE, text=True).stdout


def _rails(root: Path, cache: Path) -> str:
    return _output(root, "ruby", HERE / "rails_oracle.rb")


def _django(root: Path, settings: str, *packages: str) -> str:
    run = ("uv", "run", "-q", "--no-project", "--python", ">=3.13", *packages)
    return _output(root, *run, "python", HERE / "django_oracle.py", settings)


def _healthchecks(root: Path, cache: Path) -> str:
    return _django(root, "hc.settings", "--with-requirements", "requirements.txt", "--with", "psycopg-binary")


def _linkding(root: Path, cache: Path) -> str:
    needed = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    (root / "data").mkdir(exist_ok=True)  # where its task queue opens a database
    return _django(root, "bookmarks.settings.base", *(f"--with={each}" for each in needed if "uwsgi" not in each))


def _gotify(root: Path, cache: Path) -> str:
    env = {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode", "CGO_ENABLED": "0", "GIN_MODE": "release"}
    _output(HERE, "go", "build", "-tags", "nomsgpack", "-o", cache / "gin_oracle", "gin_oracle.go", **env)
    return _output(root, cache / "gin_oracle", "router/router.go", "ui/serve.go", **env)


def _node(script: str, root: Path, cache: Path) -> str:
    _output(cache, "npm", "install", "--prefix", ".", "--omit=optional", "--ignore-scripts", *NODE_PACKAGES)
    return _output(root, "node", HERE / script, NODE_PATH=str(cache / "node_modules"))


def _openapi(file: str, root: Path, cache: Path) -> str:
    """From a checked-in document, which may lie within a page."""
    text = (root / file).read_text(encoding="utf-8")
    paths = json.JSONDecoder().raw_decode(text, re.search(r'\{\s*"\w+":', text).start())[0]["paths"]
    return json.dumps([[verb.upper(), path, ""] for path, item in paths.items() for verb in item if verb in METHODS])


def _as_in_openapi(path: str) -> str:
    """`:id`, `{id:int}`, `{id?}` and `{*id}` are all `{id}`."""
    path = re.sub(r"\{\**(\w+)(?:[:=?](?:[^{}]|\{[^{}]*\})*)?\}", r"{\1}", re.sub(r"(?<=/):(\w+)", r"{\1}", path))
    return path.lower()


class Application(NamedTuple):
    repository: str
    commit: str
    oracle: Callable[[Path, Path], str]
    empty_setting: str = ""  # a regex for a prefix that Vera marks as unknown and the oracle leaves unset
    covers: tuple[str, ...] = ()  # the prefixes of an API's description


APPLICATIONS = {
    "redmine": Application("redmine/redmine", "890812e", _rails),
    "lobsters": Application("lobsters/lobsters", "57268d7", _rails),
    "rubygems": Application("rubygems/rubygems.org", "3c8ea0d", _rails),
    "healthchecks": Application("healthchecks/healthchecks", "29b5ec2", _healthchecks),
    "linkding": Application("sissbruecker/linkding", "65813a7", _linkding, "settings.LD_CONTEXT_PATH"),
    "gotify": Application("gotify/server", "d543a8a", _gotify),
    "umami": Application("umami-software/umami", "c0ea3ae", partial(_node, "next_oracle.js")),
    "mealie": Application(
        "mealie-recipes/mealie", "b5643a9", partial(_openapi, "docs/docs/overrides/api.html"), covers=("/api/",)
    ),
    "documenso": Application(
        "documenso/documenso",
        "7533016",
        partial(_node, "documenso_oracle.js"),
        "(?:b|getB)asePath",
        covers=("/api/v1/", "/api/v2/"),
    ),
    "komga": Application("gotson/komga", "cba53ed", partial(_openapi, "komga/docs/openapi.json"), covers=("/api/",)),
    "kavita": Application("Kareadita/Kavita", "857e419", partial(_openapi, "openapi.json"), covers=("/",)),
    "radarr": Application(
        "Radarr/Radarr", "1b9662d", partial(_openapi, "src/Radarr.Api.V3/openapi.json"), covers=("/",)
    ),
}


def listed_by_vera(root: Path) -> dict[tuple[str, str], set[str]]:
    """The handlers of each method and path."""
    found: dict[tuple[str, str], set[str]] = {}
    with Vera(root) as vera:
        for route in (hit.details for hit in route_hits(vera, scope="source")):
            for method in str(route["method"]).split(","):
                path = str(route["route"]).removesuffix("(.:format)")
                found.setdefault((method, path), set()).add(str(route["handler"]))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--application", choices=APPLICATIONS, action="append")
    parser.add_argument("--misses", action="store_true", help="print each missed and each added route")
    options = parser.parse_args()
    cache = options.cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    os.environ |= {"VERA_MODEL": "none", "VERA_INDEX_DIR": str(cache / "indexes")}
    for name in options.application or APPLICATIONS:
        root, answer = (options.clones / name).resolve(), cache / f"{name}.json"
        if not answer.exists():
            answer.write_text(APPLICATIONS[name].oracle(root, cache), encoding="utf-8")
        rows = json.loads(answer.read_text(encoding="utf-8"))
        expected = {(method, path): handler for method, path, handler in reversed(rows)}  # the first one is served
        found = listed_by_vera(root)
        if setting := APPLICATIONS[name].empty_setting:
            found = {
                (method, re.sub(rf"/\{{\?{setting}\}}", "", path) or "/"): each
                for (method, path), each in found.items()
            }
        if covers := APPLICATIONS[name].covers:
            expected = {(method, _as_in_openapi(path)): each for (method, path), each in expected.items()}
            found = {(method, _as_in_openapi(path)): each for (method, path), each in found.items()}
        outside = {each for each in found.keys() - expected.keys() if covers and not each[1].startswith(covers)}
        right = expected.keys() & found.keys()
        named = [each for each in right if expected[each]]
        wrong_handlers = [each for each in named if expected[each] not in found[each]]
        handlers = f", {len(named) - len(wrong_handlers)} of {len(named)} handlers right" if named else ""
        share = len(right) / len(expected)
        added = f"{len(found) - len(right) - len(outside)} added"
        added += f", {len(outside)} outside {' and '.join(covers)}" if outside else ""
        print(f"{name}: {len(right)} of {len(expected)} routes ({share:.1%}), {added}{handlers}", flush=True)
        if options.misses:
            for route in sorted(expected.keys() ^ found.keys()):
                print("  missed" if route in expected else "  outside" if route in outside else "  added", *route)
            for route in sorted(wrong_handlers):
                print("  handler", *route, expected[route], "is not", *found[route])


if __name__ == "__main__":
    main()
