"""The map of a project, the outline of a file, and the index's statistics."""


def test_the_map_says_what_the_project_is_and_where_its_centre_lies(indexed_shop):
    text = indexed_shop.text("overview")
    assert text.startswith("shop: 6 files, 65 lines. A small web shop.\n")
    assert "pip (pyproject.toml); flask" in text
    assert "HTTP routes, 1: src/web.py (1)" in text
    assert "Env variables: SESSION_TTL" in text
    assert "src/auth/session.py  SessionStore:9 (1)" in text
    assert "tests/  1 file: tests" in text


def test_build_files_give_the_commands(project):
    project.add("""
        --- package.json
        {"bin": {"shop": "cli.js"}, "scripts": {"dev": "x", "test": "y"}, "dependencies": {"a": "1", "express": "4"}}
        --- pnpm-lock.yaml
        --- cli.js
        import express from "express";
        --- api/go.mod
        module example.com/api
        require (
        \tgithub.com/go-chi/chi/v5 v5.0.0
        \tgithub.com/x/y v1.0.0 // indirect
        )
        --- api/main.go
        package main

        func main() {}
        --- api/view/view.go
        package view
        func New() {}
        --- api/pages/home.go
        package pages
        import "example.com/api/view"
        func Home() { view.New() }
        --- api/pages/fault.go
        package pages
        import "errors"
        func Fault() { errors.New("") }
        --- broken/package.json
        {
    """)
    overview = project.json("overview")
    assert [(m["tool"], m["dependencies"], m["run"], m["test"]) for m in overview["manifests"]] == [
        ("pnpm", ["express", "a"], ["pnpm run dev"], ["pnpm run test"]),
        ("pnpm", [], [], []),
        ("Go modules", ["chi"], ["go run ."], ["go test ./..."]),
    ]
    assert {"file_path": "api/main.go", "line": 3} in overview["entry_points"]
    assert project.json("overview", "api")["file_count"] == 5
    (central,) = overview["central_files"]
    assert (central["file_path"], central["symbols"][0]["used_by_files"]) == ("api/view/view.go", 1)


def test_a_file_gives_its_outline(indexed_shop):
    text = indexed_shop.text("overview", "session.py")
    assert "9-28 class SessionStore\n  12-13 def __init__(self, db)\n" in text
    assert "35-36 def expiry_cutoff(now)\n" in text
    assert "Nothing is indexed at 'nope'" in indexed_shop.error("overview", "nope")
    assert "is outside" in indexed_shop.error("overview", "../other")


async def test_a_path_is_accepted_as_answers_show_it(indexed_shop, project):
    project.write("lib.py", "def purge(): pass\n")
    async with indexed_shop.server() as agent:
        for path in ("src/auth/session.py:20", "src/auth/session.py:20-24", "shop/src/auth/session.py:20"):
            assert (await agent.call("get_overview", path=path)).startswith("```src/auth/session.py\n")
        found = await agent.call("regex_search", pattern="def purge", repos=["shop", str(project.root)])
        assert "```project/lib.py\n" in found
        assert "1 def purge()" in await agent.call("get_overview", path="project/lib.py:1")


def test_a_long_outline_fits_the_budget_and_says_what_it_dropped(project):
    project.write(
        "many.py", "".join(f"def handler_{n}(request, response, *arguments):\n    pass\n" for n in range(300))
    )
    text = project.text("overview", "many.py")
    assert len(text) <= 8001
    assert "599-600 handler_299\n```\nNames only" in text


def test_a_git_scope_lists_the_changed_files(shop):
    shop.write("src/price.ts", "export const free = 0;\n")
    assert shop.json("overview", "--changed")["changed_files"] == ["src/price.ts"]


def test_stats_show_health_by_language(shop):
    shop.write("src/typo.py", "def broken(:\n").write("logo.png", b"\x89PNG\0\0").write(".env", "KEY=1\n")
    stats = shop.json("stats")
    assert (stats["file_count"], stats["model"]) == (7, None)
    assert stats["index_size_bytes"] > 0
    assert stats["index_health"]["parse_error_files"] == ["src/typo.py"]
    assert stats["index_health"]["skipped"] == {"binary": 1, "secret": 1}
    python = stats["languages"][0]
    assert (python["language"], python["files"], python["parse_errors"]) == ("python", 4, 1)


def test_entry_points_are_the_applications_own_and_not_stubs(project):
    stub = '#!/usr/bin/env ruby\nload Gem.bin_path("byebug", "byebug")\n'
    for folder in ("rails", "sinatra"):
        project.write(f"{folder}/bin/byebug", stub).write(f"{folder}/config.ru", "run App\n")
    project.write("rails/bin/setup", "#!/usr/bin/env ruby\nsystem('bundle install')\n")
    project.write("rails/config/application.rb", "class App < Rails::Application\nend\n")
    project.write("rails/config/routes.rb", "App.routes.draw do\nend\n")
    project.write("sinatra/bin/import", "#!/usr/bin/env ruby\nImporter.run\n")
    rails = ["config/routes.rb", "config/application.rb", "config.ru"]
    for folder, expected in [
        ("rails", rails),
        ("sinatra", ["config.ru", "bin/import"]),
        (".", [*(f"rails/{path}" for path in rails), "sinatra/config.ru"]),
    ]:
        assert [each["file_path"] for each in project.json("overview", "--repo", folder)["entry_points"]] == expected


def test_no_build_file_makes_the_map_slow(project):
    project.write("build.gradle", "\n" * 900_000).write("Makefile", "CC:=gcc\nall:\ntest: all\n")
    manifests = project.json("overview")["manifests"]
    assert [(each["run"], each["test"]) for each in manifests] == [
        (["gradle build"], ["gradle test"]),
        (["make all"], ["make test"]),
    ]
