"""One host and one scripted model serve all these tests, since a host's start costs seconds."""

import json
import shutil
from pathlib import Path

import pytest
from harness import SHOP, Project

from benchmarks.agent.drivers import Terminal, end_host
from benchmarks.agent.scripted import ScriptedModel


class AgentProject(Project):
    KEY = "sk-scripted-0123456789"

    def __init__(self, root, home, model):
        super().__init__(root, home)
        self.model, self.home = model, Path(self.env["VERA_HOME"])
        self.env |= model.environ | {"VERA_COMPLETION_API_KEY": self.KEY}

    def configure(self, text, name="agent.toml"):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def turn(self, *steps, options=(), message="Do it."):
        self.model.will(*steps)
        outcome = self.json("chat", "--print", message, *options)
        assert not self.model.refused
        return outcome

    def results(self, *calls, options=()):
        """What the model hears back when it makes these calls."""
        self.turn(list(calls), options=options)
        return self.model.results()[-len(calls) :]

    def undo(self):
        return self.text("chat", "--resume", "--print", "/undo")

    def folder(self, conversation):
        return self.home / "state" / "conversations" / conversation

    def records(self, conversation):
        return list(map(json.loads, (self.folder(conversation) / "conversation.jsonl").read_text().splitlines()))

    def terminal(self, *arguments, **size):
        return Terminal(self.root, self.env, *arguments, **size)


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    home = tmp_path_factory.mktemp("a-home-whose-path-is-longer-than-a-socket's-may-be") / ("x" * 60)
    with ScriptedModel() as model:
        yield home, model
    end_host(home / "vera")


@pytest.fixture
def model(shared):
    model = shared[1]
    model.will()
    model.otherwise, model.window = "Done.", 10**9
    return model


@pytest.fixture
def work(tmp_path, shared, model):
    """The shop, with default settings."""
    project = AgentProject(tmp_path / "shop", shared[0], model).add(SHOP)
    for path in project.home.glob("*"):
        if path.name != "state":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return project
