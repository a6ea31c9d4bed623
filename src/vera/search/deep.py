"""`deep`: the definitions of what the top hits call, as a second ranking."""

from collections.abc import Sequence

from vera.records import CALLABLE_KINDS, TYPE_KINDS
from vera.search.corpus import Corpus
from vera.search.paths import WordMatcher, name_parts, path_facts
from vera.search.ranking import MAX_DEFINITION_LINES, Ranked

MAX_CALLS_IN_HIT = 40
MAX_DEFINERS = 3
MAX_FOLLOWED = 10


def followed(corpus: Corpus, top: Sequence[Ranked]) -> list[Ranked]:
    """A callee ranks higher the better its callers do, the more its name matches and the fewer files use it."""
    found: dict[tuple[int, int], Ranked] = {}
    for position, caller in enumerate(top):
        matcher = WordMatcher(caller.query.terms, caller.query.words)
        for name in _calls_in(corpus, caller):
            keys = _definers(corpus, name, caller.file)
            match = 0.3 + matcher.match(name_parts(name))[0]
            rarity = 1 / (2 + corpus.frequency("uses", name.lower())) ** 0.5
            for key in keys:
                for symbol in corpus.outline(key).symbols:
                    if symbol.name != name or symbol.kind not in (corpus.kinds or CALLABLE_KINDS | TYPE_KINDS):
                        continue
                    substance = min(1.0, (symbol.end - symbol.start + 1) / 10)
                    earlier = found.get((key, symbol.line))
                    score = match * rarity * substance / (len(keys) * (position + 1)) + (
                        earlier.score if earlier else 0
                    )
                    start = max(symbol.start, symbol.line - MAX_DEFINITION_LINES // 2)
                    end = min(symbol.end, start + MAX_DEFINITION_LINES)
                    signals = {"called_by_top_hit": score}
                    found[key, symbol.line] = Ranked(key, start, end, symbol, score, signals, caller.query)
    new = [each for each in found.values() if not any(_overlap(each, caller) for caller in top)]
    return sorted(new, key=lambda each: (-each.score, corpus.place(each.file), each.start))[:MAX_FOLLOWED]


def _calls_in(corpus: Corpus, ranked: Ranked) -> list[str]:
    view, file = corpus.view(ranked.file), corpus.file(ranked.file)
    lines = view.lines(file)
    start = sum(len(line) + 1 for line in lines[: ranked.start - 1])
    end = start + sum(len(line) + 1 for line in lines[ranked.start - 1 : ranked.end])
    calls = view.snapshot.names(file).calls
    return [name for name, offsets in calls.items() if any(start <= at < end for at in offsets)][:MAX_CALLS_IN_HIT]


def _definers(corpus: Corpus, name: str, caller: int) -> list[int]:
    """The caller's own file, or else the few source files of its repository that define the name."""
    keys = corpus.definers(name)
    if caller in keys:
        return [caller]
    keys = [k for k in keys if corpus.view(k) is corpus.view(caller) and path_facts(corpus.file(k)).role == "source"]
    return keys if len(keys) <= MAX_DEFINERS else []


def _overlap(first: Ranked, second: Ranked) -> bool:
    return first.file == second.file and first.start <= second.end and second.start <= first.end
