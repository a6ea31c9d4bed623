"""Publishing to a real OpenSearch, and the tools on what is published. `make test-catalog` runs these."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from harness import Project
from store.cluster import count, publish, request
from tiny_model import build_tiny_model

from vera import Vera, VeraError

CALLS = [
    ("search_code", "where are expired sessions removed", {}),
    ("search_code", "", {"like": "src/auth/session.py:21"}),
    ("search_code", "session", {"path": "tests"}),
    ("regex_search", r"def \w+_session|TTL", {}),
    ("find_references", "SessionStore.purge", {"depth": 3}),
    ("find_references", "login", {"callees": True}),
    ("structural_search", "definitions", {"query": "expiry_cutoff"}),
    ("structural_search", "implementations", {"query": "SessionStore"}),
    ("structural_search", "pattern", {"query": "store.purge($$$)"}),
    *(("structural_search", kind, {}) for kind in ("route_handlers", "env_reads", "sql_queries", "unused")),
]


@pytest.fixture
def nowhere(tmp_path, catalog):
    """A reader with no checkout."""
    (tmp_path / "nowhere").mkdir()
    with Vera(tmp_path / "nowhere") as vera:
        yield vera


def lines(vera, pattern, repo="catalog:shop"):
    return [(hit.repo, hit.file_path, hit.content) for hit in vera.regex_search(pattern, repo=repo, context=0).hits]


def test_the_tools_answer_as_they_do_in_a_checkout(catalog, shop, tmp_path, monkeypatch):
    build_tiny_model(tmp_path / "model", [["expired", "purge"], ["session", "sessions"], ["price"]])
    monkeypatch.setenv("VERA_MODEL", str(tmp_path / "model"))
    publish(shop)
    shop.write("src/web.py", (shop.root / "src/web.py").read_text() + "\n\ndef logout(store):\n    store.count()\n")
    publish(shop.write("pnpm-lock.yaml", "").write("package.json", '{"scripts": {"test": "vitest"}}').commit())
    with Vera(shop.root) as vera:
        for tool, first, arguments in CALLS:
            local, published = (getattr(vera, tool)(first, repo=repo, **arguments) for repo in ("", "catalog:Shop"))
            if tool == "search_code":  # the engines' statistics differ a little
                assert replace(published.hits[0], score=0) == replace(local.hits[0], score=0), first
            else:
                assert published.data == local.data and local.data, (tool, first)
        for path in ("", "src/auth/session.py"):
            local, published = (vera.get_overview(path, repo=repo).data | {"root": ""} for repo in ("", "catalog:shop"))
            assert local == published


def test_a_trace_is_that_of_a_checkout(catalog, shop, nowhere):
    publish(shop)
    asked = {"queries": ["login route", "expiry cutoff"], "trace": True}
    steps = nowhere.search_code(**asked, repo="catalog:shop").data["steps"]
    assert [(each["symbol_name"], each["parent"]) for each in steps[:3]] == [
        ("login", None),
        ("purge", 0),
        ("expiry_cutoff", 1),
    ]


def test_tokens_are_masked_in_all_that_is_published_and_skipped_files_are_named(catalog, shop, nowhere):
    token = "ghp_" + "a1b2" * 9
    shop.write("client.py", f'def connect():\n    return "{token}", "mysql://ada:hunter22@db"\n'.encode("utf-16"))
    publish(shop.write("dump.sql", "--\n" * 6_000_000).commit())
    assert lines(nowhere, "mysql") == [(None, "client.py", f'    return "ghp_{"*" * 36}", "mysql://ada:********@db"')]
    assert not nowhere.search_code("hunter22", repo="catalog:shop").hits
    assert "dump.sql (too large)" in nowhere.find_references("connect", repo="catalog:shop").text


def test_another_owners_repository_takes_a_name_only_when_asked_to(catalog, shop):
    shop.env |= catalog
    shop.git("remote", "add", "origin", "git@code.example:Ours/shop.git")
    shop.text("publish", ".")
    shop.git("remote", "set-url", "origin", "https://me:hunter22@code.example/ours/shop")
    shop.text("publish", ".")
    shop.git("remote", "set-url", "origin", "https://code.example/theirs/shop")
    assert "published from ours/shop, and this is theirs/shop" in shop.error("publish", ".")
    shop.text("publish", ".", "--name", "shop")


async def test_the_command_and_the_server(catalog, shop, project):
    shop.env |= catalog
    project.env |= catalog
    head = shop.git("rev-parse", "HEAD")[:10]
    assert "catalog is empty" in project.error("search", "x", "--repo", "catalog:*")
    assert shop.text("publish", ".").startswith(f"catalog:shop is at {head}: 6 files. Sent 6 and removed 0")
    shop.text("publish", shop.root.as_uri(), "--name", "Shop 2")
    done = shop.write("new.py", "x = 1\n").commit().run("publish", "absent", project.root, shop.root.as_uri(), ".")
    assert (done.returncode, done.stdout.count("7 files. Sent 1 ")) == (1, 1)
    assert [word in done.stderr for word in ("no folder", "no git commit", "Two of these")] == [True] * 3
    assert [(row["name"], row["file_count"]) for row in project.json("publish", "--list")] == [
        ("shop", 7),
        ("Shop 2", 6),
    ]
    assert "cannot name" in shop.error("publish", ".", "--name", "a/*")

    async with project.server() as agent:
        assert "catalog:*" in agent.client.instructions
        text = await agent.call("find_references", symbol="expiry_cutoff", repos=["catalog:sh*", str(shop.root)])
        assert f"Shop 2 = catalog:Shop 2 at {head}" in text and "Shop 2/src/auth/session.py" in text
        assert "as of commit" in await agent.call("get_stats", repo="catalog:*2")
        assert "2 repositories: shop, Shop 2." in await agent.error("get_overview", repo="catalog:*")
        assert "nearest names are: shop" in await agent.error("get_stats", repo="catalog:shpo")
        assert "one commit" in await agent.error("regex_search", pattern="x", repo="catalog:shop", changed=True)
        assert "in a checkout" in await agent.error("find_references", repo="catalog:shop")
        assert "dep:" not in await agent.call("find_references", symbol="Flask", repo="catalog:shop")
        project.text("publish", "--remove", "shop", "--remove", "shop 2")
        assert "catalog is empty" in await agent.error("get_stats", repo="catalog:shop")
    assert (count("sources"), count("chunks")) == (0, 0)
    assert "has no 'shop'" in project.error("publish", "--remove", "shop")


def test_only_the_commit_is_published_and_no_secret(shop, nowhere):
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEowIBAAKCAQEAclassified0123456789abcdefghijklmnopqrstuvwxyzAB\n" * 4
    hidden = {".env": "secret", "key.txt": "secret", "a/hid.py": "veraignore", "b.py": "veraignore", "c.py": "exclude"}
    for path in hidden:
        shop.write(path, key if path == "key.txt" else "classified = 1\n")
    (shop.root / "link.py").symlink_to(".env")
    shop.write("big.py", "classified = 1\n" * 1_200_000).write(os.fsdecode(b"\xff.py"), "classified = 1\n")
    shop.write("a/.veraignore", "hid.py\n").write("build/kept.py", "kept = 1\n").commit()
    (shop.root / "a/.veraignore").unlink()
    shop.write(".veraignore", "b.py\n").write("src/web.py", "classified = 2\n").write("draft.py", "classified = 3\n")
    shop.text("index", "--exclude", "c.py")
    publish(shop)
    assert "classified" not in json.dumps(request("GET", "sources/_search?size=100"))
    others = {"link.py": "symlink", "big.py": "too_large", "draft.py": "missing", "src": "directory"}
    reasons = hidden | others | {"build/kept.py": "included"}
    assert {path: nowhere.explain_path(path, repo="catalog:shop").data["reason"] for path in reasons} == reasons

    assert publish(shop.write(".veraignore", "price.ts\n")).files_sent == 1  # b.py
    assert lines(nowhere, "formatPrice") == []


def test_what_a_partial_clone_lacks_is_left_out_until_it_is_there(catalog, shop, nowhere):
    shop.env |= catalog
    blob = shop.git("rev-parse", "HEAD:src/price.ts").strip()
    (shop.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    done = shop.run("publish", ".")
    assert done.returncode == 0 and "1 files, such as src/price.ts" in done.stderr
    assert nowhere.explain_path("src/price.ts", repo="catalog:shop").data["reason"] == "not_fetched"
    shop.git("hash-object", "-w", "src/price.ts")
    assert publish(shop).files_sent == 1 and lines(nowhere, "formatPrice")


def test_publishing_again_sends_what_changed_and_leaves_no_garbage(shop, nowhere, monkeypatch):
    from vera.store.catalog import writer

    assert (publish(shop).files_sent, publish(shop).files_sent) == (6, 0)
    monkeypatch.setattr(writer, "MAX_BATCHES", 4)
    sent = [publish(shop.write(f"{number % 5}.py", f"mark = {number}\n").commit()).files_sent for number in range(8)]
    assert sent[:3] == [1, 1, 1] and max(sent) < 6
    (shop.root / "README.md").unlink()
    assert publish(shop.commit()).files_removed == 1
    assert [text for *_, text in lines(nowhere, "^mark|small web shop")] == [f"mark = {n}" for n in (5, 6, 7, 3, 4)]
    assert len(request("GET", "manifests/_doc/shop")["_source"]["batches"]) <= 4
    assert count("sources") > 10
    monkeypatch.setattr(writer, "GRACE_SECONDS", 0)
    assert publish(shop).file_count == count("sources") == 10


KILLED_PUBLISH = """
import os
from vera.cli import main
from vera.store.catalog import manifest, writer
setattr({}, lambda *_: os.kill(os.getpid(), 9))
main()
"""


def test_a_killed_publish_loses_nothing(catalog, shop, nowhere, monkeypatch):
    from vera.store.catalog import cache, writer

    publish(shop.write("a.py", "mark = 0\n").write("b.py", "mark = 0\n").commit())
    shop.write("a.py", "mark = 1\n").write("b.py", "mark = 1\n").commit()
    steps = [
        "writer.Connection, 'refresh'",
        "manifest.Manifest, 'save'",
        "writer.CatalogWriter, '_delete_garbage'",
    ]
    for step, mark in zip(steps, "001", strict=True):
        command = [sys.executable, "-c", KILLED_PUBLISH.format(step), "publish", "."]
        assert subprocess.run(command, cwd=shop.root, env=shop.env | catalog).returncode == -9
        cache.clear()
        assert count("sources") > 8
        assert [text for *_, text in lines(nowhere, "^mark")] == [f"mark = {mark}"] * 2
    monkeypatch.setattr(writer, "GRACE_SECONDS", 0)
    assert publish(shop).file_count == count("sources") == 8


def test_what_a_killed_first_publish_left_is_unseen_and_can_be_removed(catalog, shop):
    shop.env |= catalog
    command = [sys.executable, "-c", KILLED_PUBLISH.format("manifest.Manifest, 'save'"), "publish", "."]
    assert subprocess.run(command, cwd=shop.root, env=shop.env).returncode == -9
    assert (count("sources"), shop.json("publish", "--list")) == (6, [])
    assert "has no 'shop'" in shop.error("publish", "--remove", "shop")
    assert (count("sources"), count("chunks")) == (0, 0)


def test_of_two_publishes_at_once_the_later_is_refused(shop, nowhere):
    def overtake(done, total):
        publish(shop.write("a.py", "mark = 2\n").commit())
        return True

    publish(shop)
    with pytest.raises(VeraError, match="Another publish of shop finished first"):
        publish(shop.write("a.py", "mark = 1\n").commit(), go_on=overtake)
    assert lines(nowhere, "^mark") == [(None, "a.py", "mark = 2")]


def test_a_document_that_a_bulk_request_rejects_fails_the_publish(shop, nowhere):
    publish(shop)
    request("PUT", "chunks/_settings", {"index.blocks.write": True})
    with pytest.raises(VeraError, match="cluster_block_exception"):
        publish(shop.write("a.py", "mark = 1\n").commit())
    assert lines(nowhere, "^mark") == []


def test_another_version_or_model_is_published_anew(shop, nowhere):
    publish(shop)
    request("POST", "manifests/_update/shop?refresh", {"doc": {"fingerprint": "other", "a_later_field": 1}})
    assert "another version of Vera" in nowhere.regex_search("TTL", repo="catalog:shop").text
    request("POST", "manifests/_update/shop?refresh", {"doc": {"format": "other"}})
    with pytest.raises(VeraError, match="cannot read shop"):
        lines(nowhere, "TTL")
    assert publish(shop).files_sent == 6 and lines(nowhere, "TTL")
    request("POST", "manifests/_update/shop?refresh", {"doc": {"model_key": "other"}})
    assert publish(shop).files_sent == 6


def test_a_search_by_vectors_takes_keywords_where_there_are_none(shop, nowhere, tmp_path, monkeypatch):
    publish(shop)
    monkeypatch.setenv("VERA_MODEL", str(build_tiny_model(tmp_path / "model", [["purge", "expired"], ["price"]])))
    with Vera(shop.root) as with_a_model:
        hits = with_a_model.search_code("purge expired", method="dense", repo="catalog:shop").hits
    assert "purge" in [each.symbol_name for each in hits]


def test_a_glob_is_ranked_whole_and_one_of_very_many_is_narrowed(nowhere, tmp_path, monkeypatch):
    from vera.workspace.catalog import choice

    animals = ["heron", "badger", "otter", "lynx", "stoat"]
    for animal in animals:
        project = Project(tmp_path / animal, tmp_path / "home")
        publish(project.write("zoo.py", f"def feed_{animal}():\n    common()\n").commit(), f"zoo-{animal}")
    monkeypatch.setattr(choice, "MAX_UNNARROWED", 3)
    monkeypatch.setattr(choice, "MAX_OPENED", 4)

    def found(tool, *given, **arguments):
        return [hit.repo for hit in getattr(nowhere, tool)(*given, repo="catalog:zoo-*", **arguments).hits]

    assert sorted(found("search_code", "common")) == sorted(f"zoo-{animal}" for animal in animals)
    assert found("search_code", "common otter")[0] == "zoo-otter"
    monkeypatch.setattr(choice, "MAX_RANKED", 1)
    assert found("search_code", "common otter") == ["zoo-otter"]
    assert found("search_code", "common", path="zoo-stoat/zoo.py") == ["zoo-stoat"]
    assert found("search_code", "unheard") == found("regex_search", "unheard") == []
    assert found("regex_search", "feed_(lynx|stoat)") == ["zoo-lynx", "zoo-stoat"]
    assert found("structural_search", "definitions", "zoo.feed_otter") == ["zoo-otter"]
    answer = nowhere.find_references("common", repo="catalog:*")
    assert len(answer.hits) == 4 and "Partial answer: only 4 were read" in answer.text


def test_a_checkout_and_the_catalog_are_ranked_together(shop, nowhere, project):
    publish(shop, "shop, ltd")
    project.write("prices.py", "def round_price(price):\n    return price\n")
    hits = nowhere.search_code("price", repos=[str(project.root), "catalog:shop*"]).hits
    assert {(hit.repo, hit.file_path) for hit in hits[:2]} == {("project", "prices.py"), ("shop, ltd", "src/price.ts")}


def test_replicas_are_a_setting_that_a_later_publish_applies(catalog, shop, monkeypatch):
    def replicas():
        settings = [each["settings"]["index"] for each in request("GET", "*/_settings").values()]
        return [(each["auto_expand_replicas"], each["number_of_replicas"]) for each in settings]

    publish(shop)
    assert [expands for expands, _ in replicas()] == ["0-1"] * 3
    monkeypatch.setenv("VERA_CATALOG_REPLICAS", "2")
    publish(shop)
    assert replicas() == [("false", "2")] * 3
