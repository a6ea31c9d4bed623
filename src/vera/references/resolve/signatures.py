"""The parameters and results of a function, read from the text of its head."""

import re

from vera.lookup.names import last_name
from vera.records import Symbol
from vera.references.resolve.brackets import split_list
from vera.references.resolve.code import Code
from vera.references.resolve.stated_types import has_no_bound

_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_NAMED = re.compile(r"(?!(?:chan|func|map|struct|interface)\b)\w+\s+(\S.*)", re.DOTALL)
# What two spellings of one Go type may differ in: packages, spaces, and the names of a function type's parameters.
_INCIDENTAL = re.compile(r"\w+\.(?=\w)|(?<=[(,])\s*(?!chan\b)\w+ (?=[\w*\[.])|\s")
_EXPORTED = re.compile(r"(?:\w+\.)?\b[A-Z]\w+")
_SYNONYMS = {"interface{}": "any", "uint8": "byte", "int32": "rune"}
_RESULT = re.compile(rb"(?:interface ?\{\}|struct ?\{\}|[^{};\n])*")


def parameter_list(code: Code, symbol: Symbol) -> tuple[int, int] | None:
    """The offsets of its parentheses, the closing one included."""
    word = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(last_name(symbol.name).encode()))
    limit = code.line_start(symbol.signature_end + 1)
    name = word.search(code.source, code.line_start(symbol.line), limit)
    opening = code.source.find(b"(", name.end(), limit) if name else -1
    end = code.closing_parenthesis(opening) if opening >= 0 else None
    return (opening, end) if end else None


def parameters(code: Code, span: tuple[int, int]) -> list[str]:
    return split_list(_COMMENT.sub("", code.source[span[0] + 1 : span[1] - 1].decode(errors="replace")))


def have_one_signature(first: tuple[Code, Symbol], second: tuple[Code, Symbol]) -> bool:
    """Of two Go methods. A type parameter fits any type."""
    for ours, theirs in zip(_signature(*first), _signature(*second), strict=True):
        if len(ours) != len(theirs):
            return False
        pairs = zip(map(_plain, ours), map(_plain, theirs), strict=True)
        if any(a != b and not _is_generic(a) and not _is_generic(b) for a, b in pairs):
            return False
    return True


def type_names(code: Code, symbol: Symbol) -> list[str]:
    """Those in a Go method's signature that another package may have too, as they are written."""
    return [name for types in _signature(code, symbol) for each in types for name in _EXPORTED.findall(each)]


def _signature(code: Code, symbol: Symbol) -> tuple[list[str], list[str]]:
    if not (span := parameter_list(code, symbol)):
        return [], []
    if code.source.startswith(b" (", span[1]) and (end := code.closing_parenthesis(span[1] + 1)):
        results = parameters(code, (span[1] + 1, end))
    else:
        result = _RESULT.match(code.source, span[1])
        results = split_list(_COMMENT.sub("", result[0].decode(errors="replace"))) if result else []
    return _types(parameters(code, span)), _types(results)


def _types(items: list[str]) -> list[str]:
    """In `x, y int`, the type of `x` is the next one stated."""
    named = [_NAMED.fullmatch(item) for item in items]
    types: list[str] = []
    for item, found in zip(reversed(items), reversed(named), strict=True):
        types.append(found[1] if found else types[-1] if types and any(named) else item)
    return types[::-1]


def _plain(text: str) -> str:
    return re.sub("|".join(map(re.escape, _SYNONYMS)), lambda found: _SYNONYMS[found[0]], _INCIDENTAL.sub("", text))


def _is_generic(text: str) -> bool:
    return any(len(word) <= 2 and has_no_bound(word) for word in re.findall(r"\w+", text))
