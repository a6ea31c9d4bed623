"""List the words of code that are near each English word, by a static model. Give it the model, then git checkouts."""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from benchmarks.code_idf import windows
from vera.models.static import StaticEmbedder
from vera.search.vocabulary import FILLER_TERMS, RELATED_WORDS_FILE
from vera.terms import STOP_WORDS, terms

MIN_SHARE_OF_REPOSITORIES = 0.15
MIN_COSINE = 0.5
# A word that the model cuts into pieces is near any other that shares a piece.
MIN_COSINE_OF_PIECES = 0.65
MAX_RELATED = 6


def main(model: Path, folders: list[Path]) -> None:
    users = Counter(word for folder in folders for word in set().union(*windows(folder)) if _is_english(word))
    whole = set(filter(_is_english, Tokenizer.from_file(str(model / "tokenizer.json")).get_vocab()))
    asked = sorted(whole | {word for word, count in users.items() if count >= 3})
    written = sorted(word for word in whole if users[word] >= MIN_SHARE_OF_REPOSITORIES * len(folders))
    embedder = StaticEmbedder(model.name, model)
    targets = embedder.embed_documents(written)
    related: dict[str, dict[str, float]] = defaultdict(dict)
    for word, vector in zip(asked, embedder.embed_documents(asked), strict=True):
        cosines, (term,) = targets @ vector, terms(word)
        for row in np.flatnonzero(cosines > (MIN_COSINE if word in whole else MIN_COSINE_OF_PIECES)):
            if (other := terms(written[row])[0]) != term and FILLER_TERMS.isdisjoint((term, other)):
                related[term][other] = max(related[term].get(other, 0.0), round(float(cosines[row]), 2))
    nearest = {term: sorted(found.items(), key=lambda pair: -pair[1])[:MAX_RELATED] for term, found in related.items()}
    table = {term: " ".join(f"{other} {cosine}" for other, cosine in nearest[term]) for term in sorted(nearest)}
    RELATED_WORDS_FILE.write_text(json.dumps(table, indent=0) + "\n", encoding="utf-8")


def _is_english(word: str) -> bool:
    return len(word) > 2 and word.isascii() and word.isalpha() and word.islower() and word not in STOP_WORDS


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(map(Path, sys.argv[2:])))
