"""Check out the labelled commits in a work folder, leaving the user's own clones untouched."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.quality.clones import Clones, GitError, git
from benchmarks.quality.labels import Corpus

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkouts:
    """Work trees under `work`, which one process at a time may use."""

    clones: Clones
    work: Path

    def check_out(self, corpus: Corpus) -> Path:
        """Return the folder to index. A repository's commits take turns in one work tree."""
        purpose = corpus.suite if corpus.suite in ("fixes", "issues", "mined") else "questions"
        tree = self.work.resolve() / purpose / corpus.repo
        if not tree.exists():
            git("clone", "--quiet", "--shared", "--no-checkout", self._clone(corpus), tree)
        # Status 1 also means that the clone lacks a large file, while everything else was checked out.
        git("-C", tree, "checkout", "--quiet", "--force", "--detach", corpus.commit, success=(0, 1))
        if not git("-C", tree, "rev-parse", "HEAD").startswith(corpus.commit):
            raise GitError(f"cannot check out {corpus.commit} of {corpus.repo}")
        if absent := git("-C", tree, "ls-files", "--deleted").splitlines():
            _log.warning("The clone of %s lacks %d of its files, such as %s", corpus.repo, len(absent), absent[0])
        return tree / corpus.folder

    def in_date_order(self, corpora: Iterable[Corpus]) -> list[Corpus]:
        """Neighbouring commits share most files, which spares a tool that indexes incrementally."""
        return sorted(corpora, key=lambda corpus: (corpus.repo, self._commit_time(corpus)))

    def _commit_time(self, corpus: Corpus) -> int:
        try:
            return int(git("-C", self._clone(corpus), "log", "-1", "--format=%ct", corpus.commit))
        except GitError:
            return 0  # `check_out` reports the cause, for this corpus alone.

    def _clone(self, corpus: Corpus) -> Path:
        return self.clones.of(corpus.repo, corpus.github)
