"""One query's best hits as the things that an answer can show: whole functions, each once, likeliest first."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from vera.search import clutter
from vera.search.confidence import chances
from vera.search.corpus import File
from vera.search.hits import HitMaker, whole
from vera.search.ranking import Ranked

# A getter or a style rule that is this likely is what the question was about.
SURE_CHANCE = 0.8


@dataclass(eq=False)
class Entry:
    place: Ranked
    position: int  # in the ranking, of its best part
    regions: list[Ranked] = field(default_factory=list)  # the parts of it that were ranked
    chance: float = 0.0
    copies: list["Entry"] = field(default_factory=list)

    @cached_property
    def wording(self) -> set[tuple[str, str]]:
        return clutter.wording(self.place)


def entries_of(best: Mapping[int, Ranked], *, is_even: bool) -> list[Entry]:
    """`best` is by position. With `is_even`, its scores are of several scales, so all count as equally likely."""
    entries: dict[tuple[File, int, int], Entry] = {}
    for (position, ranked), chance in zip(best.items(), chances(list(best.values())), strict=True):
        place = whole(ranked)
        entry = entries.setdefault((place.file, place.start, place.end), Entry(place, position))
        entry.regions.append(ranked)
        entry.chance += 1 / len(best) if is_even else chance
    return _likeliest_first(entries.values())


def sifted(entries: Sequence[Entry], hits: HitMaker, count: int, chance: float) -> tuple[list[Entry], list[Entry]]:
    """The first `count` and all above a chance, without clutter and with near-copies folded; and the rest, unread."""
    kept: list[Entry] = []
    rest = list(entries)
    while rest and (len(kept) < count or rest[0].chance >= chance):
        entry = rest.pop(0)
        if not _is_worth_showing(entry, entries, hits):
            continue
        originals = (each for each in kept if clutter.are_near_copies(each.wording, entry.wording))
        if entry.place.query.kind != "like" and (original := next(originals, None)):
            original.copies.append(entry)
            original.chance += entry.chance
        else:
            kept.append(entry)
    kept = kept or list(entries)
    total = sum(entry.chance for entry in (*kept, *rest)) or 1
    for entry in kept:
        entry.chance /= total
    return _likeliest_first(kept), rest


def _is_worth_showing(entry: Entry, entries: Sequence[Entry], hits: HitMaker) -> bool:
    """It also takes the imports off the entry."""
    others = (each.place for each in entries if each is not entry)
    place = clutter.without_imports(entry.place, hits)
    entry.place = place or entry.place
    return bool(place and not clutter.is_clutter(place, others)) or entry.chance >= SURE_CHANCE


def _likeliest_first(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -round(entry.chance, 6))
