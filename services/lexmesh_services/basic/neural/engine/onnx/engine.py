"""A loaded model, which scores pairs on every core for any number of callers."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING

from lexmesh_services.basic.neural.engine.scores import Labels, Scores

if TYPE_CHECKING:
    from lexmesh_services.basic.neural.engine.onnx.runtime import Network
    from lexmesh_services.basic.neural.engine.tokens import PairTokenizer

_anticipated: contextvars.ContextVar[dict[tuple[NliModel, tuple[str, str]], Future[Scores | None]]] = (
    contextvars.ContextVar("anticipated")
)


class NliModel:
    """A loaded NLI model. Get one from `load_model`. It is safe to use from many threads."""

    def __init__(
        self,
        *,
        name: str,
        version: str,
        licence: str,
        size_bytes: int,
        max_tokens: int,
        labels: Labels,
        tokenizer: PairTokenizer,
        network: Network,
    ) -> None:
        self.name = name
        self.version = version  # Changes with the weights, and with the way that they are converted.
        self.licence = licence
        self.size_bytes = size_bytes  # On disk, ready to run.
        self.max_tokens = max_tokens  # For text, hypothesis and control tokens together.
        self._labels = labels
        self._tokenizer = tokenizer
        self._network = network
        self._workers = ThreadPoolExecutor(network.cores, thread_name_prefix="nli")

    def score(self, pairs: Sequence[tuple[str, str]], check: Callable[[], None] = lambda: None) -> list[Scores | None]:
        """Score each (text, hypothesis). A pair over `max_tokens` gives None: nothing is truncated.

        Every pair runs alone and unpadded, so its scores never depend on the others. `check` is called
        before each, on a worker thread but in the caller's context. What it raises ends the call.
        """
        results: list[Scores | None] = [None] * len(pairs)

        def work(pair: tuple[str, str]) -> Scores | None:
            check()
            return self._score(pair)

        def submit(pair: tuple[str, str]) -> Future[Scores | None]:
            under_way = _anticipated.get({}).pop((self, pair), None)
            return under_way or self._workers.submit(contextvars.copy_context().run, work, pair)

        # Longest first, so that the cores finish together.
        waiting = iter(sorted(range(len(pairs)), key=lambda index: -sum(map(len, pairs[index]))))
        # Just enough is queued to keep the cores busy, so a small call never waits out a large one.
        window = self._network.cores + 1
        queued: dict[Future[Scores | None], int] = {}
        try:
            while True:
                for index in islice(waiting, window - len(queued)):
                    queued[submit(pairs[index])] = index
                if not queued:
                    return results
                for future in wait(queued, return_when=FIRST_COMPLETED).done:
                    results[queued.pop(future)] = future.result()
        finally:
            for future in queued:
                future.cancel()

    @contextmanager
    def anticipating(self, pairs: Sequence[tuple[str, str]]) -> Iterator[None]:
        """Start on `pairs` now if there is a second core, for a `score` in the block that is likely to ask for them."""
        wanted = dict.fromkeys(pairs) if self._network.cores > 1 else ()
        under_way = {(self, pair): self._workers.submit(self._score, pair) for pair in wanted}
        token = _anticipated.set(under_way)
        try:
            yield
        finally:
            _anticipated.reset(token)
            for unwanted in under_way.values():
                unwanted.cancel()

    def _score(self, pair: tuple[str, str]) -> Scores | None:
        encoding = self._tokenizer(pair)
        if len(encoding) > self.max_tokens:
            return None
        return self._labels.scores(*self._network.classify(encoding))
