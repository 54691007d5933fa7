"""A sentence encoder: a model that gives sentences of like meaning like vectors."""

import contextvars
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.cores import core_count
from lexmesh_services.basic.neural.engine.tokens import load_tokenizer
from lexmesh_services.basic.sessions import open_session

MAX_CHARACTERS = 4_000  # More than the model's tokens hold.


class SentenceEncoder:
    """A BERT model with mean pooling, as Sentence Transformers trains them. It is safe to use from many threads."""

    def __init__(self, graph: Path, folder: Path) -> None:
        self._session = open_session(graph)
        self._tokenizer = load_tokenizer(folder / layout.TOKENIZER)
        self._max_tokens = layout.max_tokens(folder)

    def embed(self, texts: Sequence[str], check: Callable[[], None]) -> list[bytes]:
        """Return a unit vector in float16 for each text. Each runs alone, so it never depends on the others.

        `check` is called before each. What it raises ends the call.
        """
        context = contextvars.copy_context()

        def work(text: str) -> bytes:
            context.copy().run(check)
            return self._vector(text)

        with ThreadPoolExecutor(core_count(), thread_name_prefix="encoder") as workers:
            return list(workers.map(work, texts))

    def _vector(self, text: str) -> bytes:
        ids = self._tokenizer((text[:MAX_CHARACTERS], "")).ids
        row = np.array([ids[: ids.index(ids[-1]) + 1][: self._max_tokens]], np.int64)  # A pair has more separators.
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        states = self._session.run(None, {each.name: feed[each.name] for each in self._session.get_inputs()})[0]
        mean = states.reshape(row.size, -1).mean(axis=0)
        return bytes((mean / np.linalg.norm(mean)).astype("<f2").tobytes())
