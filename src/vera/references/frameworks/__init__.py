"""What frameworks make of code: routes, the requests that reach them, env reads, SQL, and names used by convention.

The index keeps where a framework's query matched (`syntax/marks.py`). `values` says what the `expressions` there stand
for, `prefixes` what a route is mounted under, `handlers` what it runs, and `urls` which route a request reaches.
`frameworks.toml` says which framework uses which mechanism.
"""

from vera.deadline import Deadline
from vera.records import FileEntry, Site
from vera.references.frameworks.env import find_env_reads
from vera.references.frameworks.records import EnvRead, Route
from vera.references.frameworks.routes import routes_of
from vera.references.frameworks.sql import find_statements
from vera.references.resolve.resolver import Resolver
from vera.store.protocols import Snapshot


def routes(snapshot: Snapshot, deadline: Deadline) -> list[Route]:
    return routes_of(Resolver(snapshot, deadline))


def env_reads(snapshot: Snapshot, deadline: Deadline) -> list[EnvRead]:
    return find_env_reads(Resolver(snapshot, deadline))


def sql_statements(snapshot: Snapshot, deadline: Deadline) -> list[tuple[FileEntry, Site]]:
    return find_statements(Resolver(snapshot, deadline))
