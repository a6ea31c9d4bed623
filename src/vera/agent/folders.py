"""Where the agent keeps conversations, approvals and the host's socket."""

import os
import socket
import sys
from collections.abc import Mapping
from contextlib import chdir, suppress
from pathlib import Path

from vera.errors import VeraError
from vera.settings.storage import config_folder
from vera.system.local import connect, peer_name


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
    """Machines may share a home folder, and environments a checkout."""
    return f"host-{peer_name(os.uname().nodename, sys.prefix)[:8]}"


def dial_host(state: Path, name: str) -> socket.socket | None:
    with suppress(OSError), chdir(state):  # on macOS, a socket's whole path may have only about 100 bytes
        return connect(Path(f"{name}.sock"))
    return None
