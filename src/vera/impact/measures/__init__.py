"""The evidence that a file belongs with a change: one module for each source of it."""

from collections.abc import Sequence

from vera.history import History
from vera.impact.breaks import Break
from vera.impact.measures.evidence import Evidence
from vera.impact.measures.history import measure_history, measure_upkeep
from vera.impact.measures.links import measure_breaks, measure_links
from vera.impact.measures.paths import measure_neighbours, measure_paths
from vera.impact.measures.words import measure_words
from vera.impact.reach import Reach
from vera.impact.records import Change

__all__ = ["Evidence", "gather"]


def gather(change: Change, breaks: Sequence[Break], reach: Reach, history: History) -> Evidence:
    """Reasons are shown in the order in which they are found."""
    evidence = Evidence(reach.evaluator.table.snapshot, change, reach.evaluator.table.deadline)
    measure_breaks(evidence, breaks)
    measure_links(evidence, reach)
    measure_history(evidence, history)
    measure_words(evidence)
    measure_neighbours(evidence, history)
    # These describe the candidates that the others have found.
    measure_paths(evidence)
    measure_upkeep(evidence, history)
    return evidence
