"""Raw samples on disk: one JSON file for each tree and measure."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass
class Samples:
    """Series of seconds, or of megabytes where the name says so."""

    files: int
    megabytes: float
    hardware: str
    series: dict[str, list[float]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    error: str | None = None

    def add(self, name: str, value: float) -> None:
        self.series.setdefault(name, []).append(value)

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.add(name, time.perf_counter() - started)


Measured = dict[str, Samples]


@dataclass(frozen=True)
class Results:
    folder: Path

    def load(self) -> dict[str, Measured]:
        """By tree, the smallest first, then by measure."""
        trees: dict[str, Measured] = {}
        for path in sorted(self.folder.glob("*/*.json")):
            trees.setdefault(path.parent.name, {})[path.stem] = Samples(**json.loads(path.read_bytes()))
        return dict(sorted(trees.items(), key=lambda item: size_of(item[1])))

    def has(self, tree: str, measure: str) -> bool:
        """A measure that failed is taken again."""
        samples = self.load().get(tree, {}).get(measure)
        return samples is not None and not samples.error

    def save(self, tree: str, measure: str, samples: Samples) -> None:
        staged = self.folder / tree / f"{measure}.partial"
        staged.parent.mkdir(parents=True, exist_ok=True)
        staged.write_text(json.dumps(asdict(samples)), encoding="utf-8")
        staged.replace(staged.with_suffix(".json"))


def size_of(measured: Measured) -> float:
    return max(samples.megabytes for samples in measured.values())
