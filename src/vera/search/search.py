"""`search_code`: rank for each query, take turns between the rankings, and cut a page."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from vera.arguments import SearchArguments
from vera.errors import VeraError
from vera.records import SYMBOL_KINDS, Page, SearchHit
from vera.search.corpus import Corpus
from vera.search.hits import HitMaker, without_overlap
from vera.search.query import Query, read_query
from vera.search.ranking import Ranked, rank, uses_vectors
from vera.store.view import View

if TYPE_CHECKING:
    from vera.models.embedder import Embedder
    from vera.models.provider import Models
    from vera.search.meaning import Meaning

FOLLOWED_HITS = 4
# So many of the first round's hits stay ahead of what `deep` adds.
LEADING_HITS = 2


def search(
    views: Sequence[View], arguments: SearchArguments, models: "Models", embedder: "Embedder | None", deadline: float
) -> Page[SearchHit]:
    """The page's `total` is exact on the last page; before it, it only says that one more hit follows."""
    if arguments.method == "dense" and embedder is None:
        raise VeraError("--method dense needs a model, and none is loaded.", "Run `vera doctor`, or leave it out.")
    call = _Call(views, arguments, models, embedder, deadline)
    ranking = call.ranking()
    if arguments.compact:
        ranking = map(call.hits.signature, ranking)
    ranking = without_overlap(ranking)
    skipped = sum(1 for _ in islice(ranking, arguments.offset))
    if arguments.max_lines:
        page, has_more = call.hits.packed(ranking, arguments.max_lines)
    else:
        page = list(islice(ranking, arguments.limit))
        has_more = next(ranking, None) is not None
    if not has_more and time.monotonic() > deadline:
        call.notices.append("The search ran out of time, so there may be more hits. Narrow it with path or lang.")
    hits = [call.hits.hit(ranked, arguments.explain) for ranked in page]
    return Page(hits, arguments.offset, skipped + len(hits) + has_more, list(dict.fromkeys(call.notices)))


class _Call:
    def __init__(
        self,
        views: Sequence[View],
        arguments: SearchArguments,
        models: "Models",
        embedder: "Embedder | None",
        deadline: float,
    ) -> None:
        kinds = sorted(filter(arguments.wants_kind, SYMBOL_KINDS)) if arguments.symbol_type else ()
        self.corpus = Corpus(views, kinds)
        self.hits = HitMaker(self.corpus)
        self.notices: list[str] = []
        self._arguments, self._models, self._deadline = arguments, models, deadline
        self._embedder = None if arguments.method == "bm25" else embedder
        self._packing = bool(arguments.max_lines)

    def ranking(self) -> Iterator[Ranked]:
        arguments = self._arguments
        queries = [read_query(text, arguments.intent, self.corpus) for text in arguments.queries]
        if arguments.like:
            from vera.search.like import read_origin

            origin = read_origin(arguments.like, arguments.intent, self.corpus)
            queries.insert(0, origin.query)
        ranking = _in_turns([self._reranked(*pair) for pair in zip(queries, self._rankings(queries), strict=True)])
        if arguments.deep:
            ranking = self._deepened(queries[0], without_overlap(ranking), len(queries))
        if arguments.like:
            return (r for r in ranking if r.file != origin.file or r.end < origin.start or r.start > origin.end)
        return ranking

    def _rankings(self, queries: Sequence[Query]) -> list[Iterator[Ranked]]:
        is_dense = self._arguments.method == "dense"
        meanings = self._meanings([query.text for query in queries if is_dense or uses_vectors(query.kind)], is_dense)
        rankings = []
        for query in queries:
            meaning = meanings.get(query.text)
            keywords = not (is_dense and meaning)
            found = rank(self.corpus, query, meaning, keywords=keywords, packing=self._packing, deadline=self._deadline)
            rankings.append(without_overlap(found))
        return rankings

    def _meanings(self, texts: Sequence[str], exhaustive: bool) -> dict[str, "Meaning"]:
        if self._embedder is None or not texts:
            return {}
        from vera.search.meaning import Meaning

        try:
            vectors = self._embedder.embed_queries(texts, self._deadline)
        except VeraError as error:
            self.notices.append(f"Searched by keywords only. {error}")
            self._embedder = None
            return {}
        meanings = (Meaning(self.corpus, self._embedder.key, vector, exhaustive) for vector in vectors)
        return {text: meaning for text, meaning in zip(texts, meanings, strict=True) if meaning.is_usable}

    def _reranked(self, query: Query, ranking: Iterator[Ranked]) -> Iterator[Ranked]:
        """A name's definition needs no second opinion."""
        head = list(islice(ranking, self._models.rerank_count(self._packing)))
        if not head or (query.kind == "name" and head[0].signals.get("definition_first")):
            return chain(head, ranking)
        arguments = self._arguments
        scores, notice = self._models.rerank(
            f"{query.text}\nGoal: {arguments.intent}" if arguments.intent else query.text,
            [self.hits.document(ranked) for ranked in head],
            packing=self._packing,
            deadline=self._deadline,
            fresh=arguments.fresh,
        )
        self.notices += filter(None, [notice])
        if scores:
            head = [r._replace(score=s, signals={"reranker": s}) for r, s in zip(head, scores, strict=True)]
            head.sort(key=lambda ranked: -ranked.score)
        return chain(head, ranking)

    def _deepened(self, query: Query, ranking: Iterator[Ranked], query_count: int) -> Iterator[Ranked]:
        from vera.search.deep import followed

        top = list(islice(ranking, max(FOLLOWED_HITS, query_count)))
        symbols = list(dict.fromkeys(ranked.symbol.qualified_name for ranked in top if ranked.symbol))
        paths = list(dict.fromkeys(self.corpus.file(ranked.file).path for ranked in top))
        texts, notice = self._models.sub_queries(query.text, symbols, paths, self._deadline)
        self.notices += filter(None, [notice])
        further = self._rankings([read_query(text, self._arguments.intent, self.corpus) for text in texts])
        leading = max(LEADING_HITS, query_count)
        second_round = _in_turns([followed(self.corpus, top), *further])
        return chain(top[:leading], _in_turns([second_round, chain(top[leading:], ranking)]))


def _in_turns(rankings: Sequence[Iterable[Ranked]]) -> Iterator[Ranked]:
    """The best of each ranking, then the second of each, and so on."""
    active = [iter(ranking) for ranking in rankings]
    while active:
        for ranking in list(active):
            if (ranked := next(ranking, None)) is None:
                active.remove(ranking)
            else:
                yield ranked
