"""How much each of a query's terms counts, and which other terms stand for it."""

from vera.search.corpus import Corpus, Weights
from vera.search.vocabulary import doer_forms, related_terms

OTHER_SPELLING_WEIGHT = 0.35
POSITION_DECAY = 0.9
MIN_POSITION_WEIGHT = 0.4


def as_details(title: Weights, corpus: Corpus) -> dict[str, float]:
    """For telling functions apart. A sentence gives the particulars late, and a word that the repository has in names
    says more than one that it has only in comments."""
    weights = {}
    for position, (term, weight) in enumerate(title.items()):
        files, in_names, in_comments = (
            corpus.files.frequency(field, term) for field in ("text", "symbols", "comments")
        )
        weights[term] = weight * (0.8 + 0.4 * position / len(title)) * (1 + (in_names - in_comments) / (2 * files + 2))
    return weights


def as_topic(title: Weights, corpus: Corpus) -> dict[str, float]:
    """For telling files apart. A sentence names its subject early, and its rarest word is often the asker's own."""
    plain = {}
    for position, (term, weight) in enumerate(title.items()):
        earliness = max(MIN_POSITION_WEIGHT, POSITION_DECAY**position)
        plain[term] = weight * earliness * (corpus.files.rarity("text", term) + 0.3) ** -0.3
    others = {other: plain[term] * weight for term in plain for other, weight in _spellings(term, corpus).items()}
    return others | plain


def related_to(term: str, title: Weights, corpus: Corpus) -> dict[str, float]:
    """Its other spellings and its synonyms, where the repository has them and the title doesn't."""
    found = _spellings(term, corpus) | _no_rarer(term, related_terms(term), corpus)
    return {other: weight for other, weight in found.items() if other not in title}


def _spellings(term: str, corpus: Corpus) -> dict[str, float]:
    """What code writes instead: `auth` for "authentication", `parser` for "parsing"."""
    starts = (term[:length] for length in range(3, min(7, len(term))))
    shortened = {start: OTHER_SPELLING_WEIGHT for start in starts if corpus.files.frequency("symbols", start)}
    return shortened | _no_rarer(term, dict.fromkeys(doer_forms(term), OTHER_SPELLING_WEIGHT), corpus)


def _no_rarer(term: str, others: Weights, corpus: Corpus) -> dict[str, float]:
    """A term that stands for another must not count for more because it is rarer."""
    files = corpus.files
    return {
        other: weight * min(1, files.rarity("text", term) / files.rarity("text", other))
        for other, weight in others.items()
        if files.frequency("text", other)
    }
