"""The names in a query that are slips of the finger, and the names that were meant."""

import re
from itertools import islice

from vera.lookup.definitions import name_meant
from vera.search.corpus import Corpus
from vera.search.query import Query
from vera.terms import terms

MAX_CORRECTED_NAMES = 3
_LONE_NAME = re.compile(r"[`'\"]*(?:\w+(?:\.|::|->|#))*(\w{4,})(?:\(\))?[`'\"]*")


def misspelt_names(query: Query, corpus: Corpus) -> dict[str, str]:
    """In a sentence, a name that is made of words the code has is a guess at what to look for, and no slip."""
    if query.kind != "question":
        return {}

    def is_unknown(spelt: list[str]) -> bool:
        return not all(map(corpus.frequencies("text", spelt).get, spelt))

    if lone := _LONE_NAME.fullmatch(query.text):
        suspects = [lone[1]] if is_unknown(terms(lone[1])[:1]) else []
    else:
        suspects = [name.text for name in query.names if name.weight >= 1 and is_unknown(terms(name.text)[1:])]
    meant = ((name, name_meant(corpus.views, name)) for name in islice(suspects, MAX_CORRECTED_NAMES))
    return {wrong: right for wrong, right in meant if right and right != wrong and corpus.definers(right)}
