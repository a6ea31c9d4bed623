"""The values that a loop's variables take, where it runs over a list that is written out."""

import re

from vera.references.frameworks.expressions import Expression, Token, bare, destructured, whole_file
from vera.references.frameworks.names import chain_start
from vera.references.frameworks.rows import rules
from vera.references.frameworks.values import Values
from vera.references.resolve.code import Code

MAX_TURNS = 500
MAX_EXPRESSION_BYTES = 200
MAX_LIST_BYTES = 2000
_WORD_LIST = re.compile(rb"%[wi][(\[{][^()\[\]{}]*[)\]}]\Z")
_FIRST_WORD = re.compile(rb"\$\w+|(?<![\w.:/-])[A-Za-z_]\w*")


class Loops:
    def __init__(self, values: Values) -> None:
        self._values = values

    def turns(self, expression: Expression) -> list[dict[str, Expression]]:
        """The bindings of each turn of the first loop whose variable an expression uses."""
        code = expression.code
        for word in _FIRST_WORD.finditer(code.source, expression.start, expression.start + MAX_EXPRESSION_BYTES):
            if word.start() >= expression.end:
                break
            name = bare(word[0].decode(), code)
            if (code.is_inert(word.start()) and not word[0].startswith(b"$")) or name in expression.bindings:
                continue
            if (offset := _declared_at(code, name, word.start())) is not None and (found := self._at(code, offset)):
                return found
        return []

    def _at(self, code: Code, variable: int) -> list[dict[str, Expression]]:
        line, whole = code.line(variable), whole_file(code)
        for pattern in rules().loops:
            for head in re.compile(pattern.encode()).finditer(code.source, *map(code.line_start, (line, line + 1))):
                if head.start("names") <= variable < head.end("names"):
                    names = whole.at(*head.span("names"))
                    return [destructured(names, item) for item in self._items(_list_of(whole, head))[:MAX_TURNS]]
        return []

    def _items(self, listed: Expression) -> list[Expression]:
        """Those of a map are its pairs."""
        steps = listed.chain
        if steps and steps[-1].name in rules().lists_pairs and (arguments := steps[-1].arguments):
            listed = arguments if arguments.tokens else listed.at(listed.start, steps[-2:][0].end)
        return self._values.followed(listed).items() or []


def _declared_at(code: Code, name: str, use: int) -> int | None:
    """In a comprehension, the variable comes after its use."""
    variables = [each for each in code.variables(name) if not each.end or each.start <= use < each.end]
    before = [each for each in variables if each.offset <= use]
    nearest = max(before, key=lambda each: (each.start, each.offset), default=None)
    later = [each for each in variables if each.offset > use and each.start > (nearest.start if nearest else 0)]
    return later[0].offset if later else nearest.offset if nearest else None


def _list_of(whole: Expression, head: re.Match[bytes]) -> Expression:
    if "list" in head.re.groupindex:
        return whole.at(*head.span("list"))
    if head[0].startswith(b"."):
        if words := _WORD_LIST.search(whole.code.source, max(0, head.start() - MAX_LIST_BYTES), head.start()):
            return whole.at(*words.span())
        opening = whole.code.brackets.openings.get(head.start())
        if opening is None or whole.code.source[opening] == ord("("):
            return whole.at(chain_start(whole.code, head.start()), head.start())
        return whole.at(opening, head.start())
    tokens: list[Token] = []
    for token in whole.statement_from(head.end()).tokens:
        is_body = token.text == "{" and tokens and whole.code.source[token.start - 1] == ord(" ")
        if is_body or token.text in (":", "if"):
            break
        tokens.append(token)
    return whole.from_tokens(tokens) if tokens else whole.at(head.end(), head.end())
