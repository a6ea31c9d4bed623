"""The process that brings one clone up to date. It is given the clone on stdin, and prints why it failed, if it did.

A process, so that a fetch can outlast the call that started it, yet takes git with it when its parent ends.
"""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from tempfile import TemporaryFile
from typing import NoReturn
from urllib.parse import urlsplit

from filelock import FileLock

from vera.errors import VeraError
from vera.files.git_command import GitFailed, git_environment
from vera.system import process
from vera.workspace.cache import LOCK_FILE, file_statuses, remove_tree
from vera.workspace.clones.clone import Clone, State
from vera.workspace.clones.url import PROTOCOLS

POLL_SECONDS = 0.1
MIN_TOKEN_CHARS = 20  # of a token that stands in a URL in the user's place
SMALLEST_FILE_BYTES = 4096  # on disk, so that a flood of empty files counts too

_MAX_DEPTH = 500  # Python cannot walk or delete a much deeper tree
_WANTED = "refs/vera/wanted"
_CONFIG = {
    "credential.interactive": "false",
    "core.autocrlf": "false",
    "core.longpaths": "true",
    "core.logAllRefUpdates": "false",  # a reflog would keep old commits
    "submodule.recurse": "false",
    "gc.autoPackLimit": "8",
    "gc.pruneExpire": "now",
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
    "fetch.unpackLimit": "1",
}
# Through the environment, since other users can read a command line.
_TELL_LOGIN = """!f() { printf '%s' "$VERA_GIT_LOGIN"; }; f"""
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


