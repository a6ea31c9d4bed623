"""How much each of a query's terms counts, and which other terms stand for it."""

from collections.abc import Mapping
from itertools import chain

from vera.search.corpus import Corpus, Weights
from vera.search.vocabulary import FILLER_TERMS, doer_forms, related_terms

OTHER_SPELLING_WEIGHT = 0.35
POSITION_DECAY = 0.9
MIN_POSITION_WEIGHT = 0.4


def as_details(title: Weights, corpus: Corpus) -> dict[str, float]:
    """For telling functions apart. A sentence gives the particulars late, and a word that the repository has in names
    says more than one that it has only in comments."""
    files, in_names, in_comments = (corpus.frequencies(field, title) for field in ("text", "symbols", "comments"))
    return {
        term: weight
        * (0.8 + 0.4 * at / len(title))
        * (1 + (in_names[term] - in_comments[term]) / (2 * files[term] + 2))
        for at, (term, weight) in enumerate(title.items())
    }


def as_topic(title: Weights, spellings: Mapping[str, Weights], corpus: Corpus) -> dict[str, float]:
    """For telling files apart. A sentence names its subject early, and its rarest word is often the asker's own."""
    rarity = corpus.rarities("text", title)
    plain = {
        term: weight * max(MIN_POSITION_WEIGHT, POSITION_DECAY**at) * (rarity[term] + 0.3) ** -0.3
        for at, (term, weight) in enumerate(title.items())
    }
    return {other: plain[term] * weight for term in plain for other, weight in spellings[term].items()} | plain


def spellings_of(title: Weights, corpus: Corpus) -> dict[str, dict[str, float]]:
    """What code writes for each term: `auth` for "authentication", `parser` for "parsing"."""
    starts = {term: [term[:length] for length in range(3, min(7, len(term)))] for term in title}
    in_names = corpus.frequencies("symbols", chain(title, *starts.values()))
    doers = _no_rarer({term: dict.fromkeys(doer_forms(term), OTHER_SPELLING_WEIGHT) for term in title}, corpus)
    return {
        term: dict.fromkeys(filter(in_names.get, starts[term]), OTHER_SPELLING_WEIGHT) | doers[term] for term in title
    }


def related_to(title: Weights, spellings: Mapping[str, Weights], corpus: Corpus) -> dict[str, dict[str, float]]:
    """Each term's other spellings and its synonyms, where the repository has them and the title doesn't."""
    synonyms = _no_rarer({term: related_terms(term) for term in title if term not in FILLER_TERMS}, corpus)
    return {
        term: {other: weight for other, weight in {**spellings[term], **others}.items() if other not in title}
        for term, others in synonyms.items()
    }


def _no_rarer(others: Mapping[str, Weights], corpus: Corpus) -> dict[str, dict[str, float]]:
    """A term that stands for another must not count for more because it is rarer."""
    rarity = corpus.rarities("text", asked := [*others, *chain(*others.values())])
    held = corpus.frequencies("text", asked)
    return {
        term: {other: weight * min(1, rarity[term] / rarity[other]) for other, weight in own.items() if held[other]}
        for term, own in others.items()
    }
