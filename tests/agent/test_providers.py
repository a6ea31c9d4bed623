"""Each vendor's API, against stand-ins that refuse what the vendors do."""

import json

import pytest
from agent.calls import read, run, write
from pydantic_ai.messages import ModelMessagesTypeAdapter

from benchmarks.agent.scripted import Say
from vera.agent.endpoints import Endpoints
from vera.settings import load_settings
from vera.settings.agent import AgentSettings, NamedModel


def use(work, provider, model_id):
    chosen = f'provider = "{provider}"' if provider else ""
    work.configure(f'[models.it]\n{chosen}\nmodel_id = "{model_id}"\nbase_url = "{work.model.url}"')
    return ["--model", "it"]


@pytest.mark.parametrize(
    "provider, model_id, route",
    [
        ("", "gpt-5.6", "/v1/responses"),
        ("openai", "gpt-6-sol", "/v1/responses"),
        ("openai-responses", "gpt-5.4", "/v1/responses"),
        ("", "gemini-3-pro-preview", "/v1/chat/completions"),
        ("anthropic", "claude-sonnet-4-6", "/v1/messages"),
        ("google", "gemini-3-pro-preview", "/v1beta/models/gemini-3-pro-preview:streamGenerateContent"),
        ("openrouter", "google/gemini-3-pro-preview", "/v1/chat/completions"),
    ],
)
def test_a_reply_goes_back_as_it_came_also_from_the_disk(work, model, provider, model_id, route):
    thoughtful = Say("Looking.", [read("README.md"), read("src/price.ts")], reasoning="Two files.")
    outcome = work.turn(thoughtful, "First.", options=use(work, provider, model_id))
    assert outcome["answer"] == "First." and "formatPrice" in str(model.requests[1])
    assert model.requests[0]["path"].startswith(route)

    copy = work.folder(f"copy-{outcome['conversation']}")  # which no host has in its memory
    copy.mkdir()
    saved = (work.folder(outcome["conversation"]) / "conversation.jsonl").read_text()
    (copy / "conversation.jsonl").write_text(saved.replace(outcome["conversation"], copy.name))
    assert work.json("chat", "--resume", copy.name, "--print", "More.")["answer"] == "Done." and not model.refused

    stored = [
        record["message"] for record in work.records(copy.name) if "message" in record and record["type"] != "end"
    ]
    messages = ModelMessagesTypeAdapter.validate_json(json.dumps(stored))
    assert [message.kind[:3] for message in messages] == ["req", "res", "req", "req", "res", "req", "res"]
    if provider == "anthropic":
        assert [part.part_kind for part in messages[1].parts] == ["thinking", "text", "tool-call"] * 2
    assert route != "/v1/responses" or model.requests[0]["store"] is False


def test_a_vendors_address_chooses_its_api_and_only_it_gets_the_vendors_key(tmp_path):
    def endpoint(model):
        environ = {"VERA_HOME": str(tmp_path), "GEMINI_API_KEY": "google's", "OPENROUTER_API_KEY": "router's"}
        found = Endpoints(AgentSettings(models={"it": model}), load_settings(environ), environ).get()
        return found.provider, found.api_key, found.is_at_vendor

    assert endpoint(NamedModel("x", "google")) == ("google", "google's", True)
    assert endpoint(NamedModel("x", "openrouter", "http://localhost:1/v1")) == ("openrouter", "", False)
    assert endpoint(NamedModel("x", base_url="https://openrouter.ai/api/v1")) == ("openrouter", "", True)


def test_claude_gets_its_own_limit_and_is_cached(work, model):
    work.turn(options=use(work, "anthropic", "claude-sonnet-4-6"))
    assert model.requests[0]["max_tokens"] >= 64_000 and "cache_control" in model.requests[0]["system"][-1]
    work.turn(options=use(work, "openrouter", "anthropic/claude-sonnet-4.6"))
    assert all("cache_control" in message["content"][-1] for message in model.requests[0]["messages"])


@pytest.mark.parametrize(
    "provider, reply, words",
    [
        ("anthropic", Say("No.", [write("x")], "refusal"), "refused to answer (refusal)"),
        ("google", Say("No.", [write("x")], "safety"), "refused to answer (SAFETY)"),
        ("openai", Say("Half an", [write("x")], "content_filter"), "refused to answer (content_filter)"),
        ("openai", Say(refusal="I can't help."), "refused to answer (I can't help.)"),
        ("openai", Say(), "sent an empty reply"),
        ("openai", Say(raw="data: [1,2]\n\n"), "not in the format of openai"),
    ],
)
def test_a_reply_that_is_no_answer_is_said_plainly_and_runs_nothing(work, model, provider, reply, words):
    model.will(reply)
    assert words in work.error("chat", "--print", "Do it.", *use(work, provider, "scripted"))
    assert len(model.requests) == 1 and not (work.root / "x").exists()
    assert work.turn(options=["--resume"])["answer"] == "Done."
    assert ("was not run" in str(model.requests[0])) == bool(reply.calls)


def test_a_whole_stream_needs_no_finish_reason(work, model):
    steps = [
        Say(calls=[run("echo hi")], finish=None, ends_properly=True),
        Say("Whole.", finish=None, ends_properly=True),
    ]
    assert work.turn(*steps)["answer"] == "Whole." and model.results() == ["hi"]


def test_a_conversation_moves_between_providers(work, model):
    work.configure(
        f'[models.claude]\nprovider = "anthropic"\nmodel_id = "scripted-2"\nbase_url = "{model.url}"\n'
        'api_key_env = "CLAUDE_KEY"\n[limits]\nretries = 1'
    )
    work.env["CLAUDE_KEY"] = "key-for-claude"
    repeated = Say("\ud83d", [read("README.md"), ("read_file", "{")], reasoning="Let me look.", call_id="same")
    work.turn(repeated)
    assert model.requests[1]["messages"][2]["reasoning_content"] == "Let me look.\n\nLet me look."

    steps = [Say("Lost", finish=None), Say("Reading.", [read("src/price.ts")]), "It formats."]
    assert work.turn(*steps, options=["--resume", "--model", "claude"])["answer"] == "It formats."
    request = model.requests[-1]
    assert request["path"].startswith("/v1/messages") and "key-for-claude" in str(request["headers"])
    blocks = [block for message in request["messages"] for block in message["content"]]
    calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
    assert len(set(calls)) == 3 and calls == [
        block["tool_use_id"] for block in blocks if block["type"] == "tool_result"
    ]
    assert "formatPrice" in str(blocks[-1]) and "Let me look" not in str(request)
    assert work.KEY not in str(request)
