"""Types and values read from the text of a declaration, in the few shapes that most languages share."""

import re
from bisect import bisect_left
from collections.abc import Collection
from functools import lru_cache

from vera.lookup.names import last_name
from vera.records import Local, Symbol
from vera.references.resolve.code import Code

_NO_BOUND = re.compile(
    r"(?i:any\w*|object|unknown|dynamic|interface|auto|var|mixed|\w*(?:mock|proxy|wrapper|namespace))|_?[A-Z]\d?|_?T[A-Z_]\w*"
)
_QUALIFIERS = re.compile(
    r"const|mut|dyn|impl|struct|enum|final|readonly|typeof|in|out|ref|chan|null|nil|None|undefined"
)
# These have the members of what they hold.
_TRANSPARENT = re.compile(
    r"\b(?:\w+(?:\.|::))*(?:Optional|Union|Type|type|Final|ClassVar|Readonly|Required|Partial|Promise|Awaited|Omit|Pick|NonNullable|PropsWithChildren|Mapped|Box|Rc|Arc|\w+_ptr)[<\[]"
    r"|\((?=impl |dyn )"
)
_TOKEN = re.compile(r"'\w+\b(?!')|\[\]|[<\[({]|[>\])}]|\\?[^\W\d][\w$]*(?:(?:\.|::|\\)\w+)*")
_RETURNED_AFTER_MARK = re.compile(
    rb"(?:\s*->|[ \t]*:)[ \t]*+(?!return\b|(?!impl |dyn )\w+ [\w\"'(\[])((?:[^{=;:#\n]|::)+)"
)
_RETURNED_WITHOUT_MARK = re.compile(rb" (?:\((?:\w+ )?)?([*\w.\[\]]+)[^{\n]*[{\n]")
_ASSIGNMENT = re.compile(rb"(?:(?:, \w+)* *:=| *(?:\|\|)?=) *(?:(?:await|new|try) +|&|<-)*")
_RETURN = re.compile(rb"\b(?:(return) +(?:(?:await|new) +)?|yield\b)")
_FOREACH = re.compile(rb"(?<=\S) as (?:\$\w+ => )?&?\Z")
_CHAIN_STEP = re.compile(rb"(?:\s*(?:[?&!]?\.|::|->))?[\w$@]+(?:!(?=[(\s]))?(?:<[^<>()\n]*>)?|\[[^\[\]\n]+\]")
_STATEMENT_END = re.compile(rb"[?!]?[ \t]*(?:;|\n(?!\s*[.?|&+])|//|#|\\n|-?%>)")
_COLLECTION = re.compile(
    r"(?:\w+(?:\.|::)|&(?:mut )?|readonly )*(?:\w*(?:[lL]ist|[sS]et|Array|Collection|Sequence|Iter\w+)"
    r"|\w*(?:Enumerable|Queryable)|Vec\w*|vector|Option|Stream|Generator|Repository|Model)[<\[]"
    r"|(?:&|&mut )?\[|.*\[\](?: \| \w+)?\Z"
)
_MAP = re.compile(
    r"(?:\w+(?:\.|::)|&(?:mut )?)*(?:Record|\w*(?:[mM]ap|Mapping|[dD]ict|Dictionary))[<\[][^\[<]*[\]>]?[*\w.]*\Z"
)
_UNPACKED = re.compile(rb"(?:, *\w+)*(?P<bracket>[\])])? *= *(?:await +|&)*")
_TYPE_SWITCH = re.compile(rb" := [^\n]*\.\(type\) \{")
_CASE = re.compile(rb"\b(?:case ([^:\n]+)|default):")
_LOOP = re.compile(rb"(?P<is_range> :?= range )| (?:in|of) &?")
_CALLBACK = re.compile(rb"\??\.(\w+)(?:\((?:async )?[(|]?| ?(?:do|\{) ?\|?)\s*\Z")
_WRITTEN_OUT = re.compile(r"""\{.*\}|\{.*|(?<=, )(["'])\w+\1(?: \| (["'])\w+\2)*(?=>)""", re.DOTALL)
MAX_HEAD_BYTES = 200
MAX_BOUND_DISTANCE = 20_000


