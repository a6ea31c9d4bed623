"""The default embedder: a model2vec table of token vectors, applied to the words of code.

A text's vector is the sum of the unit vectors of its split words, each weighted by its IDF. An identifier counts once,
however often it stands. The IDF is that of code in general: a repository's own would change every stored vector at
every edit, and measured no better.
"""

import json
import mmap
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from threading import Lock

import numpy as np
import xxhash
from model2vec_rs import StaticModel

from vera.models.embedder import Vectors, embedder_key, unit_rows
from vera.models.location import ModelUnreadable
from vera.terms import plain_words, words

IDF_FILE = Path(__file__).with_name("code_idf.json")
RARE_WORD_IDF = 6.2  # of any word that the file lacks
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
MAX_CACHED_WORDS = 16_000
MAX_CACHED_IDENTIFIERS = 50_000


class StaticEmbedder:
    is_fast = True
    batch_size = 2048

    def __init__(self, name: str, folder: Path) -> None:
        try:
            self.key = embedder_key(
                name, _digest(folder)
            )  # first, as the library takes a missing folder for a hub name
            self._model = StaticModel.from_pretrained(folder)
        except Exception as error:  # it has no narrower type
            remedy = f"It needs model2vec's {', '.join(_FILES)}; a transformer needs `vera setup --onnx`."
            raise ModelUnreadable(f"Cannot load the static model in {folder} ({error}).", remedy) from None
        self._guard = Lock()
        self._rows: dict[str, int] = {}  # of the words in the table
        self._parts: dict[bytes, tuple[int, ...]] = {}  # the rows of an identifier's words
        self._table = np.empty((0, self._model.dim), np.float32)

    def embed_documents(self, texts: Sequence[str]) -> Vectors:
        identifiers = [dict.fromkeys(words(text.encode(errors="replace"))) for text in texts]
        with self._guard:
            self._learn(set().union(*identifiers))
            by_text = (list(chain.from_iterable(map(self._parts.__getitem__, own))) for own in identifiers)
            sums = [np.add.reduce(self._table.take(each, 0)) for each in by_text]
        return unit_rows(np.array(sums).reshape(len(texts), self._model.dim))

    def embed_queries(self, texts: Sequence[str], deadline: float) -> Vectors:
        return self.embed_documents(texts)

    def _learn(self, identifiers: set[bytes]) -> None:
        """Put their words' weighted vectors in the table, which starts anew when it is full."""
        parts = {each: plain_words(each) for each in identifiers.difference(self._parts)}
        new = list(set().union(*parts.values()).difference(self._rows))
        if self._parts and (len(self._rows) + len(new) > len(self._table) or len(self._parts) > MAX_CACHED_IDENTIFIERS):
            self._rows, self._parts = {}, {}
            self._learn(identifiers)
            return
        if not self._parts:
            self._table = np.empty((max(MAX_CACHED_WORDS, len(new)), self._model.dim), np.float32)
        if new:
            start, idf = len(self._rows), _code_idf()
            weights = np.array([idf.get(word, RARE_WORD_IDF) for word in new], np.float32)
            self._table[start : start + len(new)] = self._model.encode(new, normalize=True) * weights[:, None]
            self._rows.update(zip(new, range(start, start + len(new)), strict=True))
        self._parts.update((each, tuple(map(self._rows.__getitem__, own))) for each, own in parts.items())


def _digest(folder: Path) -> str:
    digest = xxhash.xxh3_64()
    for path in (IDF_FILE, *(folder / name for name in _FILES)):
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            digest.update(data)
    return digest.hexdigest()


@cache
def _code_idf() -> dict[str, float]:
    """The file lists the words under their IDF."""
    return {word: float(idf) for idf, listed in json.loads(IDF_FILE.read_bytes()).items() for word in listed.split()}
