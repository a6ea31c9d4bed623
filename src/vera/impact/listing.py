"""The candidates of a question by their chances, and the related files to list."""

import math
from collections.abc import Collection, Sequence

from vera.impact.measures import Evidence
from vera.impact.ranking import Question, scores
from vera.impact.reach import Reach
from vera.impact.records import RankedFile
from vera.records import FileEntry
from vera.store.view import View
from vera.syntax.languages import languages

MIN_LISTED = 10
MAX_REASONS = 3
MAX_OTHER_FILES = 5  # docs and configuration
# A file whose chance of being the one is below this is listed only to make up the ten.
MIN_CHANCE = 0.01


def candidates(question: Question, evidence: Evidence, reach: Reach) -> list[FileEntry]:
    """A source file counts among the tests too, if a test inside it reaches the change."""
    changed = {each.path for each in evidence.changed}
    if question == "related":
        return [file for file in evidence.candidates() if file.scope != "tests" and file.path not in changed]
    inline = {path for path, touches in reach.touches.items() if any(touch.test for touch in touches)}
    tests = (file for file in evidence.candidates() if file.scope == "tests" and file.path not in changed)
    return [file for file in tests if is_code(file)] + [
        file for file in evidence.candidates() if file.scope != "tests" and file.path in inline
    ]


def is_code(file: FileEntry) -> bool:
    return file.scope != "docs" and languages()[file.language].category == "code"


def list_related(view: View, evidence: Evidence, reach: Reach, broken: Collection[str]) -> list[RankedFile]:
    """The `broken` files have to change, so they come first.

    The weights were fitted on code, so another file is listed only for a firm reason.
    """
    files = list(filter(view.admits, candidates("related", evidence, reach)))
    code = by_chance("related", evidence, list(filter(is_code, files)))
    code = [(file, 1.0 if file.path in broken else chance) for file, chance in code]
    code.sort(key=lambda pair: pair[0].path not in broken)
    likely = code[:MIN_LISTED] + [(file, chance) for file, chance in code[MIN_LISTED:] if chance >= MIN_CHANCE]
    others = by_chance("related", evidence, [file for file in files if not is_code(file)])
    firm = [each for file, _ in others[:MIN_LISTED] if not (each := ranked(evidence, file, 0.0)).is_guess]
    return [ranked(evidence, *each) for each in likely] + firm[:MAX_OTHER_FILES]


def by_chance(question: Question, evidence: Evidence, files: Sequence[FileEntry]) -> list[tuple[FileEntry, float]]:
    found = scores(question, (evidence.measures[file.path] for file in files))
    best = max(found, default=0.0)
    odds = [math.exp(score - best) for score in found]
    total = math.fsum(odds)
    chances = zip(files, (each / total for each in odds), strict=True)
    return sorted(chances, key=lambda pair: (-round(pair[1], 9), pair[0].path))


def ranked(evidence: Evidence, file: FileEntry, chance: float) -> RankedFile:
    reasons = evidence.reasons[file.path].values()
    text = evidence.snapshot.text(file) if any(each.quote for each in reasons) else b""
    true = [each for each in reasons if each.quote in text]
    firm = [each for each in true if not each.is_guess]
    shown: list[str] = []
    for reason in firm or true:
        is_said = any(f"{reason.quote.decode(errors='replace')}`" in each for each in shown) and reason.quote
        shown += [] if is_said or reason.text in shown else [reason.text]
    return RankedFile(
        file.path, chance, shown[:MAX_REASONS] or ["is worded like the change, or changes often"], is_guess=not firm
    )