@lru_cache(4096)
def type_paths(text: str) -> tuple[list[str], list[str]]:
    """The names in a type: those that it is, and those in its brackets."""
    outer: list[str] = []
    inner: list[str] = []
    if "=>" in (text := _WRITTEN_OUT.sub("", text)):
        return outer, inner
    depth = 1 if "[]" in text else 0
    for token in _TOKEN.findall(_TRANSPARENT.sub("", text)):
        if token in ("<", "[", "("):
            depth += 1
        elif token in (">", "]", ")"):
            depth = max(0, depth - 1)
        elif token[0] not in "'[}" and not _QUALIFIERS.fullmatch(token):
            (inner if depth else outer).append(token)
    return outer, inner


def has_no_bound(name: str) -> bool:
    """Whether a value of a type with this name could be anything, as with a type parameter."""
    return bool(_NO_BOUND.fullmatch(name))


def is_a_collection(text: str) -> bool:
    return bool(_COLLECTION.match(_TRANSPARENT.sub("", text.strip()).removesuffix(">")))


def is_a_map(text: str) -> bool:
    return bool(_MAP.match(text.strip()))


def bound_of(code: Code, offset: int, name: str) -> str:
    """What the nearest head before a use of a type parameter demands of it, as in `<S: Speak>` or `where S: Speak`."""
    if not name[0].isupper() or not name.isidentifier():
        return ""
    function = code.function_at(offset)
    end = max(offset, code.line_start(function.signature_end + 1) if function else 0)
    pattern = rb"(?:<|, |\bwhere\s+|,\n\s+)%b(?: ?: | extends )((?:[\w.:? +&']|<[^<>]*>)+)" % name.encode()
    bounds = re.compile(pattern).findall(code.source, max(0, end - MAX_BOUND_DISTANCE), end)
    return re.sub(r"<.*?>", "", bounds[-1].decode(errors="replace")) if bounds else ""


def aliased_type(code: Code, symbol: Symbol) -> str:
    """What follows the `=` of a type alias."""
    text = code.source[code.line_start(symbol.line) : code.line_start(symbol.end + 1)].decode(errors="replace")
    return re.sub(r"\A[^=<]*(?:<.*?>\s*)?(?:=|\Z)|//.*|#.*", "", text)


def returned_types(code: Code, symbol: Symbol) -> tuple[list[str], bool]:
    """What a function says it returns, and whether that is surely a type, or just the words around its head."""
    line_start = code.line_start(symbol.line)
    name = code.source.find(last_name(symbol.name).encode(), line_start)
    opening = code.source.find(b"(", name, code.line_start(symbol.signature_end + 1))
    closing = code.closing_parenthesis(opening) if min(name, opening) >= 0 else None
    if closing and (marked := _RETURNED_AFTER_MARK.match(code.source, closing)):
        return [marked[1].decode()], True
    words = code.source[line_start : max(name, line_start)].split()[-1:]
    before = [word for word in words if not word.endswith(b")")]  # which would be a receiver's type
    after = _RETURNED_WITHOUT_MARK.match(code.source, closing) if closing else None
    return [each.decode() for each in (*before, *(after.groups() if after else ()))], False


def as_variable(code: Code, symbol: Symbol) -> Local:
    """The declaration of a constant or a variable that the outline lists."""
    start, end = code.line_start(symbol.line), code.line_start(symbol.line + 1)
    fields = code.fields(symbol.name)
    position = bisect_left(fields, (start,))
    if position < len(fields) and fields[position].offset < end:
        return fields[position]
    word = symbol.name.encode()
    offset = code.source.find(word, start)
    if code.is_type_named_as_its_variable(offset, symbol.name):
        offset = code.source.find(word, offset + 1)
    declared = (each for each in code.variables(symbol.name) if each.offset == offset)
    return next(declared, Local(offset, symbol.name, type=""))


