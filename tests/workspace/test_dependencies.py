"""`dep:NAME`, in each package manager's layout."""

import base64
import hashlib
import json
import os
import random
import re
from pathlib import Path

import pytest
from harness import Project
from raw_client import raw_server

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.files.selection import Selection
from vera.records import IndexOptions
from vera.settings import load_settings
from vera.workspace import dependencies
from vera.workspace.dependencies.installed import Installed
from vera.workspace.roots import Roots

APP = r"""
--- .gitignore
node_modules/
.venv/
vendor/
--- main.py
import yaml as y
from google.api import Field
from . import local
y.safe_load(Field, local)
--- .venv/pyvenv.cfg
--- .venv/lib/python3.12/site-packages/PyYAML-6.0.1.dist-info/RECORD
yaml/__init__.py,,
_yaml.py,,
../../../bin/yaml.py,,
--- .venv/lib/python3.12/site-packages/yaml/__init__.py
def safe_load(text): pass
--- .venv/lib/python3.12/site-packages/yaml/__pycache__/x.pyc
--- .venv/lib/python3.12/site-packages/_yaml.py
--- .venv/lib/python3.12/site-packages/google_api-2.0.dist-info/RECORD
google/api/__init__.py,,
--- .venv/lib/python3.12/site-packages/google/api/__init__.py
class Field: pass
--- .venv/lib/python3.12/site-packages/google/other/__init__.py
--- .venv/lib/python3.12/site-packages/six-1.16.0-py3.12.egg-info/top_level.txt
six
--- .venv/lib/python3.12/site-packages/six.py
--- web/package.json
{}
--- web/app.ts
import { debounce as wait } from "@acme/kit/timing";
wait();
--- web/node_modules/.pnpm/@acme+kit@2.1.0/node_modules/@acme/kit/package.json
{"version": "2.1.0"}
--- web/node_modules/.pnpm/@acme+kit@2.1.0/node_modules/@acme/kit/.gitignore
dist
--- web/node_modules/.pnpm/@acme+kit@2.1.0/node_modules/@acme/kit/dist/timing.js
export function debounce(work) { return work; }
--- web/node_modules/.pnpm/@acme+kit@2.1.0/node_modules/@acme/kit/dist/timing.d.ts
export declare function debounce(work: () => void): void;
--- web/node_modules/.pnpm/ms@2.0.0/node_modules/ms/package.json
{"version": "2.0.0"}
--- web/node_modules/six/package.json
{"version": "0.1.0"}
--- web/node_modules/six/node_modules/ms/package.json
{"version": "1.0.0"}
--- web/node_modules/@types/six/package.json
{"version": "0.1.5"}
--- packages/ui/package.json
{"version": "0.0.1"}
--- service/go.mod
module example.com/service
require github.com/BurntSushi/toml v1.3.2 // indirect
require (
    "github.com/go-chi/chi/v5" v5.0.0
    example.com/near v0.0.0
    example.com/absent v1.0.0
)
replace github.com/go-chi/chi/v5 v5.0.0 => example.com/fork/v5 v5.1.0
replace example.com/near => ../near
--- service/main.go
package main
import "github.com/go-chi/chi/v5"
func main() { chi.NewRouter() }
--- near/near.go
--- ../home/go/pkg/mod/github.com/!burnt!sushi/toml@v1.3.2/decode.go
--- ../home/go/pkg/mod/github.com/!burnt!sushi/toml@v1.4.0/newer.go
--- ../home/go/pkg/mod/example.com/fork/v5@v5.1.0/mux.go
--- Cargo.toml
[dependencies]
json = { package = "serde_json", version = "1" }
helper = { path = "near" }
--- Cargo.lock
[[package]]
name = "app"
dependencies = ["syn 2.0.1", "serde_json"]
[[package]]
name = "serde_json"
version = "1.0.9"
source = "registry+x"
[[package]]
name = "syn"
version = "1.0.0"
source = "registry+x"
[[package]]
name = "syn"
version = "2.0.1"
source = "registry+x"
[[package]]
name = "pinned"
version = "0.1.0"
source = "git+x#abcdef0123"
[[package]]
name = "kept"
version = "0.2.0"
source = "registry+x"
--- src/main.rs
fn main() { json::from_str("1"); }
--- vendor/kept/Cargo.toml
package = { name = "kept", version = "0.2.0" }
--- ../home/.cargo/registry/src/index-1/serde_json-1.0.9/de.rs
--- ../home/.cargo/registry/src/index-1/syn-1.0.0/one.rs
--- ../home/.cargo/registry/src/index-1/syn-2.0.1/two.rs
--- ../home/.cargo/git/checkouts/tools-1/abcdef0/crates/pinned/Cargo.toml
package = { name = "pinned" }
--- Gemfile.lock
GIT
  remote: git@localhost:rails/rails.git
  revision: 0123456789abcdef
  specs:
    activerecord (7.1.0)
      rack (>= 2)

GEM
  specs:
    nokogiri (1.16.0-arm64-darwin)
    nokogiri (1.16.0-x86_64-linux)
    rack (3.0.1)
    json (2.6.3)
    actionpack (7.1.0)
--- .bundle/config
BUNDLE_PATH: "vendor/gems"
--- user.rb
class User < ActiveRecord::Base
end
--- vendor/gems/ruby/3.2.0/bundler/gems/rails-0123456789ab/activerecord/activerecord.gemspec
--- vendor/gems/ruby/3.2.0/gems/nokogiri-1.16.0-x86_64-linux/xml.rb
--- ../home/.rbenv/versions/3.2.2/lib/ruby/gems/3.2.0/gems/rack-3.0.1/rack.rb
--- ../home/.rbenv/versions/3.2.2/lib/ruby/gems/3.2.0/gems/actionpack-7.1.0/lib/action_dispatch.rb
--- ../home/.rbenv/versions/3.2.2/lib/ruby/gems/3.2.0/specifications/default/json-2.6.3.gemspec
s.files = ["README.md".freeze, "json.rb".freeze, "lib/json/common.rb".freeze]
--- ../home/.rbenv/versions/3.2.2/lib/ruby/3.2.0/json.rb
--- ../home/.rbenv/versions/3.2.2/lib/ruby/3.2.0/json/common.rb
--- ../home/.rbenv/versions/3.2.2/lib/ruby/3.2.0/set.rb
--- composer.json
{"config": {"vendor-dir": "vendor/php"}}
--- vendor/php/composer/installed.json
{"packages": [{"name": "monolog/monolog", "version": "3.5.0", "autoload": {"psr-4": {"Monolog\\": "src"}}}]}
--- vendor/php/monolog/monolog/Logger.php
--- log.php
<?php
use Monolog\Handler\StreamHandler;
new StreamHandler();
"""
SITE = ".venv/lib/python3.12/site-packages"


