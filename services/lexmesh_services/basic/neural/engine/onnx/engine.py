"""A model on ONNX Runtime, which scores pairs on every core for any number of callers."""

import contextvars
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice

from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.onnx.runtime import Network
from lexmesh_services.basic.neural.engine.protocol import PreparedModel
from lexmesh_services.basic.neural.engine.scores import Scores
from lexmesh_services.basic.neural.engine.tokens import load_tokenizer

_anticipated: contextvars.ContextVar[dict[tuple["OnnxEngine", tuple[str, str]], Future[Scores | None]]] = (
    contextvars.ContextVar("anticipated")
)


class OnnxEngine:
    """An `Engine` in which every pair runs alone and unpadded, so that its scores never depend on the others."""

    def __init__(self, model: PreparedModel) -> None:
        folder, checker = model.folder, model.checker
        self.identity = model.identity
        self.max_tokens = layout.max_tokens(folder, checker.max_tokens)
        self._labels = layout.labels(layout.read_json(folder / layout.CONFIG), checker)
        self._tokenizer = load_tokenizer(folder / layout.TOKENIZER, checker.template)
        # The states are pooled over the hypothesis, which a template does not set apart.
        self._network = Network(layout.graph_in(folder), len(self._labels), with_states=not checker.template)
        self._workers = ThreadPoolExecutor(self._network.cores, thread_name_prefix="nli")

    def score(self, pairs: Sequence[tuple[str, str]], check: Callable[[], None] = lambda: None) -> list[Scores | None]:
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
