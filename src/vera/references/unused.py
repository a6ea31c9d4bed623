"""Symbols that nothing refers to. In doubt a symbol counts as used, since the list is read as "safe to delete"."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.lookup.definitions import Definition
from vera.lookup.mentions import files_mentioning
from vera.lookup.names import last_name, spelling
from vera.lookup.order import files_in_order
from vera.lookup.pages import page_of
from vera.lookup.symbols import files_using
from vera.records import TYPE_KINDS, VALUE_KINDS, FileEntry, Hit, Page, Symbol
from vera.references.occurrences import Occurrences, Use
from vera.references.resolve.resolution import Place
from vera.references.resolve.resolver import Resolver
from vera.store.protocols import Snapshot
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
# Frameworks load these files, and read their names, by convention.
_LOADED_FILE = re.compile(r"(?i)(?:^|/)(?:migrations?|migrate|alembic|seeds?|seeders)/|[./](?:config|stories|d)\.\w+$")
_SETTINGS_FILE = re.compile(r"(?i)(?:^|[/_.])(?:settings|conf|config)(?:/\w+)?\.\w+$")
_ACCESSOR = re.compile(r"(?:get|set|is)([A-Z])(\w*)")
_PREFIX_STRING = re.compile(rb"""["'`](_*[^\W_]\w{0,40}_)["'{$#%]""")
_PRIVATE = re.compile(rb"\b(?:file)?private\b")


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
    if spared:
        notices.append(f"Also left out: {'; '.join(f'{count:,} {why}' for why, count in sorted(spared.items()))}.")
    return page_of(found, arguments, lambda each: each.hit(compact=True), notices)


def _is_judged(file: FileEntry, arguments: StructuralArguments) -> bool:
    """Tests, vendored code and declarative files only where a filter asks for them."""
    language = languages()[file.language]
    is_wanted = (file.scope == "source" or arguments.scope) and (not language.declarative or arguments.lang)
    return bool(is_wanted) and language.category == "code" and not _LOADED_FILE.search(file.path)


class _Liveness:
    def __init__(self, view: View, others: Sequence[View], deadline: Deadline) -> None:
        self._snapshot = view.snapshot
        self._others = others
        self._resolver = Resolver(view.snapshot, deadline)
        self._table = self._resolver.table

    def verdicts(self, file: FileEntry) -> list[tuple[Symbol, str]]:
        """A file's symbols without a reference, each with `UNUSED` or the reason why it may be used all the same."""
        known = self._snapshot.cached(_verdicts_by_path)
        if (found := known.get(file.path)) is None:
            found = known[file.path] = list(self._judge(file))
        return [
            (symbol, verdict)
            for symbol, verdict in found
            if not any(files_using(other.snapshot, last_name(symbol.name)) for other in self._others)
        ]

    def _judge(self, file: FileEntry) -> Iterator[tuple[Symbol, str]]:
        overloads: dict[str, list[Place]] = {}
        for symbol in self._snapshot.outline(file).symbols:
            overloads.setdefault(symbol.qualified_name, []).append(Place(file, symbol))
        dead: list[Symbol] = []
        for places in overloads.values():
            symbol = places[0].symbol
            if any(outer.start <= symbol.line <= outer.end and symbol.owner for outer in dead):
                continue
            if any(map(self._needs_no_caller, places)) or self._is_used(places):
                continue
            if (verdict := self._verdict(places[0])) == UNUSED:
                dead.append(symbol)
            if verdict:
                yield symbol, verdict

    def _needs_no_caller(self, place: Place) -> bool:
        file, symbol = place
        name = last_name(symbol.name)
        is_a_word = re.fullmatch(rf"(?!_$)[\w{re.escape(languages()[file.language].word_characters)}]+", name)
        if symbol.role or symbol.kind in ("block", "module") or not is_a_word:
            return True
        if symbol.kind == "method" and name == last_name(symbol.owner):  # a constructor goes with its type
            return True
        if (parent := self._table.parent(place)) and (parent.kind, parent.role) == ("module", "entry"):
            return True  # it adds to a library's module
        return symbol.kind in VALUE_KINDS and bool(_SETTINGS_FILE.search(file.path))

    def _is_used(self, places: Sequence[Place]) -> bool:
        """By anything but itself."""
        home, name = places[0].file, spelling(*places[0])
        search = Occurrences(self._resolver, name, places)
        files = sorted(search.files(), key=lambda file: file.path != home.path)
        for file in files:
            files += search.follow_aliases(file)
            for use in search.each_in(file):
                if file.path != home.path or not self._is_its_own(use, places):
                    return True
        return False

    def _is_its_own(self, use: Use, places: Sequence[Place]) -> bool:
        """Inside the definition, or in its file's list of exports."""
        entry = self._table.code(places[0].file).imports_by_offset.get(use.offset)
        is_export = entry is not None and not entry.module and not entry.alias
        return is_export or any(each.symbol.line <= use.line <= each.symbol.end for each in places)

    def _verdict(self, place: Place) -> str:
        """Of a symbol without a reference. Empty if it is there for something else's sake."""
        symbol = place.symbol
        name = last_name(symbol.name)
        if name in self._handlers or (symbol.kind in TYPE_KINDS and self._holds_a_handler(place)):
            return ""
        if self._table.is_member(place) and symbol.kind not in TYPE_KINDS and not self._is_private(place):
            if symbol.kind in VALUE_KINDS:  # a setting or an enum's member, often read without its name
                return ""
            for owner in self._resolver.types.owner(place).places:
                ancestors, is_open = self._resolver.types.ancestors(owner)
                if any(self._resolver.types.member_of(each, name).is_certain for each in ancestors[1:]):
                    return ""
                if is_open or self._only_serves_an_interface(place):
                    return INHERITED
                if _ACCESSOR.fullmatch(name) and owner.symbol.role == "decorated":
                    return ""
        accessor = _ACCESSOR.fullmatch(name) if symbol.kind == "method" else None
        spellings = [name, accessor[1].lower() + accessor[2]] if accessor else [name]
        is_named = self._may_be_spelt_out(place) or any(self._is_named_in_text(each, place) for each in spellings)
        return IN_TEXT if is_named else UNUSED

    def _only_serves_an_interface(self, place: Place) -> bool:
        """Where interfaces go undeclared, a type in use with several methods, none of them called, fulfils one."""
        file, symbol = place
        if not languages()[file.language].structural_types:
            return False
        methods = [Place(file, each) for each in self._snapshot.outline(file).symbols if each.owner == symbol.owner]
        methods = [each for each in methods if each.symbol.kind == "method" and each.symbol.name[0].isupper()]
        return len(methods) > 1 and place in methods and not any(self._is_used([each]) for each in methods)

    def _may_be_spelt_out(self, place: Place) -> bool:
        """Whether its file builds names from a string with its prefix, as in `"on_" + event`."""
        name, source = place.symbol.name, self._table.code(place.file).source
        return any(name.startswith(prefix.decode()) for prefix in _PREFIX_STRING.findall(source))

    def _holds_a_handler(self, place: Place) -> bool:
        file, symbol = place
        members = (each for each in self._snapshot.outline(file).symbols if each.owner == symbol.qualified_name)
        return any(each.role in ("decorated", "test") or each.name.lower() == "main" for each in members)

    def _is_private(self, place: Place) -> bool:
        code, line = self._table.code(place.file), place.symbol.line
        return bool(_PRIVATE.search(code.source, code.line_start(line), code.line_start(line + 1)))

    def _is_named_in_text(self, name: str, place: Place) -> bool:
        """In another language's file, or as a string of its own or the end of a dotted one."""
        spelt = re.escape(name.encode())
        as_word = re.compile(rb"%b(?<![\w-]%b)(?![\w-])" % (spelt, spelt))
        as_string = re.compile(rb"""%b(?:(?<=["'.:#@]%b)["']|(?<=[ (\[]:%b)\b)""" % (spelt, spelt, spelt))
        family = languages()[place.file.language].family
        for file in files_mentioning(self._snapshot, name):
            language = languages()[file.language]
            if file.scope in ("docs", "runtime") or file.generated:
                continue
            code = self._table.code(file)
            is_foreign = language.family != family or language.category != "code"
            for found in (as_word if is_foreign else as_string).finditer(code.source):
                if (
                    file.path != place.file.path
                    or not place.symbol.start <= code.line(found.start()) <= place.symbol.end
                ):
                    return True
        return False

    @cached_property
    def _handlers(self) -> set[str]:
        """Routes may name theirs in a string."""
        return {last_name(site.subject) for _, site in self._snapshot.sites("route")}


def _verdicts_by_path(snapshot: Snapshot) -> dict[str, list[tuple[Symbol, str]]]:
    return {}
