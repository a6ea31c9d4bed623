"""Each service's wire format and each way it fails, against a loopback stand-in."""

import json
import re
import threading
import time
from email.utils import formatdate

import numpy as np
import pytest
from services import DIALECTS, HANG_UP, KEY, SILENCE, TRICKLE, Answer, StandIn

from vera.errors import VeraError
from vera.models.provider import Models
from vera.settings import load_settings

DOCUMENTS = ["a:1-2\nplain", "b:1-2\nthe favourite", "c:1-2\nother"]


@pytest.fixture
def service():
    with StandIn(groups=[{"retry", "backoff"}, {"colour"}]) as stand_in:
        yield stand_in


@pytest.fixture
def models(service, tmp_path):
    def make(*names, config="", **environ):
        (tmp_path / "config.toml").write_text(config)
        return Models(load_settings({"VERA_HOME": str(tmp_path), **service.environ(*names), **environ}))

    return make


def soon(seconds=30):
    return time.monotonic() + seconds


def rerank(models, documents=DOCUMENTS, packing=False, seconds=30, fresh=False, query="query"):
    return models.rerank(query, documents, packing=packing, deadline=soon(seconds), fresh=fresh)


def test_embeddings_are_unit_rows_in_the_order_asked(service, models):
    vectors = models("embedding").embedder(1).embed_documents(["retry it", "colour", "", "backoff \udc80", "colour"])
    assert vectors.dtype == np.float32
    assert vectors.argmax(axis=1).tolist() == [0, 1, 2, 0, 1]
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert service.embedded().count("colour") == 1
    assert service.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert service.requests[0].body["model"] == "my-embedding"


@pytest.mark.parametrize(
    ("environ", "query", "document"),
    [
        ({"EMBEDDING_MODEL_ID": "qwen/qwen3-embedding-8b"}, r"Instruct: .+\nQuery:q", "d"),
        ({"EMBEDDING_MODEL_ID": "nomic-ai/CodeRankEmbed"}, "Represent this query for searching relevant code: q", "d"),
        ({"EMBEDDING_MODEL_ID": "intfloat/e5-small-v2"}, "query: q", "passage: d"),
        ({"EMBEDDING_MODEL_ID": "base5-embed"}, "q", "d"),
        ({"EMBEDDING_MODEL_ID": "qwen3-embedding", "EMBEDDING_QUERY_PREFIX": "find: "}, "find: q", "d"),
    ],
)
def test_prefixes(service, models, environ, query, document):
    embedder = models("embedding", **environ).embedder(1)
    embedder.embed_queries(["q"], soon())
    embedder.embed_documents(["d"])
    assert re.fullmatch(query, service.embedded()[0])
    assert service.embedded()[1] == document


def test_batches_are_bounded_in_size_and_number(service, models):
    embedder = models("embedding", config="[embedding]\nbatch_size = 2\nconcurrency = 3").embedder(1)
    service.gate.clear()
    work = threading.Thread(target=embedder.embed_documents, args=[[f"text {n}" for n in range(19)]])
    work.start()
    service.wait_for(lambda: service.active >= 3)
    service.gate.set()
    work.join()
    assert service.most_active == 3
    assert sorted(len(body["input"]) for body in service.bodies("/embeddings")) == [1] + [2] * 9


def test_text_is_paid_for_once_even_across_a_failure_and_processes(service, models, tmp_path):
    config, texts = "[embedding]\nbatch_size = 1\nconcurrency = 1", ["retry", "colour", "backoff"]
    service.script = [None, Answer(status=402)]
    with pytest.raises(VeraError, match="Add credit"):
        models("embedding", config=config).embedder(1).embed_documents(texts)
    first = models("embedding", config=config).embedder(1).embed_documents(texts)
    again = models("embedding", config=config).embedder(1).embed_documents(texts)
    assert service.embedded() == ["retry", "colour", "colour", "backoff"]
    assert np.array_equal(first, again)
    [cache] = (tmp_path / "cache").rglob("*.db")
    assert b"colour" not in cache.read_bytes() and KEY.encode() not in cache.read_bytes()
    cache.write_bytes(b"damaged" * 1000)
    assert np.array_equal(first, models("embedding", config=config).embedder(1).embed_documents(texts))


