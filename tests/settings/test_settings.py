"""Reading settings, and changing them with `vera config` and `vera setup`."""

import json
import os
import tomllib
from pathlib import Path

import pytest
from services import KEY, Answer, User

from vera.errors import VeraError
from vera.settings import DEFAULT_MODEL, OPTIONS, load_settings
from vera.settings.agent import load_agent_settings

FILE = "# mine é\nmodel = 'models\\é'\n[retrieval]\nmax_output_chars = 900\n[extensions]\ntpl = 'html'\n"


@pytest.fixture
def load(tmp_path):
    def read(content="", **environ):
        (tmp_path / "config.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings({"VERA_HOME": str(tmp_path), **environ})

    return read


@pytest.fixture
def user(tmp_path, service):
    return User(tmp_path, service)


def saved(user):
    tables = tomllib.loads((user.settings / "config.toml").read_text("utf-8"))
    return {name: table for name, table in tables.items() if table}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_the_file_reads_the_same_however_it_was_saved(load, tmp_path, encoding):
    settings = load(FILE.replace("\n", "\r\n").encode(encoding))
    assert settings == load(FILE)
    assert (settings.max_output_chars, settings.extensions) == (900, {"tpl": "html"})
    assert settings.model == str(tmp_path / "models\\é")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[retrieval]\nmax_output_char = 900", "Did you mean 'retrieval.max_output_chars'"),
        ("[embedding]\nModel = 'a/b'", "Did you mean 'model'"),
        ("[retrieval]\nmax_output_chars = '900'", "retrieval.max_output_chars in .* whole number"),
        ("[reranker]\ncandidates = true", "reranker.candidates in .* from 1 to 1000"),
        ("[model]\nname = 'x'", "model in .* not text"),
        ("[extensions]\ntpl = 3", "extensions.tpl in .* not text"),
        ("[extensions]\ntpl = 'klingon'", "extensions.tpl in .* Unknown language 'klingon'"),
        ("[jev]\nprovider = 'other'", "typesafe, openrouter, vercel"),
        ("[embedding]\nbase_url = 'localhost:8080'", "like http://localhost:8080/v1"),
        (f"[embedding]\nbase_url = 'http://me:{KEY}@localhost/v1'", "no password"),
        (f"[embedding]\napi_key = '{KEY}'", "vera config set embedding.api_key"),
        ('model = "C:\\Users\\me"', "line 1.*single quotes"),
        ('model = "C:\\temp\\new"', "single quotes"),
        (FILE.encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_fault_names_the_file_and_the_remedy(load, tmp_path, content, message):
    with pytest.raises(VeraError, match=message) as caught:
        load(content)
    assert str(tmp_path / "config.toml") in str(caught.value) and KEY not in str(caught.value)


def test_the_environment_outranks_the_file_even_with_another_kind_of_model(load):
    endpoint = "[embedding]\nbase_url = 'http://localhost:1/v1/embeddings/'\n[retrieval]\nmax_output_chars = 900"
    assert load(endpoint, VERA_MODEL=" ").embedding.base_url == "http://localhost:1/v1"
    settings = load(endpoint, VERA_MODEL="owner/name", VERA_MAX_OUTPUT_CHARS="700")
    assert (settings.model, settings.embedding.is_configured, settings.max_output_chars) == ("owner/name", False, 700)
    assert load("model = 'none'", VERA_ONNX_MODEL="owner/name").model == DEFAULT_MODEL
    with pytest.raises(VeraError, match="VERA_MAX_OUTPUT_CHARS is invalid"):
        load(VERA_MAX_OUTPUT_CHARS="lots")


def test_a_folder_in_the_repository_cannot_stand_in_for_a_chosen_model(load, tmp_path, monkeypatch):
    for name in (DEFAULT_MODEL, "owner/name"):
        (tmp_path / "repo" / name).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "repo")
    assert load(VERA_MODEL=DEFAULT_MODEL).model == DEFAULT_MODEL
    assert load("model = 'owner/name'").model == "owner/name"


def test_a_jev_provider_brings_its_address_and_its_key(load):
    settings = load(VERA_JEV_PROVIDER="OpenRouter", OPENROUTER_API_KEY=f"{KEY}\r\n", TYPESAFE_API_KEY="other")
    assert (settings.jev.base_url, settings.jev.model_id) == ("https://openrouter.ai/api/v1", "typesafe/jev-1.13")
    assert settings.jev.api_key == KEY and KEY not in repr(settings)


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text("utf-8")
    for name, option in OPTIONS.items():
        assert f"| `{name}` | {f'`{option.variable}` ' if option.variable else ''}|" in page


def test_config_edits_keep_the_rest_and_can_mend_a_faulty_file(user):
    user.settings.mkdir()
    path = user.settings / "config.toml"
    path.write_bytes(("modle = 1\n" + FILE).replace("\n", "\r\n").encode("utf-16"))
    assert "Did you mean 'model'" in user.run("config", status=1).stderr
    user.run("config", "unset", "modle")
    user.run("config", "set", "retrieval.max_output_chars", "-5", status=1)
    user.run("config", "set", "retrieval.max_output_chars", "1200")
    assert path.read_bytes().decode() == FILE.replace("900", "1200").replace("\n", "\r\n")
    user.run("config", "set", "extensions..blade.php", "PHP")
    assert json.loads(user.run("--json", "config").stdout)["extensions"] == {"tpl": "html", "blade.php": "php"}
    assert user.run("config", "get", "retrieval.max_output_chars").stdout == "1200\n"


def test_a_saved_key_is_private_and_goes_only_to_its_own_address(user, service):
    user.run("config", "set", "reranker.base_url", service.url)
    user.run("config", "set", "reranker.api_key", typed=f"{KEY}\r\n")
    assert 'reranker.api_key = "(hidden)"' in user.run("config", "show").stdout
    assert load_settings(user.environ).reranker.api_key == KEY
    assert not load_settings(user.environ | {"RERANKER_MODEL_BASE_URL": "http://localhost:1"}).reranker.api_key
    if os.name == "posix":
        assert (user.settings / "keys.toml").stat().st_mode & 0o777 == 0o600
        (user.settings / "keys.toml").chmod(0o644)
        with pytest.raises(VeraError, match="chmod 600"):
            load_settings(user.environ)


def test_setup_saves_only_what_works_and_going_back_stops_all_sending(user, service):
    environ = service.environ("embedding", "reranker")
    service.script = [Answer(status=401)]
    assert "refused the key" in user.run("setup", "--api", "--yes", status=1, **environ).stdout
    assert not (user.settings / "config.toml").exists()
    user.run("setup", "--api", "--yes", **environ)
    assert saved(user) == {
        name: {"base_url": service.url, "model_id": f"my-{name}"} for name in ("embedding", "reranker")
    }
    assert load_settings(user.environ).embedding.api_key == KEY

    done = user.run("setup", "--potion-code")
    assert "the hub answered 403" in done.stdout and "vera agent install" in done.stderr
    assert saved(user) == {}


def test_the_wizard_and_a_preset(user, service):
    user.run("setup", typed=f"3\n{service.url}\nasked-model\n{KEY}\n")
    assert saved(user) == {"embedding": {"base_url": service.url, "model_id": "asked-model"}}
    assert service.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert "OPENROUTER_API_KEY is not set" in user.run("setup", "--openrouter", "--no-check", status=1).stderr
    user.run("setup", "--openrouter", "--no-check", OPENROUTER_API_KEY="another")
    settings = load_settings(user.environ)
    assert (settings.embedding.model_id, settings.reranker.api_key) == ("qwen/qwen3-embedding-8b", "another")


def test_config_edits_the_agents_file_too_and_a_fault_there_stops_no_search(user, load, tmp_path):
    user.settings.mkdir()
    path = user.settings / "agent.toml"
    path.write_text('# mine\n[extensions.t]\ncommand = ["t"]\nenv = { TOKEN = "private" }\n')
    user.run("config", "set", "agent.limits.steps", "50")
    user.run("config", "set", "agent.models.gpt-5.6.model_id", "gpt-5.6")
    user.run("config", "set", "agent.permissions.allow_commands", '["pytest *"]')
    assert "from 1 up" in user.run("config", "set", "agent.limits.steps", "0", status=1).stderr
    settings = load_agent_settings(user.settings)
    assert (settings.limits.steps, settings.permissions.allow_commands) == (50, ("pytest *",))
    assert settings.models["gpt-5.6"].model_id == "gpt-5.6" and path.read_text().startswith("# mine")
    listed = user.run("config").stdout
    assert "agent.limits.steps = 50" in listed and "private" not in listed
    user.run("config", "unset", "agent.limits.steps")
    assert user.run("config", "get", "agent.limits.steps").stdout == "200\n"

    (tmp_path / "agent.toml").write_text("not TOML")
    assert load().model == DEFAULT_MODEL
    with pytest.raises(VeraError, match="Move it to agent"):
        load("[agent]\nmode = 'auto'")
