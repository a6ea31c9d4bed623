"""The one document that says what a published repository is now."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from xxhash import xxh3_64_hexdigest

from vera import records
from vera.store.catalog.connection import Connection, Json

LAYOUT_VERSION = 1  # raise it when what was published can no longer be read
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
    size: int = 0  # of its pages and texts, in bytes
    revision: int = 0
    next_id: int = 1
    segments: list[str] = field(default_factory=list)  # in the order of their files' ids
    deleted: list[int] = field(default_factory=list)  # the ids of files that are gone, but still in a segment
    # What a publish put out of use, and a reader may still hold: each has its `time`, `segments` and `ids`.
    retired: list[Json] = field(default_factory=list)
    is_removed: bool = False  # the manifest stays, so that revisions keep rising
    version: Mapping[str, int] = field(default_factory=dict)  # OpenSearch's, of this document

    @property
    def key(self) -> str:
        return self.name.lower()

    @classmethod
    def of(cls, document: Json) -> "Manifest":
        known = {name: value for name, value in document["_source"].items() if name in cls.__dataclass_fields__}
        return cls(**known, version=_version(document))

    def save(self, connection: Connection) -> bool:
        """False if another has been saved since this one was read."""
        source = asdict(self) | {"repository": self.key}
        del source["version"]
        if reply := connection.replace("repositories", self.key, source, self.version):
            self.version = _version(reply)
        return bool(reply)


def read_manifests(connection: Connection, names: Sequence[str]) -> list[Manifest]:
    """Of those that were ever published."""
    found = connection.get_many("repositories", [(name.lower(), name.lower()) for name in names]) if names else []
    return [Manifest.of(each) for each in found if each]


def matching_manifests(connection: Connection, pattern: str, limit: int, after: str = "") -> tuple[list[Manifest], int]:
    """The first so many by name, and how many there are."""
    body = {
        "query": {"bool": {"filter": [named(pattern), {"term": {"is_removed": False}}]}},
        "sort": [{"repository": {"unmapped_type": "keyword"}}],
        "size": limit,
        "track_total_hits": True,
        "seq_no_primary_term": True,
    }
    hits = connection.search("repositories", body | ({"search_after": [after]} if after else {}))["hits"]
    return list(map(Manifest.of, hits["hits"])), hits["total"]["value"]


def named(pattern: str) -> Json:
    """A filter for the documents, in any index, of the repositories that a name or glob means."""
    return {"match_all": {}} if pattern == "*" else {"wildcard": {"repository": pattern.lower().replace("\\", "\\\\")}}


def _version(document: Json) -> dict[str, int]:
    return {"if_seq_no": document["_seq_no"], "if_primary_term": document["_primary_term"]}
