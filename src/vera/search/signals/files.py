"""How well a chunk's file matches the query."""

import math

import numpy as np

from vera.search.candidates import Candidates
from vera.search.corpus import Column, Matches, Place, shares_of_best
from vera.search.signals.priors import other_role
from vera.search.signals.registry import Values, file_signal
from vera.search.vocabulary import joined_terms


@file_signal
def best_chunk(candidates: Candidates) -> Values:
    best = {place.file: score for place, score in reversed(candidates.best_chunks.items())}
    return shares_of_best([best.get(file, 0.0) for file in candidates.files])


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
    return _shares(candidates, candidates.file_matches("text"))


@file_signal
def file_title(candidates: Candidates) -> Values:
    return _shares(candidates, candidates.corpus.files.search("text", candidates.query.title))


@file_signal
def file_comments(candidates: Candidates) -> Values:
    return _shares(candidates, candidates.file_matches("comments"))


@file_signal
def file_strings(candidates: Candidates) -> Values:
    return _shares(candidates, candidates.file_matches("strings"))


@file_signal
def file_symbols(candidates: Candidates) -> Values:
    """Mostly for the query's first words, which name its subject."""
    telling = (term for term, share in candidates.importance.items() if share > 0.02)
    weights = {term: candidates.query.title[term] * 0.6**position for position, term in enumerate(telling)}
    return _shares(candidates, candidates.corpus.files.search("symbols", weights))


@file_signal
def file_phrases(candidates: Candidates) -> Values:
    """Neighbouring words of the query that are the name of one of its symbols."""
    joined = dict.fromkeys(joined_terms(candidates.query.words), 1.0)
    return _shares(candidates, candidates.corpus.files.search("symbols", joined))


@file_signal
def file_name_in_query(candidates: Candidates) -> Values:
    """The share of the name's words that the query holds. A word that is in most files counts for less."""
    matcher, rarity = candidates.matcher, candidates.corpus.files.rarity
    worth = {term: min(1.0, rarity("text", term) / 1.2 + 0.15) for term in candidates.query.title}
    return [
        sum(max(sure * worth[term] for term, sure in found.items()) for part in name if (found := matcher[part]))
        / max(1, len(name))
        for name in (file.facts.name for file in candidates.files)
    ]


@file_signal
def file_name_beyond_query(candidates: Candidates) -> Values:
    """The name's words that the query lacks, each by how few paths hold it."""
    matcher, files = candidates.matcher, candidates.corpus.files
    scale = math.log(files.count + 1)
    parts = {part for file in candidates.files for part in file.facts.name}
    costs = {part: 0.0 if matcher[part] else files.rarity("path", part) / scale for part in parts}
    return [sum(map(costs.__getitem__, file.facts.name)) for file in candidates.files]


@file_signal
def folder_in_query(candidates: Candidates) -> Values:
    return [candidates.matcher.match(file.facts.folder)[0] for file in candidates.files]


@file_signal
def query_in_path(candidates: Candidates) -> Values:
    return shares_of_best(
        [candidates.share_of_query(file.facts.name + file.facts.folders) for file in candidates.files]
    )


@file_signal
def related_path(candidates: Candidates) -> Values:
    return _shares(candidates, candidates.corpus.files.search("path", candidates.related_terms))


@file_signal
def imported_by_best(candidates: Candidates) -> Values:
    """One of the three most promising files imports it."""
    files, found = candidates.files, np.zeros(len(candidates.files))
    for position, row in enumerate(np.argsort(-_promise(candidates), kind="stable")[:3], 1):
        best = files[row]
        imported = best.view.snapshot.imported_words(best.entry)
        found += np.array([file is not best and file.facts.stem in imported for file in files]) / position
    return found


@file_signal
def good_folder(candidates: Candidates) -> Values:
    """How promising the files of its folder are, together."""
    totals = {file.entry.folder: 0.0 for file in candidates.files}
    for file, promise in zip(candidates.files, _promise(candidates), strict=True):
        totals[file.entry.folder] += (file.facts.role == candidates.query.role) * math.exp(promise / 3)
    return shares_of_best([totals[file.entry.folder] for file in candidates.files])


@file_signal
def good_tests(candidates: Candidates) -> Values:
    """Tests that match well have its name or its folder's in their paths. A report often reads like a test."""
    best: dict[str, float] = {}
    matching = candidates.best_by_file(file_text(candidates) + best_chunk(candidates)) / 2
    facts = [file.facts for file in candidates.files]
    for each, match in zip(facts, matching, strict=True):
        if each.role == "tests":
            best |= {part: max(best.get(part, 0.0), match) for part in each.name + each.folders}
    parts = [dict.fromkeys(each.name + each.folder) if each.role == "source" else {} for each in facts]
    return [sum(best.get(part, 0.0) for part in own) / max(1, len(own)) for own in parts]


@file_signal
def file_vector(candidates: Candidates) -> Values:
    """Of its nearest chunk."""
    if not (similarity := candidates.similarity):
        return [0.0] * len(candidates.files)
    cosines = similarity.chunks.within(candidates.files)
    return similarity.standardised(np.array([max(cosines[file]) for file in candidates.files])) / 4


@file_signal
def path_vector(candidates: Candidates) -> Values:
    if not (similarity := candidates.similarity):
        return [0.0] * len(candidates.files)
    return similarity.standardised(similarity.files.at([Place(file, 0) for file in candidates.files])) / 4


def _shares(candidates: Candidates, matches: Matches) -> Column:
    return shares_of_best(matches.at([Place(file, 0) for file in candidates.files]))


def _promise(candidates: Candidates) -> Column:
    """A rough score of each file, for the signals that follow the best ones."""
    parts = {good_chunks: 3, file_text: 3, file_name_in_query: 2, query_in_path: 1, other_role: -4}
    return candidates.best_by_file(np.sum([weight * part(candidates) for part, weight in parts.items()], axis=0))
