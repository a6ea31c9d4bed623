"""What Vera knows of English: the words that are not a query's subject, and those that mean the same."""

import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from vera.terms import STOP_WORDS, terms

RELATED_WORDS_FILE = Path(__file__).with_name("related_words.json")  # neighbours in a language model's vectors
SYNONYMS_FILE = Path(__file__).with_name("synonyms.txt")  # words that only programmers use alike, a group a line
SYNONYM_LIKENESS = 0.6

# Words with which people ask about any code at all.
_VAGUE_WORDS = """
code class function method implement implementation logic work handle handling use using used support define definition
manage management mechanism system internal internally main core based helper utility provide perform process
"""

# Words with which people tell what happened and what they wish for.
_FILLER_WORDS = """
actually almost already although always another anything anyway aren away cannot come d didn doesn don either enough
even ever everything expect fine get give go goes got happen however instead isn itself ll like look m make many maybe
much need never nice nothing often one other own please prefer quite rather re really say see seem several something
sometimes still suddenly tell thing though too try unless until ve want wasn way well whenever whose wish won wouldn yet
"""

STOP_TERMS = frozenset(terms(" ".join(STOP_WORDS)))
FILLER_TERMS = frozenset(terms(_FILLER_WORDS))
ROLE_TERMS = frozenset(terms("test spec cover unit docs documentation documented example sample"))
VAGUE_TERMS = frozenset(terms(_VAGUE_WORDS))

# "tests for the parser" asks for tests, while "how tests are run" asks about a test runner's source.
_FOR = r"(?:for|of|that|which|on|about|cover\w*|check\w*|verif\w*|exercis\w*|explain\w*|describ\w*|show\w*)"
_OPENING = r"^(?:(?:find|show|list|where|which|what|is|are|there|me|the|an?|any|all|existing) ){0,4}"
# "where the readme is rendered" asks what code does with a thing, whatever that thing is.
ASKS_FOR_A_FLOW = re.compile(
    r"(?i)\bwhat happens (?:from|after|between|when)\b|\bend[ -]to[ -]end\b|\bcall (?:chain|path)\b"
    r"|\bflow (?:from|of)\b|\bfrom\b.{3,200}\b(?:until|through)\b|\bthrough to\b| (?:->|→) "
    r"|^how (?:does|do|is|are)\b.{3,200}\b(?:ends? up|reach|lead to|turn(?:ed)? into|become|flow|from\b.*\bto)\b"
)
ASKS_FOR_CODE = re.compile(
    r"\b(?:is|are|gets?)\b(?: \S+){0,6}? (?!(?:test|document|explain|describ|mention|cover|configur|defin|list|pinn)ed)"
    r"(?:\w{3,}ed|read|written|built|shown|sent|found|drawn)\b"
    r"|^(?:code|function|method|class) "
    r"|^(?:pars|render|decod|encod|generat|load|writ|detect|emit|print|validat)(?:e|ing)?\b",
    re.IGNORECASE,
)
ROLE_REQUESTS = {
    role: re.compile(pattern, re.IGNORECASE)
    for role, pattern in {
        "tests": rf"{_OPENING}(?:(?:unit|integration|regression|e2e) )?(?:tests?|specs?)(?: cases?)? {_FOR}\b"
        r"|\b(?:is|are)\b.* tested\b|^(?:\S+ ){1,4}(?<!\bof )(?<!\bfor )(?:unit tests?|tests)\??$",
        "docs": rf"{_OPENING}(?:docs?|documentation|guide|tutorial) {_FOR}\b|\b(?:is|are)\b.* documented\b"
        rf"|(?:{_OPENING}|\b(?:in|does) (?:the )?)(?:readme|changelog|release notes)\b"
        r"|\bin the (?:docs|documentation|manual)\b|^(?:\S+ ){1,4}(?:docs|documentation|guide|tutorial)\??$"
        r"|\b(?:install\w*|setup|build|usage|upgrade) instructions\b|^how (?:do i|to) (?:install|contribute)",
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


def related_terms(term: str) -> dict[str, float]:
    """The terms that code may write where a person wrote this one, each with how alike they are."""
    fields = _related_words().get(term, "").split()
    return _synonyms().get(term, {}) | dict(zip(fields[::2], map(float, fields[1::2]), strict=True))


@cache
def _related_words() -> dict[str, str]:
    table: dict[str, str] = json.loads(RELATED_WORDS_FILE.read_bytes())
    return table


@cache
def _synonyms() -> dict[str, dict[str, float]]:
    table: dict[str, dict[str, float]] = {}
    for line in SYNONYMS_FILE.read_text("utf-8").splitlines():
        group = terms(line)
        for term in group:
            table.setdefault(term, {}).update((other, SYNONYM_LIKENESS) for other in group if other != term)
    return table