def test_the_key_follows_what_shapes_stored_vectors(models):
    def key(**environ):
        return models("embedding", **environ).embedder(1).key

    assert key() == key(EMBEDDING_MODEL_API_KEY="other") == key(EMBEDDING_QUERY_PREFIX="q: ")
    assert len({key(), key(EMBEDDING_MODEL_ID="x/my-embedding"), key(EMBEDDING_DOCUMENT_PREFIX="d: ")}) == 3


def test_only_the_text_that_is_too_long_is_shortened(service, models):
    service.longest_text = 600
    vectors = models("embedding").embedder(1).embed_documents(["retry " * 300, "x " * 250 + "colour"])
    assert vectors.argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (400, {"error": {"message": "Requested 453357 tokens, max 300000 tokens per request"}}),
        (400, {"error": {"message": "Invalid 'input[1]': maximum input length is 8192 tokens."}}),
        (400, {"detail": "Request to model 'm' failed. The max allowed tokens per submitted batch is 120000."}),
        (422, {"message": "Input validation error: `inputs` must have less than 512 tokens. Given: 600", "code": 422}),
        (422, {"message": "batch size 64 > maximum allowed batch size 32", "code": 422}),
        (400, [{"error": {"code": 400, "message": "requests: at most 100 requests can be in one batch"}}]),
    ],
    ids=["openai batch", "openai text", "voyage", "tei text", "tei batch", "gemini"],
)
def test_each_service_is_understood_when_it_asks_for_less(service, models, status, body):
    service.script = [Answer(body, status)]
    assert models("embedding").embedder(1).embed_documents(["retry", "colour"]).argmax(axis=1).tolist() == [0, 1]
    assert [len(body["input"]) for body in service.bodies("/embeddings")] == [2, 1, 1]


def test_an_index_of_zero_may_be_left_out(service, models):
    service.script = [lambda reply: reply["data"][-1].pop("index")]
    assert models("embedding").embedder(1).embed_documents(["retry", "colour"]).argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ({"content": None, "refusal": "No."}, "answered with no text"),
        ({"content": None, "reasoning_content": 'So: ["first"]'}, "first"),
        ({"content": [{"type": "thinking", "thinking": []}, {"type": "text", "text": '["first"]'}]}, "first"),
    ],
)
def test_a_chat_reply_whose_content_is_no_string(service, models, message, expected):
    service.script = [Answer({"choices": [{"message": message}]})]
    queries, notice = models("completion").sub_queries("query", [], [], soon())
    assert expected in (notice or queries)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda reply: reply["data"].pop(), "1 results that are not one for each of 2"),
        (lambda reply: reply["data"][0].update(index=0), "not one for each"),
        (lambda reply: reply["data"][0]["embedding"].pop(), r"widths \[2, 3\]"),
        (lambda reply: [item["embedding"].pop() for item in reply["data"]], "2 numbers, and earlier of 3"),
        (lambda reply: reply["data"][0].update(embedding=[float("nan")] * 3), "finite"),
        (lambda reply: reply["data"][0].update(embedding=[1e300] * 3), "not numbers"),
        (lambda reply: reply["data"][0].update(embedding="AAAA"), "data.0.embedding"),
    ],
)
def test_bad_vectors_are_refused_and_never_kept(service, models, spoil, message):
    models("embedding").embedder(1).embed_documents(["earlier"])
    embedder = models("embedding").embedder(1)
    service.script = [spoil]
    with pytest.raises(VeraError, match=message):
        embedder.embed_documents(["retry", "colour"])
    assert embedder.embed_documents(["retry", "colour"]).argmax(axis=1).tolist() == [0, 1]


