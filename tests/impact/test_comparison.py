"""Which symbols two versions of a file differ in."""

import ast
import inspect
import random
import re
import textwrap
import warnings
from pathlib import Path

import pytest

from vera.impact.comparison import compare
from vera.syntax.captures import Captures
from vera.syntax.languages import detect_language

LONG = "".join(f"    p{n},\n" for n in range(20))
SAME = [
    ("python", "def f(a):\n    return g(a)\n", "# Note\ndef f(a):\n\n    return g(a)  # why\n"),
    (
        "python",
        "def f(a, b):\n  return g('x', b)\n",
        'def f(\n    a,\n    b,\n):\n    return g(\n        "x", b\n    )\n',
    ),
    ("python", "def f():\n    return a + \\\n  b\n", "def f():\n    return (\n        a\n        + b\n    )\n"),
    ("python", "from m import a, b\nX = 'it\\'s'\n", 'from m import (\n    a,\n    b,\n)\nX = "it\'s"\n'),
    ("bash", "#!/bin/sh\nf() {\n  a  b\n}\n", "#!/bin/sh\n# Why.\n\nf() {\n\ta b # so\n}\n"),
    ("makefile", "all:\n\tcc a.c\n", "# Builds.\nall:\n\tcc a.c\n\n"),
    ("yaml", "a:\n  b: 1\n", "# Note\na:\n\n  b: 1 # one\n"),
    ("rust", "fn f(a: u8) { g(a) }\n", "/// Doc.\nfn f(\n    a: u8,\n) {\n    g(a)\n}\n"),
    ("cpp", "int f(int *a){return *a;}\n", "// One.\nint f(int* a)\n{\n  return *a;\n}\n"),
    (
        "php",
        "<?php\nfunction f($a){return [$a];}\n",
        "<?php\n/** @param int $a */\nfunction f($a)\n{\n  return [$a,];\n}\n",
    ),
    ("kotlin", "fun f() { g(1) }\n", "// Note\nfun f() {\n  g(\n    1)\n}\n"),
    ("vue", "<script>\nlet a = f('x')\n</script>\n", '<!-- Note -->\n<script>\n// Why.\nlet a = f("x");\n</script>\n'),
    ("tsx", "const a = <p>\n  one\n  <b />\n</p>\n", "const a = (\n  <p>\n    one\n    <b />\n  </p>\n);\n"),
    ("typescript", "const f = x => g({a: 'b'})\n", '/** Doc. */\nconst f = (x) =>\n  g({\n    a: "b",\n  });\n'),
    ("tsx", "function A() { return <p>one two</p> }\n", "function A() {\n  return <p>one two</p>;\n}\n"),
    ("java", "class A { int f() { return 1; } }\n", "class A {\n  // One.\n  int f()\n  {\n    return 1;\n  }\n}\n"),
    ("go", "package p\nfunc F(a int) {g(a)}\n", "package p\n\n// F does.\nfunc F(a int) {\n\tg(a) /* x */\n}\n"),
    ("ruby", "def f\n  g\nend\n", "=begin\nDoc\n=end\ndef f\n    g # why\nend\n"),
]
DIFFERENT = [
    ("typescript", "type A = {\n b: {\n  c: 1;\n };\n};\n", "type Z = {\n b: {\n  c: 1;\n };\n};\n", "Z renamed"),
    (
        "python",
        "def f():\n    if a:\n        b()\n    c()\n",
        "def f():\n    if a:\n        b()\n        c()\n",
        "f modified",
    ),
    ("python", "def f(): return 'a b'\n", "def f(): return 'a  b'\n", "f modified"),
    ("python", "def f(): return f'{a} {b}'\n", "def f(): return f'{a}{b}'\n", "f modified"),
    ("python", "def f(): return '# a'\n", "def f(): return '# b'\n", "f modified"),
    ("python", "def f(): return (a,)\n", "def f(): return (a)\n", "f modified"),
    ("python", "def f(): return (a + b) * c\n", "def f(): return a + b * c\n", "f modified"),
    ("python", "def f(a): pass\n", "@cached\ndef f(a): pass\n", "f modified"),
    ("python", "def f(a={1: 2}): pass\n", "def f(a={1: 3}): pass\n", "f signature"),
    ("python", "def f(a): pass\n", "async def f(a): pass\n", "f signature"),
    ("python", f"def f(\n{LONG}):\n    pass\n", f"def f(\n{LONG}    q,\n):\n    pass\n", "f signature"),
    (
        "python",
        "class A:\n    def f(self):\n        pass\n",
        "class A:\n    def f(self):\n        g()\n",
        "A.f modified",
    ),
    ("python", "class A:\n    x: int\n    y: int\n", "class A:\n    x: str\n", "A.x modified, A.y removed"),
    ("python", "def f(): pass\nN = 1\n", "def g(): pass\nN = 2\n", "N modified, g renamed"),
    ("typescript", "const f = (a: number) => a + 1;\n", "const f = (a: number) => a + 2;\n", "f modified"),
    ("typescript", "function f({ a }: P) { return a }\n", "function f({ a, b }: P) { return a }\n", "f signature"),
    ("go", "package p\nfunc F() int { return 1 }\n", "package p\nfunc F() (int, error) { return 1 }\n", "F signature"),
    ("rust", "fn f(a: u8) {\n    g();\n}\n", "pub fn f(a: u8) {\n    g();\n}\n", "f signature"),
    ("ruby", "def f a\n  a\nend\n", "def f a, b\n  a\nend\n", "f signature"),
    ("kotlin", "fun f(a: Int) = a + 1\n", "fun f(a: Int) = a + 2\n", "f modified"),
    (
        "java",
        "class A {\n void f(int a) {}\n void f(long a) {}\n}\n",
        "class A {\n void f(char c) {}\n void f(int a) {}\n void f(long a) { g(); }\n}\n",
        "A.f modified, A.f added",
    ),
]


