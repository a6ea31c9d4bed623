"""Vectors as both stores keep them, in eight bits a number."""

import numpy as np
from numpy.typing import NDArray

try:
    import simsimd
except ImportError:  # it has no wheel for some systems
    simsimd = None  # type: ignore[assignment]

ROWS_PER_BLOCK = 1024


def quantised(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    scaled: NDArray[np.int8] = np.rint(vectors * (127 / largest)).astype(np.int8)
    return scaled


def cosines(vector: NDArray[np.float32], rows: NDArray[np.int8]) -> NDArray[np.float32]:
    query = quantised(vector[None])
    if not len(rows) or not query.any() or rows.shape[1] != query.shape[1]:
        return np.zeros(len(rows), dtype=np.float32)
    if simsimd is None:
        blocks = (rows[at : at + ROWS_PER_BLOCK].astype(np.float32) for at in range(0, len(rows), ROWS_PER_BLOCK))
        parts = [block @ query[0] / np.sqrt(np.einsum("ij,ij->i", block, block)).clip(min=1) for block in blocks]
        return np.asarray(np.concatenate(parts) / np.linalg.norm(query), dtype=np.float32)
    distances = simsimd.cdist(query, rows, metric="cosine", out_dtype="float32")
    return np.asarray(1 - np.asarray(distances), dtype=np.float32).ravel()


def highest(scores: NDArray[np.float32], limit: int) -> NDArray[np.intp]:
    """The places of so many, in no order, and only of those above zero."""
    places = np.argpartition(-scores, limit)[:limit] if len(scores) > limit else np.arange(len(scores))
    return places[scores[places] > 0]
