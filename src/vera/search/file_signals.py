"""The signals that rank files. Each gives one number for each candidate, mostly between 0 and 1."""

import math
from collections.abc import Callable

from vera.records import TYPE_KINDS
from vera.search.evidence import Definition, Evidence, shares_of_best
from vera.search.paths import is_code

Signal = Callable[[Evidence], list[float]]
FILE_SIGNALS: dict[str, Signal] = {}


def signal(function: Signal) -> Signal:
    FILE_SIGNALS[function.__name__] = function
    return function


@signal
def best_chunk(evidence: Evidence) -> list[float]:
    return shares_of_best([evidence.chunks.get(key, [0.0])[0] for key in evidence.keys])


@signal
def good_chunks(evidence: Evidence) -> list[float]:
    return shares_of_best([sum(evidence.chunks.get(key, [])[:3]) for key in evidence.keys])


@signal
def title_chunk(evidence: Evidence) -> list[float]:
    return shares_of_best([evidence.title_chunks.get(key, [0.0])[0] for key in evidence.keys])


@signal
def text(evidence: Evidence) -> list[float]:
    return evidence.bm25("text", evidence.query.terms)


@signal
def symbol_names(evidence: Evidence) -> list[float]:
    return evidence.bm25("symbols", evidence.query.title)


@signal
def comments(evidence: Evidence) -> list[float]:
    return evidence.bm25("comments", evidence.query.terms)


@signal
def path(evidence: Evidence) -> list[float]:
    return evidence.bm25("path", evidence.query.title)


@signal
def intent(evidence: Evidence) -> list[float]:
    return evidence.bm25("text", evidence.query.intent)


@signal
def name_in_query(evidence: Evidence) -> list[float]:
    """The share of the file name's words that the query holds."""
    return [share for share, _ in evidence.name_matches]


@signal
def query_in_name(evidence: Evidence) -> list[float]:
    """The share of the query that the file name holds."""
    weights = evidence.importance
    return shares_of_best([sum(weights[t] * sure for t, sure in found.items()) for _, found in evidence.name_matches])


@signal
def defines(evidence: Evidence) -> list[float]:
    return _by_definition(evidence, lambda found: found.strength)


@signal
def defines_type(evidence: Evidence) -> list[float]:
    return _by_definition(evidence, lambda found: found.is_exact and found.symbol.kind in TYPE_KINDS)


@signal
def definition_size(evidence: Evidence) -> list[float]:
    return _by_definition(
        evidence, lambda found: found.is_exact * math.log(found.symbol.end - found.symbol.start + 1) / 5
    )


@signal
def definition_first(evidence: Evidence) -> list[float]:
    """Puts a name's definitions in code above all that only mention it, whatever else speaks for those."""
    found = _by_definition(
        evidence, lambda found: found.is_exact * (1 + found.is_qualified) * (found.symbol.kind != "block")
    )
    is_plain_word = evidence.query.text.isalpha() and evidence.query.text.islower()
    return [
        value if is_code(file) and (file.scope == "source" or not is_plain_word) else 0.0
        for value, file in zip(found, evidence.files, strict=True)
    ]


@signal
def quoted_path(evidence: Evidence) -> list[float]:
    return [max((sure for _, sure in evidence.frames.get(key, ())), default=0.0) for key in evidence.keys]


@signal
def quoted_module(evidence: Evidence) -> list[float]:
    return [evidence.modules.get(key, 0.0) for key in evidence.keys]


@signal
def other_role(evidence: Evidence) -> list[float]:
    """Not source; or, when the query asks for tests, docs, examples or configuration, not that."""
    return [float(facts.role != evidence.query.role) for facts in evidence.facts]


@signal
def superseded(evidence: Evidence) -> list[float]:
    return [float(facts.is_superseded) for facts in evidence.facts]


@signal
def size(evidence: Evidence) -> list[float]:
    return [math.log(file.lines + 1) / 8 for file in evidence.files]


@signal
def meaning(evidence: Evidence) -> list[float]:
    return [max(scores[1:]) / 4 for scores in evidence.nearness]


@signal
def file_meaning(evidence: Evidence) -> list[float]:
    return [scores[0] / 4 for scores in evidence.nearness]


def _by_definition(evidence: Evidence, value: Callable[[Definition], float]) -> list[float]:
    best = {key: float(max(map(value, found))) for key, found in evidence.definitions.items()}
    return [best.get(key, 0.0) for key in evidence.keys]
