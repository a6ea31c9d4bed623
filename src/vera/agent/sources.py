"""The Markdown that shapes a conversation: definitions and skills."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, field_validator

from vera.agent.checking import read_as
from vera.agent.permissions.paths import Paths, resolved
from vera.errors import VeraError, unknown_name
from vera.files.source import read_through_links
from vera.settings.agent import Mode

log = logging.getLogger(__name__)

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
            fields, body = read_markdown(self.files[name])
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


def find_skills(config_folder: Path, environ: Mapping[str, str], paths: Paths) -> list[Skill]:
    """Where names repeat, the user's skill wins."""
    own = [config_folder / "skills", *(Path(environ.get("HOME", config_folder), each) for each in SKILL_FOLDERS)]
    files = list(filter(paths.is_harmless, _skill_files(paths.root / each for each in SKILL_FOLDERS)))
    files += _skill_files(reversed(own))
    skills = {}
    for file in files:
        try:
            fields, body = read_markdown(file)
        except VeraError as error:
            log.info("Skipping a skill: %s", error)
            continue
        name, description = file.parent.name, str(fields.get("description") or body.partition("\n")[0])
        if name != "vera":  # that one teaches other agents the tools that this one has
            skills[name] = Skill(name, " ".join(description.split())[:_DESCRIPTION_CHARS], resolved(file))
    return list(skills.values())


def _skill_files(folders: Iterable[Path]) -> list[Path]:
    return [file for folder in folders for file in sorted(folder.glob("*/SKILL.md"))]


def read_plain(file: Path) -> str:
    return read_through_links(file).decode()


def read_markdown(file: Path) -> tuple[dict[str, Any], str]:
    text = read_plain(file).lstrip()
    if not (match := _FRONT_MATTER.match(text)):
        if text.startswith("---") or not text:
            raise VeraError(f"{file} is empty or its front matter has no end.", "End that with a line of ---.")
        return {}, text.strip()
    import yaml

    try:
        fields = yaml.safe_load(match[1]) or {}
    except (yaml.YAMLError, ValueError, RecursionError):
        # Other agents take `description: Use when: …` and `paths: *.ts`, so files are written that way.
        pairs = [re.fullmatch(r"([\w-]+): +(.+)", line) for line in match[1].strip().split("\n")]
        fields = {pair[1]: pair[2].strip() for pair in pairs if pair} if all(pairs) else None
    if not isinstance(fields, dict):
        raise VeraError(f"The front matter of {file} is not a YAML mapping.", "Quote any value that holds a colon.")
    return fields, text[match.end() :].strip()
