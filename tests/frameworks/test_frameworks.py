"""Routes, requests, env reads and SQL in the marked projects beside this file."""

import random
import re
from collections import defaultdict
from pathlib import Path

import pytest
from harness import Project

from vera.graph.frameworks.records import Handler, Route
from vera.graph.frameworks.urls import routes_for_url
from vera.records import FileEntry
from vera.syntax.languages import languages

MARK = re.compile(r" *«([^»]+)»")
PAGE = 200


def marked(name):
    """The files without their marks, and each mark after its place."""
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    parts = re.split(r"(?m)^--- (.+)\n", text)
    marks = [
        (path, number, mark)
        for path, content in zip(parts[1::2], parts[2::2], strict=True)
        for number, line in enumerate(content.split("\n"), 1)
        for mark in MARK.findall(line)
    ]
    return MARK.sub("", text), sorted(marks)


def forms():
    """Each line of `forms.txt` is a whole file, so it must also set off the query part that finds it."""
    for number, line in enumerate(Path(__file__).with_name("forms.txt").read_text(encoding="utf-8").splitlines(), 1):
        language, expected, code = (cell.strip() for cell in line.split(" | ", 2))
        yield f"forms/{number}/form.{languages()[language].extensions[0]}", code.replace("⏎", "\n") + "\n", expected


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frameworks")
    project = Project(folder / "project", folder / "home")
    for name in ("routes.txt", "requests.txt"):
        project.add(marked(name)[0])
    return project


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """Each place with what it holds, among the forms and the reads."""
    folder = tmp_path_factory.mktemp("forms")
    project = Project(folder / "project", folder / "home").add(marked("reads.txt")[0])
    for path, code, _ in forms():
        project.write(path, code)
    shown = {"env": "env {variable}", "sql": "sql {statement}", "routes": "route {method} {route}"}
    return [
        (hit["file_path"], hit["line"], form.format(**hit))
        for kind, form in shown.items()
        for hit in project.json("structural", kind, "--limit", PAGE)
    ]


def test_every_form_is_found_on_its_own_and_no_lookalike(sites):
    found = defaultdict(list)
    for path, _, text in sites:
        found[path].append(text)
    assert {code: "; ".join(found[path]) or "nothing" for path, code, _ in forms()} == {
        code: expected for _, code, expected in forms()
    }


def test_reads_are_followed_through_helpers_constants_and_libraries(sites):
    assert sorted(each for each in sites if not each[0].startswith("forms/")) == marked("reads.txt")[1]


def test_each_route_has_its_whole_path_and_its_handler(project):
    found = [
        (hit["file_path"], hit["line"], "{method} {route} -> {handler}".format(**hit).removesuffix(" -> (inline)"))
        for offset in (0, PAGE)
        for hit in project.json("structural", "routes", "--limit", PAGE, "--offset", offset)
    ]
    assert sorted(found) == marked("routes.txt")[1]


def test_an_unknown_part_is_explained(project):
    text = project.text("structural", "routes", "fares")
    assert text.startswith("{?name} marks a part of a path that is unknown")


def test_a_router_that_a_loop_may_mount_has_an_unknown_prefix(tmp_path):
    project = Project(tmp_path / "project", tmp_path / "home").add("""
        --- app.js
        for (const name of names) app.use(`/${name}`, require(`./routes/${name}`));
        --- routes/bells.js
        const router = express.Router();
        router.get("/", (req, res) => {});
    """)
    assert [hit["route"] for hit in project.json("structural", "routes")] == ["/{?mount}"]


async def test_requests_are_callers_of_handlers_and_handlers_their_callees(project):
    expected = defaultdict(set, {"rails/app/controllers/seats_controller.rb:update": set()})
    for path, line, mark in marked("requests.txt")[1]:
        expected[mark.lstrip("?")].add((f"{path}:{line}", not mark.startswith("?")))
    senders = {path for path, _, _ in marked("requests.txt")[1]}
    async with project.server() as agent:
        found = {}
        for name in expected:
            text = await agent.call("find_references", symbol=name, depth=2)
            rows = re.findall(r"(?m)^(maybe )?(?:\S+ )?(\S+):(\d+).*  \[[A-Z]", text.partition("Tests reached")[0])
            found[name] = {(f"{path}:{line}", not doubt) for doubt, path, line in rows if path in senders}
        assert found == expected

        through_inline_code = await agent.call("find_references", symbol="windString", depth=3)
        assert re.search(r"\n  wind web/client\.ts:\d+", through_inline_code)
        callees = await agent.call("find_references", symbol="client.ts:wind", callees=True, depth=2)
        assert re.search(r"POST /svc/1/strings/:id/wind express/src/api/strings\.ts:4.*\n  windString ", callees)
        assert "toll protocol.py" in await agent.call("find_references", symbol="cross", callees=True, depth=2)
        by_convention = await agent.call("find_references", symbol="Box.SeatsController.update")
        assert "resources :seats" in by_convention


