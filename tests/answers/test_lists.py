"""Several definitions in one call, and lists that take little room."""

import re

import pytest

DEFAULTS = """
--- a.py
import os
KEY = "PY_CONSTANT"
os.getenv("PY_ARGUMENT", "a")
int(os.environ.get("PY_KEYWORD", default=2))
os.environ.get("PY_OR") or "b"
os.getenv(KEY, "c")
connect(os.environ["PY_NONE"], "other")
if os.getenv("PY_CONDITION") or debug: pass
class Settings(BaseSettings):
    py_field: str = "some text"
    py_declared: int = Field(default=4, gt=0)
    py_required: str = Field(...)
--- a.ts
const TS_OR = process.env.TS_OR || "d"
const b = parseInt(process.env.TS_PARSED, 10) ?? 5
const { TS_UNPACKED = "e" } = process.env
const c = process.env.TS_COMPARED === "1" || other
const d = getUser(process.env.TS_PASSED, "f")
--- a.rb
ENV.fetch("RB_BLOCK") { 6 }
ENV["RB_PRESENCE"].presence || "g"
ENV["RB_ASKED"].blank? || other
--- a.go
package a
type Config struct {
	Port int `env:"GO_TAG" envDefault:"7"`
}
func getEnv(key, fallback string) string { return os.Getenv(key) }
var host = getEnv("GO_HELPER", "h")
--- a.rs
fn main() { std::env::var("RS_OR").unwrap_or_else(|_| "i".into()); }
--- A.java
class A {
    @Value("${JAVA_VALUE:8}") int width;
    String b = System.getenv().getOrDefault("JAVA_MAP", "j");
}
--- A.cs
class A {
    string a = Environment.GetEnvironmentVariable("CS_OR") ?? "k";
    string b = Environment.GetEnvironmentVariable("CS_TARGET", EnvironmentVariableTarget.User);
}
--- A.kt
val a = System.getenv("KT_OR") ?: "l"
--- a.php
<?php
$a = env('PHP_ARGUMENT', 'm');
$b = getenv('PHP_OR') ?: 'n';
$c = getenv('PHP_LOCAL', true);
"""


def headings(text):
    return re.findall(r"(?m)^```(.+)", text)


async def test_definitions_takes_several_names_and_places(indexed_shop):
    expected = [
        "src/auth/session.py:35-36 function:expiry_cutoff",
        "src/web.py:8-11 function:login",
        "src/auth/session.py:20-23 method:SessionStore.purge",
    ]
    asked = ["expiry_cutoff", "src/web.py:10", "no_such_thing", "session.py:20-23", "login"]
    text = indexed_shop.text("structural", "defs", *asked)
    assert text.startswith("Found no definition for no_such_thing.\n")
    assert headings(text) == expected
    async with indexed_shop.server() as agent:
        assert await agent.call("structural_search", kind="definitions", query=", ".join(asked)) == text.rstrip()


def test_a_place_may_lie_outside_any_definition_and_its_path_may_hold_spaces(project):
    project.write("my app/set up.py", "import os\nos.chdir('/')\n\n\ndef start():\n    pass\n")
    text = project.text("structural", "defs", "start", "my app/set up.py:1-2")
    assert headings(text) == ["my app/set up.py:5-6 function:start", "my app/set up.py:1-2"]
    assert "os.chdir" in project.text("structural", "defs", "my app/set up.py:2")
    assert project.text("structural", "defs", "my app/set up.py:99").startswith("Found no definitions")
    assert "the limit is 32" in project.error("structural", "defs", *(f"name{n}" for n in range(33)))


def test_a_place_in_a_very_long_function_keeps_its_line(project):
    project.write("long.py", "def run():\n" + "".join(f"    step_number_{n}(state)\n" for n in range(2, 2000)))
    text = project.text("structural", "defs", "long.py:1500")
    assert text.startswith("```long.py:1-1999 function:run\ndef run():\n… lines 2-")
    assert "step_number_1500(" in text


def test_a_line_that_sets_a_field_means_its_method(indexed_shop):
    (heading,) = headings(indexed_shop.text("structural", "defs", "src/auth/session.py:13"))
    assert heading.endswith("method:SessionStore.__init__")


def test_a_compact_definition_has_its_whole_range(indexed_shop):
    text = indexed_shop.text("structural", "defs", "purge", "--compact")
    assert text.startswith("```src/auth/session.py:20-23 method:SessionStore.purge\n    def purge(self, now):\n```")


