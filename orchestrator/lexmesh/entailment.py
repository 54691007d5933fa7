"""The client's side of the entailment service."""

import contextvars
import itertools
import math
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

from lexmesh.pairs import Pair, Row, batches_of, message_of
from lexmesh.results import Failure, Verdict
from lexmesh.settings import Settings
from lexmesh_core import contracts
from lexmesh_core.deadlines import deadline
from lexmesh_core.errors import InputError
from lexmesh_core.languages import model_language, with_languages
from lexmesh_protos.v1 import entailment_pb2
from lexmesh_services.judges import DEFAULT_JUDGE, uses_model
from lexmesh_services.nlp.language_id import Languages, identify
from lexmesh_services.runtime.node import Node

BATCHES_IN_FLIGHT = 3  # So that the parser, the model and the other services work on different batches at once.


@dataclass(frozen=True)
class EntailmentClient:
    """Judges pairs through `node`. `Client`, batch jobs and evaluation all share it."""

    node: Node
    settings: Settings

    def batch(self, pairs: Iterable[Row], without: Sequence[str] = ()) -> Iterator[Verdict | Failure]:
        """Yield a result for each pair, in order, reading `pairs` only a little ahead."""

        def judge(rows: list[Pair | Failure]) -> list[Verdict | Failure]:
            with deadline(math.inf, lambda: not abandoned.is_set()):
                verdicts = iter(self.judge([row for row in rows if isinstance(row, Pair)], without))
            return [next(verdicts) if isinstance(row, Pair) else row for row in rows]

        batches, abandoned = batches_of(pairs), threading.Event()
        # Threads gain nothing where all the work is Python's. The first batch may download, and takes Ctrl-C here.
        is_serial = self._is_embedded and not uses_model(self.settings.judge or DEFAULT_JUDGE)
        for rows in itertools.islice(batches, None if is_serial else 1):
            yield from judge(rows)
        pool = ThreadPoolExecutor(BATCHES_IN_FLIGHT)
        try:
            pending: deque[Future[list[Verdict | Failure]]] = deque()
            for rows in batches:
                pending.append(pool.submit(contextvars.copy_context().run, judge, rows))
                if len(pending) == BATCHES_IN_FLIGHT:
                    yield from pending.popleft().result()
            for future in pending:
                yield from future.result()
        finally:
            abandoned.set()
            pool.shutdown(wait=False, cancel_futures=True)

    def languages_of(self, pairs: Iterable[Pair]) -> list[str]:
        """Return the languages in which any of `pairs` will be judged. Only a server can tell those that it detects."""
        languages, options_in = set(), cache(lambda lang: self.settings.replacing(lang=lang or None).options())
        for pair in pairs:
            options = options_in(pair.lang)
            if not self._is_embedded:
                languages.add(options.language)
            elif isinstance(found := identify(options, pair.hypothesis, [pair.text]), Languages):
                languages.add(model_language(with_languages(options, *found)))
        return sorted(languages)

    def judge(self, pairs: Sequence[Pair], without: Sequence[str] = ()) -> list[Verdict | Failure]:
        """Return a result for each pair, in order. Those that name one language go in a call of their own."""
        named = [pair.lang or None for pair in pairs]
        verdicts = {
            lang: iter(self._judge_in(lang, [pair for pair in pairs if (pair.lang or None) == lang], without))
            for lang in dict.fromkeys(named)
        }
        return [next(verdicts[lang]) for lang in named]

    def _judge_in(self, lang: str | None, pairs: Sequence[Pair], without: Sequence[str]) -> list[Verdict | Failure]:
        options = self.settings.replacing(lang=lang).options(without)
        request = entailment_pb2.EntailRequest(
            options=options, pairs=map(message_of, pairs), judge=self.settings.judge, four_way=self.settings.four_way
        )
        try:
            verdicts = self.node.call(contracts.ENTAILMENT, request).verdicts
        except InputError as error:
            if options.language == self.settings.lang:
                raise
            return [Failure(pair.id, str(error)) for pair in pairs]  # Only these rows ask for that language.
        return [
            Failure(pair.id, verdict.error) if verdict.error else Verdict.read(verdict, pair.id)
            for verdict, pair in zip(verdicts, pairs, strict=True)
        ]

    @property
    def _is_embedded(self) -> bool:
        return self.node.runs(contracts.ENTAILMENT)
