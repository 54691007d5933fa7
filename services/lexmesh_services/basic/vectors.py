"""The word vectors of a language's spaCy model, without the rest of the model."""

from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id
from spacy.vectors import Vectors

from lexmesh_dbs.downloads.spacy_models import installed_model
from lexmesh_dbs.packs import Pack

NEAREST = 3  # The words of a bag with which a word is compared.

Vector = NDArray[np.float32]


class WordVectors:
    """Gives bags of words unit vectors, whose dot product tells how much two of them are of one topic."""

    def __init__(self, folder: Path | None, stop_words: Collection[str]) -> None:
        self._vectors = Vectors().from_disk(folder, exclude=["strings"]) if folder else Vectors()
        self._table: NDArray[np.float32] = np.asarray(self._vectors.data)
        self._mean = self._table.mean(axis=0) if self._table.size else 0  # What all words share says nothing.
        self._stop_words = stop_words

    def centroid(self, words: Iterable[str]) -> Vector:
        """Return the direction that the distinct content `words` have together, or zeros if none has a vector."""
        return _unit(self._of(words).sum(axis=0))

    def closeness(self, words: Iterable[str], others: Iterable[str]) -> float:
        """Score how much `words` are of the topic of `others`, or return 0 if either has no content word.

        They are compared as wholes, and each word with its nearest, so that one telling word of a gloss is not drowned.
        """
        first, second = self._of(words), self._of(others)
        if not first.size or not second.size:
            return 0
        nearest = np.sort(first @ second.T, axis=1)[:, -NEAREST:]
        return float(_unit(first.sum(axis=0)) @ _unit(second.sum(axis=0)) + nearest.mean())

    def _of(self, words: Iterable[str]) -> NDArray[np.float32]:
        rows = self._vectors.key2row
        content = (word for word in dict.fromkeys(words) if word.lower() not in self._stop_words)
        found = (rows.get(get_string_id(word), rows.get(get_string_id(word.lower()))) for word in content)
        return _unit(self._table[[row for row in found if row is not None]] - self._mean)


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


@cache
def word_vectors(pack: Pack) -> WordVectors:
    """Return the vectors of the pack's model, which is downloaded if need be. A small model has none."""
    folder = installed_model(pack.parser)
    return WordVectors(folder and next(folder.rglob("vocab")), pack.stop_words())
