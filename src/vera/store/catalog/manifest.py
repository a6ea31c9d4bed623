"""The one document that says what a published repository is now."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from vera import records
from vera.store.catalog.connection import Connection, Json

MANIFESTS_PER_REQUEST = 1000
LAYOUT_VERSION = 2  # raise it when what was published can no longer be read
_PACKED = (records.FileEntry, records.Symbol, records.Chunk, records.Site, records.Names, records.Import, records.Local)
FORMAT = f"{LAYOUT_VERSION}-{xxh3_64_hexdigest(repr([each._fields for each in _PACKED]).encode())}"


@dataclass
class Manifest:
    name: str
    commit: str = ""
    origin: str = ""  # as `owner/name`, if the checkout had a remote
    published: float = 0
    format: str = FORMAT
    fingerprint: str = ""
    model_key: str = ""
    file_count: int = 0
    generated_count: int = 0
    chunk_count: int = 0
    size: int = 0  # of its texts, in bytes
    project_names: list[str] = field(default_factory=list)
    revision: int = 0
    batches: list[str] = field(default_factory=list)  # each is what one publish sent
    deleted: list[int] = field(default_factory=list)  # the ids of files that are gone, but still in a batch
    # What a publish put out of use, and a reader may still hold: each has its `time`, `batches` and `ids`.
    retired: list[Json] = field(default_factory=list)
    is_removed: bool = False  # the manifest stays, so that revisions keep rising
    version: Mapping[str, int] = field(default_factory=dict)  # OpenSearch's, of this document

    @property
    def key(self) -> str:
        return self.name.lower()

    @property
    def root(self) -> Path:
        return Path("catalog:", self.name)

    @property
    def routing(self) -> str:
        """Puts its documents in one shard. A name would not do: a search splits it at commas."""
        return xxh3_64_hexdigest(self.key.encode())

    @classmethod
    def of(cls, document: Json) -> "Manifest":
        known = {name: value for name, value in document["_source"].items() if name in cls.__dataclass_fields__}
        return cls(**known, version=_version(document))

    def save(self, connection: Connection) -> bool:
        """False if another has been saved since this one was read."""
        source = asdict(self) | {"repository": self.key}
        del source["version"]
        if reply := connection.replace("manifests", self.key, source, self.version):
            self.version = _version(reply)
        return bool(reply)


def read_manifests(connection: Connection, names: Sequence[str]) -> list[Manifest]:
    """Of those that were ever published."""
    found = connection.get_many("manifests", [(name.lower(), name.lower()) for name in names]) if names else []
    return [Manifest.of(each) for each in found if each]


def matching_manifests(
    connection: Connection, pattern: str, limit: int, after: str = "", index: str = "manifests"
) -> tuple[list[Manifest], int]:
    """The first so many by name, and how many there are."""
    body = {
        "query": {"bool": {"filter": [named(pattern), {"term": {"is_removed": False}}]}},
        "sort": [{"repository": {"unmapped_type": "keyword"}}],
        "size": limit,
        "track_total_hits": True,
        "seq_no_primary_term": True,
    }
    hits = connection.search(index, body | ({"search_after": [after]} if after else {}), may_be_absent=True)["hits"]
    return list(map(Manifest.of, hits["hits"])), hits["total"]["value"]


def all_manifests(connection: Connection, index: str = "manifests") -> Iterator[Manifest]:
    last = ""
    while found := matching_manifests(connection, "*", MANIFESTS_PER_REQUEST, last, index)[0]:
        yield from found
        last = found[-1].key


def named(pattern: str) -> Json:
    """A filter for the documents, in any index, of the repositories that a name or glob means."""
    return {"match_all": {}} if pattern == "*" else {"wildcard": {"repository": pattern.lower().replace("\\", "\\\\")}}


def _version(document: Json) -> dict[str, int]:
    return {"if_seq_no": document["_seq_no"], "if_primary_term": document["_primary_term"]}
