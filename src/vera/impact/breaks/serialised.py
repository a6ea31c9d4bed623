"""Readers, in other languages, of a name that a field is no longer serialised under."""

from collections.abc import Iterator

from vera.graph.evaluator.resolution import Place
from vera.graph.serialised import Sent, fields_named, is_a_field, names_of, readers, sent_as
from vera.impact.breaks.sides import Break, Sides
from vera.impact.records import ChangedFile, Contract, Edit
from vera.syntax.languages import languages


def stale_readers(sides: Sides) -> Iterator[Break]:
    for file, edit in sides.edits("removed", "renamed", "modified"):
        if not file.entry or file.entry.scope != "source" or not edit.before or not is_a_field(edit.before, file.entry):
            continue
        kept = names_of(sides.after.table.code(file.entry), edit.symbol) if edit.kind != "removed" else frozenset()
        old = sides.old_place(file, edit)
        lost = names_of(sides.before.table.code(old.file), old.symbol) - kept if old else frozenset()
        sent = sent_as(sides.before.evaluator, old) if old and lost else None
        if sent and not _is_still_sent(sides, file, edit, sent, lost):
            yield from _of_field(sides, file, edit, sent, kept)


def _is_still_sent(sides: Sides, file: ChangedFile, edit: Edit, sent: Sent, names: frozenset[str]) -> bool:
    """By another member of its type or of a supertype. A type that is gone breaks as such."""
    assert file.entry
    evaluator = sides.after.evaluator
    owners = evaluator.types.owner(Place(file.entry, edit.symbol)).places
    if not any(each.symbol.line for each in owners):
        return True
    lineage = {base for each in owners for base in evaluator.types.ancestors(each).types}
    fields = (each for each in fields_named(evaluator, names) if languages()[each.file.language].family == sent.family)
    is_computed = edit.kind == "removed" and any(
        evaluator.types.member_of(each, edit.symbol.name).places for each in owners
    )
    return is_computed or any(not lineage.isdisjoint(evaluator.types.owner(each).places) for each in fields)


def _of_field(sides: Sides, file: ChangedFile, edit: Edit, sent: Sent, kept: frozenset[str]) -> Iterator[Break]:
    """A client may drop what it does not need. Where it renames a field, only the server's declaration is named."""
    edges = list(readers(sides.after.evaluator, sent, sent.names - kept))
    families = {languages()[each.file.language].family for each in edges if each.target}
    is_a_client = not _serves(sides, sent.family) and any(_serves(sides, each) for each in families)
    is_a_client |= sent.family == "javascript" and not sent.is_known
    if is_a_client:
        edges = [each._replace(is_certain=False) for each in edges if each.target and kept]
    for edge in edges:
        new = min(kept, key=lambda name: (("_" in name) != ("_" in edge.label), name[:1].isupper(), name), default="")
        contract = Contract("serialised name", file.path, edit.symbol.line, edge.label, new)
        verb = "declares" if edge.target else "reads"
        fate = f"calls `{new}` now" if new else "no longer has"
        # A declaration that is left over does no harm, if nothing takes the place of its name.
        is_certain = edge.is_certain and (bool(new) or not edge.target)
        problem = f"{verb} `{contract.old}`, which `{sent.owner}` {fate}"
        yield Break.of(contract, edge._replace(is_certain=is_certain), problem)


def _serves(sides: Sides, family: str) -> bool:
    return any(not each.is_a_page and each.file.scope == "source" for each in sides.after.graph.routes.of(family))
