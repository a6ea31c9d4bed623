"""The English in a query that is not its subject."""

import re
from collections.abc import Sequence

from vera.terms import terms

# Words with which people ask about any code at all.
_VAGUE_WORDS = """
code class function method implement implementation logic work handle handling use using used support define definition
manage management mechanism system internal internally main core based helper utility provide perform process
"""

ROLE_TERMS = frozenset(terms("test spec cover unit docs documentation documented example sample"))
VAGUE_TERMS = frozenset(terms(_VAGUE_WORDS))

# "tests for the parser" asks for tests, while "how tests are run" asks about a test runner's source.
_FOR = r"(?:for|of|that|which|on|about|cover\w*|check\w*|verif\w*|exercis\w*|explain\w*|describ\w*|show\w*)"
_OPENING = r"^(?:(?:find|show|list|where|which|what|is|are|there|me|the|an?|any|all|existing) ){0,4}"
ROLE_REQUESTS = {
    role: re.compile(pattern, re.IGNORECASE)
    for role, pattern in {
        "tests": rf"{_OPENING}(?:(?:unit|integration|regression|e2e) )?(?:tests?|specs?)(?: cases?)? {_FOR}\b"
        r"|\b(?:is|are)\b.* tested\b|^(?:\S+ ){1,4}(?<!\bof )(?<!\bfor )(?:unit tests?|tests)\??$",
        "docs": rf"{_OPENING}(?:docs?|documentation|guide|tutorial) {_FOR}\b|\b(?:is|are)\b.* documented\b"
        r"|\b(?:readme|changelog|release notes)\b|\bin the (?:docs|documentation|manual)\b"
        r"|^(?:\S+ ){1,4}(?:docs|documentation|guide|tutorial|instructions)\??$"
        r"|^how (?:do i|to) (?:install|contribute)",
        "examples": rf"{_OPENING}(?:usage )?(?:examples?|samples?|demos?|benchmarks?) (?:{_FOR}|using)\b"
        r"|^(?:\S+ ){1,4}(?:examples?|benchmarks?)\??$",
        "data": r"\b(?:ci|github actions?|dockerfile|makefile|docker.compose|dependabot|pre-commit)\b"
        r"|\b(?:lint\w*|packaging|project|build) (?:config\w*|settings|dependencies|metadata)\b"
        r"|(?:\bin (?:the |our )?|^(?:which|what) )(?:config\w*|settings|yaml|toml) files?\b",
    }.items()
}


def joined_terms(words: Sequence[str]) -> list[str]:
    """The terms that two or three neighbouring words make when they are written as one."""
    runs = (words[start : start + length] for length in (2, 3) for start in range(len(words) - length + 1))
    return [term for run in runs for term in terms("".join(run))[:1]]


def doer_forms(term: str) -> list[str]:
    """The stemmer keeps "parser" apart from "parsing". These are the guesses that lead from either to the other."""
    if len(term) > 5 and term.endswith(("er", "or")):
        return [term[:-3] if term[-3] == term[-4] else term[:-2], f"{term[:-2]}e"]
    return [f"{term.rstrip('e')}er", f"{term}{term[-1]}er", f"{term}or"]
