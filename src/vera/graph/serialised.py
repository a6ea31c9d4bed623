"""The names under which a field is serialised, and the code in other languages that reads them."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from vera.graph.code import Code
from vera.graph.edges import Edge
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.labels import is_shorthand
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.variables import source_of
from vera.graph.frameworks.handlers import folded
from vera.graph.occurrences import Occurrences
from vera.lookup.names import last_name
from vera.records import FileEntry, Symbol
from vera.syntax.languages import languages
from vera.syntax.spelling import spelled
from vera.terms import split_identifier

VIA = "serialised"
MAX_FILES = 300
MIN_ABBREVIATION = 3  # as `app` is of `Application`
MIN_SHARED_FIELDS = 3
MIN_SHARE_OF_FIELDS = 0.75
# A struct tag, an annotation or an option that gives the name
_STATED = re.compile(
    rb"""(?:\bjson:|\b(?:JsonProperty(?:Name)?|Serial(?:ized)?Name|JsonKey|Json|DataMember|JsonbProperty)\(\s*"""
    rb"""(?:\w+\s*[:=]\s*)?|\b(?:rename|(?:serialization_)?alias|data_key)\s*=\s*)["']([\w$@-]+)"""
)
_IGNORED = re.compile(
    rb'\bjson:"-"|JsonIgnore|\bprivate\s+(?:static|final static|const)|\bstatic\b|\bconst\b|serde\(skip|exclude=True'
)
# In a type's name, its decorators or its bases
_OF_DATA = re.compile(
    rb"Serializ|Schema|Codable|Encodable|BaseModel|TypedDict|JsonObject|DataContract|(?:Dto|DTO|Response|Payload)\b"
)


class Sent(NamedTuple):
    """A field as the other side sees it."""

    names: frozenset[str]
    owners: tuple[str, ...]  # its type, and then those that inherit it
    siblings: frozenset[str]  # the type's other fields, folded
    family: str
    is_known: bool  # its declaration says that it is serialised


def is_a_field(symbol: Symbol, file: FileEntry) -> bool:
    """Also a property, which the outline has as a variable."""
    language = languages()[file.language]
    is_code = language.category == "code" and not language.declarative
    return (
        is_code
        and bool(symbol.owner)
        and (symbol.kind == "field" or (symbol.kind == "variable" and language.implicit_self))
    )


def names_of(code: Code, field: Symbol) -> frozenset[str]:
    """The one that its declaration states. Without one a convention may respell it, unless the language has none."""
    declaration = code.source[slice(*code.span(field))]
    if field.start == field.end and sum(each.line == field.line for each in code.outline) > 1:
        declaration = _own_part(code, field)
    if (
        _IGNORED.search(declaration)
        or field.name.startswith(("_", "@", "#"))
        or code.function_at(code.name_offset(field))
    ):
        return frozenset()
    if stated := _STATED.findall(declaration):
        return frozenset(each.decode() for each in stated)
    if code.language.family == "go":
        return frozenset([field.name] * field.name[0].isupper())
    forms = ("{name}",) if code.language.object_literals else ("{name}", "{camel}", "{snake}")
    return frozenset(spelled(field.name, form) for form in forms)


def sent_as(evaluator: Evaluator, field: Place) -> Sent | None:
    if not is_a_field(field.symbol, field.file):
        return None
    code, owners = evaluator.table.code(field.file), evaluator.types.owner(field).places
    if not owners or not (names := names_of(code, field.symbol)):
        return None
    owner = owners[0].symbol
    head = code.source[code.line_start(owner.start) : code.line_start(owner.signature_end + 1)] if owner.line else b""
    marks = b" ".join([head, *(each.encode() for each in evaluator.types.base_names(owners[0]))])
    is_known = bool(_STATED.search(code.source, *code.span(field.symbol)) or _OF_DATA.search(marks))
    siblings = _fields(evaluator, owners[0]) - set(map(folded, names))
    heirs = (last_name(each.symbol.name) for each in (owners[0], *evaluator.subtypes.descendants([owners[0]])))
    return Sent(names, tuple(heirs), siblings, code.language.family, is_known)


def twins(evaluator: Evaluator, sent: Sent, names: Collection[str]) -> Iterator[Place]:
    """The fields of other languages' types that describe the same data, by the type's name or by its other fields."""
    for field in fields_named(evaluator, names):
        owners = evaluator.types.owner(field).places
        if languages()[field.file.language].family == sent.family or not owners:
            continue
        theirs = _fields(evaluator, owners[0]) - set(map(folded, names))
        shared = len(theirs & sent.siblings)
        is_namesake = folded(last_name(owners[0].symbol.name)) in map(folded, sent.owners)
        is_namesake &= shared >= min(len(theirs), len(sent.siblings)) / 2
        is_alike = shared >= max(MIN_SHARED_FIELDS, MIN_SHARE_OF_FIELDS * max(len(theirs), len(sent.siblings)))
        if is_namesake or is_alike:
            yield field


def fields_named(evaluator: Evaluator, names: Collection[str]) -> Iterator[Place]:
    """Those that are serialised under one of some names, in any language."""
    spellings = {spelled(name, form).encode() for name in names for form in ("{name}", "{camel}", "{snake}")}
    wanted = set(map(folded, names))
    for file in evaluator.table.deadline.checked(_holding(evaluator, spellings)):
        fields = [each for each in evaluator.table.outline(file) if is_a_field(each, file)]
        code = evaluator.table.code(file) if fields else None
        is_stated = code and _STATED.search(code.source)
        for field in fields if code else ():
            if code and (is_stated or folded(field.name) in wanted) and not names_of(code, field).isdisjoint(names):
                yield Place(file, field)


def readers(evaluator: Evaluator, sent: Sent, names: Collection[str]) -> Iterator[Edge]:
    """Through a twin, a read is certain. One of unknown type counts if the name is telling, or its receiver is."""
    known = list(twins(evaluator, sent, names))
    for twin in known:
        offset = evaluator.table.code(twin.file).name_offset(twin.symbol)
        label = min(
            names_of(evaluator.table.code(twin.file), twin.symbol).intersection(names),
            key=lambda each: (each != twin.symbol.name, each),
        )
        yield Edge(twin.file, twin.symbol.line, offset, "use", True, twin, VIA, label)
        edges = Occurrences(evaluator, twin.symbol.name, [twin]).everywhere()
        yield from (each._replace(via=VIA, label=label, target=None) for each in edges if each.is_certain)
    if not (sent.is_known or known):
        return
    rivals = (each for each in fields_named(evaluator, names) if languages()[each.file.language].family == sent.family)
    is_sole = all(last_name(each.symbol.owner) in sent.owners for each in rivals)
    owner_words = tuple(word.lower() for word in split_identifier(sent.owners[0]))
    for name in sorted(names):
        for code in map(evaluator.table.code, _holding(evaluator, [name.encode()])):
            for offset in evaluator.table.deadline.checked(code.occurrences(name.encode())):
                if (source := _read_from(evaluator, code, offset, name, sent.family)) is None:
                    continue
                words = (each.lower() for each in split_identifier(source) if len(each) >= MIN_ABBREVIATION)
                is_named_so = any(whole.startswith(word) for word in words for whole in owner_words)
                if is_named_so or (is_sole and len(split_identifier(name)) > 1):
                    yield Edge(code.file, code.line(offset), offset, "use", False, None, VIA, name)


def _read_from(evaluator: Evaluator, code: Code, offset: int, name: str, family: str) -> str | None:
    """The name of what a word is read from, if the word is a key, or a member of a value of unknown type."""
    if not code.is_whole(offset, name.encode()):
        return None
    if code.is_inert(offset):
        key = code.at(offset)
        key = key.parent if key.kind == "text" and key.parent else key
        outer = key.parent if key.content == name and key.role == "argument" else None
        is_a_lookup = outer and (outer.kind == "index" or outer.name in ("get", "fetch", "dig"))
        source = outer and (outer.part("receiver") or outer.receiver)
        return source.name if is_a_lookup and source else None
    if code.language.family == family or code.language.template_tags:  # there it is the field itself
        return None
    use = code.name_at(offset, name)
    if use.is_member_name and not code.is_call(offset):
        resolved = evaluator.meaning(use)
        is_another = resolved.is_certain and (resolved.places or resolved.foreign == "name")
        return None if is_another else use.receiver.name if use.receiver else ""
    is_unpacked = is_shorthand(use) and source_of(use) is not None
    return "" if is_unpacked and not evaluator.label(use, name).places else None


def _own_part(code: Code, field: Symbol) -> bytes:
    """Of a line that declares several."""
    definition = code.definition(field)
    definition = definition.parent if definition and definition.role == "target" else definition
    return definition.text.encode() if definition else b""


def _holding(evaluator: Evaluator, texts: Collection[bytes]) -> list[FileEntry]:
    files = evaluator.table.holding(*sorted(texts))
    code = (
        each for each in files if languages()[each.language].category == "code" or languages()[each.language].component
    )
    return [each for each in code if each.scope in ("source", "tests") and not each.is_bundle][:MAX_FILES]


def _fields(evaluator: Evaluator, owner: Place) -> frozenset[str]:
    found: set[str] = set()
    for file, symbol in evaluator.types.ancestors(owner).types:
        code = evaluator.table.code(file)
        found.update(
            folded(name) for each in code.members(symbol) if is_a_field(each, file) for name in names_of(code, each)
        )
    return frozenset(found)