@pytest.fixture
def app(project, monkeypatch):
    for name in set(os.environ) - {"PATH"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", project.env["HOME"])
    project.add(APP)
    modules = project.root / "web/node_modules"
    (modules / "@acme").mkdir()
    (modules / "@acme/kit").symlink_to("../.pnpm/@acme+kit@2.1.0/node_modules/@acme/kit")
    (modules / "ui").symlink_to("../../packages/ui")
    return project.commit()


def locate(project, name, **options):
    roots = Roots(project.root, Path(project.env["HOME"]), [str(project.root)], **options)
    return dependencies.locate(f"dep:{name}", roots, load_settings(project.env), Deadline())


def found(project, name):
    location = locate(project, name)
    return location.label.removeprefix("dep:"), sorted(
        Selection(location.root, location.options or IndexOptions()).stamps
    )


def test_each_name_leads_to_the_installed_version_and_only_its_files(app):
    kit = [".gitignore", "dist/timing.d.ts", "dist/timing.js", "package.json"]
    expected = {
        "PyYAML": ("python:pyyaml@6.0.1", ["_yaml.py", "yaml/__init__.py"]),
        "yaml": ("python:pyyaml@6.0.1", ["_yaml.py", "yaml/__init__.py"]),
        "Google_API": ("python:google-api@2.0", ["google/api/__init__.py"]),
        "six": ("python:six@1.16.0", ["six.py"]),
        "node:six": ("node:six@0.1.0", ["package.json"]),
        "@acme/kit": ("node:@acme/kit@2.1.0", kit),
        "@acme/kit@2.1.0": ("node:@acme/kit@2.1.0", kit),
        "ms": ("node:ms@2.0.0", ["package.json"]),
        "ms@1.0.0": ("node:ms@1.0.0", ["package.json"]),
        "ui": ("node:ui@0.0.1", ["package.json"]),
        "toml": ("go:github.com/BurntSushi/toml@v1.3.2", ["decode.go"]),
        "github.com/go-chi/chi/v5/middleware": ("go:github.com/go-chi/chi/v5@v5.1.0", ["mux.go"]),
        "example.com/near": ("go:example.com/near", ["near.go"]),
        "serde-json": ("cargo:serde_json@1.0.9", ["de.rs"]),
        "syn": ("cargo:syn@2.0.1", ["two.rs"]),
        "syn@1.0.0": ("cargo:syn@1.0.0", ["one.rs"]),
        "pinned": ("cargo:pinned@0.1.0", ["Cargo.toml"]),
        "kept": ("cargo:kept@0.2.0", ["Cargo.toml"]),
        "helper": ("cargo:helper", ["near.go"]),
        "activerecord": ("bundler:activerecord@7.1.0", ["activerecord.gemspec"]),
        "nokogiri": ("bundler:nokogiri@1.16.0", ["xml.rb"]),
        "rack": ("bundler:rack@3.0.1", ["rack.rb"]),
        "json": ("bundler:json@2.6.3", ["json.rb", "json/common.rb"]),
        "ActionDispatch": ("bundler:actionpack@7.1.0", ["lib/action_dispatch.rb"]),
        "monolog": ("composer:monolog/monolog@3.5.0", ["Logger.php"]),
    }
    assert {name: found(app, name) for name in expected} == expected
    assert locate(app, "six").notice.endswith("Also installed: dep:node:six@0.1.0.")
    assert locate(app, "node:six").notice.endswith("Also installed: dep:node:@types/six@0.1.5.")
    assert not Installed(app.root / "service", Deadline()).providing("chi")  # as if from the standard library
    (app.root / ".git").rename(app.root / "git")
    assert found(Project(app.root / "web/member", Path(app.env["HOME"])), "six")[0] == "node:six@0.1.0"


def test_what_is_not_installed_gets_a_remedy(app, shop):
    for name, message in {
        "nokogri": "The nearest are dep:nokogiri, ",
        "": "The nearest are dep:",
        "../../..": "No dependency",
        "syn@3": "Installed: dep:cargo:syn@2.0.1, dep:cargo:syn@1.0.0",
        "absent": "not on this machine. Run `go mod download`",
    }.items():
        with pytest.raises(VeraError, match=message):
            locate(app, name)
    with pytest.raises(VeraError, match="Found no installed dependencies"):
        locate(shop, "node:react")


def test_python_environments_outside_the_project(project, tmp_path, monkeypatch):
    digest = base64.urlsafe_b64encode(hashlib.sha256(bytes(project.root)).digest()).decode()[:8]
    for name, value in {"PATH": f"{tmp_path}/system/bin:{os.environ['PATH']}", "HOME": project.env["HOME"]}.items():
        monkeypatch.setenv(name, value)
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    project.write("main.py", "").write("../system/bin/python3", "")
    (tmp_path / "system/bin/python3").chmod(0o755)
    steps = [  # each outranks the ones before it
        ("system", lambda: None),
        ("active", lambda: monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))),
        ("home/.virtualenvs/p", lambda: project.write("../home/.virtualenvs/p/.project", str(project.root))),
        (f"home/.cache/pypoetry/virtualenvs/p-{digest}-py3.12", lambda: None),
        ("project/env", lambda: project.write("env/pyvenv.cfg", "")),
    ]
    for version, (place, choose) in enumerate(steps):
        project.write(f"../{place}/lib/python3.12/site-packages/lib-{version}.dist-info/RECORD", "")
        choose()
        assert locate(project, "lib").label == f"dep:python:lib@{version}"
    editable = {"url": (tmp_path / "my lib").as_uri(), "dir_info": {"editable": True}}
    project.write("env/Lib/site-packages/mine-1.dist-info/direct_url.json", json.dumps(editable))
    assert found(project.write("../my lib/a.py", ""), "mine") == ("python:mine@1", ["a.py"])


