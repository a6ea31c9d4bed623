"""A search's text: the short answer's bodies and rows, or as many bodies as were asked for."""

from bisect import bisect_right
from itertools import accumulate

from vera.arguments import SearchArguments
from vera.records import Passage
from vera.render.answer import FOOTER_CHARS, Answer, answer_with_page, answer_with_passages
from vera.render.blocks import place, render_blocks
from vera.render.text import label, one_line, shown_symbol
from vera.search.search import Found
from vera.search.shortlist import Item, Miss, Shortlist

ROWS_SHARE_OF_BUDGET = 0.35
MAX_EVIDENCE_CHARS = 90
MAX_NAMED_COPIES = 3
MAX_LACKING_WORDS = 8
MAX_QUOTED_CHARS = 60
FLOW_ADVICE = "This reads like a flow: trace (`vera trace`) gives its whole path."


def answer_with_search(found: Found, arguments: SearchArguments, if_empty: str) -> Answer:
    page, short = found
    if short is None:
        return answer_with_passages(page, if_empty=if_empty)
    lacking = (_lacking(miss) for miss in short.misses if miss.lacking)
    return answer_with_page(page, lambda budget: _text(short, arguments, budget), " ".join([if_empty, *lacking]))


def _text(short: Shortlist, arguments: SearchArguments, budget: int) -> str:
    head = "\n".join([*(_miss(miss, arguments) for miss in short.misses), *[FLOW_ADVICE] * short.reads_like_a_flow])
    bodies, listed = short.bodies, short.rows
    if arguments.compact:  # a signature takes little more room than a row
        bodies, listed = [*bodies, *listed], []
    copies = [f"Like {_name(item.passage)}: {_copies(item)}" for item in bodies if item.copies]
    rows = [*copies, *map(_row, listed)]
    budget -= len(head) + FOOTER_CHARS
    room = budget * ROWS_SHARE_OF_BUDGET if bodies else budget
    rows = rows[: bisect_right(list(accumulate(len(row) + 1 for row in rows)), room)]
    blocks, shown = render_blocks([item.passage for item in bodies], budget - sum(len(row) + 1 for row in rows))
    left = [*short.left, *(item.position for item in (*bodies[shown:], *listed[max(0, len(rows) - len(copies)) :]))]
    footer = f"Next: offset={arguments.offset + max(1, min(left))}" if left and bodies else ""
    return "\n".join(filter(None, [head, blocks, *rows, footer]))


def _row(item: Item) -> str:
    """A likely one has its best line too, which may spare reading it."""
    passage, hit = item.passage, item.passage.hit
    row = label(f"{place(passage)} {shown_symbol(hit)}".rstrip())
    line = next((line for line in hit.key_lines if line not in passage.signature), None)
    if line and (item.is_likely or not hit.symbol_name):
        text = passage.lines[line - 1].decode().strip()
        row += one_line(f"  {line}: {text[:MAX_EVIDENCE_CHARS]}{'…' * (len(text) > MAX_EVIDENCE_CHARS)}")
    return row + (f"  [like it: {_copies(item)}]" if item.copies else "")


def _copies(item: Item) -> str:
    named = []
    for copy in item.copies[:MAX_NAMED_COPIES]:
        is_namesake = copy.hit.symbol_name == item.passage.hit.symbol_name
        named.append(label(place(copy) if is_namesake else f"{place(copy)} {shown_symbol(copy.hit)}".rstrip()))
    return ", ".join(named) + (" and more" if len(item.copies) > MAX_NAMED_COPIES else "")


def _name(passage: Passage) -> str:
    return label(passage.hit.symbol_name or place(passage))


def _miss(miss: Miss, arguments: SearchArguments) -> str:
    if not miss.has_no_match:
        return _lacking(miss)
    which = f' for "{miss.query[:MAX_QUOTED_CHARS]}"' if len(arguments.queries) > 1 else ""
    loosen = f", loosen {' or '.join(arguments.narrowing)}" if arguments.narrowing else ""
    lacking = f" The code lacks the words: {_words(miss)}." if miss.lacking else ""
    advice = f"Try the words that its names would use, in its language{loosen}, or regex_search for exact text."
    return one_line(f"No good match{which}.{lacking} {advice}")


def _lacking(miss: Miss) -> str:
    return one_line(f"The code lacks the words: {_words(miss)}. Ask in the words and the language of its names.")


def _words(miss: Miss) -> str:
    return ", ".join(word[:MAX_QUOTED_CHARS] for word in miss.lacking[:MAX_LACKING_WORDS])
