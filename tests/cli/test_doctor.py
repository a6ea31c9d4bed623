"""`vera doctor` tries everything for real, and says how to fix what fails."""

import json

import pytest
from services import Answer, User

SERVICES = ["embedding", "reranker", "jev", "completion"]


@pytest.fixture
def user(tmp_path, service):
    return User(tmp_path, service, {"private.py": "def private():\n    return 1\n"})


def doctor(user, status, **environ):
    report = json.loads(user.run("doctor", "--json", status=status, **environ).stdout)
    assert report["overall_ok"] == (status == 0)
    return {check["name"]: f"{check['status']}: {check['detail']}" for check in report["checks"]}


def test_each_service_gets_one_real_request_without_the_user_s_code(user, service):
    checks = doctor(user, 0, **service.environ(*SERVICES))
    assert list(checks) == ["settings", *SERVICES, "index", "mcp"]
    assert all(line.startswith("ok: ") for line in checks.values()) and "7 tools" in checks["mcp"]
    assert len(service.requests) == 4 and "private" not in repr(service.requests)
    assert not (user.repo / ".vera").exists()


def test_each_failure_has_its_remedy(user, service, tmp_path):
    user.run("index", VERA_MODEL="none")
    [database] = user.repo.rglob("index.db")
    for part in database.parent.glob("index.db*"):
        part.write_bytes(b"damaged" * 1000)
    (tmp_path / "mcp.py").write_text("raise ImportError('a broken installation')")
    service.script = [Answer(status=401), Answer(status=404), Answer(status=402), Answer({"choices": []})]
    checks = doctor(user, 1, PYTHONPATH=tmp_path, **service.environ(*SERVICES))
    remedies = {
        "embedding": "Set EMBEDDING_MODEL_API_KEY",
        "reranker": "reranker.base_url",
        "jev": "Add credit",
        "completion": "completion.model_id",
        "index": "`vera index` rebuilds it",
        "mcp": "a broken installation",
    }
    for name, remedy in remedies.items():
        assert checks[name].startswith("fail: ") and remedy in checks[name]


def test_faulty_settings_are_a_failed_check(user):
    user.settings.mkdir()
    (user.settings / "config.toml").write_text("model = none")
    assert user.run("doctor", status=1).stdout.startswith(f"fail  settings    {user.settings / 'config.toml'} is not")