def test_an_endpoint_without_a_model_is_explained_once(models):
    configured = models("embedding", EMBEDDING_MODEL_ID="")
    assert configured.embedder(1) is None
    assert "EMBEDDING_MODEL_ID" in configured.take_notice()
    assert configured.take_notice() is None


@pytest.mark.parametrize("dialect", DIALECTS)
def test_rerank_dialects(service, models, dialect):
    service.dialect = dialect
    scores, notice = rerank(models("reranker"), [*DOCUMENTS, "d:1-9\n" + "x" * 3000 + "favourite"])
    assert notice is None
    assert scores[1] > scores[0] == scores[2] == scores[3]
    assert len(service.requests[0].body["documents"][3]) == 2000


def test_tei_is_recognised_once_and_sent_batches_that_it_takes(service, models):
    service.dialect, configured = "tei", models("reranker")
    for _ in range(2):
        assert rerank(configured, DOCUMENTS * 12) == ([0, 1, 0] * 12, None)
    assert [len(body.get("texts", ())) for body in service.bodies("/rerank")] == [0, 32, 4, 32, 4]


def test_a_pair_too_long_for_the_server_is_shortened_not_repeated(service, models):
    service.longest_text = 800
    scores, _ = rerank(models("reranker"), ["favourite" + "x" * 3000, "short"])
    assert scores == [0.875, 0.125]
    assert [len(body["documents"][0]) for body in service.bodies("/rerank")] == [2000, 1200, 720]


def test_which_reranker_serves_which_search(service, models):
    counts = [
        [models(*names).rerank_count(packing) for packing in (False, True)]
        for names in [(), ["reranker"], ["jev"], ["reranker", "jev"]]
    ]
    assert counts == [[0, 0], [20, 20], [0, 100], [20, 100]]
    idle = models(OPENROUTER_API_KEY=KEY, TYPESAFE_API_KEY=KEY)
    assert rerank(idle, packing=True) == (None, None)
    assert idle.sub_queries("query", [], [], soon()) == ([], None)


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (Answer({"error": {"message": f"Wrong key {KEY[:12]}..."}}, 401), "refused the key (401). Set RERANKER_MODEL_"),
        (Answer({"message": f"bad\n\x1b[31m{KEY}"}, 400), "answered 400 (bad [31m***)"),
        (Answer(b"x" * 150 + KEY.encode(), 404), "usually ends in /v1"),
        (Answer(status=307, headers={"Location": "/v1/moved/rerank"}), "answered 307"),
        (Answer(status=429, headers={"Retry-After": 600}), "answered 429"),
        (Answer(status=503, headers={"Retry-After": formatdate(time.time() + 7200, usegmt=True)}), "answered 503"),
        (Answer({"error": {"message": "Over quota", "code": "insufficient_quota"}}, 429), "Add credit"),
        (Answer(b"<html>Sign in</html>"), "Invalid JSON"),
        (Answer(b"[" * 100_000), "unusable reply"),
        (Answer({"error": {"message": f"upstream refused {KEY}"}}), "upstream refused ***"),
        (lambda reply: reply["results"].pop(), "2 results"),
        (lambda reply: reply["results"][0].update(index=-1), "not one for each"),
        (lambda reply: reply["results"][0].update(relevance_score=None), "relevance_score"),
    ],
)
def test_a_failure_that_retrying_cannot_mend_is_one_line_at_once(service, models, failure, message):
    service.always = failure
    scores, notice = rerank(models("reranker"))
    assert scores is None and len(service.requests) == 1
    assert message in notice and "local ranking" in notice
    assert notice.isprintable() and KEY[:8] not in notice


def test_passing_failures_are_retried_after_the_time_asked(service, models, caplog):
    caplog.set_level("INFO", "vera")
    service.script = [Answer(status=429, headers={"retry-after-ms": 800}), HANG_UP]
    assert rerank(models("reranker")) == ([0.125, 0.875, 0.125], None)
    assert service.requests[1].time - service.requests[0].time >= 0.8
    assert caplog.text.count("Retrying in") == 2 and KEY not in caplog.text