def test_half_edited_files_get_an_answer(tmp_path):
    generator = random.Random(3)
    project = Project(tmp_path / "project", tmp_path / "home")
    parts = re.split(r"(?m)^--- (.+)\n", marked("routes.txt")[0] + marked("requests.txt")[0] + marked("reads.txt")[0])
    for path, whole in zip(parts[1::2], parts[2::2], strict=True):
        if path.endswith((".py", ".js", ".rb", ".go")):
            start = generator.randrange(len(whole))
            project.write(
                path, whole[:start] + generator.choice("é([{\"'`,") + whole[start + generator.randrange(30) :]
            )
    assert project.json("overview")["routes"]


FILE = FileEntry(0, "routes", "text", "source", False, 0, 0, 0, "utf-8", "")


def serving(paths, url):
    routes = [Route(FILE, line, "GET", path, Handler("")) for line, path in enumerate(paths)]
    sure, unsure = routes_for_url(routes, "GET", url)
    return [each.path for each in sure or unsure]


@pytest.mark.parametrize(
    ("url", "winner", "others"),
    [
        ("/a/new", "/a/new", ["/a/:id", "/a/*", "/:kind/new"]),
        ("/a/7", "/a/<int:pk>", ["/a/<slug:name>", "/a/<path:rest>"]),
        ("/a/x", "/a/<slug:name>", ["/a/<int:pk>", "/a/{id:[0-9]+}", r"/a/(?P<id>\d+)", r"/a/:id(\d+)"]),
        ("/a/b/c", "/a/[...slug]", ["/a/[id]", "/[[...all]]"]),
        ("/a", "/a", ["/a/[[...all]]", "/a/{id?}"]),
        ("/a", "/a/{id?}", ["/a/{id}"]),
        ("/a/7.json", "/a/:id.:format", ["/a/:id"]),
        ("/a/1/b", "/a(/:id)/b", ["/a/b"]),
        ("/doors", "/(:locale)/doors", ["/:name"]),
        ("/v1/rooms/4:lock", "/v1/{name=rooms/*}:lock", ["/v1/{name=halls/*}:lock"]),
        ("https://shop.test/A/7/?x=/b#c", "/a/{id}", ["/a/{id}/b"]),
        ("/mounted/here/a/7", "/a/:id", ["/:id"]),
        ("/a/7", "/api/a/:id", ["/api/b/:id"]),
        ("/x/y/a", "/{?BASE}/a", ["/{?BASE}/b"]),
    ],
)
def test_a_url_finds_its_most_specific_route(url, winner, others):
    assert serving([*others, winner], url) == [winner]


def test_any_route_and_any_url_get_an_answer():
    generator = random.Random(5)
    pieces = [*"/:{}[]()<>*?.+\\^$|=,é\x00\n ", "a", "id", "int:", "...", "?P", "{?", "//", "\udc80", "(a+)+", "{9999}"]

    def text():
        return "/" + "".join(generator.choices(pieces, k=generator.randrange(12)))

    for _ in range(600):
        paths = [text(), text(), "/fixed"]
        assert set(serving(paths, text())) <= set(paths)
        assert "/fixed" in serving(paths, "/fixed")


@pytest.mark.parametrize(("library", "reached"), [("fastapi", {"one": False, "me": False}), ("flask", {"me": True})])
def test_a_route_that_an_earlier_one_may_shadow_is_not_certain(tmp_path, library, reached):
    project = Project(tmp_path / "project", tmp_path / "home").add(f"""
        --- app.py
        from {library} import {"FastAPI" if library == "fastapi" else "Flask"} as App
        app = App()
        @app.get("/users/{"{name}" if library == "fastapi" else "<name>"}")
        def one(name): pass
        @app.get("/users/me")
        def me(): pass
        --- client.js
        function load() {{ return fetch("/users/me") }}
    """)
    hits = project.json("references", "load", "--callees")
    assert {hit["definitions"][0]["name"]: hit["certain"] for hit in hits if "route" in hit} == reached
