"""Where the agent keeps conversations, approvals and the host's socket."""

import hashlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from vera import __version__
from vera.errors import VeraError
from vera.settings.storage import config_folder


def state_folder(environ: Mapping[str, str]) -> Path:
    """It exists afterwards, and only the user can enter it."""
    if environ.get("VERA_HOME", "").strip():
        folder = config_folder(environ) / "state"
    else:
        import platformdirs

        folder = platformdirs.user_state_path("vera", False) / "state"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if folder.stat().st_uid != os.geteuid():
            raise VeraError(f"{folder} belongs to another user.", "Set VERA_HOME to a folder of your own.")
        folder.chmod(0o700)
    except OSError as error:
        raise VeraError(f"Cannot use {folder}: {error.strerror}.", "Set VERA_HOME to a writable folder.") from None
    return folder.resolve()


def host_name() -> str:
    """Each machine, installation and release has a host of its own, so a client never meets another protocol."""
    identity = os.fsencode(f"{os.uname().nodename} {sys.prefix} {__version__}")
    return f"host-{hashlib.sha256(identity).hexdigest()[:8]}"
