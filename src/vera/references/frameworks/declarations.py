"""A mark in its file, with the values of its parts and options."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from vera.records import FileEntry
from vera.references.frameworks.expressions import Expression, options_in
from vera.references.frameworks.loops import Loops
from vera.references.frameworks.rows import rules
from vera.references.frameworks.values import UNKNOWN_PART, Values
from vera.syntax.marks import Mark

MAX_LOOP_DEPTH = 2
VERBS = re.compile(r"GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|TRACE|CONNECT|WEBSOCKET")


class Declaration:
    def __init__(
        self, values: Values, file: FileEntry, mark: Mark, bindings: Mapping[str, Expression] | None = None
    ) -> None:
        self.values = values
        self.file = file
        self.mark = mark
        self.bindings = bindings or {}
        self.code = values.names.table.code(file)
        self.framework = rules().framework(mark.settings.get("framework", ""), file.language)

    def in_each_turn(self, depth: int = 0) -> Iterator["Declaration"]:
        """Of the loops that give it its path or its target, or else itself."""
        parts = (part for capture in ("path", "target") for part in self.parts(capture) if depth < MAX_LOOP_DEPTH)
        turns = next(filter(None, map(Loops(self.values).turns, parts)), [])
        for turn in turns:
            yield from Declaration(self.values, self.file, self.mark, {**self.bindings, **turn}).in_each_turn(depth + 1)
        if not turns:
            yield self

    def parts(self, capture: str) -> list[Expression]:
        return [Expression(self.code, *span, self.bindings) for span in self.mark.parts.get(capture, ())]

    def part(self, capture: str) -> Expression | None:
        return next(iter(self.parts(capture)), None)

    def option(self, meaning: str) -> Expression | None:
        """By what it means: a framework's row says how it is spelt."""
        spellings = self.framework.options.get(meaning, ())
        return next((self._options[each] for each in spellings if each in self._options), None)

    def word(self, meaning: str) -> str | None:
        """The text of an option, or else the pattern's setting of that name."""
        if (option := self.option(meaning)) is None:
            return self.mark.settings.get(meaning)
        if not option.tokens:  # a chained call without arguments
            return "true"
        is_constant = option.source.lower() in ("true", "false", "nil", "none", "null")
        return ("true" if option.source.lower() == "true" else "") if is_constant else self.values.text(option)

    def words(self, meaning: str) -> list[str] | None:
        option = self.option(meaning)
        return None if option is None else [text for each in option.split(",") for text in self.values.texts(each)]

    def paths(self) -> list[str]:
        """One, or each of a list. An option wins over the captured path."""
        if (option := self.option("path")) and self.word("path"):
            return self.values.texts(option)
        if option and self.mark.kind != "route":
            return [""]
        return self.captured_paths() or [self.mark.settings.get("path", "")]

    def captured_paths(self) -> list[str]:
        found: list[str] = []
        for part in self.parts("path"):
            if "literal" in self.mark.settings:
                found.append(part.source)
            elif not options_in(part) and not part.pair():
                found += self.values.texts(part)
        return [each for each in found if "doubtful" not in self.mark.settings or UNKNOWN_PART.sub("", each)]

    def methods(self) -> list[str]:
        """The verbs in the text of `@method` or of an option, or in the constants that they name."""
        for stated in ([option] if (option := self.option("method")) else [], self.parts("method")):
            for each in stated:
                if verbs := VERBS.findall(each.source.upper()) or VERBS.findall(
                    self.values.followed(each).source.upper()
                ):
                    return list(dict.fromkeys(verbs))
        return VERBS.findall(self.mark.settings.get("method", ""))

    def is_absolute(self, path: str) -> bool:
        return "absolute" in self.mark.settings and path.startswith(("/", "~/"))

    def gives_path_of(self, other: "Declaration") -> bool:
        """Two patterns may capture one path: as a route's own, and as that of a group around it."""
        has_path = "path" in self.mark.parts and self.file == other.file
        return self is other or (has_path and self.mark.parts["path"] == other.mark.parts.get("path"))

    @cached_property
    def _options(self) -> dict[str, Expression]:
        """Keyword arguments, the keys of an object, and calls in a chain such as `.name("home")`."""
        found: dict[str, Expression] = {}
        for part in self.parts("options"):
            is_list = len(part.tokens) == 1 and part.tokens[0].text == "("
            calls = [*part.chain, *part.calls_after()]
            found |= {step.name: step.arguments for step in calls if step.arguments}
            found |= self.values.options(part.inside(part.tokens[0]) if is_list else part)
        return found
