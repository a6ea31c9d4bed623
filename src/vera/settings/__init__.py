"""Settings: the environment over `config.toml` in the user's config folder. A repository can set nothing."""

from vera.settings.loading import load_settings
from vera.settings.options import OPTIONS
from vera.settings.values import DEFAULT_MODEL, DEFAULT_RESCORER, NO_MODEL, CatalogSettings, Service, Settings

__all__ = [
    "DEFAULT_MODEL",
    "DEFAULT_RESCORER",
    "NO_MODEL",
    "OPTIONS",
    "CatalogSettings",
    "Service",
    "Settings",
    "load_settings",
]