class Fetch:
    def __init__(self) -> None:
        self._git: process.Process | None = None
        self._clone: Clone = process.listen_to_parent(on_end=self._abandon).get()
        self._until = time.monotonic() + self._clone.limits.max_seconds
        self._max_bytes = self._clone.limits.max_megabytes << 20
        url, (user, password) = self._clone.url.public, self._clone.url.login
        config, for_its_host = _CONFIG | {"remote.vera.url": url}, f"credential.https://{urlsplit(url).netloc}"
        if password or len(user) >= MIN_TOKEN_CHARS:
            # The empty value drops the user's own helpers, which would store the login.
            config |= {"credential.helper": "", f"{for_its_host}.helper": _TELL_LOGIN}
        elif user:
            config[f"{for_its_host}.username"] = user
        login = {"VERA_GIT_LOGIN": f"username={user}\npassword={password}\n"}
        self._environment = git_environment(config) | _NO_PROMPTS | login
        self._environment["GIT_ALLOW_PROTOCOL"] = ":".join(PROTOCOLS)

    def run(self) -> str:
        """The problem, if any."""
        clone = self._clone
        try:
            with FileLock(clone.folder / LOCK_FILE):
                state = clone.state()  # another process may have been quicker
                return self._update(state) if clone.needs_fetch(state) else ""
        except OSError as error:
            place = error.filename or clone.folder
            return f"{error.strerror}: {place}. Vera needs git, and a writable cache folder with room (see VERA_HOME)."

    def _update(self, before: State) -> str:
        clone = self._clone
        clone.save(before._replace(tried=time.time(), problem="The last fetch has not finished."))
        try:
            is_whole = bool(before.commit) and self._is_intact()
            self._prepare(is_whole)
            commit = self._fetch()
            if commit != before.commit or not is_whole:
                self._check_checkout_size(commit)
                clone.save(State())
                self._output("checkout", "--quiet", "--force", "--detach", commit)
        except (GitFailed, VeraError) as error:
            problem = clone.url.without_secrets(str(error))
            clone.save(clone.state()._replace(tried=time.time(), problem=problem))
            return problem
        clone.save(State(commit, fetched=time.time(), tried=time.time()))
        return ""

    def _is_intact(self) -> bool:
        """A cleaner of old files, or a crash, may have been at the cache."""
        try:
            self._output("cat-file", "-e", "HEAD^{tree}")
            return not self._output("ls-files", "--deleted")
        except GitFailed:
            return False

    def _prepare(self, is_whole: bool) -> None:
        checkout = self._clone.checkout
        if is_whole:
            for pattern in ("*.lock", "refs/**/*.lock", "objects/pack/tmp_*"):  # what a killed git leaves
                for leftover in (checkout / ".git").glob(pattern):
                    leftover.unlink()
            return
        self._clone.save(State())
        remove_tree(checkout)
        checkout.mkdir(parents=True)
        self._output("init", "--quiet", "--template=")
        (checkout / ".git/info").mkdir()
        (checkout / ".git/info/attributes").write_text("* -filter\n")  # a filter, such as LFS, is a program

    def _fetch(self) -> str:
        revision = self._clone.url.revision or "HEAD"
        fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "vera")
        try:
            self._output(*fetch, "--depth=1", f"+{revision}:{_WANTED}")
            return self._output("rev-parse", "--verify", f"{_WANTED}^{{commit}}")
        except GitFailed as failure:
            if not re.search("find remote ref|not our ref|unadvertised object", str(failure)):
                raise
        # Servers give no commit by the start of its id, and some none by its whole id, so that takes the history.
        if re.fullmatch("[0-9a-fA-F]{7,40}", revision):
            self._output(*fetch, "+refs/heads/*:refs/vera/heads/*", "+refs/tags/*:refs/vera/tags/*")
            with suppress(GitFailed):
                return self._output("rev-parse", "--verify", f"{revision}^{{commit}}")
        raise VeraError(f"It has no branch, tag or commit {revision!r}.", "Correct what follows #, or leave it out.")

    def _check_checkout_size(self, commit: str) -> None:
        """A small download can unpack to any size."""
        self._git = listing = self._start("ls-tree", "-r", "-l", commit)
        size = 0
        for line in listing.stdout or ():
            file_size = line.split(maxsplit=4)[3]
            size += max(SMALLEST_FILE_BYTES, int(file_size) if file_size.isdigit() else 0)
            self._check_limits(size)
            if line.count(b"/") > _MAX_DEPTH:
                self._stop_git()
                raise VeraError(f"Its folders are nested more than {_MAX_DEPTH} deep.", "Clone it yourself.")
        process.stop(listing)

    def _output(self, *arguments: str) -> str:
        """Raises `GitFailed`, or a `VeraError` for a limit."""
        with TemporaryFile() as log:  # not a pipe, which a shared ssh connection would keep open
            self._git = self._start(*arguments, stdout=log, stderr=log)
            while self._git.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    self._git.wait(POLL_SECONDS)
                self._check_limits(sum(each.st_size for each in file_statuses(self._clone.checkout / ".git/objects")))
            log.seek(0)
            lines = log.read(10_000).decode(errors="replace").strip().splitlines()
        if self._git.returncode:
            said = "; ".join(line.removeprefix("fatal: ").rstrip(".") for line in lines[:3] if line)
            raise GitFailed(f"Git said: {said}. Check that `git ls-remote` on that URL works without asking anything.")
        return lines[-1] if lines else ""

    def _start(self, *arguments: str, **streams: process.Stream) -> process.Process:
        # With the folder named, a damaged clone cannot be taken for a part of a repository around the cache.
        command = ["git", "--git-dir=.git", "--work-tree=.", *arguments]
        return process.start(command, cwd=self._clone.checkout, env=self._environment, **streams)

    def _check_limits(self, size: int) -> None:
        limits = self._clone.limits
        if size > self._max_bytes:
            problem, setting = f"It is larger than {limits.max_megabytes:,} MB.", "clones.max_megabytes"
        elif time.monotonic() > self._until:
            problem, setting = f"It took longer than {limits.max_seconds:,} s.", "clones.max_seconds"
        else:
            return
        self._stop_git()
        raise VeraError(problem, f"Raise {setting}, or clone it yourself and pass the folder.")

    def _stop_git(self) -> None:
        if self._git:
            process.kill_with_children(self._git)

    def _abandon(self) -> NoReturn:
        self._stop_git()
        os._exit(1)


if __name__ == "__main__":
    os.umask(0o077)
    sys.stdout.buffer.write(Fetch().run()[:1000].encode(errors="replace"))
    sys.stdout.flush()
    os._exit(0)  # the thread that listens to the parent is still reading
