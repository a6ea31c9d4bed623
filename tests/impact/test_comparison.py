"""Which symbols two versions of a file differ in."""

import pytest

from vera.impact.comparison import compare

LONG = "".join(f"    p{n},\n" for n in range(20))
SAME = [
    ("python", "def f(a):\n    return g(a)\n", '# Note\ndef f(a):\n    """Doc."""\n\n    return g(a)  # why\n'),
    (
        "python",
        "def f(a, b):\n  return g('x', b)\n",
        'def f(\n    a,\n    b,\n):\n    return g(\n        "x", b\n    )\n',
    ),
    ("python", "def f():\n    return a + \\\n  b\n", "def f():\n    return (\n        a\n        + b\n    )\n"),
    ("python", "from m import a, b\nX = 'it\\'s'\n", 'from m import (\n    a,\n    b,\n)\nX = "it\'s"\n'),
    ("python", "def f(): pass\ndef g(): pass\n", "def g(): pass\ndef f(): pass\n"),
    ("typescript", "const f = x => g({a: 'b'})\n", '/** Doc. */\nconst f = (x) =>\n  g({\n    a: "b",\n  });\n'),
    ("tsx", "function A() { return <p>one two</p> }\n", "function A() {\n  return <p>one two</p>;\n}\n"),
    ("java", "class A { int f() { return 1; } }\n", "class A {\n  // One.\n  int f()\n  {\n    return 1;\n  }\n}\n"),
    ("go", "package p\nfunc F(a int) {g(a)}\n", "package p\n\n// F does.\nfunc F(a int) {\n\tg(a) /* x */\n}\n"),
    ("ruby", "def f\n  g\nend\n", "=begin\nDoc\n=end\ndef f\n    g # why\nend\n"),
]
DIFFERENT = [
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
    ("python", "def f(): pass\nN = 1\n", "def g(): pass\nN = 2\n", "g added, N modified, f removed"),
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
    assert not any([found.edits, found.added_lines, found.removed_lines, found.runs_differently])


@pytest.mark.parametrize(("language", "before", "after", "expected"), DIFFERENT)
def test_an_edit_is_told_by_its_kind(language, before, after, expected):
    edits = compare(before.encode(), after.encode(), language).edits
    assert ", ".join(f"{symbol.qualified_name} {kind}" for symbol, kind in edits) == expected


def test_a_statement_at_the_top_concerns_importers_and_a_needed_import_does_not():
    before = b"def f():\n    pass\n"
    assert compare(before, b"def f():\n    g()\nsetup(1)\n", "python").runs_differently
    assert not compare(before, b"from m import g\ndef f():\n    g()\n", "python").runs_differently
