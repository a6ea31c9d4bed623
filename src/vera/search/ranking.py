"""Rank the regions for one query, lazily and in an order that does not depend on how many are asked for.

A file's score is the weighted sum of its signals, and so is a region's within its file. Both were fitted as
log-probabilities, which is what lets a second region of a good file compete with the best region of a lesser one.
"""

import json
import math
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from heapq import heappop, heappush
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from vera.records import Symbol
from vera.search.corpus import Corpus
from vera.search.evidence import Evidence
from vera.search.file_signals import FILE_SIGNALS
from vera.search.query import Query
from vera.search.regions import REGION_SIGNALS, Batch, FileRegions, Region

if TYPE_CHECKING:
    from vera.search.meaning import Meaning

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
FILES_IN_BATCH = 6
REGIONS_IN_FILE = 12
REGIONS_IN_PACKED_FILE = 40
REGIONS_IN_ROUND = 300
WIDENING = 4
# In a list, another file tells the reader more than a further region of the same one. So the first few hits are of
# different files, and a further region pays a fixed cost, a step for each before it, and its distance from the best.
DISTINCT_FILES = 3
FAR_BEHIND = 5.0  # a file this far below the best is not worth a place for variety's sake
REPEAT_COST = 3.5
REPEAT_STEP = 2.5
REPEAT_DISTANCE = 3.0
# When lines are packed, what a region pays for the logarithm of its length. Scraps gain nothing.
LENGTH_COST = 0.7
MIN_DEFINITION_LINES = 16
MAX_DEFINITION_LINES = 50
WITHOUT_KEYWORDS = {"meaning": 8.0, "file_meaning": 2.0, "region_meaning": 8.0, "other_role": -2.0}
T = TypeVar("T")


class Ranked(NamedTuple):
    file: int  # its key
    start: int
    end: int
    symbol: Symbol | None
    score: float
    signals: Mapping[str, float]  # each one's part of the score
    query: Query


def rank(
    corpus: Corpus, query: Query, meaning: "Meaning | None", *, keywords: bool, packing: bool, deadline: float
) -> Iterator[Ranked]:
    """Each round takes more candidates, and ranks those that the rounds before it did not have."""
    weights = weights_for(query.kind, meaning is not None) if keywords else WITHOUT_KEYWORDS
    seen: set[int] = set()
    breadth = 1
    while True:
        evidence = Evidence(corpus, query, meaning, keywords=keywords, breadth=breadth)
        columns = _columns(FILE_SIGNALS, weights, evidence)
        scores = _sums(columns, len(evidence.keys))
        order = [row for row, key in enumerate(evidence.keys) if key not in seen]
        order.sort(
            key=lambda row: (-round(scores[row], 4), evidence.files[row].path, corpus.view(evidence.keys[row]).name)
        )
        if not order and evidence.is_complete:
            return
        yield from _best_first(evidence, order, scores, columns, weights, keywords, packing)
        seen.update(evidence.keys)
        breadth *= WIDENING
        if time.monotonic() > deadline:
            return


@cache
def weight_table() -> dict[str, dict[str, dict[str, float]]]:
    """By kind of query, group and signal. The group `fixed` is set by judgement; the others are fitted."""
    table: dict[str, dict[str, dict[str, float]]] = json.loads(WEIGHTS_FILE.read_bytes())
    return table


def uses_vectors(kind: str) -> bool:
    return "meaning" in weights_for(kind, with_vectors=True)


def weights_for(kind: str, with_vectors: bool) -> dict[str, float]:
    weights = {name: weight for group in weight_table()[kind].values() for name, weight in group.items()}
    return {name: weight for name, weight in weights.items() if with_vectors or "meaning" not in name}


