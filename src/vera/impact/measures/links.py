"""What references, routes and imports say: who reaches the change, and what the change itself uses."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from vera.impact.breaks import Break
from vera.impact.measures.evidence import Evidence
from vera.impact.reach import Reach, Touch
from vera.impact.records import ChangedFile, shown_name
from vera.records import FileEntry

MAX_RESOLVED_WORDS = 150
MAX_MODULE_FILES = 30
_NAME = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]{2,}")
_VERBS = {"call": "calls", "use": "uses", "import": "imports", "set-up": "is set up by"}


def measure_breaks(evidence: Evidence, breaks: Sequence[Break]) -> None:
    for edge, _, problem, _ in breaks:
        evidence.consider(edge.file.path)
        evidence.explain(edge.file.path, "reach", problem if edge.is_certain else f"maybe {problem}")


def measure_links(evidence: Evidence, reach: Reach) -> None:
    _measure_touches(evidence, reach)
    budget = max(10, MAX_RESOLVED_WORDS // max(1, len(evidence.changed)))
    for file in evidence.deadline.in_time(evidence.changed):
        if file.entry and not file.entry.generated:
            _measure_lacks(evidence, reach, file, file.entry, budget)
            _measure_imports(evidence, reach, file, file.entry)


def _measure_touches(evidence: Evidence, reach: Reach) -> None:
    edits = ((file.path, edit) for file in evidence.changed for edit in file.comparison.edits)
    resigned = {(path, edit.symbol.qualified_name) for path, edit in edits if any(edit.heads)}
    users = Counter(step for touches in reach.touches.values() for step in {touch.step for touch in touches})
    for path, touches in reach.touches.items():
        for step in {touch.step for touch in touches}:
            evidence.add(path, "reach_share", 0.5**step.depth / users[step])
        nearest = min(touches, key=lambda each: (each.step.is_implied, each.step.depth, not each.is_certain))
        is_test = bool(nearest.test) or (path in evidence.files and evidence.files[path].scope == "tests")
        is_far = nearest.step.is_implied or (nearest.step.depth > 0 and not is_test and nearest.kind != "request")
        evidence.explain(path, "far" if is_far else "reach", _describe(nearest), is_guess=is_far)
        for touch in touches:
            if not touch.step.depth and touch.step.origin in resigned:
                evidence.at_least(path, "uses_signature", 1 if touch.is_certain else 0.6)


def _describe(touch: Touch) -> str:
    step = touch.step
    if touch.kind == "request":
        how = f"requests {touch.route}"
    elif step.symbol is None:
        how = f"{_VERBS[touch.kind]} {step.file.path}"
    else:
        how = f"{_VERBS[touch.kind]} `{shown_name(step.symbol.qualified_name)}`"
    if not step.depth or step.origin == (step.file.path, step.name):
        return how if touch.is_certain else f"maybe {how}"
    return f"{how}, which {'reaches' if touch.is_certain else 'may reach'} `{shown_name(step.origin.name)}`"


def _measure_lacks(evidence: Evidence, reach: Reach, file: ChangedFile, entry: FileEntry, budget: int) -> None:
    """Where the new names on the new lines would have to be defined, and are not."""
    evaluator = reach.evaluator
    code, old_words = evaluator.table.code(entry), set(_NAME.findall(file.old_text))
    offsets = {word: offset for offset, word in _words_on_new_lines(reach, file, entry)}
    for word in sorted(offsets.keys() - old_words, key=lambda word: (-len(word), word))[:budget]:
        name, offset = word.decode(errors="replace"), offsets[word]
        resolved = evaluator.word_at(entry, offset, name)
        if resolved.places or resolved.variable or resolved.module or resolved.foreign:
            continue
        if imported := code.imports_by_offset.get(offset):
            owners = {each.path for each in reach.imports.files_of(entry, imported)}
        elif (use := code.name_at(offset, name)).is_member_name:
            receiver = evaluator.value(use.receiver)
            owners = {each.file.path for each in receiver.places if each.symbol.line}
            owners |= {each.path for each in (receiver.module.files if receiver.module else ())}
        else:
            continue
        for path in owners - {file.path}:
            if len(owners) <= MAX_MODULE_FILES and word not in evidence.snapshot.text(evidence.files.get(path, entry)):
                evidence.at_least(path, "lacks", 1 / len(owners) ** 0.5)
                evidence.explain(path, "lacks", f"has no `{name}`, which the change uses", is_guess=len(owners) > 1)


def _words_on_new_lines(reach: Reach, file: ChangedFile, entry: FileEntry) -> Iterator[tuple[int, bytes]]:
    code = reach.evaluator.table.code(entry)
    for line in file.comparison.added_lines if code.language.category == "code" else ():
        for found in _NAME.finditer(code.source, code.line_start(line), code.line_start(line + 1)):
            if not code.is_inert(found.start()):
                yield found.start(), found[0]


def _measure_imports(evidence: Evidence, reach: Reach, file: ChangedFile, entry: FileEntry) -> None:
    code, added = reach.evaluator.table.code(entry), set(file.comparison.added_lines)
    for imported in code.names.imports:
        files = reach.imports.files_of(entry, imported)
        for each in files if len(files) <= MAX_MODULE_FILES else ():
            is_new = code.line(imported.offset) in added
            evidence.at_least(each.path, "imported_anew" if is_new else "imported", 1 / len(files) ** 0.5)
            evidence.explain(each.path, "imported", f"imported by {file.path}", is_guess=True)
