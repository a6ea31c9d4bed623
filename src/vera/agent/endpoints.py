"""The models that the user has set, and an environment without their keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from vera.errors import VeraError, unknown_name
from vera.settings import OPTIONS, Settings
from vera.settings.agent import AgentSettings, NamedModel
from vera.settings.options import JEV_PROVIDERS
from vera.settings.storage import AGENT_FILE, KEYS_FILE, saved_key
from vera.settings.validation import validated

COMPLETION = "completion"  # the name of the model in Vera's `completion` settings
_VENDORS = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "openai-responses": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    "google": ("https://generativelanguage.googleapis.com", "GEMINI_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
}
_SHORTEST_KEY = 8  # local servers take any placeholder, such as "none", which other variables hold too


@dataclass(frozen=True)
class Endpoint:
    name: str
    provider: str
    base_url: str
    model_id: str
    api_key: str = field(repr=False)
    context_tokens: int
    reply_tokens: int | None

    @property
    def is_at_vendor(self) -> bool:
        return _vendor_at(self.base_url) == self.provider


class Endpoints:
    def __init__(self, config: AgentSettings, settings: Settings, environ: Mapping[str, str]) -> None:
        self._config, self._settings, self._environ = config, settings, environ
        self.models = dict(config.models)
        if (completion := settings.completion).base_url and completion.model_id:
            self.models = {COMPLETION: NamedModel(model_id=completion.model_id, base_url=completion.base_url)}
            self.models |= config.models

    def get(self, name: str = "") -> Endpoint:
        if not self.models:
            raise VeraError(
                "No model is set.",
                "Set VERA_COMPLETION_BASE_URL, VERA_COMPLETION_MODEL_ID and, if the service needs one, "
                f"VERA_COMPLETION_API_KEY; or name a model in {self._settings.config_dir / AGENT_FILE}.",
            )
        name = name or self._config.model or next(iter(self.models))
        if name not in self.models:
            raise unknown_name("model", name, self.models)
        model = self.models[name]
        # A vendor's own API keeps what its compatible one drops, such as reasoning.
        provider = (model.provider == "openai" and _vendor_at(model.base_url)) or model.provider
        url = model.base_url or _VENDORS[provider][0]
        window = model.context_tokens or self._config.limits.context_tokens
        return Endpoint(name, provider, url, model.model_id, self._key(name, provider, url), window, model.reply_tokens)

    def environment_without_keys(self) -> dict[str, str]:
        """For commands. A key is also dropped where another variable holds a copy of it."""
        names = {option.variable for option in OPTIONS.values() if option.kind == "key"}
        names |= {provider.key_variable for provider in JEV_PROVIDERS.values()}
        names |= {variable for _, variable in _VENDORS.values()} | {"ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY"}
        names |= {model.api_key_env for model in self.models.values()}
        keys = {self._environ.get(name or "", "").strip() for name in names} | {self._settings.completion.api_key}
        keys = {key for key in keys if len(key) >= _SHORTEST_KEY}
        kept = {name: value for name, value in self._environ.items() if name not in names}
        return {name: value for name, value in kept.items() if not any(key in value for key in keys)}

    def _key(self, name: str, provider: str, url: str) -> str:
        """A vendor's usual variable goes only to that vendor's address."""
        if name not in self._config.models:
            return self._settings.completion.api_key
        model = self.models[name]
        variable = model.api_key_env or ("" if model.base_url else _VENDORS[provider][1])
        if key := self._environ.get(variable, "").strip():
            return str(validated("completion.api_key", key, variable, Path()))
        key = saved_key(self._settings.config_dir / KEYS_FILE, url)
        if variable and not key:
            raise VeraError(
                f"The model {name!r} has no key.",
                "Set the variable that its api_key_env names." if model.api_key_env else f"Set {variable}.",
            )
        return key


def _vendor_at(url: str) -> str:
    return next((name for name, (own, _) in _VENDORS.items() if urlsplit(own).hostname == urlsplit(url).hostname), "")
