"""The real server process, over stdio, with the SDK's client."""

import json

import mcp_types as types
import pytest
from harness import Project
from mcp.shared.exceptions import MCPError


async def test_every_tool_answers_and_the_first_call_builds_the_index(shop):
    async with shop.server() as agent:
        assert "src/web.py: indexed" in await agent.call("explain_path", path="src/web.py")
        assert not (shop.root / ".vera").exists()
        found = await agent.call("search_code", query="remove expired sessions")
        assert found.startswith("```src/auth/session.py:20-23 method:SessionStore.purge\n    def purge(self, now):")
        assert "10:     store.purge(0)" in await agent.call("regex_search", pattern=r"\.purge\(")
        assert "8: POST /login -> login" in await agent.call("structural_search", kind="route_handlers")
        assert "store.purge(0)" in await agent.call("find_references", symbol="SessionStore.purge")
        assert "def create_session(self, user)" in await agent.call("get_overview", path="src/auth/session.py")
        assert (await agent.call("get_stats")).startswith("Index: 6 files")
    assert shop.git("status", "--porcelain") == ""


async def test_schemas_are_flat_small_and_read_only(project):
    async with project.server() as agent:
        tools = (await agent.client.list_tools()).tools
        assert [form in agent.client.instructions for form in ("dep:", "git URL", "catalog:")] == [True, True, False]
    listed = json.dumps([t.model_dump(by_alias=True, exclude_none=True) for t in tools], separators=(",", ":"))
    assert len(tools) == 7
    assert len(listed.encode()) <= 9000
    assert not [word for word in ("anyOf", "oneOf", "allOf", "$ref", "null") if word in listed]
    for tool in tools:
        assert tool.annotations.read_only_hint
        assert tool.output_schema is None
        assert "repo" in tool.input_schema["properties"]
        assert all(isinstance(each["type"], str) for each in tool.input_schema["properties"].values())


async def test_arguments_are_read_leniently_and_wrong_ones_get_a_remedy(shop):
    shop.write("app/[id].tsx", "export const purgeButton = 1;\n")
    async with shop.server() as agent:
        both = await agent.call("search_code", queries='["formatPrice","purge"]', limit="2", deep="false", lang=None)
        assert both.count("```") == 4 and "function:formatPrice" in both and "SessionStore.purge" in both
        assert "Matching lines: 1." in await agent.call("regex_search", pattern="purge", path="[id].tsx")
        assert "SESSION_TTL" in await agent.call("structural_search", kind="env", lang="PY")
        for tool, arguments, message in [
            ("search_code", {"query": " "}, "The query is empty"),
            ("search_code", {"querry": "x"}, "Did you mean 'query'?"),
            ("search_code", {"query": "x", "lang": "pyton"}, "Did you mean 'python'?"),
            ("search_code", {"query": "x", "limit": "many"}, "Give a whole number"),
            ("search_code", {"query": "x", "limit": 1001}, "1,000"),
            ("search_code", {"query": "x", "repo": "nowhere"}, "There is no folder 'nowhere'"),
            ("regex_search", {}, "pattern is missing"),
            ("regex_search", {"pattern": "foo(bar"}, "Invalid regex: missing )"),
            ("structural_search", {"kind": "definition", "query": "x"}, "Did you mean 'definitions'?"),
            ("search_code", {"query": "x", "wait_for_previus": True}, "Unknown argument 'wait_for_previus'"),
            ("search_code", {"query": "x", "since": "HEAD~3..HEAD"}, "since takes one revision, not the range"),
            ("get_overview", {"base": "main...HEAD"}, "Give its start, 'main'"),
        ]:
            text = await agent.error(tool, **arguments)
            assert message in text and "\n" not in text
        assert await agent.call("get_stats", wait_for_previous=True, task_progress="- [ ] look", toolCallId="call_1")
        with pytest.raises(MCPError, match="Did you mean 'get_stats'") as refusal:
            await agent.call("get_stat")
        assert refusal.value.code == types.INVALID_PARAMS


async def test_an_edit_made_just_before_a_call_is_in_its_answer(shop):
    async with shop.server() as agent:
        for round in range(8):
            shop.write(f"src/new{round % 3}/job.py", f"def nightly_job_{round}():\n    pass\n")
            assert f"function:nightly_job_{round}" in await agent.call("search_code", query=f"nightly_job_{round}")
        assert "Matching lines: 3." in await agent.call("regex_search", pattern="nightly_job")


async def test_two_repositories_are_searched_as_one(shop, tmp_path):
    mailer = Project(tmp_path / "mailer", tmp_path / "home").write("send.go", "package m\n\nfunc PurgeOutbox() {}\n")
    async with shop.server("--repo", shop.root, "--repo", mailer.root, cwd=tmp_path / "home") as agent:
        text = await agent.call("search_code", query="purge", repos=["shop", "mailer"])
        assert text.startswith(f"Repositories: shop = {shop.root}, mailer = {mailer.root}\n")
        assert "```shop/src/auth/session.py:" in text and "\nmailer/send.go:3-3 PurgeOutbox\n" in text
        assert (await agent.call("search_code", query="purge", repo="mailer")).startswith("```send.go:")
        assert "func PurgeOutbox()" in await agent.call("get_overview", path="mailer/send.go:3")
        assert (await agent.call("explain_path", path="mailer/send.go")).startswith("send.go: indexed")


async def test_an_optional_argument_sent_as_null_is_left_out_and_a_query_stays_text(shop):
    shop.write("none.js", "const nothing = null\n")
    nulls = {"path": ["null"], "lang": "null", "repo": "null", "limit": "null", "repos": '["null"]', "since": "null"}
    async with shop.server() as agent:
        for tool, needed, optional in [
            ("search_code", {"queries": ["purge"]}, {"query": "null", "like": "null", "deep": "null"}),
            ("structural_search", {"kind": "routes"}, {"query": "null", "scope": ["null"]}),
            ("find_references", {}, {"symbol": "null"}),
        ]:
            assert await agent.call(tool, **needed, **optional, **nulls) == await agent.call(tool, **needed)
        assert "none.js" in await agent.call("regex_search", pattern="null", **nulls)
        assert "none.js" in await agent.call("search_code", query="null", **nulls)