def test_after_an_outage_calls_do_not_wait_again(service, models):
    service.always, configured = Answer(status=500), models("reranker")
    assert rerank(configured) == rerank(configured)
    assert len(service.requests) == 3


@pytest.mark.parametrize("failure", [SILENCE, TRICKLE])
def test_the_deadline_ends_a_reply_that_never_would(service, models, failure):
    configured = models("reranker")
    rerank(configured)
    service.always = failure
    assert "did not answer in time" in rerank(configured, seconds=0.3)[1]


def test_a_local_server_is_not_reached_through_a_proxy(service, models, monkeypatch):
    with StandIn() as proxy:
        monkeypatch.setenv("http_proxy", proxy.root)
        monkeypatch.setenv("no_proxy", "")
        assert rerank(models("reranker"))[0] and not proxy.requests


def test_jev_judges_a_hundred_regions_and_splits_large_ones(service, models):
    documents = [f"f{n}:1-40\n" + "line of code\n" * 150 for n in range(98)]
    documents += ["long:1-9000\n" + "filler\n" * 20_000 + "favourite", "wide:1-1\n" + "数" * 15_000]
    scores, usage = rerank(models("jev"), documents, packing=True)
    assert scores == [0.125] * 98 + [0.875, 0.125]
    assert usage.startswith("Jev judged 100 regions, 0 from its cache")
    parts = [part for body in service.bodies("/systemone") for part in body["state"]["regions"].values()]
    assert any(part.startswith("long:1-9000\n") and part.endswith("favourite") for part in parts)


def test_jev_caches_answers_unless_fresh(service, models):
    first, usage = rerank(models("jev"), packing=True)
    assert usage == "Jev judged 3 regions, 0 from its cache (requests: 1; tokens: 1,200 in, 7 out)."
    again, usage = rerank(models("jev"), packing=True)
    assert again == first and "3 from its cache (requests: 0" in usage
    assert "0 from its cache" in rerank(models("jev"), packing=True, query="another")[1]
    service.favourite = "plain"
    assert rerank(models("jev"), packing=True, fresh=True)[0] == [0.875, 0.125, 0.125]
    assert len(service.requests) == 3


def test_jev_halves_a_request_that_overflows(service, models):
    service.longest_text = 400
    assert rerank(models("jev"), packing=True)[0] == [0.125, 0.875, 0.125]
    assert len(service.requests) > 2


@pytest.mark.parametrize(
    "spoil",
    [
        lambda reply: reply["answers"].pop("r1"),
        lambda reply: reply["answers"].update(r9=reply["answers"]["r1"]),
        lambda reply: reply["answers"]["r1"].update(noul=1.5),
        lambda reply: reply["answers"]["r1"].update(noul=True),
        lambda reply: reply["answers"]["r1"].update(type="score"),
    ],
)
def test_jev_answers_are_validated_and_bad_ones_not_kept(service, models, spoil):
    service.script = [spoil]
    scores, notice = rerank(models("jev"), packing=True)
    assert scores is None and "unusable reply" in notice
    assert "0 from its cache" in rerank(models("jev"), packing=True)[1]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ('["one", "two"]', ["one", "two"]),
        ('<think>["no"]</think>Sure [1]:\n```json\n{"queries": ["one", 2, "a[0]\\nb"]}\n```', ["one", "a[0] b"]),
        ("Here:\r\n1. `one`\r\n2) two\r\n- one", ["one", "two"]),
        ('["The Query", "a", "b", "c", "d", "e"]', ["a", "b", "c", "d"]),
        ("I cannot help.", []),
        (None, []),
    ],
)
def test_sub_queries(service, models, answer, expected):
    service.chat_answer = answer
    queries, notice = models("completion").sub_queries("the query", ["retry", "retry"], ['a "b".x'], soon())
    assert queries == expected and (notice is None) == bool(expected)
    sent = json.loads(service.bodies("/chat/completions")[0]["messages"][1]["content"])
    assert sent == {"question": "the query", "symbols": ["retry"], "paths": ['a "b".x']}
