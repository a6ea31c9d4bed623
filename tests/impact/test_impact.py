"""From an edit to its breaks, routes, tests and related files."""

import subprocess
import sys

import pytest
from harness import Project

from vera import VeraError

APP = """
--- pyproject.toml
[tool.pytest.ini_options]
pythonpath = ["."]
--- store.py
class Store:
    def renew(self, token):
        return token + lifetime()

    def purge(self):
        return 0


def lifetime():
    return 60
--- cache.py
class Cache:
    def purge(self):
        return 1


def sweep(cache: Cache):
    return cache.purge()
--- jobs.py
from store import Store, lifetime


def nightly(store: Store):
    store.purge()
    return store.renew(
        1,
    )


def hourly(store: Store):
    return store.renew(lifetime())
--- web.py
from flask import Flask

from jobs import hourly

app = Flask(__name__)


@app.post("/renew")
def renew_view():
    return hourly(None)
--- static/app.js
export function keepAlive() {
  return fetch("/renew", { method: "POST" });
}
--- templates/page.html.j2
<p>{{ store.renew(1) }}</p>
--- settings.py
RETRIES = 0
--- tests/test_store.py
from store import Store


def test_renew():
    assert Store().renew(1) == 61
--- tests/test_http.py
def test_endpoint(client):
    assert client.post("/renew")
--- tests/test_cache.py
from cache import Cache, sweep


def test_sweep():
    assert sweep(Cache())
"""


def edit(project, path, old, new):
    text = (project.root / path).read_text()
    assert old in text
    return project.write(path, text.replace(old, new))


def symbols(answer):
    return [(each["change"], each["file_path"], each["symbol_name"]) for each in answer.data["symbols"]]


def breaks(answer):
    return [
        (each["file_path"], each["line"], each["certain"]) for each in answer.data["callers"] if each["likely_break"]
    ]


def reasons(answer, section):
    return {each["file_path"]: each["reasons"] for each in answer.data[section]}


@pytest.fixture
def app(project):
    return project.add(APP).commit()


def test_an_edit_reaches_callers_routes_and_tests_and_the_command_runs(app, ask):
    assert ask(app).text.startswith("Nothing changed")
    assert not any(ask(app).data.values())
    app.write("store.py", "# Sessions.\r\n" + (app.root / "store.py").read_text().replace("\n", "\r\n"))
    assert "Only comments or format changed" in ask(app).text
    for number in (1, 2, 3):
        edit(app, "settings.py", f"= {number - 1}", f"= {number}")
        app.write("store.py", (app.root / "store.py").read_text() + "#\n").commit()

    answer = ask(edit(app, "store.py", "token + ", "token - "))
    assert symbols(answer) == [("modified", "store.py", "renew")]
    callers = {(each["file_path"], each["symbol_name"]): each for each in answer.data["callers"]}
    assert callers["jobs.py", "nightly"]["certain"] and not callers["templates/page.html.j2", None]["certain"]
    assert callers["static/app.js", "keepAlive"]["route"] == "POST /renew"
    assert [(each["method"], each["route"], each["certain"]) for each in answer.data["routes"]] == [
        ("POST", "/renew", True)
    ]
    tests = reasons(answer, "tests")
    assert list(tests) == ["tests/test_store.py", "tests/test_http.py", "tests/test_cache.py"]
    assert tests["tests/test_store.py"][0] == "calls `Store.renew`"
    assert tests["tests/test_http.py"][0] == "requests POST /renew, which reaches `Store.renew`"
    assert "changed together in 3 of 3 commits" in reasons(answer, "related")["settings.py"]
    assert answer.data["commands"] == ["python -m pytest tests/test_store.py tests/test_http.py"]
    assert [each["runs"] for each in answer.data["tests"]] == [True, True, False] and "test_cache" not in answer.text
    assert "modified in store.py: Store.renew:3 (tested)" in answer.text
    assert answer.text.endswith("no proof that other tests pass.") and not answer.notices

    command = answer.data["commands"][0].replace("python", sys.executable, 1)
    ran = subprocess.run(
        command, shell=True, cwd=app.root, capture_output=True, text=True, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    )
    assert "FAILED tests/test_store.py::test_renew" in ran.stdout


def test_the_callers_that_were_left_behind_come_first(app, ask):
    edit(app, "store.py", "renew(self, token)", "renew(self, token, now)")
    edit(app, "jobs.py", "        1,\n", "        1,\n        2,\n")
    answer = ask(app)
    assert breaks(answer) == [
        ("jobs.py", 13, True),
        ("tests/test_store.py", 5, True),
        ("templates/page.html.j2", 1, False),
    ]
    order = ["def renew(self, token) → def renew(self, token, now)", "lacks `now` (2)", "maybe", "pytest", "Callers"]
    assert sorted(order, key=answer.text.index) == order

    app.git("checkout", ".")
    edit(app, "store.py", "def purge", "def clear")
    edit(app, "store.py", "def lifetime", "def duration")
    answer = ask(app)
    assert symbols(answer)[:2] == [("renamed", "store.py", "clear"), ("renamed", "store.py", "duration")]
    assert [each["via"] for each in answer.data["callers"][:2]] == ["lifetime", "Store.purge"]
    assert breaks(answer) == [("jobs.py", 1, True), ("jobs.py", 5, True), ("jobs.py", 12, True), ("store.py", 3, True)]

    app.git("checkout", ".")
    edit(app, "store.py", "def lifetime():\n    return 60", "from clock import lifetime")
    answer = ask(app.write("clock.py", "def lifetime():\n    return 60\n"))
    assert (answer.data["symbols"][0]["moved_to"], breaks(answer)) == ("clock.py", [])


