"""All that a conversation takes from the user's settings and the workspace. It is read anew for each turn."""

import os
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path

from vera.agent.config import load_config, load_denials
from vera.agent.endpoints import Endpoints
from vera.agent.permissions.paths import Paths
from vera.agent.permissions.policy import Approvals, Policy
from vera.agent.sources import Definitions, find_skills, instruction_files
from vera.settings import load_settings


class Setup:
    def __init__(self, state: Path, root: Path, folder: Path, environ: Mapping[str, str]) -> None:
        """`folder` and `environ` are the client's: the host's own belong to whoever started it."""
        self.state, self.root, self.folder, self.environ = state, root, folder, environ
        # A relative path in a variable starts where the client was started.
        with chdir(environ["PWD"] if os.path.isdir(environ["PWD"]) else state):
            self.settings = load_settings(environ)
        home = self.settings.config_dir
        self.config = load_config(home)
        self.limits = self.config.limits
        self.denials = load_denials(root)
        self.endpoints = Endpoints(self.config, self.settings, environ)
        self.definitions = Definitions(home)
        # The settings may be links into a repository of dotfiles.
        own = [home, *home.glob("*"), self.settings.cache_dir, state]
        self.paths = Paths(root, own, self.config.permissions.deny_paths + self.denials.deny_paths, environ)
        self.instructions = instruction_files(home, folder, self.paths)
        self.skills = find_skills(home, environ, self.paths)
        # A skill in the workspace needs no exception, and must not earn one for the secrets beside it.
        readable = [skill.file.parent for skill in self.skills if not skill.file.is_relative_to(root)]
        self.policy = Policy(self.config, self.denials, self.paths, Approvals(state, root), readable)

    def reloaded(self) -> "Setup":
        return Setup(self.state, self.root, self.folder, self.environ)
