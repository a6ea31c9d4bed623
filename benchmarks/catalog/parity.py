"""One commit, asked in its checkout and in the catalog."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.catalog.cluster import Catalog
from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.labels import Corpus
from benchmarks.quality.metrics import Hit, shows_function
from vera import Vera

TOP = 5
ALL_HITS = 1000
PATTERNS = (r"TODO|FIXME", r"(?i)time_?out", r"\b[A-Z]{4,}_[A-Z]+\b = ", r"^\s*return (nil|None|null)\b", r"[^ -~\t]")


def compare(catalog: Catalog, corpora: Sequence[Corpus], checkouts: Checkouts) -> Iterator[str]:
    """The names to look up are those of the functions that the checkout's search returns first."""
    same, asked, found = Counter[str](), Counter[str](), Counter[str]()
    for corpus in corpora:
        tree, published = checkouts.check_out(corpus), f"catalog:{corpus.repo}"
        catalog.publish(tree)
        with Vera(tree, index_dir=checkouts.work / "indexes") as vera:
            names: list[str] = []
            for query in corpus.queries:
                local, remote = (vera.search_code(query.text, repo=repo, limit=TOP).hits for repo in ("", published))
                places = [
                    [Hit(hit.file_path, hit.line_start, hit.line_end) for hit in hits] for hits in (local, remote)
                ]
                for side, hits in zip(("checkout", "catalog"), places, strict=True):
                    found[side] += any(shows_function(hit, query.labels) for hit in hits)
                asked["search_code"] += 1
                same["search_code"] += places[0] == places[1]
                names += [hit.symbol_name for hit in local if hit.symbol_name][:1]
            for tool, arguments in _calls(sorted(set(names))):
                answers = [getattr(vera, tool)(repo=repo, limit=ALL_HITS, **arguments) for repo in ("", published)]
                asked[tool] += 1
                same[tool] += (is_same := answers[0].data == answers[1].data)
                found[tool] += len(answers[0].hits)
                if not is_same:
                    yield f"{corpus.repo} differs: {tool} {arguments}"
    count = asked.pop("search_code")
    yield f"Function Hit@{TOP} of {count}: {found['checkout'] / count:.1%} against {found['catalog'] / count:.1%}"
    yield f"search_code: the same {TOP} hits in the same order for {same['search_code']} of {count}"
    yield from (f"{tool}: the same answer for {same[tool]} of {asked[tool]}, {found[tool]:,} hits" for tool in asked)


def _calls(names: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name in names:
        yield "structural_search", {"kind": "definitions", "query": name}
        yield "find_references", {"symbol": name}
    for pattern in (*map(re.escape, names), *PATTERNS):
        yield "regex_search", {"pattern": pattern}
