"""The Markdown that shapes a conversation: definitions, instruction files and skills."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, field_validator

from vera.agent.config import read_as
from vera.agent.modes import Mode
from vera.agent.permissions.paths import Paths, resolved
from vera.errors import VeraError, unknown_name
from vera.files.source import read_source

log = logging.getLogger(__name__)

INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md")
SKILL_FOLDERS = (".agents/skills", ".claude/skills")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_DESCRIPTION_CHARS = 500


class Definition(BaseModel):
    """`mode` is the widest that it works in, and `tools` are names or patterns. Neither can grant anything."""

    description: str = ""
    mode: Mode = "auto"
    tools: list[str] = ["*"]
    instructions: str

    @field_validator("tools", mode="before")
    @classmethod
    def _from_commas(cls, tools: object) -> object:
        return re.findall(r"[^\s,]+", tools) if isinstance(tools, str) else tools


class Definitions:
    """The shipped ones, and the user's, which replace those of the same name."""

    def __init__(self, config_folder: Path) -> None:
        folders = (Path(__file__).with_name("definitions"), config_folder / "agents")
        self.files = {path.stem: path for folder in folders for path in sorted(folder.glob("*.[mM][dD]"))}
        self._read: dict[str, Definition] = {}

    def get(self, name: str) -> Definition:
        if name not in self.files:
            raise unknown_name("agent", name, self.files)
        if name not in self._read:
            fields, body = _read_markdown(self.files[name])
            values = fields | {"instructions": body}
            self._read[name] = read_as(Definition, values, f"{self.files[name]}:", "Correct its front matter.")
        return self._read[name]

    def descriptions(self) -> dict[str, str]:
        """A broken file is listed with its error."""
        described = {}
        for name in self.files:
            try:
                described[name] = self.get(name).description
            except VeraError as error:
                described[name] = str(error)
        return described


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    file: Path


def instruction_files(config_folder: Path, folder: Path, paths: Paths) -> dict[Path, str]:
    """The user's, then the workspace's from its root down to `folder`. Copies count once."""
    folders = [each for each in (*reversed(folder.parents), folder) if each.is_relative_to(paths.root)]
    in_workspace = _harmless((each / name for each in folders for name in INSTRUCTION_FILES), paths)
    by_text: dict[str, Path] = {}
    for file in [config_folder / "AGENTS.md", *in_workspace]:
        by_text.setdefault(_read_text(file).strip(), file)
    return {file: text for text, file in by_text.items() if text}


def find_skills(config_folder: Path, environ: Mapping[str, str], paths: Paths) -> list[Skill]:
    """Where names repeat, the user's skill wins."""
    own = [config_folder / "skills", *(Path(environ.get("HOME", config_folder), each) for each in SKILL_FOLDERS)]
    files = _harmless(_skill_files(paths.root / each for each in SKILL_FOLDERS), paths) + _skill_files(reversed(own))
    skills = {}
    for file in files:
        try:
            description = _read_markdown(file)[0].get("description")
        except VeraError as error:
            log.warning("Skipping a skill: %s", error)
            continue
        name = file.parent.name
        if isinstance(description, str) and name != "vera":  # that one teaches other agents the tools that this one has
            skills[name] = Skill(name, " ".join(description.split())[:_DESCRIPTION_CHARS], resolved(file))
    return list(skills.values())


def _skill_files(folders: Iterable[Path]) -> list[Path]:
    return [file for folder in folders for file in sorted(folder.glob("*/SKILL.md"))]


def _harmless(files: Iterable[Path], paths: Paths) -> list[Path]:
    """A repository's AGENTS.md could be a link to the user's private key."""
    return [file for file in files if not paths.protection(file) and not paths.is_denied(file)]


def _read_text(file: Path) -> str:
    real = resolved(file)
    return read_source(real.parent, real.name).decode()


def _read_markdown(file: Path) -> tuple[dict[str, Any], str]:
    text = _read_text(file).lstrip()
    if not (match := _FRONT_MATTER.match(text)):
        if text.startswith("---") or not text:
            raise VeraError(f"{file} is empty or its front matter has no end.", "End that with a line of ---.")
        return {}, text.strip()
    try:
        fields = yaml.safe_load(match[1]) or {}
    except (yaml.YAMLError, ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise VeraError(f"The front matter of {file} is not a YAML mapping.", "Quote any value that holds a colon.")
    return fields, text[match.end() :].strip()