def test_a_file_that_uses_a_removed_name_outranks_any_history(app, ask):
    app.write("audit.py", "def record(token):\n    return token + lifetime()\n")
    for number in range(1, 9):
        edit(app, "settings.py", f"= {number - 1}", f"= {number}")
        for path in ("store.py", "tests/test_store.py", "tests/test_cache.py"):
            app.write(path, (app.root / path).read_text() + "#\n")
        app.commit()
    app.write("report.py", "def show(store: 'Store'):\n    from store import Store\n    Store().renew(2)\n").commit()
    answer = ask(edit(app, "store.py", "def renew", "def extend"))
    related = reasons(answer, "related")
    assert set(list(related)[:2]) == {"jobs.py", "report.py"} and "settings.py" in related
    assert [each["score"] for each in answer.data["related"]][:2] == [1, 1]
    # A renamed function's lines were not replaced.
    assert "still has" not in answer.text
    assert "tests/test_cache.py" in answer.data["commands"][0]


def test_deleted_renamed_and_untracked_files_count(app, ask):
    (app.root / "cache.py").unlink()
    answer = ask(app.write("tests/test_new.py", "def test_new():\n    pass\n"))
    assert ("removed", "cache.py", "sweep") in symbols(answer)
    assert breaks(answer) == [("tests/test_cache.py", 1, True), ("tests/test_cache.py", 5, True)]
    assert answer.data["commands"] == ["python -m pytest tests/test_new.py tests/test_cache.py"]

    app.git("checkout", ".")
    (app.root / "tests/test_new.py").unlink()
    (app.root / "cache.py").rename(app.root / "memo.py")
    answer = ask(app)
    assert answer.data["files"] == [{"file_path": "memo.py", "change": "renamed", "old_path": "cache.py"}]
    assert breaks(answer)[0] == ("tests/test_cache.py", 1, True)
    answer = ask(edit(app, "tests/test_cache.py", "from cache", "from memo"))
    assert (symbols(answer), breaks(answer)) == ([], [])


WEB = """
--- views.py
from flask import Flask, render_template

app = Flask(__name__)


@app.get("/bill")
def bill():
    return render_template("shop/bill.html")


@app.get("/other")
def other():
    return render_template("admin/bill.html", title="bill")
--- models.py
class Order:
    def grand_total(self):
        return 1
--- templates/shop/bill.html
{% include "shop/total.html" %}
--- templates/shop/total.html
<b>{{ order.grand_total() }}</b>
--- server.js
import express from "express";
import "./polyfill.js";
const app = express();
app.get("/health", (req, res) => {
  log(req);
  res.send("ok");
});
app.get("/version", (req, res) => {
  res.send("1");
});
--- polyfill.js
console.log(1);
--- config/routes.rb
Rails.application.routes.draw do
  get "/people", to: "people#index"
end
--- app/controllers/people_controller.rb
class PeopleController < ApplicationController
  def index
  end
end
--- app/views/people/index.html.erb
<%= render "row" %>
--- app/views/people/_row.html.erb
<b><%= person.name %></b>
--- test_pages.py
def test_bill(client):
    client.get("/bill")
"""


def test_the_walk_passes_through_templates_and_unnamed_handlers(project, ask):
    def routes(answer):
        project.git("checkout", ".")
        return [(each["route"], each["certain"]) for each in answer.data["routes"]]

    answer = ask(edit(project.add(WEB).commit(), "models.py", "1", "2"))
    assert reasons(answer, "tests") == {"test_pages.py": ["requests GET /bill, which may reach `Order.grand_total`"]}
    assert routes(answer) == [("/bill", False)]
    assert routes(ask(edit(project, "templates/shop/total.html", "b>", "i>"))) == [("/bill", True)]
    assert routes(ask(edit(project, "server.js", "  log(req);\n", ""))) == [("/health", True)]
    assert routes(ask(edit(project, "server.js", '"1"', '"2"'))) == [("/version", True)]
    assert routes(ask(edit(project, "app/views/people/_row.html.erb", "b>", "i>"))) == [("/people", False)]
    (project.root / "polyfill.js").unlink()
    assert breaks(ask(project)) == [("server.js", 2, True)]


