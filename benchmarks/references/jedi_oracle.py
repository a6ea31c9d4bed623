"""References by jedi: the words, spelt as a symbol or as an import's alias of it, whose `goto` lands on it.

jedi's own project search stops after 30 files and does not follow aliases, so each word is asked about instead.
It sees no words in quoted annotations, so those are given to it with parentheses in place of their quotes.
"""

import ast
import random
import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import jedi
import parso.cache
from jedi.api.classes import Name

NOT_SAMPLED = re.compile(r"(^|/)(tests?|docs?|docs_src|examples?|benchmarks?|migrations)/")
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def ask_jedi(root: Path, count: int, seed: int, members: bool) -> dict[str, Any]:
    parso.cache._CACHED_SIZE_TRIGGER = 100_000  # jedi fails on a file that parso has evicted
    tracked = subprocess.check_output(["git", "ls-files", "*.py"], cwd=root, text=True).splitlines()
    texts = {path: (root / path).read_text(errors="replace") for path in tracked if not (root / path).is_symlink()}
    environment = jedi.InterpreterEnvironment()
    project = jedi.Project(root, sys_path=[*map(str, _source_roots(root, list(texts))), *environment.get_sys_path()])

    @cache
    def script(path: str) -> jedi.Script:
        return jedi.Script(_unquoted(texts[path]), path=root / path, project=project, environment=environment)

    def references(home: str, name: str, lines: list[int]) -> Iterator[tuple[str, str, int]]:
        aliases = {alias for text in texts.values() for alias in re.findall(rf"\b{name} as (\w+)", text)}
        for spelling in {name, *aliases}:
            for path in (path for path, text in texts.items() if re.search(rf"{spelling}\b", text)):
                for word in script(path)._module_node.get_used_names().get(spelling, ()):
                    is_declared = (word.get_definition() or word).type in ("funcdef", "classdef", "param")
                    declared_at = lines[:1] if members else lines  # a field's later assignments are uses
                    if is_declared or (path == home and word.line in declared_at and word.is_definition()):
                        continue
                    script(path)._inference_state.inferred_element_counts.clear()
                    found = script(path).goto(*word.start_pos, follow_imports=True)
                    if any(each.type == "statement" for each in found):
                        found += _on_the_class(script(path), word)
                    if any(e.module_path == root / home and e.line in lines and e.type != "param" for e in found):
                        yield "references", path, word.line
                    elif _is_beyond_jedi(word, found, root):
                        yield "unresolved", path, word.line
        for path, text in texts.items():  # Django's `author__name__startswith=`
            lookups = re.finditer(rf"\b(?:\w+__{name}(?:__\w+)?|{name}__\w+)=", text)
            yield from (("unresolved", path, text.count("\n", 0, each.start()) + 1) for each in lookups)

    symbols: dict[tuple[str, str], list[int]] = {}
    for path in (path for path in texts if not NOT_SAMPLED.search(path)):
        body = ast.parse(texts[path]).body
        for name, line in _members(body) if members else _definitions(body, ""):
            symbols.setdefault((path, name), []).append(line)
    samples = []
    for path, name in random.Random(seed).sample(sorted(symbols), count):
        found = sorted(set(references(path, name.rpartition(".")[2], symbols[path, name])))
        lists = {key: [each[1:] for each in found if each[0] == key] for key in ("references", "unresolved")}
        samples.append({"path": path, "name": name, **lists})
    return {"files": list(texts), "symbols": samples}


def _source_roots(root: Path, paths: list[str]) -> list[Path]:
    """The repository's root, and each folder that holds one of its top-level packages."""
    packages = {
        (root / path).parent for path in paths if path.endswith("/__init__.py") and not NOT_SAMPLED.search(path)
    }
    return sorted({root, *(each.parent for each in packages if packages.isdisjoint(each.parents))})


def _is_beyond_jedi(word: Any, found: list[Any], root: Path) -> bool:
    """It finds nothing but the word itself, or the word is a keyword that only a library's `**kwargs` takes."""
    others = [each for each in found if (each.line, each.column) != word.start_pos]
    is_keyword = word.parent.type == "argument" and word.get_next_leaf() == "="
    return not others or (is_keyword and not any(e.module_path and e.module_path.is_relative_to(root) for e in others))


def _on_the_class(script: jedi.Script, word: Any) -> list[Any]:
    """Where a property is also assigned, `goto` gives only the assignments, so the receiver's class is asked too."""
    dot = word.get_previous_leaf()
    if dot != "." or (receiver := dot.get_previous_leaf()).type != "name":
        return []
    values = [value for each in script.infer(*receiver.start_pos) for value in each._name.infer()]
    classes = [value.class_value for value in values if hasattr(value, "class_value")]
    return [Name(script._inference_state, name) for each in classes for name in each.goto(word.value)]


def _definitions(body: list[ast.stmt], owner: str) -> Iterator[tuple[str, int]]:
    """Functions, classes, methods and a module's variables, but for the `__special__` ones."""
    for node in body:
        if isinstance(node, DEFINITIONS) and not node.name.endswith("__"):
            yield owner + node.name, node.lineno
        if isinstance(node, ast.ClassDef):
            yield from _definitions(node.body, f"{owner}{node.name}.")
        if isinstance(node, ast.Assign | ast.AnnAssign) and not owner:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name) and not target.id.endswith("__"):
                yield target.id, node.lineno


def _members(body: list[ast.stmt]) -> Iterator[tuple[str, int]]:
    """The methods of top-level classes, what their bodies assign, and what their methods assign to `self`."""
    for owner in (node for node in body if isinstance(node, ast.ClassDef)):
        named = [(name, line) for name, line in _definitions(owner.body, "") if "." not in name]
        assigned = (n for n in ast.walk(owner) if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store))
        named += sorted((node.attr, node.lineno) for node in assigned if ast.unparse(node.value) == "self")
        yield from ((f"{owner.name}.{name}", line) for name, line in named)


def _unquoted(text: str) -> str:
    try:
        nodes = ast.walk(ast.parse(text))
    except SyntaxError:
        return text
    lines = [bytearray(line) for line in text.encode().split(b"\n")]
    pending = [each for node in nodes if (each := getattr(node, "annotation", None) or getattr(node, "returns", None))]
    for node in pending:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.lineno == node.end_lineno:
            if (end := node.end_col_offset or 0) - node.col_offset == len(node.value) + 2:
                lines[node.lineno - 1][node.col_offset], lines[node.lineno - 1][end - 1] = b"()"
        elif not re.match(r"[\w.]*(Literal|Annotated)\[|[\w.]+\(", ast.unparse(node)):
            pending += ast.iter_child_nodes(node)
    return b"\n".join(lines).decode()
