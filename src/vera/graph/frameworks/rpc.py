"""The ends of hops that a schema or markup describes: GraphQL, gRPC, tRPC and MyBatis."""

import re
from collections.abc import Iterator

from vera.graph.code import Code
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import Place
from vera.graph.frameworks.channels import Channel, Key, Sender, channel_named
from vera.graph.frameworks.handlers import folded
from vera.lookup.names import last_name
from vera.store.protocols import Snapshot
from vera.syntax.spelling import spelled

_GRAPHQL_TAGS = ("gql", "graphql")
_SERVER = re.compile(r"(?i)server|service|handler|impl|base$")
_MAPPER = Channel("mybatis", "call")


def senders_in(evaluator: Evaluator, code: Code, start: int, end: int) -> Iterator[Sender]:
    yield from _selections(code, start, end)
    yield from _direct_calls(code, start, end) if code.language.object_literals and b"aller" in code.source else ()
    if code.file.language == "xml":
        for mark in (each for each in code.marks("sql") if "label" in each.parts):
            namespace, label = (
                code.source[slice(*mark.parts[each][0])].decode().strip("\"'") for each in ("module", "label")
            )
            yield Sender(Key(_MAPPER, label, last_name(namespace)), code.file, mark.parts["label"][0][0] + 1)
    elif not code.file.generated and evaluator.table.ask(_has_schemas):
        for offset, name in code.calls_between(start, end):
            if code.at(offset).receiver and (rpc := _rpc(evaluator, code, name.removesuffix("Async"))):
                yield Sender(Key(channel_named("grpc"), rpc.symbol.name), code.file, offset)


def keys_of_method(evaluator: Evaluator, method: Place) -> Iterator[Key]:
    """A server's method that a schema declares, or a mapper's that XML implements."""
    file, symbol = method
    owner = evaluator.table.parent(method)
    if owner and owner.kind == "interface" and file.language in ("java", "kotlin"):
        yield Key(_MAPPER, symbol.name, owner.name)
    if symbol.name.startswith("resolve_") and owner and owner.name.endswith(("Query", "Mutation")):  # graphene's
        yield Key(channel_named("graphql"), symbol.name.removeprefix("resolve_"))
    may_serve = not file.generated and evaluator.table.ask(_has_schemas)
    if not may_serve or not (rpc := _rpc(evaluator, evaluator.table.code(file), symbol.name)):
        return
    bases = (name for each in evaluator.types.owner(method).places for name in evaluator.types.base_names(each))
    if any(_SERVER.search(name) and "client" not in name.lower() for name in (symbol.owner, *bases)):
        yield Key(channel_named("grpc"), rpc.symbol.name)


def _direct_calls(code: Code, start: int, end: int) -> Iterator[Sender]:
    """On the server, tRPC's procedures are called as members of a caller."""
    for offset, _ in code.calls_between(start, end):
        first, *rest = code.at(offset).whole.path.split(".")
        if rest and first.lower().endswith("caller"):
            yield Sender(Key(channel_named("trpc"), ".".join(rest)), code.file, offset)


def _selections(code: Code, start: int, end: int) -> Iterator[Sender]:
    """The outermost fields of the operations in a GraphQL file, or in a tagged template."""
    tags = (code.at(offset).call for offset, name in code.calls_between(start, end) if name in _GRAPHQL_TAGS)
    texts = (text for call in tags if call for each in call.arguments[:1] for text in each.each("text"))
    for document in (
        [code.root] if code.file.language == "graphql" else (code.fragment(*each.span, "graphql") for each in texts)
    ):
        for field in document.walk(skipping=frozenset({"pair", "type"})):
            name = field.part("key") if (field.kind, field.role) == ("pair", "item") else None
            if name and start <= name.start < end:
                yield Sender(Key(channel_named("graphql"), name.text), code.file, name.start)


def _rpc(evaluator: Evaluator, code: Code, name: str) -> Place | None:
    """The method of that name in a service that the file mentions."""
    declared = evaluator.table.in_family(spelled(name, "{Name}"), "protobuf")
    services = (
        (each, folded(last_name(each.symbol.owner)).encode()) for each in declared if each.symbol.kind == "method"
    )
    named_here = (each for each, service in services if any(code.occurrences(service, ignore_case=True)))
    return next((each for each in named_here if each.file != code.file), None)


def _has_schemas(snapshot: Snapshot) -> bool:
    return snapshot.cached(_find_schemas)


def _find_schemas(snapshot: Snapshot) -> bool:
    return any(file.language == "protobuf" for file in snapshot.files_with("text", ["rpc"]))
