"""The default embedder: a model2vec table of token vectors, applied to the words of code.

A text's vector is the sum of the unit vectors of its split words, each weighted by its IDF. An identifier counts once,
however often it stands. The IDF is that of code in general: a repository's own would change every stored vector at
every edit, and measured no better.
"""

import json
import mmap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from safetensors import safe_open
from tokenizers import Tokenizer

from vera.errors import VeraError
from vera.models.embedder import Vectors, embedder_key, unit_rows
from vera.models.location import ModelUnreadable
from vera.terms import plain_words, words

IDF_FILE = Path(__file__).with_name("code_idf.json")
RARE_WORD_IDF = 6.2  # of any word that the file lacks
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_MAX_ROWS_READ_SINGLY = 2000


class StaticEmbedder:
    is_fast = True
    batch_size = 2048

    def __init__(self, name: str, folder: Path) -> None:
        self._folder = folder
        with self._reading():
            self._states = self._file_states()
            json.loads((folder / "config.json").read_bytes())  # nothing in it matters here, but a torn copy shows
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._tokenizer.no_padding()
            self._unknown = self._tokenizer.token_to_id(getattr(self._tokenizer.model, "unk_token", None) or "<unk>")
            if "embeddings" not in self._tensors().keys():  # noqa: SIM118 (it is no mapping)
                raise ValueError("it is not a model2vec model; a transformer needs `vera setup --onnx`")
            self.key = embedder_key(name, self._digest())

    def embed_documents(self, texts: Sequence[str]) -> Vectors:
        identifiers = [dict.fromkeys(words(text.encode(errors="replace"))) for text in texts]
        rows: dict[str, int] = defaultdict(count().__next__)
        rows_of = {each: [rows[word] for word in plain_words(each)] for each in set().union(*identifiers)}
        idf = _code_idf()
        table = self._word_vectors(list(rows)) * np.array([idf.get(word, RARE_WORD_IDF) for word in rows], "f")[:, None]
        sums = [table[list(chain.from_iterable(map(rows_of.__getitem__, own)))].sum(axis=0) for own in identifiers]
        return unit_rows(np.array(sums).reshape(len(texts), table.shape[1]))

    def embed_queries(self, texts: Sequence[str], deadline: float) -> Vectors:
        return self.embed_documents(texts)

    def _word_vectors(self, plain: list[str]) -> Vectors:
        """The direction of each word's tokens together. Zero for a word that the model doesn't know."""
        with self._reading():
            self._check_unchanged()
            encodings = self._tokenizer.encode_batch_fast(plain, add_special_tokens=False)
            tokens = [[id for id in encoding.ids if id != self._unknown] for encoding in encodings]
            vectors = self._token_vectors(list(chain.from_iterable(tokens)))
        sums = np.zeros((len(plain), vectors.shape[1]), np.float32)
        lengths = np.array(list(map(len, tokens)), np.intp)
        starts = lengths.cumsum() - lengths
        for position in range(lengths.max(initial=0)):
            sums[lengths > position] += vectors[starts[lengths > position] + position]
        return unit_rows(sums)

    def _token_vectors(self, ids: list[int]) -> Vectors:
        """A model with a quantized vocabulary maps its tokens to shared rows, and has a weight for each token."""
        tensors = self._tensors()
        names = tensors.keys()
        rows = tensors.get_tensor("mapping")[ids].tolist() if "mapping" in names else ids
        if len(rows) > _MAX_ROWS_READ_SINGLY:
            found = tensors.get_tensor("embeddings")[rows]
        else:
            table = tensors.get_slice("embeddings")
            found = np.concatenate([table[0:1], *(table[row : row + 1] for row in rows)])[1:]
        vectors: Vectors = found.astype(np.float32)
        return vectors * tensors.get_tensor("weights")[ids, None] if "weights" in names else vectors

    def _tensors(self) -> Any:
        return safe_open(self._folder / "model.safetensors", "numpy")

    def _file_states(self) -> list[tuple[int, int]]:
        return [(state.st_size, state.st_mtime_ns) for state in ((self._folder / name).stat() for name in _FILES)]

    def _check_unchanged(self) -> None:
        """Vectors of a replaced model must not be filed under the old one's key."""
        if self._file_states() != self._states:
            raise VeraError(f"The model in {self._folder} changed while Vera ran.", "Restart Vera.")

    def _digest(self) -> str:
        digest = xxhash.xxh3_64()
        for path in (IDF_FILE, *(self._folder / name for name in _FILES)):
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                digest.update(data)
        return digest.hexdigest()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except VeraError:
            raise
        except Exception as error:  # The readers of these three formats share no narrower type.
            remedy = f"It needs model2vec's {', '.join(_FILES)}."
            raise ModelUnreadable(f"Cannot load the static model in {self._folder} ({error}).", remedy) from None


@cache
def _code_idf() -> dict[str, float]:
    """The file lists the words under their IDF."""
    return {word: float(idf) for idf, listed in json.loads(IDF_FILE.read_bytes()).items() for word in listed.split()}
