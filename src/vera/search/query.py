"""What a query asks for: its terms, and the names, paths and stack frames that it quotes."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from vera.search.corpus import Corpus, File, Weights
from vera.search.term_weights import OTHER_SPELLING_WEIGHT, as_details, as_topic, related_to, spellings_of
from vera.search.vocabulary import ASKS_FOR_CODE, FILLER_TERMS, ROLE_REQUESTS, ROLE_TERMS, VAGUE_TERMS
from vera.store.protocols import Terms
from vera.terms import STOP_WORDS, terms

MAX_ROLE_REQUEST_WORDS = 16
MAX_QUESTION_WORDS = 60
MAX_TERMS = 40
MAX_NAMES = 12
MAX_FRAMES = 16
MAX_MENTIONING_FILES = 200
MAX_TITLE_CHARACTERS = 400
VAGUE_WEIGHT = 0.4
FILLER_WEIGHT = 0.25

_NAME = re.compile(r"(?<!\w)[^\W\d]\w{0,99}(?:(?:\.|::|->|#|\\)[^\W\d]\w{0,99}){0,9}")
_ONLY_NAME = re.compile(r"[`'\"@$]*([\w$]+(?:(?:\.|::|->|[#:\\-])[\w$]+)*[?!]?)(?:\(\))?[`'\"]*")
_QUALIFIER = re.compile(r"\.|::|->|[#:\\]")
_PATH = re.compile(r"(?<![\w./\\-])[\w./\\-]{1,300}\.[a-zA-Z]\w{0,5}\b")
_FRAME_PLACE = re.compile(r"\"?(?:, line |:line |[:(])(\d{1,7})(?:,? in [`']?(\w+))?| in (\w+)")


class Name(NamedTuple):
    """A word that may be a symbol's name. `weight` is how surely it is meant as one."""

    text: str
    qualifier: str
    weight: float


class Frame(NamedTuple):
    """A quoted path, with the line and the function that follow it, where they do."""

    path: str
    line: int
    function: str


@dataclass(frozen=True)
class Query:
    text: str
    kind: str  # which weights rank it: "name", "question", "report" (an issue, an error, a trace) or "like"
    terms: Weights
    title: Weights  # the terms of a report's first line, or of all of a shorter query
    topic: Weights = field(default_factory=dict)  # the title as files are scored: its subject first, in any spelling
    related: Mapping[str, Weights] = field(default_factory=dict)  # for each term of the title, those that mean the same
    words: Sequence[str] = ()  # of the title, in order and in lower case
    names: Sequence[Name] = ()
    frames: Sequence[Frame] = ()
    role: str = "source"  # the kind of file that it asks for
    intent: Weights = field(default_factory=dict)

    @property
    def stop_word_count(self) -> int:
        return sum(word in STOP_WORDS for word in self.words)


def read_query(text: str, intent: str, corpus: Corpus) -> Query:
    text = text.strip()
    only_name = _ONLY_NAME.fullmatch(text) if len(text) < MAX_TITLE_CHARACTERS else None
    if only_name and _is_defined(only_name[1], corpus):
        title = telling_terms(text, corpus)
        spellings = _whole_name_first(title, text)
        names = [_name(only_name[1], 1.0)]
        wider = telling_terms(intent, corpus)
        return Query(text, "name", spellings, title, spellings, {}, _words(text), names, _frames(text), intent=wider)
    is_report = len(text.split()) > MAX_QUESTION_WORDS or text.count("\n") > 1 or len(text) > MAX_TITLE_CHARACTERS
    first_line = text.partition("\n")[0][:MAX_TITLE_CHARACTERS] if is_report else text
    role = _asked_role(text)
    title = telling_terms(first_line, corpus)
    if role != "source":
        title = {term: weight for term, weight in title.items() if term not in ROLE_TERMS} or title
    others = spellings_of(title, corpus)
    return Query(
        text=text,
        kind="report" if is_report else "question",
        terms=telling_terms(text, corpus) if is_report else as_details(title, corpus),
        title=title,
        topic=title if is_report else as_topic(title, others, corpus),
        related=related_to(title, others, corpus),
        words=_words(first_line),
        names=_names(text, len(first_line)),
        frames=_frames(text),
        role=role,
        intent=telling_terms(intent, corpus),
    )