@pytest.mark.parametrize(("language", "before", "after"), SAME)
def test_comments_and_format_change_nothing(language, before, after):
    found = compare(before.encode(), after.encode(), language)
    assert found.is_cosmetic
    assert not any([found.edits, found.added_lines, found.removed_lines, found.runs_differently])


@pytest.mark.parametrize(("language", "before", "after", "expected"), DIFFERENT)
def test_an_edit_is_told_by_its_kind(language, before, after, expected):
    edits = compare(before.encode(), after.encode(), language).edits
    assert ", ".join(f"{symbol.qualified_name} {kind}" for symbol, kind, *_ in edits) == expected


def test_a_statement_at_the_top_concerns_importers_and_a_needed_import_does_not():
    before = b"def f():\n    pass\n"
    assert compare(before, b"def f():\n    g()\nsetup(1)\n", "python").runs_differently
    assert not compare(before, b"from m import g\ndef f():\n    g()\n", "python").runs_differently


# A language, a text, a part of it and what takes that part's place.
LOOKALIKES = [
    ("python", "def f():\n    return (a or b) and c\n", "(a or b)", "a or b"),
    ("python", "def f():\n    assert (a, 'm')\n", "(a, 'm')", "a, 'm'"),
    ("python", "def f():\n    return x[a,]\n", "a,", "a"),
    ("python", "def f():\n    return r'\\''\n", "r'\\''", 'r"\'"'),
    ("python", 'def f():\n    """>>> f()"""\n', ">>> f()", ">>> g()"),
    ("python", "def f(): pass\ndef g(): pass\n", "f(): pass\ndef g", "g(): pass\ndef f"),
    ("python", "def f():\n    a\n    b\n", "    b", "      b"),
    ("python", "#!/usr/bin/python3\nf()\n", "#!", "# Note\n#!"),
    ("php", "<?php\nfunction f($n) { return 'hi $n'; }\n", "'hi $n'", '"hi $n"'),
    ("php", "<?php\n/** @Route('/a') */\nfunction f() {}\n", "/a", "/b"),
    ("ruby", "def f\n  'hi #{n}'\nend\n", "'hi #{n}'", '"hi #{n}"'),
    ("ruby", "def f\n  g -1\nend\n", "-1", "- 1"),
    ("ruby", "# frozen_string_literal: true\nA = 'a'\n", "true", "false"),
    ("java", "class A { Object f() { return 'a'; } }\n", "'a'", '"a"'),
    ("c", "void f() {\n  if (x);\n  g();\n}\n", "(x);", "(x)"),
    ("c", "#define F(a) a\n", "F(", "F ("),
    ("c", "int f() { return a - -b; }\n", "- -", "--"),
    ("rust", "fn f() -> u8 {\n    1\n}\n", "1", "1;"),
    ("rust", "fn f() { let a = (1,); }\n", "1,", "1"),
    ("rust", "/// ```\n/// f(1);\n/// ```\nfn f() {}\n", "f(1)", "f(2)"),
    ("javascript", "function f() {\n  return a\n}\n", "return a", "return\n  a"),
    ("javascript", "function f() {\n  return (a)\n}\n", "return (", "return\n  ("),
    ("javascript", "function f() {\n  a;\n  (b)\n}\n", "a;", "a"),
    ("javascript", "const f = () => ({})\n", "({})", "{}"),
    ("javascript", "const a = [1,,]\n", ",,", ","),
    ("javascript", "const a = `x ${y}`\n", "x $", "x  $"),
    ("javascript", "/** @jest-environment node */\nf()\n", "node", "jsdom"),
    ("tsx", "const a = <p><b /> <i /></p>\n", "/> <i", "/><i"),
    ("bash", "X=1\n", "=", " = "),
    ("bash", "echo '$a'\n", "'$a'", '"$a"'),
    ("bash", "rm -r a b\n", "a b", "a\nb"),
    ("bash", "#!/bin/bash\nf\n", "bash", "sh"),
    ("makefile", "all:\n\tcc a.c\n", "\t", "    "),
    ("go", "//go:build linux\n\npackage p\n", "linux", "darwin"),
    ("go", "package p\n\n//go:embed a.txt\nvar A string\n", "a.txt", "b.txt"),
    ("go", "package p\nfunc ExampleF() {\n\tF()\n\t// Output:\n\t// 1\n}\n", "// 1", "// 2"),
    ("go", 'package p\n\n// int a = 1;\nimport "C"\n', "= 1", "= 2"),
    ("go", "package p\nfunc F() {\n\tg(a)\n}\n", "a)", "a\n)"),
    ("kotlin", "fun f() = a - b\n", "a -", "a\n -"),
    ("yaml", "a:\n  b: 1\n  c: 2\n", "  c", "c"),
    ("yaml", "a: |\n  x\n  # y\n", "# y", "# z"),
    ("css", "a:hover { top: 0 }\n", "a:", "a :"),
    ("sql", "-- +goose Up\nSELECT 1;\n", "Up", "Down"),
    ("dockerfile", "# syntax=a\nFROM b\n", "=a", "=c"),
    ("markdown", "a\nb\n", "a\n", "a\n\n"),
    ("text", "a b\n", "a", " a"),
    ("erb", "<%= a %>\nb\n", "\nb", "\n\nb"),
    ("java", "class A { int f( { return 1; } } // one\n", "one", "two"),  # in doubt, since it does not parse
]


