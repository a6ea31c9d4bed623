"""The agent's settings: `agent.toml` in the user's config folder, and the denials that a workspace may add."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from vera.agent.modes import Mode
from vera.agent.permissions.shell import parse_rule
from vera.errors import VeraError, unknown_name
from vera.settings.storage import read_toml

CONFIG_FILE = "agent.toml"
WORKSPACE_FILE = ".vera-agent.toml"


def _checked_rule(rule: str) -> str:
    parse_rule(rule)
    return rule


Rule = Annotated[str, AfterValidator(_checked_rule)]
ExtensionName = Annotated[str, Field(pattern=r"^[A-Za-z0-9-]{1,24}$")]
M = TypeVar("M", bound=BaseModel)


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class NamedModel(_Table):
    provider: Literal["openai", "anthropic"] = "openai"
    model_id: str = Field(min_length=1)
    base_url: str = ""
    api_key_env: str = ""
    context_tokens: int | None = Field(default=None, ge=2000)
    reply_tokens: int | None = Field(default=None, ge=1)


class Limits(_Table):
    steps: int = Field(default=200, ge=1, description="Model replies in one turn")
    turn_tokens: int = Field(default=10_000_000, ge=1, description="Tokens sent and received in one turn")
    context_tokens: int = Field(default=128_000, ge=2000, description="The window of a model that states none")
    command_seconds: int = Field(default=120, ge=1, description="Time for one command or extension call")
    output_chars: int = Field(default=24_000, ge=500, description="One tool's output; the rest is kept in a file")
    model_seconds: int = Field(default=300, ge=1, description="How long a model may stay silent")
    retries: int = Field(default=4, ge=0, description="Repeats of a failed model request")
    delegation_depth: int = Field(default=2, ge=0, description="Levels of child conversations")
    idle_seconds: int = Field(default=300, ge=1, description="How long the host outlives its last client and turn")


class Denials(BaseModel):
    """All that a workspace can set. Whatever else its file holds is ignored."""

    deny_commands: list[Rule] = []
    deny_paths: list[str] = []


class Permissions(Denials, _Table):
    allow_commands: list[Rule] = []


class Extension(_Table):
    command: list[str] = []
    url: str = ""
    env: dict[str, str] = {}
    allow: list[str] = []

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either command or url")
        return self


class Config(_Table):
    model: str = ""
    classifier: str = ""
    mode: Mode = "ask"
    agent: str = "build"
    models: dict[str, NamedModel] = {}
    limits: Limits = Limits()
    permissions: Permissions = Permissions()
    extensions: dict[ExtensionName, Extension] = {}


def load_config(config_folder: Path) -> Config:
    path = config_folder / CONFIG_FILE
    return read_as(Config, read_toml(path), f"{path}:", "Correct or delete that setting.")


def load_denials(root: Path) -> Denials:
    path = root / WORKSPACE_FILE
    if not path.is_file():
        return Denials()
    document = read_toml(path)
    denials = Denials()
    for table in (document, document.get("permissions", {})):
        stated = read_as(Denials, table, f"{path}:", "Correct or delete that setting.")
        if misspelt := [name for name in table if name.startswith("deny") and name not in Denials.model_fields]:
            raise VeraError(f"{path}:", str(unknown_name("setting", misspelt[0], Denials.model_fields)))
        denials.deny_commands += stated.deny_commands
        denials.deny_paths += stated.deny_paths
    return denials


def read_as(model: type[M], values: Mapping[str, Any], source: str, remedy: str) -> M:
    """The error never repeats a value: it may be a key in the wrong place."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5]]
        raise VeraError(f"{source} {'; '.join(problems)}.", remedy) from None
