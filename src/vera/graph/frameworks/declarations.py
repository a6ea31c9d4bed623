"""A mark in its file, with the values of its parts and options."""

import re
from collections.abc import Iterator
from functools import cached_property

from vera.graph.evaluator.constants import UNKNOWN_PART, Constants
from vera.graph.frameworks.loops import turns
from vera.graph.frameworks.rows import rules
from vera.records import FileEntry
from vera.syntax.expressions import CALL_KINDS, Expression
from vera.syntax.marks import Mark

MAX_LOOP_DEPTH = 2
VERBS = re.compile(r"GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|TRACE|CONNECT|WEBSOCKET")


class Declaration:
    def __init__(self, constants: Constants, file: FileEntry, mark: Mark) -> None:
        self.constants = constants
        self.file = file
        self.mark = mark
        self.code = constants.evaluator.table.code(file)
        self.framework = rules().framework(mark.settings.get("framework", ""), file.language)
        self.given: dict[str, list[Expression]] = {}  # options that stand elsewhere, by meaning

    @property
    def line(self) -> int:
        return self.code.line(self.mark.parts.get("site", [self.mark[1:3]])[0][0])

    @property
    def expression(self) -> Expression:
        return self.code.between(self.mark.start, self.mark.end)

    def in_each_turn(self, depth: int = 0) -> Iterator["Declaration"]:
        """Of the loops and the choices that give it its path or its target, or else itself."""
        parts = (part for capture in ("path", "target") if depth < MAX_LOOP_DEPTH for part in self.parts(capture))
        found = next(filter(None, (turns(self.constants, part) for part in parts)), [])
        for turn in found:
            yield from Declaration(self.constants.given(turn), self.file, self.mark).in_each_turn(depth + 1)
        if not found:
            yield self

    def parts(self, capture: str) -> list[Expression]:
        """A route's handler is by default the definition that it decorates."""
        if capture == "handler" and capture not in self.mark.parts and self.mark.kind == "route":
            symbol = self.code.symbol_at(self.mark.start)
            names = [self.code.declared(symbol)] if symbol and symbol.role else []
            return [each for each in names if self.mark.end <= each.start]
        return [self.code.between(*span) for span in self.mark.parts.get(capture, ())]

    def part(self, capture: str) -> Expression | None:
        return next(iter(self.parts(capture)), None)

    def option(self, meaning: str) -> Expression | None:
        """By what it means: a framework's row says how it is spelt. A chained call without arguments is itself."""
        return next(iter(self._stated(meaning)), None)

    def word(self, meaning: str) -> str | None:
        """The text of an option, or else the pattern's setting of that name."""
        if (option := self.option(meaning)) is None:
            return self.mark.settings.get(meaning)
        if option.text.lower() == "true" or (option.role not in ("argument", "value") and option.kind == "call"):
            return "true"
        return "" if option.text.lower() in ("false", "nil", "none", "null") else self.constants.text(option)

    def words(self, meaning: str) -> list[str] | None:
        stated = self._stated(meaning)
        return [text for each in stated for text in self.constants.texts(each)] if stated else None

    def paths(self) -> list[str]:
        """One, or each of a list. An option wins over the captured path."""
        if (option := self.option("path")) and self.word("path"):
            return self.constants.texts(option)
        if option and self.mark.kind != "route":
            return [""]
        return self.captured_paths() or [self.mark.settings.get("path", "")]

    def captured_paths(self) -> list[str]:
        found: list[str] = []
        for part in self.parts("path"):
            if "literal" in self.mark.settings:
                found.append(part.text)
            elif part.kind != "pair" and not (
                part.kind in ("object", "list") and any(each.kind == "pair" for each in part.parts)
            ):
                found += self.constants.texts(part)
        return [each for each in found if "doubtful" not in self.mark.settings or UNKNOWN_PART.sub("", each)]

    def methods(self) -> list[str]:
        """The verbs in the text of `@method` or of an option, or in the constants that they name."""
        for stated in (self._stated("method"), self.parts("method")):
            for texts in ([each.text for each in stated], [self.constants.followed(each).text for each in stated]):
                if verbs := VERBS.findall(" ".join(texts).upper()):
                    return list(dict.fromkeys(verbs))
        return VERBS.findall(self.mark.settings.get("method", ""))

    def take_options_of(self, call: Expression) -> None:
        self._options.update({key: [value] for key, value in self.constants.options(call.arguments).items()})

    def is_absolute(self, path: str) -> bool:
        return "absolute" in self.mark.settings and path.startswith(("/", "~/"))

    def gives_path_of(self, other: "Declaration") -> bool:
        """Two patterns may capture one path: as a route's own, and as that of a group around it."""
        has_path = "path" in self.mark.parts and self.file == other.file
        return self is other or (has_path and self.mark.parts["path"] == other.mark.parts.get("path"))

    def _stated(self, meaning: str) -> list[Expression]:
        spellings = self.framework.options.get(meaning, ())
        return self.given.get(meaning) or next((self._options[each] for each in spellings if each in self._options), [])

    @cached_property
    def _options(self) -> dict[str, list[Expression]]:
        """Keyword arguments, the keys of an object, and calls in a chain such as `.name("home")`."""
        found: dict[str, list[Expression]] = {}
        for part in self.parts("options") or self.parts("path")[:1]:
            is_captured, is_made_up = "options" in self.mark.parts, bool(part.parent and part not in part.parent.parts)
            outer = (
                part.parent.parent if part.parent and part.parent.kind == "pair" and not is_captured else part.parent
            )
            is_an_argument = is_made_up or part.role in ("argument", "value")
            call = outer if outer and outer.kind in CALL_KINDS and is_an_argument else None
            chained = [*(part.chain if is_captured else ()), *part.later_calls(), *(call.later_calls() if call else ())]
            found |= {each.name: each.arguments or [each] for each in chained if each.kind == "call"}
            listed = (part.parts if is_made_up else [part]) if is_captured else call.arguments if call else []
            found |= {key: [value] for key, value in self.constants.options(listed).items()}
        return found
