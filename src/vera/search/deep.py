"""`deep`: the definitions of what the top hits call, as a second ranking."""

from collections.abc import Sequence

from vera.records import CALLABLE_KINDS, TYPE_KINDS
from vera.search.corpus import Corpus, File
from vera.search.extents import MAX_DEFINITION_LINES
from vera.search.paths import WordMatcher, name_parts
from vera.search.ranking import Ranked

MAX_CALLS_IN_HIT = 40
MAX_DEFINERS = 3
MAX_FOLLOWED = 10


def followed(corpus: Corpus, top: Sequence[Ranked]) -> list[Ranked]:
    """A callee ranks higher the better its callers do, the more its name matches and the fewer files use it."""
    found: dict[tuple[File, int], Ranked] = {}
    for position, caller in enumerate(top, 1):
        matcher = WordMatcher(caller.query.terms, caller.query.words)
        for name in _calls_in(caller):
            files = _definers(corpus, name, caller.file)
            match = 0.3 + matcher.match(name_parts(name))[0]
            rarity = 1 / (2 + corpus.frequencies("uses", [name.lower()])[name.lower()]) ** 0.5
            for file in files:
                for symbol in file.outline.symbols:
                    if symbol.name != name or symbol.kind not in (corpus.kinds or CALLABLE_KINDS | TYPE_KINDS):
                        continue
                    substance = min(1.0, (symbol.end - symbol.start + 1) / 10)
                    score = match * rarity * substance / (len(files) * position)
                    if earlier := found.get((file, symbol.line)):
                        score += earlier.score
                    start = max(symbol.start, symbol.line - MAX_DEFINITION_LINES // 2)
                    end = min(symbol.end, start + MAX_DEFINITION_LINES)
                    signals = {"called_by_top_hit": score}
                    found[file, symbol.line] = Ranked(file, start, end, symbol, score, signals, caller.query)
    new = [each for each in found.values() if not any(_overlap(each, caller) for caller in top)]
    return sorted(new, key=lambda each: (-each.score, each.file.path, each.file.repository, each.start))[:MAX_FOLLOWED]


def _calls_in(ranked: Ranked) -> list[str]:
    file = ranked.file
    start, end = file.line_starts[ranked.start - 1], file.line_starts[min(ranked.end, len(file.lines))]
    calls = file.names.calls
    return [name for name, offsets in calls.items() if any(start <= at < end for at in offsets)][:MAX_CALLS_IN_HIT]


def _definers(corpus: Corpus, name: str, caller: File) -> list[File]:
    """The caller's own file, or else the few source files of its repository that define the name."""
    files = corpus.definers(name)
    if caller in files:
        return [caller]
    files = [file for file in files if file.view is caller.view and file.facts.role == "source"]
    return files if len(files) <= MAX_DEFINERS else []


def _overlap(first: Ranked, second: Ranked) -> bool:
    return first.file is second.file and first.start <= second.end and second.start <= first.end