def telling_terms(text: str, corpus: Corpus) -> dict[str, float]:
    """The terms that say most, with weights. Stop words count only when there is nothing else."""
    words = re.findall(r"\w+", text)
    counts = Counter(terms(" ".join([word for word in words if word.lower() not in STOP_WORDS] or words)))
    weights = {
        term: (1 + math.log(count))
        * (FILLER_WEIGHT if term in FILLER_TERMS else VAGUE_WEIGHT if term in VAGUE_TERMS else 1)
        for term, count in counts.items()
    }
    if len(weights) <= MAX_TERMS:
        return weights
    known, rarity = filter(corpus.frequencies("text", weights).get, weights), corpus.rarities("text", weights)
    best = sorted(known, key=lambda term: -weights[term] * rarity[term])[:MAX_TERMS]
    return {term: weights[term] for term in best}


def is_plain_word(text: str) -> bool:
    return text.isalpha() and text.islower()


def _is_defined(dotted: str, corpus: Corpus) -> bool:
    """A plain word may be a topic as well as a name. If source speaks of it, only a definition there counts."""
    definers = corpus.definers(_name(dotted, 1.0).text)
    if not definers or not is_plain_word(dotted) or _has_source(definers):
        return bool(definers)
    mentions = corpus.best(Terms("text", dict.fromkeys(terms(dotted), 1.0)), MAX_MENTIONING_FILES)
    return not _has_source(place.file for place in mentions)


def _has_source(files: Iterable[File]) -> bool:
    return any(file.facts.role == "source" for file in files)


def _asked_role(text: str) -> str:
    if len(text.split()) > MAX_ROLE_REQUEST_WORDS or len(text) > MAX_TITLE_CHARACTERS or ASKS_FOR_CODE.search(text):
        return "source"
    return next((role for role, asks in ROLE_REQUESTS.items() if asks.search(text)), "source")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _whole_name_first(title: Weights, text: str) -> dict[str, float]:
    whole = {term for word in re.findall(r"\w+", text) for term in terms(word)[:1]}
    return {term: 1.0 if term in whole else OTHER_SPELLING_WEIGHT for term in title}


def _name(dotted: str, weight: float) -> Name:
    *qualifiers, last = _QUALIFIER.split(dotted)
    return Name(last, qualifiers[-1] if qualifiers else "", weight)


def _names(text: str, title_length: int) -> list[Name]:
    found: dict[tuple[str, str], float] = {}
    for match in _NAME.finditer(text):
        parts = _QUALIFIER.split(match[0])
        start, end = match.span()
        is_marked = len(parts) > 1 or text[end : end + 1] in ("(", "`")
        for qualifier, part in zip(["", *parts], parts, strict=False):
            if len(part) < 2 or (part.lower() in STOP_WORDS and not is_marked):
                continue
            is_compound = "_" in part or _has_hump(part)
            sureness = 1.0 if is_compound or is_marked else 0.7 if part[0].isupper() and start else 0.0
            if sureness > (0 if start < title_length else 0.7):
                weight = sureness if start < title_length else 0.4
                key = (part, qualifier)
                found[key] = max(found.get(key, 0), weight) + (0.02 if key in found and found[key] < 0.6 else 0)
    best = sorted(found, key=lambda key: -found[key])[:MAX_NAMES]
    return [Name(*key, found[key]) for key in best]


def _has_hump(word: str) -> bool:
    return not word.isupper() and not word[1:].islower()


def _frames(text: str) -> list[Frame]:
    frames: dict[Frame, None] = {}
    for match in _PATH.finditer(text):
        place = _FRAME_PLACE.match(text, match.end())
        line, function = (int(place[1] or 0), place[2] or place[3] or "") if place else (0, "")
        path = match[0].replace("\\", "/").removeprefix("./")
        if line or "/" in path or path.count(".") == 1:
            frames[Frame(path, line, function)] = None
    placed = [frame for frame in frames if frame.line or "/" in frame.path]
    return [
        *placed[:MAX_FRAMES],
        *placed[MAX_FRAMES:][-MAX_FRAMES:],
        *islice((f for f in frames if f not in placed), 32),
    ]
