"""Publishing every repository once, and then a commit of one file."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import median

from benchmarks.catalog.cluster import Catalog, Cost, measured
from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.clones import git
from benchmarks.quality.labels import Corpus, rows_of
from vera.deadline import Deadline
from vera.settings import load_settings
from vera.store.catalog.connection import Connection
from vera.store.catalog.manifest import all_manifests

EDITS = 3


def publish_missing(catalog: Catalog, corpora: Sequence[Corpus], checkouts: Checkouts) -> Iterator[str]:
    """It goes on where an earlier run stopped."""
    published = {row["name"] for row in catalog.publish("--list")}
    for corpus in corpora:
        if corpus.repo not in published:
            tree = checkouts.check_out(corpus)
            with measured() as cost:
                (row,) = catalog.publish(tree)
            with _log(catalog, checkouts).open("a", encoding="utf-8") as log:
                print(json.dumps(row | asdict(cost)), file=log)
            yield f"{corpus.repo}: {row['file_count']:,} files, {_described(cost)}"


def totals(catalog: Catalog, checkouts: Checkouts) -> Iterator[str]:
    rows = list(rows_of(_log(catalog, checkouts)))
    cost = Cost(**{name: sum(row[name] for row in rows) for name in asdict(Cost())})
    yield f"{len(rows)} repositories, {sum(row['file_count'] for row in rows):,} files: {_described(cost)}"
    catalog.use()
    settings = load_settings(os.environ)
    connection = Connection(settings.catalog, Deadline())
    published = list(all_manifests(connection))
    size, chunks = sum(each.size for each in published), sum(each.chunk_count for each in published)
    yield f"{size / 1e6:.0f} MB of text, {chunks:,} chunks"
    yield from (f"{index}: {size / 1e6:.0f} MB on disk" for index, size in sorted(catalog.bytes_on_disk().items()))


def one_file_commits(catalog: Catalog, corpus: Corpus, checkouts: Checkouts) -> Iterator[str]:
    """A whole `vera publish`, start-up included, against three that each follow a line added to a labelled file."""
    tree, costs = checkouts.check_out(corpus), []
    paths = list(dict.fromkeys(label.path for query in corpus.queries for label in query.labels))[:EDITS]
    try:
        with measured() as full:
            (first,) = catalog.publish(tree)
        for path in paths:
            (tree / path).write_bytes(b"\n" + (tree / path).read_bytes())
            git("-C", tree, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-m", "Edit", path)
            with measured() as cost:
                (row,) = catalog.publish(tree)
            if row["files_sent"] != 1:
                raise SystemExit(f"A commit of {path} sent {row['files_sent']} files.")
            costs.append(cost)
    finally:
        checkouts.check_out(corpus)
        catalog.delete()
    edit = Cost(**{name: median(getattr(each, name) for each in costs) for name in asdict(full)})
    cpu_share = (edit.vera_cpu + edit.opensearch_cpu) / (full.vera_cpu + full.opensearch_cpu)
    yield f"{corpus.repo}, {first['file_count']:,} files: {_described(full)}"
    yield f"  one file: {_described(edit)}. {edit.seconds / full.seconds:.1%} of the time, {cpu_share:.1%} of the CPU"


def _log(catalog: Catalog, checkouts: Checkouts) -> Path:
    return checkouts.work / f"{catalog.prefix}.jsonl"


def _described(cost: Cost) -> str:
    return f"{cost.seconds:.1f} s; CPU {cost.vera_cpu:.1f} s in Vera and {cost.opensearch_cpu:.1f} s in OpenSearch"
