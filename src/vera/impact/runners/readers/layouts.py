"""Runners whose bare command takes only some folders."""

import shlex

from vera.impact.runners.folders import files_in
from vera.impact.runners.records import Home
from vera.store.protocols import Snapshot


def rails(snapshot: Snapshot, home: Home) -> Home:
    return home._replace(is_found=home.path.startswith("test/") and not home.path.startswith("test/system/"))


def flutter(snapshot: Snapshot, home: Home) -> Home:
    """It refuses to run integration tests together with others."""
    options = "integration_test" if home.path.startswith("integration_test/") else ""
    return home._replace(suite=home.suite._replace(options=options))


def phpunit(snapshot: Snapshot, home: Home) -> Home:
    """Without a configuration, it must be told where the tests are."""
    if files_in(snapshot, home.suite.folder, home.suite.runner.configs):
        return home
    return home._replace(suite=home.suite._replace(options=shlex.quote(f"./{home.path.partition('/')[0]}")))
