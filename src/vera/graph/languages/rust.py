"""Rust: crates, paths through a trait, and the bounds that an `impl` sets."""

import posixpath

from vera.graph.evaluator.evaluation import Dialect, Evaluation
from vera.graph.evaluator.modules import Module, Modules, import_path
from vera.graph.evaluator.resolution import Resolution, any_of
from vera.graph.evaluator.variables import source_of
from vera.manifests.imports import folder_and_above, joined
from vera.records import FileEntry
from vera.syntax.expressions import Expression
from vera.syntax.languages import Language

STANDARD_CRATES = ("std", "core", "alloc")
CRATE_ROOTS = ("lib", "main")


class Crates(Modules):
    def find(self, importer: FileEntry, module: str) -> Module:
        """Inside a module that the file itself opens, such as its tests, `super` is the file."""
        if module.partition("::")[0] in ("self", "super"):
            path = module.replace("::", "/").replace("super", "..").replace("self", ".")
            if files := self._files.get(joined(import_path(importer), path)):
                return Module((*files, importer) if module == "super" else tuple(files))
        return super().find(importer, module)

    def _by_parts(self, folder: str, written: str, module: str, parts: list[str], language: Language) -> Module:
        inner = self._in_crate(folder, parts[1:]) if parts[:1] == ["crate"] else None
        return inner or super()._by_parts(folder, written, module, parts, language)

    def _hides_dependency(self, folder: str, name: str) -> bool:
        return joined(folder, name) in self._files or bool(self._in_crate(folder, [name]))

    def _may_be_alias(self, parts: list[str], language: Language) -> bool:
        return parts[0] not in STANDARD_CRATES and super()._may_be_alias(parts, language)

    def _in_crate(self, folder: str, parts: list[str]) -> Module | None:
        for root in folder_and_above(folder):
            if any(posixpath.join(root, stem) in self._files for stem in CRATE_ROOTS):
                files = self._files.get(joined(root, "/".join(parts)))
                return Module(tuple(files)) if files else None
        return None


class Rust(Dialect):
    modules = Crates
    returns_last = True

    def meaning(self, evaluator: Evaluation, name: Expression, word: str) -> Resolution | None:
        """`<Goose as Honk>::honk` is a use of both types' method."""
        if not name.receiver or name.receiver.kind != "cast":
            return None
        found = [evaluator.member(evaluator.stated(each), word, name.file) for each in name.receiver.parts]
        return any_of([each for each in found if each.places] or found)

    def value(self, evaluator: Evaluation, expression: Expression) -> Resolution | None:
        """A field whose type is a parameter has the bound that the `impl` around its use sets."""
        receiver = expression.receiver if expression.kind == "member" else None
        if not expression.head or not receiver or receiver.text != "self":
            return None
        fields = [each for each in evaluator.meaning(expression.head).places if each.symbol.kind == "field"]
        source = source_of(evaluator.table.code(fields[0].file).declared(fields[0].symbol)) if fields else None
        stated = source.annotation.text if source and source.annotation else ""
        generics = (each for outer in expression.ancestors() for each in outer.each("generic"))
        bounds = (each.part("type") for each in generics if any(name.text == stated for name in each.each("target")))
        return next((found for found in map(evaluator.stated, bounds) if found.places), None)
