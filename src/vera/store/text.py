"""Keyword search over the files, or the chunks, of one revision: those filed in tantivy, and the recent ones."""

import re
from collections.abc import Collection, Mapping, Sequence
from heapq import nlargest
from operator import itemgetter

from vera.store.filed import FiledDocuments
from vera.store.recent import RecentDocument, idf


class TextReader:
    """The statistics are those of the filed documents, which still count the old version of an edited file."""

    def __init__(self, filed: FiledDocuments, recent: Sequence[RecentDocument]) -> None:
        self.filed = filed
        self._recent = recent

    @property
    def document_count(self) -> int:
        return self.filed.count

    def document_frequency(self, field: str, term: str) -> int:
        """For weighting only: it may count documents of earlier revisions."""
        return self.filed.frequency(field, term) or sum(term in document[field] for document in self._recent)

    def search(
        self,
        field: str,
        weights: Mapping[str, float],
        limit: int,
        *,
        only_files: Collection[int] | None = None,
        except_files: Collection[int] = (),
        kinds: Collection[str] = (),
    ) -> dict[int, float]:
        """The BM25 scores of the best documents, by id and best first."""
        if not weights:
            return {}
        scores = self.filed.search(field, weights, limit, only_files, except_files, kinds)
        matching = [
            document
            for document in self._recent
            if (only_files is None or document.file in only_files)
            and document.file not in except_files
            and not document[field].keys().isdisjoint(weights.keys())
            and not (kinds and document["kinds"].keys().isdisjoint(kinds))
        ]
        if not matching:
            return scores
        count, mean_length = self.filed.statistics(field, weights)
        weights = {term: weight * idf(self.document_frequency(field, term), count) for term, weight in weights.items()}
        scores |= {document.id: document.score(field, weights, mean_length) for document in matching}
        return dict(nlargest(limit, scores.items(), key=itemgetter(1)))

    def having(self, field: str, terms: Collection[str]) -> list[int]:
        """The ids of all documents that hold every term."""
        if not terms:
            return []
        wanted = set(terms)
        return self.filed.having(field, terms) + [each.id for each in self._recent if each[field].keys() >= wanted]

    def matching(self, field: str, pattern: str) -> list[int]:
        """The ids of all documents with a term that the regex matches whole."""
        matches = re.compile(pattern).fullmatch
        recent = [document.id for document in self._recent if any(map(matches, document[field]))]
        return self.filed.matching(field, pattern) + recent