DJANGO = """
--- manage.py
import django
--- notes/__init__.py
--- notes/urls.py
from django.urls import path

from notes import views

urlpatterns = [path("notes/new", views.new, name="notes.new")]
--- notes/views.py
def new(request):
    return render(request, "notes/new.html")


def manifest(request):
    return {"url": "notes/new"}
--- notes/templates/notes/new.html
<b>{{ title }}</b>
--- notes/test_form.py
class Form(TestCase):
    def test_form(self):
        self.client.get(reverse("site:notes.new"))
--- notes/test_login.py
from notes.urls import urlpatterns


def test_login():
    assert urlpatterns
"""


def test_a_route_leads_to_its_requests_and_not_to_the_users_of_its_table(project, ask):
    answer = ask(project.add(DJANGO), path="notes/templates/notes/new.html")
    assert answer.data["commands"] == ["python manage.py test notes.test_form"]
    assert "manifest" not in [each["symbol_name"] for each in answer.data["callers"]]


LIBRARY = """
--- package.json
{"scripts": {"test": "mocha --recursive"}}
--- index.js
module.exports.types = [require("./lib/date")];
--- lib/date.js
function parseDate(text) {
  return 1;
}
module.exports = { parse: parseDate };
--- lib/unused.js
function forgotten() {
  return 1;
}
--- dist/all.js
function parseDate(text) {
  return 1;
}
--- test/issues/12.js
const library = require("../..");
it("loads", () => library.types[0].parse(""));
--- test/other.js
it("passes", () => {});
"""


def test_tests_are_found_through_an_index_file_or_are_said_to_be_missing(project, ask):
    answer = ask(project.add(LIBRARY), path="parseDate")
    assert symbols(answer) == [("modified", "lib/date.js", "parseDate")]
    assert answer.data["commands"] == ["npm test -- test/issues/12.js"]
    answer = ask(project, path="forgotten")
    assert answer.data["commands"] == answer.data["suites"] == ["npm test"]
    assert "forgotten:1 (no test found)" in answer.text
    assert "cannot tell which tests depend on forgotten, so this is the whole suite" in answer.text


def test_a_change_is_a_range_or_is_named(app, ask):
    app.git("checkout", "-qb", "work")
    edit(app, "cache.py", "return 1", "return 2").commit().git("checkout", "-q", "main")
    edit(app, "settings.py", "0", "1").commit().git("checkout", "-q", "work")
    purge, retries = ("modified", "cache.py", "purge"), ("modified", "settings.py", "RETRIES")
    assert symbols(ask(app, base="main")) == [purge]
    assert symbols(ask(app, since="main")) == [purge, retries]
    assert symbols(ask(app, since="main", path="settings.py")) == [retries]
    assert symbols(ask(app, path=["Cache.purge", "sett*.py"])) == [retries, purge]
    assert len(symbols(ask(app, path="cache.py"))) == 3
    assert symbols(ask(edit(app, "cache.py", "return 2", "return 3"), path="cache.py")) == [purge]
    for arguments, message in [
        ({"since": "nowhere"}, "Unknown git revision 'nowhere'. Name one branch, tag or commit"),
        ({"base": "--output=x"}, "Unknown git revision"),
        ({"path": "lifetim"}, "Similar names: lifetime"),
        ({"path": "../elsewhere.py"}, "is outside"),
        ({"callees": True}, "callees needs a symbol"),
        ({"repos": [".", ".."]}, "in one repository"),
    ]:
        with pytest.raises(VeraError, match=message):
            ask(app, **arguments)


def test_without_history_or_git_it_still_answers(project, ask, tmp_path):
    project.add(APP)
    assert "tests/test_store.py" in ask(project, path="Store.renew").data["commands"][0]
    with pytest.raises(VeraError, match=r"not in a git repository.*Name what changed"):
        ask(project)
    project.git("init", "-q")
    answer = ask(project)
    assert ("added", "store.py", "renew") in symbols(answer) and "without history" in answer.notices[0]

    edit(project.commit(), "settings.py", "0", "1").commit()
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), "../shallow")
    answer = ask(edit(Project(tmp_path / "shallow", tmp_path / "home"), "store.py", "60", "61"))
    assert "shallow clone, so files are ranked without history" in answer.text
    assert answer.data["tests"][0]["file_path"] == "tests/test_store.py"


def test_a_submodule_and_a_subfolder_have_their_own_old_text(app, ask, tmp_path):
    outer = Project(tmp_path / "outer", tmp_path / "home").write("sub/a.py", "def f():\n    pass\n").commit()
    outer.git("submodule", "add", "-q", app.root, "app")
    edit(outer.commit(), "app/store.py", "60", "61")
    edit(outer, "sub/a.py", "f()", "f(x)")
    assert symbols(ask(outer)) == [("signature", "sub/a.py", "f"), ("modified", "app/store.py", "lifetime")]
    assert symbols(ask(Project(outer.root / "sub", tmp_path / "home"))) == [("signature", "a.py", "f")]
