"""Symbols that nothing refers to. In doubt a symbol counts as used, since the list is read as "safe to delete"."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.graph.edges import Edge
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.variables import variable_at
from vera.graph.frameworks.conventions import Conventions
from vera.graph.graph import Graph
from vera.graph.languages import dialect_of
from vera.graph.occurrences import Occurrences
from vera.lookup.definitions import Definition
from vera.lookup.names import last_name, spelling
from vera.lookup.order import files_in_order
from vera.lookup.pages import page_of
from vera.lookup.skipped import names_in_skipped_files
from vera.lookup.symbols import files_using
from vera.records import CALLABLE_KINDS, TYPE_KINDS, VALUE_KINDS, FileEntry, Hit, Page, Symbol
from vera.references.hits import UnusedHit
from vera.references.text_uses import TextUses
from vera.store.view import View
from vera.syntax.languages import languages

# The verdicts on a symbol without a reference. The last two say why it is left out, after their count.
UNUSED = "unused"
INHERITED = "that a library's supertype may declare"
IN_TEXT = "named in a string, a template or a config file"
BLIND_SPOTS = (
    "Not seen: callers outside the repository (a library's public API), reflection, and names built at run time. "
    "Entry points, overrides, tests and decorated handlers are left out, and a use in a test counts."
)
MAX_SUBTYPES = 20
MAX_LISTED = 50
_SETTINGS_FILE = re.compile(r"(?i)(?:^|[/_.])(?:settings|conf|config)(?:/\w+)?\.\w+$")
_ACCESSOR = re.compile(r"(?:get|set|is)([A-Z])(\w*)")


def list_unused(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
    liveness = {view.name: _Liveness(view, [other for other in views if other is not view], deadline) for view in views}
    files = files_in_order(views, lambda view: (file for file in view.files() if _is_judged(file, arguments)))
    found: list[Definition] = []
    spared: Counter[str] = Counter()
    notices = [BLIND_SPOTS]
    for position, (view, file) in enumerate(files):
        if deadline.has_passed():
            progress = f"{position:,} of {len(files):,} files were checked"
            notices.insert(0, f"Partial answer: {progress}. Ask again to go on, or set path.")
            break
        for symbol, verdict in liveness[view.name].verdicts(file):
            if not arguments.wants_symbol(symbol) or arguments.query.lower() not in symbol.qualified_name.lower():
                continue
            if verdict == UNUSED:
                found.append(Definition(view, file, symbol))
            else:
                spared[verdict] += 1
    named = names_in_skipped_files(views, {last_name(each.symbol.name) for each in found}, deadline)
    found = [each for each in found if last_name(each.symbol.name) not in named]
    if spared:
        notices.append(f"Also left out: {'; '.join(f'{count:,} {why}' for why, count in sorted(spared.items()))}.")
    found.sort(key=lambda each: each.symbol.start - each.symbol.end)
    kinds = list(dict.fromkeys(each.symbol.kind for each in found))  # in the order of their largest
    found.sort(key=lambda each: kinds.index(each.symbol.kind))
    return page_of(found, arguments, _hit, notices, listed=MAX_LISTED)


def _hit(unused: Definition) -> UnusedHit:
    view, file, symbol = unused
    place = view.name, file, view.lines(file), symbol.line, symbol.signature_end, symbol
    return UnusedHit.of(*place, line=symbol.line, symbol_start=symbol.start, symbol_end=symbol.end)


def _is_judged(file: FileEntry, arguments: StructuralArguments) -> bool:
    """Tests, vendored code and declarative files only where a filter asks for them."""
    language = languages()[file.language]
    is_wanted = (file.scope == "source" or arguments.scope) and (not language.declarative or arguments.lang)
    return bool(is_wanted) and language.category == "code"


class _Liveness:
    def __init__(self, view: View, others: Sequence[View], deadline: Deadline) -> None:
        self._others = others
        self._graph = Graph(view.snapshot, deadline)
        self._evaluator = self._graph.evaluator
        self._table = self._evaluator.table
        self._conventions = Conventions(self._evaluator, self._graph.routes, self._graph.handlers)
        self._loaded_by_name: dict[Place, bool] = {}
        self._all_unused: dict[object, bool] = {}
        self._texts = TextUses(self._table)

    def verdicts(self, file: FileEntry) -> list[tuple[Symbol, str]]:
        """A file's symbols without a reference, each with `UNUSED` or the reason why it may be used all the same."""
        deadline = self._table.deadline
        # Once routes or uses have been cut short, a symbol that lacks a reference may not lack one.
        sure = takewhile(lambda _: not deadline.ran_out, self._judge(file))
        found = self._table.remembered((UNUSED, file), lambda: deadline.gather(sure, file.path))
        return [
            (symbol, verdict)
            for symbol, verdict in found
            if not any(files_using(other.snapshot, last_name(symbol.name)) for other in self._others)
        ]

    def _judge(self, file: FileEntry) -> Iterator[tuple[Symbol, str]]:
        overloads: dict[str, list[Place]] = {}
        for symbol in self._table.outline(file):
            overloads.setdefault(symbol.qualified_name, []).append(Place(file, symbol))
        dead_until = 0  # what a dead definition holds goes with it
        for places in (
            [] if self._conventions.is_loaded_whole(file) else self._table.deadline.checked(overloads.values())
        ):
            symbol = places[0].symbol
            if symbol.owner and symbol.line <= dead_until:
                continue
            if any(map(self._needs_no_caller, places)) or self._is_used(places):
                continue
            if (verdict := self._verdict(places[0])) == UNUSED:
                dead_until = max(dead_until, symbol.end)
            if verdict:
                yield symbol, verdict

    def _needs_no_caller(self, place: Place) -> bool:
        file, symbol = place
        name = last_name(symbol.name)
        is_a_word = re.fullmatch(rf"(?!_$)[\w{re.escape(languages()[file.language].word_characters)}]+", name)
        if symbol.role or symbol.kind in ("block", "module", "field") or not is_a_word:
            return True
        if symbol.name.startswith("#"):  # private to its class, so its file's text decides
            return self._table.code(file).source.count(symbol.name.encode()) > 1
        if symbol.kind == "method" and name == last_name(symbol.owner):  # a constructor goes with its type
            return True
        parent = self._table.parent(place) if languages()[file.language].family == "javascript" else None
        if parent and (parent.kind, parent.role) == ("module", "entry"):
            return True  # `declare module` adds to a library's
        return symbol.kind in VALUE_KINDS and bool(_SETTINGS_FILE.search(file.path))

    def _is_used(self, places: Sequence[Place]) -> bool:
        """By anything but itself."""
        home, name = places[0].file, spelling(*places[0])
        # In a subclass, the name of its base resolves to the constructor.
        members = self._members_of(home, places[0].symbol.qualified_name) if places[0].symbol.kind in TYPE_KINDS else []
        search = Occurrences(
            self._evaluator, name, [*places, *(Place(home, each) for each in members if each.name == name)]
        )
        files = sorted(search.files(), key=lambda file: file.path != home.path)
        for file in files:
            files += search.follow_aliases(file)
            for use in search.each_in(file):
                if file.path != home.path or not self._is_its_own(use, places):
                    return True
        return False

    def _is_its_own(self, use: Edge, places: Sequence[Place]) -> bool:
        """Inside the definition, or in its file's list of exports."""
        entry = self._table.code(places[0].file).imports_by_offset.get(use.offset)
        is_export = entry is not None and not entry.module and not entry.alias
        return is_export or any(each.symbol.line <= use.line <= each.symbol.end for each in places)

    def _verdict(self, place: Place) -> str:
        """Of a symbol without a reference. Empty if it is there for something else's sake."""
        symbol = place.symbol
        name = last_name(symbol.name)
        if self._conventions.uses(place) or self._conventions.is_handed_on(place) or self._conventions.patches(place):
            return ""
        if symbol.kind in TYPE_KINDS and self._holds_a_handler(place):
            return ""
        if symbol.kind in TYPE_KINDS and self._may_be_scanned_for(place):
            return INHERITED
        if (
            next(self._graph.hops_to(place, []), None)
            or self._is_put_on_an_object(place)
            or self._is_asked_of_any_object(place)
        ):
            return ""
        if self._table.is_member(place) and symbol.kind not in TYPE_KINDS and not self._is_private(place):
            if symbol.kind in VALUE_KINDS:  # a setting or an enum's member, often read without its name
                return ""
            if (verdict := self._verdict_by_owner(place)) is not None:
                return verdict
        accessor = _ACCESSOR.fullmatch(name) if symbol.kind == "method" else None
        spellings = [name, accessor[1].lower() + accessor[2]] if accessor else [name]
        is_named = self._texts.may_build(name, place.file) or any(self._texts.names(each, place) for each in spellings)
        return IN_TEXT if is_named else UNUSED

    def _may_be_scanned_for(self, place: Place) -> bool:
        """.NET's libraries look through an assembly for the types that extend theirs, such as handlers."""
        is_candidate = languages()[place.file.language].family == "dotnet" and not place.symbol.name.endswith(
            "Exception"
        )
        return is_candidate and self._evaluator.types.ancestors(place).is_open

    def _is_put_on_an_object(self, place: Place) -> bool:
        """As a callback is in `task.onDone = ...` or `onDone = ...`, for whoever holds the object or the variable."""
        is_inner = (parent := self._table.parent(place)) and parent.kind in CALLABLE_KINDS
        name = self._table.code(place.file).declared(place.symbol) if is_inner else None
        return bool(name and (name.is_member_name or (name.parent and name.parent.kind == "assign")))

    def _is_asked_of_any_object(self, place: Place) -> bool:
        """By an interface that needs no declaring, or by a bare word in a block that may run on any object."""
        file, symbol = place
        language, name = languages()[file.language], last_name(symbol.name)
        if language.structural_types and symbol.kind == "method":
            owners = (self._table.parent(each) for each in self._table.named(name, file) if each != place)
            is_declaration = (own := self._table.parent(place)) and own.kind == "interface"
            return not is_declaration and any(each and each.kind == "interface" for each in owners)
        users = self._table.using(name) if dialect_of(file).bare_calls else []
        return any(
            not (use := code.name_at(offset, name)).is_member_name and not variable_at(code, use, name)
            for code in map(self._table.code, users)
            for offset in code.uses(name)
            if code.file != file or not symbol.start <= code.line(offset) <= symbol.end
        )

    def _has_made_base(self, place: Place) -> bool:
        """Such as `with_metaclass(Meta, Base)`, which only the running program knows."""
        whole = self._table.code(place.file).definition(place.symbol) if place.symbol.line else None
        return bool(whole and any(each.kind == "call" for each in whole.each("base")))

    def _verdict_by_owner(self, member: Place) -> str | None:
        types, name = self._evaluator.types, last_name(member.symbol.name)
        for owner in types.owner(member).places:
            ancestors, is_open = types.ancestors(owner)
            # A mixin's member may answer to another supertype of the types that mix it in.
            relatives = [types.ancestors(each) for each in self._direct_subtypes(owner)]
            others = ancestors[1:] + [each for line, _ in relatives for each in line[1:] if each not in ancestors]
            if any(types.member_of(each, name).is_certain for each in others):
                return ""
            is_open = is_open or any(each.is_open for each in relatives) or any(map(self._has_made_base, ancestors))
            if is_open or self._only_serves_an_interface(member):
                return INHERITED
            if _ACCESSOR.fullmatch(name) and owner.symbol.role == "decorated":
                return ""
            if any(self._texts.may_build(name, each.file) for each in others) or self._is_loaded_by_name(owner):
                return IN_TEXT
        return None

    def _direct_subtypes(self, owner: Place) -> list[Place]:
        sites = self._table.subtype_sites(last_name(owner.symbol.name))[:MAX_SUBTYPES]
        return [each for file, site in sites for each in self._table.in_file(last_name(site.subject), file)]

    def _is_loaded_by_name(self, owner: Place) -> bool:
        """Whatever loads a type from a setting also knows which members to call."""
        if owner not in self._loaded_by_name:
            is_named = owner.symbol.kind in TYPE_KINDS and self._texts.names(last_name(owner.symbol.name), owner)
            self._loaded_by_name[owner] = is_named and not self._is_used([owner])
        return self._loaded_by_name[owner]

    def _only_serves_an_interface(self, place: Place) -> bool:
        """Where interfaces go undeclared, methods that are never called together fulfil a library's.

        They are all those of one type, or those of one name in several types.
        """
        file, symbol = place
        if not languages()[file.language].structural_types or not symbol.name[0].isupper():
            return False
        if (file, symbol.owner) not in self._all_unused:
            own = [Place(file, each) for each in self._members_of(file, symbol.owner) if each.name[0].isupper()]
            # An unexported type has no other reason to export a method.
            is_hidden = symbol.owner[:1].islower() and not (
                (own_type := self._table.parent(place)) and own_type.kind == "interface"
            )
            self._all_unused[file, symbol.owner] = self._are_uncalled_methods(own, at_least=1 if is_hidden else 2)
        if symbol.name not in self._all_unused:
            namesakes = self._table.named(symbol.name, file)
            self._all_unused[symbol.name] = self._are_uncalled_methods(namesakes, at_least=3)
        return self._all_unused[file, symbol.owner] or self._all_unused[symbol.name]

    def _are_uncalled_methods(self, places: Sequence[Place], at_least: int) -> bool:
        methods = [each for each in places if each.symbol.kind == "method"]
        used = (each for each in methods if self._is_used([each]))
        return len(methods) >= at_least and next(used, None) is None

    def _holds_a_handler(self, place: Place) -> bool:
        file, symbol = place
        members = self._members_of(file, symbol.qualified_name)
        return any(each.role in ("decorated", "test") or each.name.lower() == "main" for each in members)

    def _is_private(self, place: Place) -> bool:
        name = self._table.code(place.file).declared(place.symbol)
        heads = takewhile(lambda each: each.kind != "type", name.ancestors())
        return any(word in ("private", "fileprivate") for each in heads for word in each.words)

    def _members_of(self, file: FileEntry, owner: str) -> list[Symbol]:
        return [each for each in self._table.outline(file) if each.owner == owner]
