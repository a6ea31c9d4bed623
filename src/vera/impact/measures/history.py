"""Which files changed together before, and which change often."""

from bisect import bisect_left
from collections import Counter, defaultdict
from functools import lru_cache

from vera.history import History
from vera.impact.measures.evidence import Evidence
from vera.impact.measures.paths import short_path
from vera.impact.records import ChangedFile
from vera.terms import STOP_WORDS, plain_words, words

MAX_COMMITS_OF_A_FILE = 200
RECENT_COMMITS = 300
VERY_RECENT_COMMITS = 30
# Below this count times share, such as twice in 8 commits or 7 times in 100, changing together is no firm reason.
MIN_STRENGTH = 0.45


def measure_history(evidence: Evidence, history: History) -> None:
    strongest: dict[str, tuple[float, str]] = {}
    for file, gained, lost in evidence.deadline.in_time(evidence.edited_lines):
        ages = history.ages(file.old_path)[:MAX_COMMITS_OF_A_FILE]
        topic = _topic(file, gained + lost)
        counts: Counter[str] = Counter()
        shares: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        totals: dict[str, float] = defaultdict(float)
        for age in ages:
            commit = history.commits[age]
            focus = 1 / max(1, len(commit.paths) - 1) ** 0.5
            shared = len(topic & _words_of(commit.subject))
            weights = {
                "together_on_topic": shared**2 * focus,
                "together_this_era": 0.5 ** (age / RECENT_COMMITS) * focus,
            }
            counts.update(commit.paths)
            for name, weight in weights.items():
                totals[name] += weight
                for path in commit.paths if weight else ():
                    shares[name][path] += weight
        del counts[file.old_path]
        for path, count in counts.items():
            for name, by_path in shares.items():
                evidence.add(path, name, by_path[path] / (totals[name] + 1))
            evidence.at_least(path, "together_back", count / (len(history.ages(path)) + 2))
            text = f"changed together in {count} of {len(ages)} commit{'s' * (len(ages) > 1)}"
            text += f" of {short_path(file.path)}" if len(evidence.changed) > 1 else ""
            strongest[path] = max(strongest.get(path, (0.0, "")), (count * count / (len(ages) + 1), text))
    for path, (strength, text) in strongest.items():
        evidence.explain(path, "history", text, is_guess=strength < MIN_STRENGTH)


def measure_upkeep(evidence: Evidence, history: History) -> None:
    for file in evidence.candidates():
        if ages := history.ages(file.path):
            evidence.add(file.path, "commits", len(ages))
            evidence.add(file.path, "very_recent_commits", bisect_left(ages, VERY_RECENT_COMMITS))
            evidence.add(file.path, "freshness", 1 / (1 + ages[0]))


@lru_cache(20_000)
def _words_of(subject: str) -> frozenset[str]:
    return frozenset(word for each in words(subject.encode(errors="replace")) for word in plain_words(each))


def _topic(file: ChangedFile, lines: list[bytes]) -> set[str]:
    names = " ".join(edit.symbol.name for edit in file.comparison.edits).encode()
    return {word for each in set(words(b" ".join([names, *lines]))) for word in plain_words(each)} - STOP_WORDS
