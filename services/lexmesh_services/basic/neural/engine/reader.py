"""An extractive reader: a model that marks the answer to a question in a passage, or finds that it has none."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.onnx.graph import INPUT, Array
from lexmesh_services.basic.neural.engine.tokens import load_tokenizer
from lexmesh_services.basic.sessions import open_session

MAX_ANSWER_TOKENS = 30
MIN_WINDOW_TOKENS = 4 * MAX_ANSWER_TOKENS  # A question that leaves less room for the passage is not read.
SPANS_PER_PASSAGE = 2


class Span(NamedTuple):
    """Characters `start` to `end` of a passage."""

    start: int
    end: int
    margin: float  # The log-odds of this answer against there being none.


class ExtractiveReader:
    """A RoBERTa model that was trained on SQuAD 2.0, ready to run in `folder`. It is safe to use from many threads."""

    def __init__(self, folder: Path) -> None:
        self._session = open_session(layout.graph_in(folder))
        self._tokenizer = load_tokenizer(folder / layout.TOKENIZER)
        self._max_tokens = layout.max_tokens(folder)
        # The tokenizer gives no offsets. But it drops nothing, and spells each byte of a piece as one character.
        vocabulary = layout.read_json(folder / layout.TOKENIZER)["model"]["vocab"]
        self._bytes_of = {id: len(piece) for piece, id in vocabulary.items()}

    def spans(self, question: str, passage: str, check: Callable[[], None] = lambda: None) -> list[Span]:
        """Return the likeliest answers in `passage` that do not overlap, the best first. Nothing is truncated.

        `check` is called before each run of the model. What it raises ends the call.
        """
        best: list[Span] = []
        for span in sorted(self._read(" ".join(question.split()), passage, check), key=lambda span: -span.margin):
            if all(span.end <= kept.start or kept.end <= span.start for kept in best):
                best.append(span)
        return best[:SPANS_PER_PASSAGE]

    def _read(self, question: str, passage: str, check: Callable[[], None]) -> Iterator[Span]:
        """Yield the best spans of each window. Windows overlap by half, so that every answer has its context in one."""
        plain = re.sub(r"\s", " ", passage)  # The model has never seen a line that wraps.
        *opening, closing = self._tokenizer((question, "")).ids
        ids = self._tokenizer((question, plain)).ids[len(opening) : -1]
        if (room := self._max_tokens - len(opening) - 1) < MIN_WINDOW_TOKENS or not ids:
            return
        character_at = [at for at, character in enumerate(plain) for _ in character.encode()]
        edges = [0, *itertools.accumulate(self._bytes_of[id] for id in ids)]
        for offset in range(0, max(len(ids) - room // 2, 1), room // 2):
            check()
            window = np.array([[*opening, *ids[offset : offset + room], closing]], np.int64)
            (logits,) = self._session.run(None, {INPUT: window})
            # The first token stands for no answer.
            for first, last, margin in _best_spans(logits[len(opening) : -1] - logits[0]):
                start, end = character_at[edges[offset + first]], character_at[edges[offset + last + 1] - 1] + 1
                if answer := plain[start:end].strip():
                    start = plain.index(answer, start)
                    yield Span(start, start + len(answer), margin)


def _best_spans(logits: Array) -> Iterator[tuple[int, int, float]]:
    """Yield the first token, the last token and the score of the best spans that do not overlap."""
    lengths = np.arange(len(logits)) - np.arange(len(logits))[:, None]
    scores = np.where((lengths >= 0) & (lengths < MAX_ANSWER_TOKENS), logits[:, :1] + logits[:, 1], -np.inf)
    for _ in range(SPANS_PER_PASSAGE):
        first, last = divmod(int(scores.argmax()), len(logits))
        if np.isfinite(scores[first, last]):
            yield first, last, float(scores[first, last])
        scores[: last + 1, first:] = -np.inf
