"""How well a chunk's file matches the query."""

import math

import numpy as np

from vera.search.candidates import Candidates
from vera.search.corpus import shares_of_best
from vera.search.signals.registry import Values, file_signal
from vera.search.signals.words import text, vector
from vera.store.protocols import Terms


@file_signal
def good_chunks(candidates: Candidates) -> Values:
    """How many of the best chunks the file holds, each counted by how close it comes to the very best."""
    best = max(candidates.best_chunks.values(), default=1.0)
    masses = dict.fromkeys(candidates.files, 0.0)
    for (file, _), score in candidates.best_chunks.items():
        if file in masses:
            masses[file] += (score / best) ** 3
    return shares_of_best(np.log1p(list(masses.values())))


@file_signal
def file_text(candidates: Candidates) -> Values:
    return candidates.file_shares(Terms("text", candidates.query.topic))


@file_signal
def file_coverage(candidates: Candidates) -> Values:
    return candidates.file_shares(Terms("text", candidates.importance, is_flat=True))


@file_signal
def file_comments(candidates: Candidates) -> Values:
    query = candidates.query
    return candidates.file_shares(Terms("comments", query.terms if query.kind == "report" else query.topic))


@file_signal
def file_strings(candidates: Candidates) -> Values:
    query = candidates.query
    return candidates.file_shares(Terms("strings", query.terms if query.kind == "report" else query.topic))


@file_signal
def file_symbols(candidates: Candidates) -> Values:
    """Mostly for the query's first words, which name its subject."""
    telling = (term for term, share in candidates.importance.items() if share > 0.02)
    weights = {term: candidates.query.title[term] * 0.6**position for position, term in enumerate(telling)}
    return candidates.file_shares(Terms("symbols", weights))


@file_signal
def file_path(candidates: Candidates) -> Values:
    return candidates.file_shares(Terms("path", {**candidates.related_terms, **candidates.query.topic}))


@file_signal
def file_name(candidates: Candidates) -> Values:
    """The share of the name's words that the query holds, less the others, each by how few paths hold it."""
    matcher, corpus = candidates.matcher, candidates.corpus
    rarity = corpus.rarities(
        "path", {part for file in candidates.files for part in file.facts.name if not matcher[part]}
    )
    scale = 2 * math.log(corpus.count("path") + 1)
    names = (file.facts.name for file in candidates.files)
    return [matcher.match(name)[0] - sum(rarity.get(part, 0.0) for part in name) / scale for name in names]


@file_signal
def folder_in_query(candidates: Candidates) -> Values:
    return [candidates.matcher.match(file.facts.folder)[0] for file in candidates.files]


@file_signal
def good_tests(candidates: Candidates) -> Values:
    """Tests that match well have its name or its folder's in their paths. A report often reads like a test."""
    best: dict[str, float] = {}
    matching = candidates.best_by_file(file_text(candidates) + text(candidates)) / 2
    facts = [file.facts for file in candidates.files]
    for each, match in zip(facts, matching, strict=True):
        if each.role == "tests":
            best |= {part: max(best.get(part, 0.0), match) for part in each.name + each.folders}
    parts = [dict.fromkeys(each.name + each.folder) if each.role == "source" else {} for each in facts]
    return [sum(best.get(part, 0.0) for part in own) / max(1, len(own)) for own in parts]


@file_signal
def file_vector(candidates: Candidates) -> Values:
    """Of its nearest candidate."""
    return candidates.best_by_file(vector(candidates))
