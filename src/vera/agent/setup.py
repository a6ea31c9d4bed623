"""All that a conversation takes from the user's settings and the workspace. It is read anew for each turn."""

import os
from collections.abc import Mapping
from contextlib import chdir
from datetime import date
from pathlib import Path
from typing import NamedTuple

from vera.agent.endpoints import Endpoints
from vera.agent.instructions import Instructions
from vera.agent.permissions.approvals import Approvals
from vera.agent.permissions.paths import Paths
from vera.agent.permissions.policy import Policy
from vera.agent.secret_files import secret_files
from vera.agent.sources import Definitions, find_skills
from vera.settings import load_settings
from vera.settings.agent import Extension, load_agent_settings, load_denials


class Origin(NamedTuple):
    """What a client brings. The host's own folder and environment belong to whoever started it."""

    root: Path
    folder: Path
    environ: Mapping[str, str]
    extensions: Mapping[str, Extension]  # an editor's


class Setup:
    def __init__(self, state: Path, origin: Origin) -> None:
        self.state, self.origin, self.today = state, origin, date.today()
        self.root, self.folder = root, folder = origin.root, origin.folder
        environ = origin.environ
        # A relative path in a variable starts where the client was started.
        with chdir(environ["PWD"] if os.path.isdir(environ["PWD"]) else state):
            self.settings = load_settings(environ)
        home = self.settings.config_dir
        self.config = load_agent_settings(home)
        self.extensions = {**origin.extensions, **self.config.extensions}
        self.denials = load_denials(root)
        self.endpoints = Endpoints(self.config, self.settings, environ)
        self.definitions = Definitions(home)
        # The settings may be links into a repository of dotfiles.
        own = [home, *home.glob("*"), self.settings.cache_dir, state]
        self.paths = Paths(root, own, self.config.permissions.deny_paths + self.denials.deny_paths, environ)
        self.instructions = Instructions(home, folder, self.paths)
        self.skills = find_skills(home, environ, self.paths)
        self.secret_files = secret_files(root, self.paths.named("~"), home)
        # A skill in the workspace needs no exception, and must not earn one for the secrets beside it.
        readable = [skill.file.parent for skill in self.skills if not skill.file.is_relative_to(root)]
        self.policy = Policy(self.config, self.denials, self.paths, Approvals(state, root), readable, self.secret_files)