def test_a_repositorys_own_files_cannot_lead_a_confined_server_elsewhere(app, tmp_path):
    app.write("../private/package.json", "{}").write("../home/go/private@v1/a.go", "")
    (app.root / "web/node_modules/linked").symlink_to(tmp_path / "private")
    app.write("go.mod", "require a v1\nreplace a => ../private\nrequire ../../private v1\n")
    confined = {"restrict": True, "allowed": ["deps"]}
    assert all(locate(app, name, **confined) for name in ("ui", "rack", "syn", "toml", "yaml"))
    for name in ("linked", "go:a", "go:private"):
        assert locate(app, name).root.name.startswith("private")
        with pytest.raises(VeraError, match="does not serve"):
            locate(app, name, **confined)


def test_damaged_metadata_gets_an_answer_or_a_clear_error(app):
    draw = random.Random(1)
    names = ["service/go.mod", "Cargo.toml", "Cargo.lock", "Gemfile.lock", ".bundle/config", "composer.json"]
    names += ["vendor/php/composer/installed.json", f"{SITE}/PyYAML-6.0.1.dist-info/RECORD"]
    clean = {name: (app.root / name).read_text() for name in names}
    for _ in range(int(os.environ.get("FUZZ_CASES", 20))):
        for name, text in clean.items():
            start = draw.randrange(len(text))
            junk = draw.choice(["", "\0", "(", "=>", '"', "[]", "1", "\n", "*", "../"])
            app.write(name, text[:start] + junk + text[start + draw.randrange(12) :])
        try:
            assert locate(app, draw.choice(["yaml", "chi", "syn", "rack", "monolog", "nope"])).root.is_dir()
        except VeraError as error:
            assert "dep:" in str(error) or "Run `" in str(error)
    for name, text in clean.items():
        app.write(name, text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert all(found(app, name)[1] for name in ("yaml", "chi", "syn", "nokogiri", "activerecord", "monolog"))


def test_through_the_server(app):
    def packages():
        return {path for folder in (".venv", "web") for path in (app.root / folder).rglob("*")}

    before = packages()
    with raw_server(app) as client:
        for name, package in {
            "safe_load": "pyyaml",
            "y.safe_load": "pyyaml",
            "Field": "google-api",
            "debounce": "@acme/kit",
            "wait": "@acme/kit",
            "NewRouter": "github.com/go-chi/chi/v5",
            "from_str": "serde_json",
            "ActiveRecord::Base": "activerecord",
            "StreamHandler": "monolog/monolog",
        }.items():
            assert f'repo="dep:{package}"' in client.call("structural_search", kind="definitions", query=name), name
        assert 'repo="dep:pyyaml"' in client.call("find_references", symbol="safe_load")
        assert "dep:" not in client.call("structural_search", kind="definitions", query="local")

        answer = client.call("structural_search", kind="definitions", query="debounce", repo="dep:@acme/kit")
        assert "dist/timing.js" in answer and "dist/timing.d.ts" in answer
        answer = client.call("regex_search", pattern="pass", repos=["dep:yaml", "dep:google-api"])
        assert "pyyaml/yaml/__init__.py" in answer and "google-api/google/api/__init__.py" in answer
        assert packages() == before

        (app.root / SITE / "PyYAML-6.0.1.dist-info").rename(app.root / SITE / "PyYAML-7.0.dist-info")
        app.write(f"{SITE}/yaml/__init__.py", "def safer_load(): pass\n")
        answer = client.call("search_code", query="load", repo="dep:yaml")
        assert answer.startswith("pyyaml 7.0, in ") and "safer_load" in answer
        assert len(app.json("cache", "prune", "pyyaml")) == 2
        assert "Matching lines: 1." in client.call("regex_search", pattern="pass", repo="dep:yaml")


def install(project, environment, version, python="3.12"):
    project.write(f"../{environment}/lib/python{python}/site-packages/lib-{version}.dist-info/RECORD", "")


@pytest.fixture
def bare(project, tmp_path, monkeypatch):
    """A Python project, and on the PATH a Python that has another version of its dependency."""
    path = f"{tmp_path}/home/.asdf/shims:{tmp_path}/system/bin:{os.environ['PATH']}"
    for name in set(os.environ):
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", path)
    monkeypatch.setenv("HOME", project.env["HOME"])
    project.write("main.py", "").write("../system/bin/python3.12", "")
    (tmp_path / "system/bin/python3.12").chmod(0o755)
    (tmp_path / "system/bin/python3").symlink_to("python3.12")
    install(project, "system", 1)
    install(project, "home/.local", 9, python="3.9")
    assert locate(project, "lib").label == "dep:python:lib@1"
    return project


@pytest.mark.parametrize("manager", ["hatch", "conda", "asdf"])
def test_a_managed_environment_is_found_and_no_other_stands_in_for_it(bare, tmp_path, manager):
    digest = base64.urlsafe_b64encode(hashlib.sha256(bytes(bare.root)).digest()).decode()[:8]
    file, text, environment = {
        "hatch": ("pyproject.toml", "[tool.hatch.envs.default]", f".local/share/hatch/env/virtual/app/{digest}/app"),
        "conda": ("environment.yml", "name: app\r\n", "miniforge3/envs/app"),
        "asdf": (".tool-versions", "nodejs 20\npython 3.12.1\n", ".asdf/installs/python/3.12.1"),
    }[manager]
    bare.write(file, text)
    if manager == "asdf":
        bare.write("../home/.asdf/shims/python3", "")
        (tmp_path / "home/.asdf/shims/python3").chmod(0o755)
        install(bare, "home/.asdf/installs/python/3.13.0", 3)
    with pytest.raises(VeraError, match="Found no installed"):
        locate(bare, "lib")
    install(bare, f"home/{environment}", 2)
    assert locate(bare, "lib").label == "dep:python:lib@2"


def test_another_pythons_version_is_refused_where_the_project_asks_for_its_own(bare):
    assert locate(bare.write("pyproject.toml", '[project]\ndependencies = ["Lib>=1"]'), "lib")
    with pytest.raises(VeraError, match=r"asks for lib==2, and .* has 1\."):
        locate(bare.write("uv.lock", '[[package]]\nname = "lib"\nversion = "2"'), "lib")


def test_native_gems_a_global_store_and_a_namespace_packages_data_are_found(app, tmp_path):
    lock = app.root / "Gemfile.lock"
    lock.write_text(re.sub(r"(nokogiri \(1\.16\.0)[^)]+", r"\1", lock.read_text()))
    assert found(app, "nokogiri") == ("bundler:nokogiri@1.16.0", ["xml.rb"])

    for name in ("outer", "inner"):
        app.write(f"../links/{name}/node_modules/{name}/package.json", '{"version": "1.0.0"}')
    (app.root / "web/node_modules/outer").symlink_to(tmp_path / "links/outer/node_modules/outer")
    (tmp_path / "links/outer/node_modules/inner").symlink_to("../../inner/node_modules/inner")
    assert found(app, "inner") == ("node:inner@1.0.0", ["package.json"])

    files = ["google/own.py", "google/protos/a.proto"]
    app.write(f"{SITE}/google_own-1.dist-info/RECORD", "".join(f"{path},,\n" for path in files))
    for path in files:
        app.write(f"{SITE}/{path}", "")
    assert found(app, "google-own") == ("python:google-own@1", files)


def test_a_dependency_is_pruned_by_the_name_that_it_was_asked_for(app):
    for name in ("PyYAML", "@acme/kit"):
        app.text("stats", f"dep:{name}")
    assert [each["name"] for each in app.json("cache", "prune", "dep:PyYAML")] == ["dep:python:pyyaml@6.0.1"]
    assert len(app.json("cache", "prune", "dep:@acme/kit")) == 1