@pytest.mark.parametrize(("language", "text", "old", "new"), LOOKALIKES)
def test_an_edit_that_only_looks_like_formatting_is_a_change(language, text, old, new):
    assert old in text
    found = compare(text.encode(), text.replace(old, new, 1).encode(), language)
    assert not found.is_cosmetic and (found.edits or found.runs_differently)


TRICKY = """
def f(a, b=(1,), *c, d={1: 2}):
    'Doc.'
    assert (a or b) and c, (b"x" rb'\\'')
    x: int = (a and b) and c[a,]
    for (e,) in (a if b else c):
        with (a, b), c as (g):
            y = (yield), -(a) ** 2, not (a == b)
    if (a < b) < c: return f"{a!r:>{b}} {(c)=}", 'it\\'s', u''
    return g((a), *(b), k=(lambda: (a, b)))
"""
PIECES = ["(", ")", ",", ";", " ", "    ", "\t", "\n", "\\\n", "'", '"', "\\", "#", "# c\n", "r", "*", ""]


def mutated(draw, text):
    """One edit, or a pair of brackets or quotes that is changed together."""
    if draw.random() < 0.3:
        pair = draw.choice(list(re.finditer(r"\(([^()]*)\)|'([^'\n]*)'|(?<= )(\w[\w ]*)", text)))
        inner = pair[pair.lastindex]
        return (
            text[: pair.start()] + draw.choice(["%s", "(%s)", "(%s,)", '"%s"', "(\n%s\n)"]) % inner + text[pair.end() :]
        )
    at = draw.choice([found.start() for found in re.finditer(r"\W", text)])
    return text[:at] + draw.choice(PIECES) + text[at + draw.choice([0, 1]) :]


def python_tree(text):
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(text))
    except SyntaxError:
        return None


def test_an_edit_that_changes_pythons_own_tree_is_never_cosmetic():
    draw, cosmetic, changed = random.Random(25), 0, 0
    texts = [TRICKY, TRICKY, *(textwrap.dedent(inspect.getsource(each)) for each in (mutated, python_tree))]
    for text in texts * 150:
        edited = mutated(draw, text)
        is_cosmetic = compare(text.encode(), edited.encode(), "python").is_cosmetic
        is_changed = python_tree(text) != python_tree(edited)
        assert not (is_cosmetic and is_changed), edited
        cosmetic, changed = cosmetic + is_cosmetic, changed + is_changed
    assert cosmetic > 30 and changed > 300


SAMPLES = [path for path in sorted(Path(__file__).parent.parent.glob("languages/*/*")) if path.suffix != ".expected"]


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_in_any_language_a_lost_letter_and_a_space_in_a_string_are_changes(path):
    source, draw = path.read_bytes(), random.Random(path.name)
    language = detect_language(path.name, source, {})
    captures = Captures(source, language) if language.grammar else None
    comments = [node.byte_range for node in captures.nodes("comment")] if captures else []
    letters = [found.start() for found in re.finditer(rb"[A-Za-z]", source)]
    letters = [at for at in letters if not any(start <= at < end for start, end in comments)]
    edits = [source[:at] + source[at + 1 :] for at in draw.sample(letters, min(4, len(letters)))]
    strings = [node for node in (captures.nodes("string") if captures else ()) if source[node.start_byte] in b"'\""]
    edits += [source[: node.end_byte - 1] + b" " + source[node.end_byte - 1 :] for node in strings[:4]]
    assert edits and not [text for text in edits if compare(source, text, language.name).is_cosmetic]
