"""The client's side of the check service."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from lexmesh.check.results import CheckedAnswer
from lexmesh.check.rows import AnswerRow, SourcedAnswer, checked_answer
from lexmesh.results import Failure
from lexmesh.settings import Settings
from lexmesh_core import contracts, limits
from lexmesh_core.errors import InputError
from lexmesh_protos.v1 import check_pb2 as pb
from lexmesh_services.runtime.node import Node

# An answer has several claims, and the model must read them all well within a deadline.
BATCH_ANSWERS = 8
BATCH_CHARACTERS = 50_000


def answer_batches(rows: Iterable[AnswerRow]) -> Iterator[list[SourcedAnswer | Failure]]:
    """Check `rows`, and yield them in batches of one call each."""
    checked = map(checked_answer, rows)
    return limits.batches(
        checked, lambda row: row.size if isinstance(row, SourcedAnswer) else 0, BATCH_CHARACTERS, BATCH_ANSWERS
    )


@dataclass(frozen=True)
class CheckClient:
    """Checks answers through `node`."""

    node: Node
    settings: Settings

    def batch(self, rows: Iterable[AnswerRow]) -> Iterator[CheckedAnswer | Failure]:
        """Yield a result for each row, in order."""
        for batch in answer_batches(rows):
            for language, run in itertools.groupby(batch, self._language):
                same_language = list(run)
                results = iter(self._check([row for row in same_language if isinstance(row, SourcedAnswer)], language))
                yield from (next(results) if isinstance(row, SourcedAnswer) else row for row in same_language)

    def _language(self, row: SourcedAnswer | Failure) -> str | None:
        return (isinstance(row, SourcedAnswer) and row.lang) or None

    def call(self, answers: Sequence[pb.SourcedAnswer], language: str | None) -> Sequence[pb.CheckedAnswer]:
        """Return the service's result for each of `answers`."""
        settings = self.settings.replacing(lang=language)
        request = pb.CheckRequest(
            options=settings.options(),
            answers=answers,
            judge=settings.judge,
            min_support=settings.min_support,
            repair=settings.repair,
            ignore_citations=not settings.citations,
        )
        return self.node.call(contracts.CHECK, request).results

    def _check(self, rows: Sequence[SourcedAnswer], language: str | None) -> list[CheckedAnswer | Failure]:
        try:
            results = self.call([row.message() for row in rows], language) if rows else ()
        except InputError as error:
            if language in (None, self.settings.lang):
                raise
            return [Failure(row.id, str(error)) for row in rows]  # Only these rows ask for that language.
        return [
            Failure(row.id, result.error) if result.error else CheckedAnswer.read(result, row.id, row.sources)
            for row, result in zip(rows, results, strict=True)
        ]
