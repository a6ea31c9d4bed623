"""Where the user's settings are kept, and reading them.

Keys are kept apart, in an owner-only file where each is filed under its service's URL, so that none is ever sent to
another address.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vera.errors import VeraError
from vera.settings.validation import validated
from vera.system.encoding import detect_encoding
from vera.system.platforms import has_file_modes

CONFIG_FILE = "config.toml"
AGENT_FILE = "agent.toml"
KEYS_FILE = "keys.toml"


def home_folders(environ: Mapping[str, str]) -> tuple[Path, Path]:
    """The folders for settings and for caches."""
    if home := environ.get("VERA_HOME", "").strip():
        folder = Path(os.path.expanduser(home)).absolute()
        return folder, folder / "cache"
    import platformdirs

    return platformdirs.user_config_path("vera", False), platformdirs.user_cache_path("vera", False)


def config_folder(environ: Mapping[str, str]) -> Path:
    return home_folders(environ)[0]


def read_text(path: Path) -> str:
    """A settings file as any editor saves it; empty if there is none."""
    try:
        data = path.read_bytes()
        return data.decode(detect_encoding(data, only_unicode=True)).removeprefix("\ufeff")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise VeraError(f"Cannot read {path}: {error.strerror}.", "Make it a readable file, or delete it.") from None
    except UnicodeDecodeError:
        raise VeraError(f"{path} is neither UTF-8 nor UTF-16.", "Save it as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    if not (text := read_text(path)):
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        remedy = "Correct that line: text needs quotes, and a path with backslashes needs 'single quotes'."
        raise VeraError(f"{path} is not valid TOML: {error}.", remedy) from None


def saved_key(path: Path, base_url: str, setting: str = "embedding.api_key") -> str:
    """`setting` says how it is checked: a password may hold what a key cannot."""
    if not (key := read_toml(path).get(base_url)):
        return ""
    if has_file_modes() and path.stat().st_mode & 0o077:
        raise VeraError(f"Other users can open {path}, which holds keys.", f"Run `chmod 600 {path}`.")
    return str(validated(setting, key, f"The key for {base_url} in {path}", path.parent))
