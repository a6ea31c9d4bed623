import asyncio
import fcntl
import logging
import os
import sys
from pathlib import Path

from vera import log
from vera.agent.folders import host_name
from vera.system.collector import collecting_seldom


def main() -> None:
    """Clients start it in the state folder. If they start several at once, the one that gets the lock serves."""
    with open(f"{host_name()}.lock", "a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        log.configure({"VERA_LOG": "warning", **os.environ})
        try:
            with collecting_seldom():  # imports too make many objects and little garbage
                from vera.agent.host.server import serve

                asyncio.new_event_loop().run_until_complete(serve(Path.cwd()))
        except Exception:
            logging.getLogger("vera.agent.host").exception("The host failed")
            os._exit(1)
        sys.stderr.flush()
        os._exit(0)  # a thread that still searches has nothing to save


main()