def assigned_end(code: Code, variable: Local) -> int | None:
    """The end of the value that is assigned to a name, if that is one chain of names and calls."""
    assignment = _ASSIGNMENT.match(code.source, variable.offset + len(variable.name.encode()))
    if not assignment or code.source.endswith((b",", b", "), 0, variable.offset):
        return None
    end = chain_end(code, assignment.end())
    return end if end and _STATEMENT_END.match(code.source, end) else None


def returned_end(code: Code, function: Symbol) -> int | None:
    """The end of the value of a function's only `return`, if that is one chain of names and calls."""
    start, stop = code.line_start(function.line), code.line_start(function.end + 1)
    exits = [each for each in _RETURN.finditer(code.source, start, stop) if not code.is_inert(each.start())]
    if len(exits) != 1 or not exits[0][1] or code.symbol_at(exits[0].start()) != function:
        return None
    is_in_callback = any(
        each > start and code.source[each] == ord("(") for each in code.brackets.around(exits[0].start())
    )
    end = None if is_in_callback else chain_end(code, exits[0].end())
    return end if end and _STATEMENT_END.match(code.source, end) else None


def iterated_end(code: Code, variable: Local, visits: Collection[str]) -> int | None:
    """The end of the collection whose elements a variable takes, in a loop or as a callback's first parameter."""
    if loop := _LOOP.match(code.source, variable.offset + len(variable.name.encode())):
        is_second = code.source.endswith((b",", b", "), 0, variable.offset)
        return chain_end(code, loop.end()) if is_second == bool(loop["is_range"]) else None
    if loop := _FOREACH.search(code.source, max(0, variable.offset - MAX_HEAD_BYTES), variable.offset):
        return loop.start() if variable.name.startswith("$") else None
    return _unpacked_end(code, variable) or visited_end(code, variable.offset, visits)


def visited_end(code: Code, offset: int, visits: Collection[str]) -> int | None:
    """The end of the collection whose callback has its first parameter at an offset."""
    callback = _CALLBACK.search(code.source, max(0, offset - MAX_HEAD_BYTES), offset)
    return code.receiver_end(callback.start(1)) if callback and callback[1].decode() in visits else None


def _unpacked_end(code: Code, variable: Local) -> int | None:
    """Of `items` in `first, _ = items`, `[first] = items` and `Some(first) = items`."""
    unpacked = _UNPACKED.match(code.source, variable.offset + len(variable.name.encode()))
    if not unpacked or code.source.endswith((b",", b", "), 0, variable.offset):
        return None
    is_first = (
        code.source.endswith((b"[", b"Some("), 0, variable.offset) if unpacked["bracket"] else b"," in unpacked[0]
    )
    return chain_end(code, unpacked.end()) if is_first else None


def switched_type(code: Code, variable: Local, offset: int) -> str:
    """What the variable of a Go type switch is in the case around an offset."""
    if not (switch := _TYPE_SWITCH.match(code.source, variable.offset + len(variable.name.encode()))):
        return ""
    cases = _CASE.finditer(code.source, switch.end(), offset)
    own = [each[1] or b"" for each in cases if code.brackets.opening(each.start()) == switch.end() - 1]
    return own[-1].decode() if own and b"," not in own[-1] else ""


def chain_end(code: Code, start: int) -> int | None:
    """The end of the names, calls and indexes that follow each other from an offset."""
    end = start
    while step := _CHAIN_STEP.match(code.source, end):
        end = step.end()
        if code.source.startswith(b"(", end):
            if (closing := code.closing_parenthesis(end)) is None:
                return None
            end = closing
    return end if end > start else None
