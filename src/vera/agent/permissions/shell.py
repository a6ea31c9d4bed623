r"""Reads a shell command in two ways: strictly, to allow it, and loosely, to deny it.

Allowing needs certainty about what the shell will run, so only a small grammar qualifies: literal words, joined by
`&&`, `||`, `;`, `|` and new lines. A full parser is no help here, since it is a hole wherever it differs from the
shell: tree-sitter's reads both `ls \ #x; rm y` and `ls`, new line, `\rm y` as one harmless command.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

MAX_COMMAND_CHARS = 30_000

_UNQUOTED = r"[\w%+,./:=@^*?~\[\]-]"
# Within double quotes, a `$` is only itself where no name, brace or parenthesis follows, as at the end of a regex.
_QUOTED = r"""\\[()\[\]]|'[^']*'|"(?:[^"$`\\]|\\[^\n]|\$(?=["|) /]|\\[|)]))*+\""""
_WORD = rf"(?:{_UNQUOTED}|{_QUOTED})++"
_DISCARD = r"(?:2>&1|[12]?>[ \t]*/dev/null)(?![^ \t\n;|&])"  # the two redirections that reach no file
_SIMPLE = re.compile(
    rf"[ \t\n]*(?P<words>{_WORD}(?:[ \t]+(?!{_DISCARD}){_WORD})*+)(?:[ \t]+{_DISCARD})*+[ \t]*"
    r"(?:&&|\|\||(?P<pipe>\|)|[;\n]|\Z)"
)
# With -v these take a variable's name, and bash runs what its subscript holds, even from inside quotes.
_VARIABLE_BUILTINS = ("printf", "test", "[")
_FOLDER_STACK = re.compile(r"(?:^|[=:])~[-+\d]")
_EXPANDS = re.compile(r"(?!--[\w-]+=).*[*?\[~]")  # `--include=*.py` could only become more of that option
_SEPARATORS = "();|&`\n"
MAX_NESTING = 4


class Simple(NamedTuple):
    """One program and its arguments."""

    text: str
    words: list[str]
    expanding: frozenset[int] = frozenset()  # the positions of the words that the shell may replace
    is_piped: bool = False  # whether another command may get its output


class Rule(NamedTuple):
    words: list[str]
    takes_more: bool

    def allows(self, words: Sequence[str]) -> bool:
        return list(words[: len(self.words)] if self.takes_more else words) == self.words

    def occurs_in(self, words: Sequence[str]) -> bool:
        """In order, with anything between: `git push` also denies `sudo /usr/bin/git -C x push -f`."""
        remaining = iter(words)
        return all(any(wanted in (word, word.rpartition("/")[2]) for word in remaining) for wanted in self.words)


def parse_rule(rule: str) -> Rule:
    parts = simple_commands(rule)
    if not parts or len(parts) > 1:
        raise ValueError("a rule is one command in plain words, with an optional ` *` at its end")
    words = parts[0].words
    if any("*" in word for word in words[:-1]) or (words[-1].endswith("*") and words[-1] != "*"):
        raise ValueError("in a rule, `*` stands alone as the last word")
    return Rule(words[:-1], True) if words[-1] == "*" else Rule(words, False)


def simple_commands(command: str) -> list[Simple] | None:
    """All that the command runs, or None if it substitutes, redirects, expands or does anything else."""
    command, parts, position = command.strip(" \t\n"), [], 0
    while position < len(command):
        if not (match := _SIMPLE.match(command, position)):
            return None
        written = re.findall(_WORD, match["words"])
        words = [re.sub(_QUOTED, _unquoted, word) for word in written]
        sets_variable = words[0] in _VARIABLE_BUILTINS and any(word.startswith("-v") for word in words)
        if sets_variable or any(_FOLDER_STACK.search(word) for word in words):
            return None
        expanding = (index for index, word in enumerate(written) if _EXPANDS.match(re.sub(_QUOTED, "", word)))
        parts.append(Simple(match["words"], words, frozenset(expanding), bool(match["pipe"])))
        position = match.end()
    return parts or None


def possible_commands(command: str, depth: int = 0) -> Iterator[list[str]]:
    """Every run of words that might be a command, in substitutions and in quoted text such as `sh -c`'s too."""
    for part in loose_commands(command):
        yield part.words
        for word in filter(may_be_a_command, part.words if depth < MAX_NESTING else ()):
            yield from possible_commands(word, depth + 1)


def may_be_a_command(word: str) -> bool:
    return bool(re.search(r"[\s();|&`]", word))


def loose_commands(command: str) -> Iterator[Simple]:
    """The runs of words between separators. The target of a redirection comes apart, after the word `>`."""
    runs: list[list[str]] = [[]]
    is_target = False
    for token in _tokens(command.replace("\\\n", "")):
        if token and not token.strip(_SEPARATORS + "<>"):
            if not (is_target := not token.strip("<>&") and token not in ("&", "&&")):
                runs.append([])
        elif is_target:
            runs.insert(-1, [">", token])
            is_target = False
        else:
            runs[-1].append(token)
    for words in runs:  # what was quoted is no longer known
        yield Simple("", words, frozenset(index for index, word in enumerate(words) if re.search(r"[*?\[~$`{]", word)))


def _unquoted(quoted: re.Match[str]) -> str:
    if quoted[0][0] == "\\":
        return quoted[0][1]
    text = quoted[0][1:-1]
    return text if quoted[0][0] == "'" else re.sub(r'\\(["$`\\])', r"\1", text)


def _tokens(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=_SEPARATORS + "<>")
    lexer.whitespace, lexer.commenters, lexer.whitespace_split = " \t", "", True
    try:
        return list(lexer)
    except ValueError:  # a lone quote, as in a here-document
        return _tokens(re.sub(r"""['"\\]""", "", command))
