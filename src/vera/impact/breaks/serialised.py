"""Readers, in other languages, of a name that a field is no longer serialised under."""

import re
from collections.abc import Iterator

from vera.graph.code import Code
from vera.graph.evaluator.resolution import Place
from vera.graph.frameworks.handlers import folded
from vera.graph.serialised import Sent, fields_named, is_a_field, names_of, readers, sent_as
from vera.impact.breaks.sides import Break, Sides
from vera.impact.records import ChangedFile, Contract, Edit
from vera.lookup.names import last_name
from vera.syntax.expressions import Expression
from vera.syntax.languages import languages

_KEY = re.compile(rb"""\b(\w+)["']?\s*(?::(?!:)|=>)""")
_OF_A_SERIALISER = re.compile(r"(?i)(?:to|as)_?(?:dict|json|array|hash|h|representation)|(?:json)?serialize")


def stale_readers(sides: Sides) -> Iterator[Break]:
    for file, edit in sides.edits("removed", "renamed", "modified"):
        if not file.entry or file.entry.scope != "source" or not edit.before or not is_a_field(edit.before, file.entry):
            continue
        kept = names_of(sides.after.table.code(file.entry), edit.symbol) if edit.kind != "removed" else frozenset()
        old = sides.old_place(file, edit)
        lost = names_of(sides.before.table.code(old.file), old.symbol) - kept if old else frozenset()
        sent = sent_as(sides.before.evaluator, old) if old and lost else None
        if sent and not _is_still_sent(sides, file, edit, sent, lost):
            yield from _of_name(sides, file.path, edit.symbol.line, sent, kept)
    for file in (each for each in sides.files if each.entry and each.entry.scope == "source"):
        yield from _of_keys(sides, file)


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


def _of_keys(sides: Sides, file: ChangedFile) -> Iterator[Break]:
    """Of the objects that a handler or a serialiser writes out. A new key in an old one's place is its new name."""
    lines, text = file.old_text.split(b"\n"), sides.after.view.snapshot.text(file.entry) if file.entry else b""
    keys = ((line, found) for line in file.comparison.removed_lines for found in _KEY.finditer(lines[line - 1]))
    for line, found in keys:
        if not file.entry or _key_count(text, found[1]) >= _key_count(file.old_text, found[1]):
            continue
        if (home := sides.before.table.file_at(file.old_path)) is None or languages()[home.language].category != "code":
            return
        code, name = sides.before.table.code(home), found[1].decode()
        offset = code.line_start(line) + found.start(1)
        whole, place = code.at(offset).enclosing("object"), sides.before.graph.function_at(home, offset)
        if not whole or not place or name not in whole.entries or not _writes_out(sides, place, whole):
            continue
        if (later := _most_alike(sides.after.table.code(file.entry), whole)) and name not in later.entries:
            position, now = list(whole.entries).index(name), list(later.entries)
            kept = frozenset(each for each in now[position : position + 1] if each not in whole.entries)
            siblings = frozenset(map(folded, whole.entries)) - {folded(name)}
            owner = last_name(place.symbol.owner or place.symbol.name)
            sent = Sent(frozenset([name]), (owner,), siblings, code.language.family, is_known=True)
            yield from _of_name(sides, file.path, sides.after.table.code(file.entry).line(later.start), sent, kept)


def _key_count(text: bytes, name: bytes) -> int:
    return len(re.findall(rb"""\b%b["']?\s*(?::|=>)""" % name, text))


def _writes_out(sides: Sides, function: Place, whole: Expression) -> bool:
    if _OF_A_SERIALISER.fullmatch(function.symbol.name):
        return True
    is_the_answer = any(each.kind == "return" or "json" in each.name.lower() for each in whole.ancestors())
    return is_the_answer and bool(sides.before.graph.handlers.routes_served_by(function))


def _most_alike(code: Code, earlier: Expression) -> Expression | None:
    """The object that has taken another's place: the nearest of those that share most keys with it."""
    objects = (each for each in code.within(0, len(code.source)) if each.kind == "object" and each.entries)
    return max(
        objects,
        key=lambda each: (len(each.entries.keys() & earlier.entries), -abs(each.start - earlier.start)),
        default=None,
    )


def _of_name(sides: Sides, path: str, line: int, sent: Sent, kept: frozenset[str]) -> Iterator[Break]:
    """A client may drop what it does not need. Where it renames a field, only the server's declaration is named."""
    if not (edges := list(readers(sides.after.evaluator, sent, sent.names - kept))):
        return
    families = {languages()[each.file.language].family for each in edges if each.target}
    is_a_client = not _serves(sides, sent.family) and any(_serves(sides, each) for each in families)
    is_a_client |= sent.family == "javascript" and not sent.is_known
    if is_a_client:
        edges = [each._replace(is_certain=False) for each in edges if each.target and kept]
    # Of an entity and the type that is sent in its place, either may look like the client's.
    rivals = (each for each in fields_named(sides.after.evaluator, sent.names - kept) if not sent.is_known)
    is_in_doubt = any(languages()[each.file.language].family == sent.family for each in rivals)
    for edge in edges:
        new = min(kept, key=lambda name: (("_" in name) != ("_" in edge.label), name[:1].isupper(), name), default="")
        contract = Contract("serialised name", path, line, edge.label, new)
        verb = "declares" if edge.target else "reads"
        fate = f"calls `{new}` now" if new else "no longer has"
        # A declaration that is left over does no harm, if nothing takes the place of its name.
        is_certain = edge.is_certain and not is_in_doubt and (bool(new) or not edge.target)
        problem = f"{verb} `{contract.old}`, which `{sent.owners[0]}` {fate}"
        yield Break.of(contract, edge._replace(is_certain=is_certain), problem)


def _serves(sides: Sides, family: str) -> bool:
    return any(not each.is_a_page and each.file.scope == "source" for each in sides.after.graph.routes.of(family))