def test_a_default_is_what_the_read_falls_back_on(project):
    hits = project.add(DEFAULTS).json("structural", "env", "-n", 100)
    assert {hit["variable"]: hit.get("default") for hit in hits} == {
        "PY_ARGUMENT": '"a"',
        "PY_KEYWORD": "2",
        "PY_OR": '"b"',
        "PY_CONSTANT": '"c"',
        "PY_FIELD": '"some text"',
        "PY_DECLARED": "4",
        "TS_OR": '"d"',
        "TS_PARSED": "5",
        "TS_UNPACKED": '"e"',
        "RB_BLOCK": "6",
        "RB_PRESENCE": '"g"',
        "GO_TAG": "7",
        "GO_HELPER": '"h"',
        "RS_OR": '"i".into()',
        "JAVA_VALUE": "8",
        "JAVA_MAP": '"j"',
        "CS_OR": '"k"',
        "KT_OR": '"l"',
        "PHP_ARGUMENT": "'m'",
        "PHP_OR": "'n'",
        **dict.fromkeys(["PY_NONE", "PY_CONDITION", "PY_REQUIRED", "TS_COMPARED", "TS_PASSED", "RB_ASKED"]),
        **dict.fromkeys(["CS_TARGET", "PHP_LOCAL", "key"]),
    }


def test_a_variable_is_one_row_with_its_default_and_its_readers(project):
    many = "".join(f"os.getenv('MORE_{n}')\n" for n in range(30))
    project.write("a.py", "import os\ndef serve():\n    os.getenv('PORT', 80)\n    os.getenv('MODE', 'dev')\n" + many)
    project.write("b.py", "import os\nos.getenv('MODE')\ndef probe():\n    return os.getenv('PORT', 80)\n")
    rows = project.text("structural", "env").splitlines()
    assert rows[:2] == ["PORT (default 80): a.py:3 serve; b.py:4 probe", "MODE: a.py:4 serve (default 'dev'); b.py:2"]
    assert rows[-2:] == ["MORE_29: a.py:34", "Env reads: 34."]
    assert len(project.json("structural", "env")) == 20


def test_routes_of_the_api_come_before_pages(project):
    project.write("package.json", '{"dependencies": {"next": "15"}}')
    project.write("app/about/page.tsx", "export default function () {}\n")
    project.write("app/zoo/route.ts", "export function GET() {}\n")
    project.write("app/api/users/route.ts", "export function GET() {}\nexport function POST() {}\n")
    assert project.text("structural", "routes").splitlines() == [
        "GET,POST /api/users  app/api/users/route.ts:1,2",
        "GET /zoo  app/zoo/route.ts:1",
        "GET /about  app/about/page.tsx:1",
        "Routes: 4.",
    ]


def test_routes_that_do_not_fit_are_counted_by_their_start(project):
    paths = [f"/api/v1/{group}/item{number}" for group in ("orders", "users") for number in range(200)]
    routes = "".join(f"@app.get('{path}')\ndef show_{n}(): ...\n" for n, path in enumerate(paths))
    text = project.write("app.py", f"from flask import Flask\napp = Flask(__name__)\n{routes}").text(
        "structural", "routes"
    )
    shown = int(text.rpartition("offset=")[2])
    assert text.count(" -> ") == shown
    assert f"\nMore under: /api/v1/users (200), /api/v1/orders ({200 - shown})\n" in text


def test_dead_code_is_by_kind_with_the_largest_first(project):
    project.write("a.py", "def small():\n    pass\nclass Idle:\n    a = b = 1\n    a += b\n")
    project.write("b.py", "def large():\n    one()\n    two()\n    three()\nspare, engine = init()\nprint(engine)\n")
    assert project.text("dead-code").partition("\n\n")[2].splitlines() == [
        *("Unused function:", "b.py:1-4 large", "a.py:1-2 small"),
        *("Unused class:", "a.py:3-5 Idle"),
        *("Unused variable:", "b.py:5-5 spare"),
        "Unused symbols: 4.",
    ]


@pytest.mark.parametrize("depth", [1, 2])
def test_logging_and_library_calls_share_one_line(project, depth):
    project.write("app.py", "def log_error(e):\n    emit(e)\ndef emit(e): ...\ndef save(): ...\n")
    project.write("run.py", "from app import log_error, save\ndef run(x):\n    log_error(len(x))\n    save()\n")
    text = project.text("references", "run", "--callees", "--depth", depth)
    assert (
        "save app.py:4\n```\nLogging: log_error" + (". Not defined in the index: len\n" if depth == 1 else "\n") in text
    )
    assert "emit" not in text


def test_a_caller_that_is_a_handler_shows_its_route(indexed_shop):
    (hit,) = indexed_shop.json("references", "create_session")
    assert hit["serves"] == "POST /login"
    assert "[in login; POST /login]" in indexed_shop.text("references", "create_session")


def test_a_string_is_a_mention_only_if_it_could_mean_the_symbol(project):
    project.add("""
        --- billing/invoice.py
        class Invoice:
            def send(self): ...
        --- jobs.py
        from billing.invoice import Invoice
        Invoice().send()
        getattr(thing, "send")
        TASKS = ["billing.invoice.Invoice.send"]
        OTHERS = ["mail.Letter.send"]
        button(label="send")
        --- locales/en.json
        {"invoice": "send"}
    """)
    mentions = project.text("references", "Invoice.send").partition("Mentions in config or strings")[2]
    assert re.findall(r"(?m)^(\d+):", mentions) == ["3", "4"]
