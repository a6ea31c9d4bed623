"""A segment's data as OpenSearch keeps it. A column is a list of byte strings, cut into pages of one document each.

A search reads hundreds of small things. A page is about as much as can be sent in the time of one round trip, so a
small repository arrives in a few requests, and of a large one only the parts that are asked for.
"""

import struct
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

from vera.errors import VeraError
from vera.store.catalog import cache
from vera.store.catalog.connection import Connection, Json

PAGE_BYTES = 128_000
PAGES_PER_REQUEST = 64


def paginate(items: Iterable[bytes]) -> Iterator[list[bytes]]:
    page: list[bytes] = []
    size = 0
    for item in items:
        page.append(item)
        if (size := size + len(item)) >= PAGE_BYTES:
            yield page
            page, size = [], 0
    if page:
        yield page


def encode_page(items: Sequence[bytes]) -> str:
    return b64encode(struct.pack(f"<{1 + len(items)}I", len(items), *map(len, items)) + b"".join(items)).decode()


def read_pages(connection: Connection, repository: str, ids: Iterable[str]) -> dict[str, list[bytes]]:
    pages = {id: cache.recall(id) for id in ids}
    missing = [id for id, page in pages.items() if page is None]
    for start in range(0, len(missing), PAGES_PER_REQUEST):
        batch = missing[start : start + PAGES_PER_REQUEST]
        for id, source in zip(batch, read_sources(connection, "pages", repository, batch), strict=True):
            data = b64decode(source["data"])
            (count,) = struct.unpack_from("<I", data)
            bounds = accumulate(struct.unpack_from(f"<{count}I", data, 4), initial=4 + 4 * count)
            pages[id] = [data[start:end] for start, end in pairwise(bounds)]
            cache.keep(id, pages[id], len(data))
    return pages


def read_sources(connection: Connection, index: str, repository: str, ids: Sequence[str]) -> list[Json]:
    documents = list(filter(None, connection.get_many(index, [(id, repository) for id in ids])))
    if len(documents) < len(ids):
        remedy = "Ask again. If that fails too, run `vera publish --remove` on it and publish it again."
        raise VeraError(f"A part of catalog:{repository} is gone.", remedy)
    return [each["_source"] for each in documents]
