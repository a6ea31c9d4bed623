"""`search_code`: rank for each query, take turns between the rankings, and cut a page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from vera.arguments import SearchArguments
from vera.deadline import Deadline
from vera.errors import VeraError
from vera.lookup.order import in_turns
from vera.lookup.pages import generated_among
from vera.records import SYMBOL_KINDS, Page, SearchHit
from vera.search import second_opinion
from vera.search.corpus import Corpus, File
from vera.search.deep import followed
from vera.search.hits import HitMaker, without_overlap
from vera.search.like import read_origin
from vera.search.query import Query, read_query
from vera.search.ranking import Ranked, rank, uses_vectors
from vera.search.reader import QueryReader
from vera.search.shortlist import WEIGHED_HITS, Shortlist, shortlist
from vera.store.protocols import Terms
from vera.store.view import View

if TYPE_CHECKING:
    from vera.models.embedder import Embedder
    from vera.models.provider import Models

FOLLOWED_HITS = 4
# So many of the first round's hits stay ahead of what `deep` adds.
LEADING_HITS = 2
MATCHES_TRIED_FOR_GENERATED = 5


class Found(NamedTuple):
    page: Page[SearchHit]  # its `total` is exact on the last page; before it, it only says that one more hit follows
    shortlist: Shortlist | None  # what the text shows instead, unless a size was asked for


def search(
    views: Sequence[View],
    arguments: SearchArguments,
    models: "Models",
    embedder: "Embedder | None",
    deadline: Deadline,
    *,
    rescore: bool,
) -> Found:
    if arguments.method == "dense" and embedder is None:
        raise VeraError("--method dense needs a model, and none is loaded.", "Run `vera doctor`, or leave it out.")
    call = _Call(views, arguments, models, embedder, deadline, rescore)
    ranking = deadline.checked(call.ranking())
    if arguments.compact:
        ranking = map(call.hits.signature, ranking)
    ranking = without_overlap(ranking)
    skipped = sum(1 for _ in islice(ranking, arguments.offset))
    short, passages = None, []
    if arguments.max_lines:
        page, has_more = call.hits.packed(ranking, arguments.max_lines)
    else:
        wanted = WEIGHED_HITS * (len(call.queries) or 1) if arguments.wants_short_answer else arguments.limit
        best = list(islice(ranking, wanted + 1))
        page, has_more = best[: arguments.limit], len(best) > arguments.limit
    call.corpus.expect({ranked.file for ranked in (best if arguments.wants_short_answer else page)}, texts=True)
    if arguments.wants_short_answer:
        short = shortlist(call.hits, call.queries, best, arguments)
    else:
        to_passage = call.hits.signature_passage if arguments.compact else call.hits.passage
        passages = [to_passage(ranked, arguments.explain) for ranked in deadline.checked(page)]
    if not has_more and deadline.has_passed():
        call.notices.append("The search ran out of time, so there may be more hits. Narrow it with path or lang.")
    hits = [call.hits.hit(ranked, arguments.explain) for ranked in deadline.checked(page)]
    total, notices = skipped + len(hits) + has_more, list(dict.fromkeys(call.notices))
    generated = call.generated_files(len(short.bodies if short else passages) or 1)
    return Found(Page(hits, arguments.offset, total, notices, generated, passages=passages), short)


class _Call:
    def __init__(
        self,
        views: Sequence[View],
        arguments: SearchArguments,
        models: "Models",
        embedder: "Embedder | None",
        deadline: Deadline,
        rescore: bool,
    ) -> None:
        kinds = sorted(filter(arguments.wants_kind, SYMBOL_KINDS)) if arguments.symbol_type else ()
        self.corpus = Corpus(views, kinds)
        self.hits = HitMaker(self.corpus)
        self._reader = QueryReader(self.corpus, arguments.intent, embedder, deadline)
        self.notices = self._reader.notices
        self._arguments, self._models, self._deadline = arguments, models, deadline
        self._rescore, self._packing = rescore and models.has_rescorer, bool(arguments.max_lines)
        self.queries = list(map(self._reader.read, arguments.queries))

    def ranking(self) -> Iterator[Ranked]:
        arguments = self._arguments
        origin = read_origin(arguments.like, arguments.intent, self.corpus) if arguments.like else None
        queries = [origin.query, *self.queries] if origin else self.queries
        rankings = zip(queries, self._rankings(queries), strict=True)
        ranking = in_turns([self._reranked(query, self._rescored(query, ranking)) for query, ranking in rankings])
        if arguments.deep:
            ranking = self._deepened(queries[0], without_overlap(ranking), len(queries))
        if origin:
            return (r for r in ranking if r.file is not origin.file or r.end < origin.start or r.start > origin.end)
        return ranking

    def generated_files(self, shown: int) -> list[str]:
        """Those that were left out and would have had one of so many bodies."""
        views, kinds = self.corpus.views, self.corpus.kinds
        if all(view.filter.include_generated or not view.snapshot.generated_count for view in views):
            return []
        corpus = Corpus([replace(view, filter=view.with_generated) for view in views], kinds)
        files: set[File] = set()
        for query in self.queries:
            best = corpus.best(Terms("body", query.terms), max(shown, MATCHES_TRIED_FOR_GENERATED))
            if any(place.file.entry.generated for place in best):
                ranking = rank(corpus, query, None, self._deadline, keywords=True, packing=False)
                files.update(ranked.file for ranked in islice(ranking, -(-shown // len(self.queries))))
        return generated_among((views[file.repository], file.entry) for file in files)

    def _rankings(self, queries: Sequence[Query]) -> list[Iterator[Ranked]]:
        is_dense = self._arguments.method == "dense"
        texts = [query.text for query in queries if is_dense or uses_vectors(query.kind)]
        nearness = self._reader.nearness(texts, is_dense)
        rankings = []
        for query in queries:
            near = nearness.get(query.text)
            keywords = not (is_dense and near)
            if self._arguments.method == "bm25":
                query = replace(query, related={})
            found = rank(self.corpus, query, near, self._deadline, keywords=keywords, packing=self._packing)
            rankings.append(without_overlap(found))
        return rankings

    def _rescored(self, query: Query, ranking: Iterator[Ranked]) -> Iterator[Ranked]:
        if not self._rescore or query.kind in ("name", "like"):
            return ranking
        head = list(islice(ranking, second_opinion.RESCORED_HITS))
        if second_opinion.is_in_doubt(head):
            self._deadline.check()
            self.corpus.expect({ranked.file for ranked in head}, texts=True)
            scores, notice = self._models.rescore(query.text, map(second_opinion.as_words, head), self._deadline.at)
            self.notices += filter(None, [notice])
            if scores:
                head = [ranked._replace(cosine=cosine) for ranked, cosine in zip(head, scores, strict=True)]
                head = second_opinion.fused(head, scores, "second_stage")
        return chain(head, ranking)

    def _reranked(self, query: Query, ranking: Iterator[Ranked]) -> Iterator[Ranked]:
        """A name's definition needs no second opinion."""
        head = list(islice(ranking, self._models.rerank_count(self._packing)))
        if not head or head[0].signals.get("definition_first"):
            return chain(head, ranking)
        arguments = self._arguments
        scores, notice = self._models.rerank(
            f"{query.text}\nGoal: {arguments.intent}" if arguments.intent else query.text,
            list(map(second_opinion.as_code, head)),
            packing=self._packing,
            deadline=self._deadline.at,
            fresh=arguments.fresh,
        )
        self.notices += filter(None, [notice])
        if scores:
            head = second_opinion.fused(head, scores, "reranker")
        return chain(head, ranking)

    def _deepened(self, query: Query, ranking: Iterator[Ranked], query_count: int) -> Iterator[Ranked]:
        top = list(islice(ranking, max(FOLLOWED_HITS, query_count)))
        symbols = list(dict.fromkeys(ranked.symbol.qualified_name for ranked in top if ranked.symbol))
        paths = list(dict.fromkeys(ranked.file.path for ranked in top))
        texts, notice = self._models.sub_queries(query.text, symbols, paths, self._deadline.at)
        self.notices += filter(None, [notice])
        further = self._rankings([read_query(text, self._arguments.intent, self.corpus) for text in texts])
        leading = max(LEADING_HITS, query_count)
        second_round = in_turns([followed(self.corpus, top), *further])
        return chain(top[:leading], in_turns([second_round, chain(top[leading:], ranking)]))
