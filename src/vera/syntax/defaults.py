"""The value that a read of an environment variable falls back on, as the source writes it."""

import re

from tree_sitter import Node

from vera.syntax.trees import FileTree

MAX_DEFAULT_CHARS = 60
MAX_STEPS_OUTWARDS = 12

_OR = (b"||", b"??", b"?:", b"or", b"orelse", b"//")
_ARGUMENTS = re.compile(r"(?:arguments|argument_list)$")
# The nodes between a variable's name and the value that is read, or that value after a conversion.
_KEEPS_THE_VALUE = re.compile(
    r"string|^(?:value_)?argument$|subscript|member|element|index|attribute|call|invocation|parenthesized|non_null"
    r"|as_expression|selector|field_expression|navigation|suffix|name$"
)
_READER = re.compile(r"(?i)(?:get|fetch|env|setting|lookup)\w*+(?:<\w+>)?\s*$|^env\.")
_CONVERSION = re.compile(r"(?:int|float|str|Number|String|Integer|(?:\w+\.)?(?:parse\w*|ofNullable))\s*")
_TIDYING = re.compile(r"\s*[?&]?\.(?:presence|trim|strip|ok|to_?[A-Za-z]+|unwrap_or\w*|or_?[eE]lse|getOrElse)\b")
_OR_ELSE = re.compile(r"(?s)\s*\??\.(?:unwrap_or|unwrap_or_else|orElse|getOrElse)\s*\((?:\|_?\|)?(.+)\)")
_KEYWORD = re.compile(r"""(?s)["']?(\w+)["']?\s*(?:=>|=(?!=)|:(?!:))\s*(.+)""")
_NO_VALUE = re.compile(r"(?:throw|raise|fail|panic|error|die|return|exit)\b|\w+Target\.|\.\.\.$|None$|nil$|null$")
# As a struct's tag and a placeholder state it, and a schema.
_IN_A_STRING = r"""(?i)(?:\b(?:env-?)?default:\\?"|\$\{%s:-?)([^"}\\]*)"""
_IN_A_SCHEMA = re.compile(r"""\bdefault(?:\(|: ?)("[^"]*"|'[^']*'|[\w.-]+)""")


def default_of(tree: FileTree, line: int, variable: str, offset: int | None) -> str | None:
    """`offset` is that of the read's key. Without one, the key is the variable's name on that line."""
    if offset is None:
        name, text = re.escape(variable.encode(errors="replace")), tree.lines[line - 1]
        as_key = re.search(rb"""(?:["']|env\??\.)(%b)\b""" % name, text)  # and not what it is assigned to
        if not (spelt := as_key or re.search(rb"\b(%b)\b" % name, text)):
            return None
        offset = sum(len(each) + 1 for each in tree.lines[: line - 1]) + spelt.start(1)
    root = tree.around(line, line)
    if not (key := root.named_descendant_for_byte_range(offset, offset + 1) if root else None):
        return None
    in_string = re.search(_IN_A_STRING % re.escape(variable), tree.text(key))
    default = " ".join((in_string[1] if in_string else _declared(tree, key) or _fallback(tree, key)).split())
    if not default or _NO_VALUE.match(default):
        return None
    return default if len(default) <= MAX_DEFAULT_CHARS else f"{default[:MAX_DEFAULT_CHARS]}…"


def _declared(tree: FileTree, key: Node) -> str:
    """Where the name is that of a settings class's field, of an unpacked property or of a schema's key."""
    if not (parent := key.parent) or parent.start_byte != key.start_byte:
        return ""
    if parent.type == "pair" and (schema := _IN_A_SCHEMA.search(tree.text(parent))):
        return schema[1]
    if "assignment" not in parent.type or not (value := parent.child_by_field_name("right")):
        return ""
    if not tree.text(value).startswith("Field(") or not (arguments := value.child_by_field_name("arguments")):
        return tree.text(value)
    return _argument(tree, arguments, 0)


def _fallback(tree: FileTree, node: Node) -> str:
    """From the key outwards: the call's next argument, then what follows an `or`."""
    is_key = True
    for _ in range(MAX_STEPS_OUTWARDS):
        if not (parent := node.parent):
            break
        is_key = is_key and ("string" in node.type or not re.search(r"(?i)env\w*[.\[(]", tree.text(node)))
        rest = _with_call(tree, node, parent) if parent.start_byte == node.start_byte else ""
        if _ARGUMENTS.search(parent.type) and (call := parent.parent):
            call = call.parent if "suffix" in call.type and call.parent else call
            callee = tree.source[call.start_byte : parent.start_byte].decode(errors="replace")
            if is_key:
                is_php_getenv = (callee, tree.language.name) == ("getenv", "php")  # whose second argument is a flag
                is_read = node == parent.named_children[0] and _READER.search(callee) and not is_php_getenv
                block = call.child_by_field_name("block")
                if default := _argument(tree, parent, 1 if is_read else None) or (tree.text(block) if block else ""):
                    return default.strip("{}") if block else default
            elif not _CONVERSION.fullmatch(callee):
                break
            node, is_key = call, False
            continue
        if or_else := _OR_ELSE.fullmatch(rest):
            return or_else[1]
        last = parent.children[-1]
        if not is_key and rest and b"".join(tree.source[node.end_byte : last.start_byte].split()) in _OR:
            return "" if _is_condition(parent) else tree.text(last)
        is_another_value = not is_key and rest.lstrip(" \n?&").startswith(".") and not _TIDYING.match(rest)
        is_in_key = is_key and re.search("binary|additive|keyword_argument", parent.type)
        if is_another_value or not (is_in_key or _KEEPS_THE_VALUE.search(parent.type)):
            break
        node = parent
    return ""


def _with_call(tree: FileTree, node: Node, parent: Node) -> str:
    """What follows a node in its parent, and the arguments too if that names a method."""
    outer = parent.parent
    is_called = outer and outer.start_byte == node.start_byte and "call" in outer.type and "call" not in parent.type
    return tree.source[node.end_byte : (outer if outer and is_called else parent).end_byte].decode(errors="replace")


def _argument(tree: FileTree, arguments: Node, position: int | None) -> str:
    """The one that is labelled as the default, or else the one at a position."""
    texts = [tree.text(each) for each in arguments.named_children if "comment" not in each.type]
    keywords = (keyword for text in texts if (keyword := _KEYWORD.fullmatch(text)))
    if labelled := [
        each[2] for each in keywords if each[1].lower().replace("_", "") in ("default", "defaultvalue", "fallback")
    ]:
        return labelled[0]
    plain = texts[position] if position is not None and position < len(texts) else ""
    return "" if _KEYWORD.fullmatch(plain) else plain


def _is_condition(node: Node) -> bool:
    while node.parent and re.search("binary|boolean|parenthesized|unary|not_", node.parent.type):
        node = node.parent
    return bool(
        node.parent and (node.parent.child_by_field_name("condition") == node or "conditional" in node.parent.type)
    )
