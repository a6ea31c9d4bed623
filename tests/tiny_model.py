"""Builds a tiny model with real model2vec, so that tests can tell a match by meaning from a match by keyword."""

from pathlib import Path


def build_tiny_model(folder, groups, dimensions=32):
    """Save a model in `folder` that knows only the words in `groups` (lists of words, or a dict of such lists).

    Words of one group get near-identical vectors, and groups are near-orthogonal. Other words are ignored.
    """
    import numpy as np
    from model2vec import StaticModel
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    groups = list(groups.values() if isinstance(groups, dict) else groups)
    width = max(dimensions, len(groups))
    random = np.random.default_rng(0)
    vectors = {"[PAD]": np.zeros(width), "[UNK]": np.zeros(width)}
    for axis, words in enumerate(groups):
        for word in words.split() if isinstance(words, str) else words:
            vectors[word.lower()] = np.eye(width)[axis] + random.normal(0, 0.005, width)
    tokenizer = Tokenizer(models.WordPiece({word: row for row, word in enumerate(vectors)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    StaticModel(np.array(list(vectors.values()), dtype=np.float16), tokenizer, normalize=True).save_pretrained(folder)
    return Path(folder)
