"""Globs as git reads them, compiled by RE2, so that matching takes linear time whatever the pattern."""

import re
from collections.abc import Callable, Iterable, Sequence

from vera.errors import VeraError

MAX_BRACE_EXPANSIONS = 64

# Paths are matched with NUL in the place of `/`, so that no range in a class, such as `[+-9]`, can match a separator.
_SEPARATOR, _IN_NAME, _FOLDERS = r"\x00", r"[^\x00]", r"(?:.*\x00)?"
_NOTHING = r"[^\s\S]"
_MEMBER = r"\[:([^\]]{0,20}):\]|(\\.|[^\\])(?:-(\\.|[^\]\\]))?"
_TOKEN = re.compile(
    r"(?P<folders>(?<![^/])\*\*+/)|(?P<rest>(?<![^/])\*\*+(?=\\/|\Z))|(?P<star>\*+)|(?P<one>\?)"
    rf"|(?P<set>\[(?P<not>[!^])?+(?P<members>(?>{_MEMBER})(?:(?!\])(?:{_MEMBER}))*+)\])"
    r"|(?P<literal>\\.|[^\\\[])|(?P<unfinished>.+)",
    re.DOTALL,
)
_WILDCARDS = {"folders": _FOLDERS, "rest": ".*", "star": f"{_IN_NAME}*", "one": _IN_NAME, "unfinished": _NOTHING}
_CLASS_NAMES = ("alnum", "alpha", "blank", "digit", "graph", "lower", "print", "punct", "space", "upper", "xdigit")
_CLASSES = {name: f"[:{name}:]" for name in _CLASS_NAMES} | {"cntrl": r"\x01-\x1f\x7f"}


class GlobSet:
    """Globs that are matched together. One without a slash matches a name at any depth. `source` is for errors."""

    def __init__(self, globs: Iterable[str], source: str) -> None:
        import re2

        options = re2.Options()
        options.dot_nl, options.log_errors, options.max_mem = True, False, 64 << 20
        self._set = re2.Set.FullMatchSet(options)
        try:
            for glob in globs:
                expression = "".join(map(_translate, _TOKEN.finditer(glob.removeprefix("/"))))
                self._set.Add(expression if "/" in glob else f"{_FOLDERS}{expression}")
            self._set.Compile()
        except re2.error:
            raise VeraError(f"The patterns of {source} are too large to compile.", "Shorten them.") from None

    def matches(self, path: str) -> list[int]:
        """The positions of the globs that match the whole path."""
        return self._set.Match(path.replace("/", "\0").encode(errors="surrogatepass")) or []


def glob_matcher(glob: str, paths: Sequence[str]) -> Callable[[str], bool]:
    """A path filter, with `{a,b}`. It passes the files that match and those in folders that match."""
    listing = "\0".join(paths) if "[" in glob else ""

    def literal_if_named(brackets: re.Match[str]) -> str:  # as in `app/[id]/`
        return brackets[0].replace("[", r"\[") if brackets[0] in listing else brackets[0]

    globs = _expand_braces(re.sub(r"(?<!\\)\[\[?[^/\[\]]*\]\]?", literal_if_named, glob))
    inside = [f"{each}/**" if "/" in each else f"**/{each}/**" for each in globs]
    compiled = GlobSet(globs + inside, "the path filter")
    return lambda path: bool(compiled.matches(path))


def escaped(name: str) -> str:
    """A glob that matches only this name."""
    return re.sub(r"[\\*?\[ ]", r"\\\g<0>", name)


def _expand_braces(glob: str) -> list[str]:
    globs = [glob]
    while braces := re.search(r"\{([^{}]*)\}", globs[0]):
        first = globs.pop(0)
        globs += [first[: braces.start()] + choice + first[braces.end() :] for choice in braces[1].split(",")]
        if len(globs) > MAX_BRACE_EXPANSIONS:
            raise VeraError(f"The glob {glob!r} has more than {MAX_BRACE_EXPANSIONS} alternatives.", "Simplify it.")
    return [each.rstrip("/") for each in globs]


def _translate(token: re.Match[str]) -> str:
    """A malformed glob matches nothing, as in git."""
    if literal := token["literal"]:
        return _SEPARATOR if literal[-1] == "/" else _code_point(literal[-1])
    if not token["set"]:
        return _WILDCARDS[str(token.lastgroup)]
    members = ""
    for name, low, high in re.findall(_MEMBER, token["members"], re.DOTALL):
        if not low and name not in _CLASSES:
            return _NOTHING
        members += _code_point(low[-1]) if low else _CLASSES[name]
        if high and high[-1] > low[-1]:  # of a backward range, such as the `r-i` in `[user-id]`, only the start counts
            members += f"-{_code_point(high[-1])}"
    return f"[^{_SEPARATOR}{members}]" if token["not"] else f"[{members}]"


def _code_point(character: str) -> str:
    return rf"\x{{{ord(character):x}}}"
