"""Which published repositories answer a call. Of a large number, one query to OpenSearch picks those worth opening."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from vera.arguments import Filters, ReferenceArguments, RegexArguments, SearchArguments, StructuralArguments
from vera.errors import VeraError, some_of
from vera.grep.matcher import LineMatcher
from vera.indexing.fingerprint import fingerprint
from vera.lookup.names import last_name
from vera.settings import Settings
from vera.store.catalog.connection import Connection
from vera.store.catalog.engine import CatalogEngine
from vera.store.catalog.manifest import FORMAT, Manifest, matching_manifests, read_manifests
from vera.store.catalog.queries import admitting, holding, repositories_with, scoring
from vera.store.catalog.released import unconverted
from vera.store.catalog.snapshot import CatalogSnapshot
from vera.store.filters import FileFilter
from vera.store.protocols import Terms
from vera.terms import STOP_WORDS, terms
from vera.workspace.call import Call
from vera.workspace.filters import dialects_of

MAX_RANKED = 200  # a search reads their manifests, and each of its queries lists their batches
MAX_UNNARROWED = 8
MAX_OPENED = 50
MAX_NAMED = 30
MAX_COMPARED_NAMES = 2000
CONVERT = "Run `vera publish --convert` once."


def open_published(
    patterns: Sequence[str], filters: Filters | None, settings: Settings, call: Call
) -> list[CatalogSnapshot]:
    """Without `filters`, the tool is about one repository, and the pattern must mean just one."""
    connection = Connection(settings.catalog, call.deadline)
    chosen = {each.key: each for pattern in patterns for each in _choose(connection, pattern, filters, call)}
    readable = [each for each in chosen.values() if each.format == FORMAT]
    if unreadable := _listed([each for each in chosen.values() if each.format != FORMAT]):
        problem = VeraError(f"This version of Vera cannot read {unreadable} in the catalog.", "Publish again with it.")
        if not readable:
            raise problem
        call.notify(str(problem))
    if others := _listed([each for each in readable if each.fingerprint != fingerprint(settings.extensions)]):
        call.notify(f"Published by another version of Vera, so answers may differ from a checkout's: {others}.")
    engine = CatalogEngine(connection, readable)
    return [CatalogSnapshot(connection, each, engine) for each in readable]


def _choose(connection: Connection, pattern: str, filters: Filters | None, call: Call) -> list[Manifest]:
    # A `path` needs each repository's list of files, and `dense` all its vectors, which would take long for many.
    is_light = isinstance(filters, SearchArguments) and not filters.path and filters.method != "dense"
    most = MAX_RANKED if is_light else MAX_UNNARROWED
    first, total = matching_manifests(connection, pattern, most if filters else MAX_NAMED)
    if old := _listed(unconverted(connection, pattern)):
        problem = f"An earlier version of Vera published {old} in a layout that this one does not search."
        if not total:
            raise VeraError(problem, CONVERT)
        call.notify(f"Partial answer. {problem} {CONVERT}")
    if not total:
        raise _unknown(connection, pattern)
    if total == 1:
        return first
    if filters is None:
        names = _listed(first, MAX_NAMED) + ", …" * (total > len(first))
        problem = f"catalog:{pattern} means {total:,} repositories: {names}."
        raise VeraError(problem, "This tool takes one, so name it.")
    if total <= most:
        return first
    if named := _named_in_paths(connection, pattern, filters.path):
        return named
    chosen, notice = _narrow(connection, pattern, filters, most)
    call.notify(f"catalog:{pattern} means {total:,} repositories. {notice}")
    if isinstance(filters, SearchArguments) and filters.like:
        chosen.append(filters.like.partition("/")[0])
    # An answer that finds nothing still needs a repository to have looked in.
    return _matching(read_manifests(connection, chosen), pattern) or first[:1]


def _narrow(connection: Connection, pattern: str, filters: Filters, most: int) -> tuple[list[str], str]:
    if isinstance(filters, SearchArguments):
        stop_terms = set(terms(" ".join(STOP_WORDS)))
        wanted = [term for term in terms(" ".join(filters.queries) or filters.like) if term not in stop_terms]
        among = admitting(FileFilter(languages=dialects_of(filters.lang) if filters.lang else ()), of_chunks=False)
        query = {"bool": {"must": scoring(Terms("text", dict.fromkeys(wanted, 1.0))), "filter": among}}
        names = repositories_with(connection, pattern, query, most)
        return names, f"The {len(names)} whose files match best were ranked; name another to search it."
    required = holding("content", _required_text(filters))
    names = repositories_with(connection, pattern, {"bool": {"filter": required}}, MAX_OPENED + 1)
    if len(names) > MAX_OPENED:
        return names[:MAX_OPENED], f"Partial answer: only {MAX_OPENED} were read. Use a narrower glob."
    return names, f"{len(names)} of them may hold that text." if required else ""


def _required_text(filters: Filters) -> Sequence[Sequence[bytes]]:
    """A repository can add to the answer only if one of its files holds a literal of each clause."""
    if isinstance(filters, RegexArguments):
        return list(map(list, LineMatcher(filters.pattern, filters.ignore_case).literals.clauses))
    name = ""
    if isinstance(filters, ReferenceArguments) and not re.search(r":\d+(:\d+)?$", filters.symbol):
        name = filters.symbol
    elif isinstance(filters, StructuralArguments) and filters.kind in ("definitions", "implementations"):
        name = filters.query
    name = last_name(name.strip().removesuffix("()"))
    return [[name.encode(errors="replace")]] if name.isidentifier() else []


def _named_in_paths(connection: Connection, pattern: str, paths: Sequence[str]) -> list[Manifest]:
    """If every path starts with a repository's name, as those in an answer do, no other repository can match."""
    names = {path.partition("/")[0].lower() for path in paths}
    found = _matching(read_manifests(connection, sorted(names)), pattern)
    return found if len(found) == len(names) else []


def _matching(manifests: Sequence[Manifest], pattern: str) -> list[Manifest]:
    glob = pattern.lower().replace("[", "[[]")
    return [each for each in manifests if not each.is_removed and fnmatchcase(each.key, glob)]


def _unknown(connection: Connection, pattern: str) -> VeraError:
    known = [each.name for each in matching_manifests(connection, "*", MAX_COMPARED_NAMES)[0]]
    if not known:
        return VeraError("The catalog is empty.", "Add a repository with `vera publish DIR`.")
    nearest = ", ".join(get_close_matches(pattern, known, n=5, cutoff=0))
    return VeraError(f"The catalog has no {pattern!r}.", f"The nearest names are: {nearest}.")


def _listed(manifests: Sequence[Manifest], most: int = 5) -> str:
    return some_of([each.name for each in manifests], most)
