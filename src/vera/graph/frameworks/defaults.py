"""The value that a read of an environment variable falls back on, as the source writes it."""

import re

from vera.syntax.expressions import Expression

MAX_DEFAULT_CHARS = 60
_OR = frozenset({"||", "??", "?:", "or", "orelse", "//"})
# The names of calls that take a default after the key, that convert or tidy the value, and that give a default.
_READER = re.compile(r"(?i)\w*(?:get|fetch|env|setting|lookup)\w*|env\..*")
_CONVERSION = re.compile(r"int|float|str|Number|String|Integer|parse\w*|ofNullable")
_TIDYING = re.compile(r"presence|trim|strip|ok|to_?[A-Za-z]+")
_OR_ELSE = ("unwrap_or", "unwrap_or_else", "orElse", "getOrElse")
_LABELS = ("default", "defaultvalue", "fallback")
_NO_VALUE = re.compile(r"(?:throw|raise|fail|panic|error|die|return|exit)\b|\w+Target\.|\.\.\.$|None$|nil$|null$")
# As a struct's tag and a placeholder state it
_IN_A_STRING = r"""(?i)(?:\b(?:env-?)?default:\\?"|\$\{%s:-?)([^"}\\]*)"""


def default_of(key: Expression, variable: str) -> str | None:
    string = key.parent if key.parent and key.parent.kind == "text" else key
    in_string = re.search(_IN_A_STRING % re.escape(variable), string.text)
    stated = _declared(key) or _fallback(key)
    text = stated.text if stated else ""
    if stated and stated.kind == "function":  # a block or a closure gives it
        text = (stated.part("body") or stated.parts[-1]).text.strip("{}")
    default = " ".join((in_string[1] if in_string else text).split())
    if not default or _NO_VALUE.match(default):
        return None
    return default if len(default) <= MAX_DEFAULT_CHARS else f"{default[:MAX_DEFAULT_CHARS]}…"


def _declared(key: Expression) -> Expression | None:
    """Where the name is that of a settings class's field, of an unpacked property or of a schema's key."""
    value = key.parent.part("value") if key.parent and key.role in ("target", "key") else None
    if value and key.role == "key":
        calls = (each for each in value.chain if each.kind == "call")
        stated = (each.arguments[0] if each.name == "default" and each.arguments else _labelled(each) for each in calls)
        return value.part("value") if value.kind == "bind" else next(filter(None, stated), None)
    return _labelled(value) or next(iter(value.positional), None) if value and value.name == "Field" else value


def _fallback(read: Expression) -> Expression | None:
    """From the key outwards: the call's next argument, then what follows an `or`."""
    is_key, read = not read.is_member_name, read.whole
    while outer := read.parent:
        if is_key and outer.kind in ("call", "new"):
            is_php_getenv = (outer.name, read.language.name) == ("getenv", "php")  # whose second argument is a flag
            reads = _READER.fullmatch(outer.name) or _READER.fullmatch(outer.path)
            following = outer.positional[1:2] if reads and not is_php_getenv and read is outer.arguments[0] else []
            if default := _labelled(outer) or next(iter(following), None):
                return default
        elif outer.kind == "member" and outer.name in _OR_ELSE and outer.call:
            return next(iter(outer.call.arguments), None)
        elif not is_key and outer.kind == "operation" and _OR.intersection(outer.words) and outer.parts[0] is read:
            is_condition = any(each.role == "condition" for each in (outer, *outer.ancestors()))
            return None if is_condition else outer.parts[-1]
        elif not is_key and outer.kind == "choice" and len(outer.parts) == 2 and outer.parts[0] is read:  # `a ?: b`
            return outer.parts[1]
        elif not (
            _keeps_the_value(outer, read)
            or (is_key and outer.kind in ("index", "operation", "pair", "string", "code", "list"))
        ):
            break
        is_key, read = is_key and outer.kind not in ("call", "new", "index"), outer
    return None


def _keeps_the_value(outer: Expression, inner: Expression) -> bool:
    if outer.kind == "member":
        return bool(_TIDYING.fullmatch(outer.name))
    return outer.kind == "cast" or (
        outer.kind == "call" and bool(inner.role == "callee" or _CONVERSION.fullmatch(outer.name))
    )


def _labelled(call: Expression) -> Expression | None:
    entries = [entry for each in (call, *call.positional) for entry in each.entries.items()]
    return next((value for key, value in entries if key.lower().replace("_", "") in _LABELS), None)
