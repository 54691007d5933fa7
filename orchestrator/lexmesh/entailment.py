"""The client's side of the entailment service."""

import contextvars
import itertools
import math
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from lexmesh.pairs import Pair, Row, batches_of, message_of
from lexmesh.results import Failure, Verdict
from lexmesh.settings import Settings
from lexmesh_core import contracts
from lexmesh_core.deadlines import deadline
from lexmesh_core.errors import InputError
from lexmesh_protos.v1 import entailment_pb2
from lexmesh_services.judges import DEFAULT_JUDGE, uses_model
from lexmesh_services.nlp.language_id import wrong_language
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
        """Return the languages in which any of `pairs` will be judged."""
        languages = set()
        for pair in pairs:
            language = pair.lang or self.settings.lang
            if language not in languages and not (
                self._is_embedded and wrong_language(pair.text, pair.hypothesis, language)
            ):
                languages.add(language)
        return sorted(languages)

    def judge(self, pairs: Sequence[Pair], without: Sequence[str] = ()) -> list[Verdict | Failure]:
        """Return a result for each pair, in order. Each language's pairs go in a call of their own."""
        languages = [pair.lang or self.settings.lang for pair in pairs]
        verdicts = {}
        for language in dict.fromkeys(languages):
            same_language = [
                pair for pair, pair_language in zip(pairs, languages, strict=True) if pair_language == language
            ]
            verdicts[language] = iter(self._judge_in(language, same_language, without))
        return [next(verdicts[language]) for language in languages]

    def _judge_in(self, language: str, pairs: Sequence[Pair], without: Sequence[str]) -> list[Verdict | Failure]:
        options = self.settings.options(without)
        options.language = language
        request = entailment_pb2.EntailRequest(
            options=options, pairs=map(message_of, pairs), judge=self.settings.judge, four_way=self.settings.four_way
        )
        try:
            verdicts = self.node.call(contracts.ENTAILMENT, request).verdicts
        except InputError as error:
            if language == self.settings.lang:
                raise
            return [Failure(pair.id, str(error)) for pair in pairs]  # Only these rows ask for that language.
        return [
            Failure(pair.id, verdict.error) if verdict.error else Verdict.read(verdict, pair.id)
            for verdict, pair in zip(verdicts, pairs, strict=True)
        ]

    @property
    def _is_embedded(self) -> bool:
        return self.node.runs(contracts.ENTAILMENT)