def _best_first(
    evidence: Evidence,
    order: list[int],
    scores: list[float],
    columns: dict[str, list[float]],
    weights: Mapping[str, float],
    keywords: bool,
    packing: bool,
) -> Iterator[Ranked]:
    """No region scores above its file, so a file is opened only when nothing better is waiting."""
    waiting: list[tuple[float, int, int, Ranked]] = []
    count = max(REGIONS_IN_PACKED_FILE if packing else REGIONS_IN_FILE, REGIONS_IN_ROUND // max(1, len(order)))
    for position, row in enumerate(order):
        is_varied = position < DISTINCT_FILES and evidence.query.kind != "name" and not packing
        is_varied = is_varied and _wants_variety(evidence.query)
        is_varied = is_varied and scores[order[0]] - scores[row] < FAR_BEHIND
        while waiting and -waiting[0][0] >= scores[row] and not is_varied:
            yield heappop(waiting)[-1]
        if position % FILES_IN_BATCH == 0:
            batch = Batch(evidence, [evidence.keys[r] for r in order[position : position + FILES_IN_BATCH]], keywords)
        file = FileRegions(batch, evidence.keys[row], count)
        signals = {name: column[row] for name, column in columns.items()}
        costs = _region_costs(file, weights, packing)
        # However small the line budget, it starts with the best file.
        leads = is_varied or (packing and position == 0)
        least = min((cost for _, cost in costs), default=0.0) if packing else 0.0
        for region, cost in costs:
            start, end = _extent(file, region)
            shares = {**signals, "region": -cost} if cost else signals
            ranked = Ranked(file.key, start, end, region.symbol, scores[row] - cost, shares, evidence.query)
            if leads and cost == least:
                yield ranked
            else:
                heappush(waiting, (-ranked.score, position, region.start, ranked))
    while waiting:
        yield heappop(waiting)[-1]


def _region_costs(file: FileRegions, weights: Mapping[str, float], packing: bool) -> list[tuple[Region, float]]:
    """How far below its file each region scores."""
    scores = _sums(_columns(REGION_SIGNALS, weights, file), len(file.regions))
    if not scores:
        return []
    best = max(scores)
    kind = file.evidence.query.kind
    if packing:
        total = best + math.log(sum(math.exp(score - best) for score in scores))
        lengths = [math.log(max(region.end - region.start + 1, MIN_DEFINITION_LINES)) for region in file.regions]
        costs = [total - score + LENGTH_COST * length for score, length in zip(scores, lengths, strict=True)]
    elif not _wants_variety(file.evidence.query):
        costs = [best - score for score in scores]
    else:
        costs = [0.0] * len(scores)
        for earlier, row in enumerate(sorted(range(len(scores)), key=lambda row: -scores[row])[1:]):
            costs[row] = REPEAT_COST + REPEAT_STEP * math.sqrt(earlier) + REPEAT_DISTANCE * (best - scores[row])
    if kind == "name" and file.key in file.evidence.definitions:
        # A file's other definitions of the name still come before all mentions, and its own mentions after them.
        lift = weights["definition_first"]
        pairs = zip(file.regions, costs, strict=True)
        costs = [lift * cost / (cost + lift * 2) if region.definition else cost + lift for region, cost in pairs]
    return list(zip(file.regions, costs, strict=True))


def _wants_variety(query: Query) -> bool:
    """The tests of one thing, or its near copies, are often all in one file."""
    return query.kind != "like" and query.role != "tests"


def _extent(file: FileRegions, region: Region) -> tuple[int, int]:
    """A type's bare heading answers nothing, so it brings its first members along."""
    end = region.end
    if region.symbol and region.start <= region.symbol.line <= end:
        for chunk in file.outline.chunks[region.chunk - file.key : region.chunk - file.key + MIN_DEFINITION_LINES]:
            is_member = chunk.start <= region.symbol.end
            if not is_member or end - region.start >= MIN_DEFINITION_LINES:
                break
            if chunk.end - region.start >= MAX_DEFINITION_LINES:
                break
            end = chunk.end
    return region.start, end


def _columns(
    signals: Mapping[str, Callable[[T], list[float]]], weights: Mapping[str, float], subject: T
) -> dict[str, list[float]]:
    return {
        name: [weight * value for value in values]
        for name, weight in weights.items()
        if name in signals and any(values := signals[name](subject))
    }


def _sums(columns: Mapping[str, list[float]], count: int) -> list[float]:
    return list(map(sum, zip(*columns.values(), strict=True))) if columns else [0.0] * count
