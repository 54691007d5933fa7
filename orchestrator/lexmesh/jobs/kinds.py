"""The kinds of job: all that tells judging pairs from checking answers."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic, TypeVar

from lexmesh.check import files as answer_files
from lexmesh.check.calls import CheckClient, answer_batches
from lexmesh.check.results import CheckedAnswer
from lexmesh.check.rows import SourcedAnswer
from lexmesh.entailment import EntailmentClient
from lexmesh.io import formats
from lexmesh.io.fields import PAIRS, InputRow, Schema, to_pair
from lexmesh.pairs import Pair, batches_of
from lexmesh.results import Failure, Result
from lexmesh_core.contracts import CHECK, ENTAILMENT, AnyContract

Row = TypeVar("Row")
Outcome = TypeVar("Outcome", bound=Result)


@dataclass(frozen=True)
class JobKind(Generic[Row, Outcome]):
    """How a job reads, judges and tabulates its rows. It is pickled for workers, so it holds no lambda."""

    contract: AnyContract  # The service that it calls.
    schema: Schema
    read: Callable[[InputRow, int], Row | Failure]  # Given the row's number.
    batches: Callable[[Iterable[Row | Failure]], Iterator[list[Row | Failure]]]
    judge: Callable[[EntailmentClient, Iterable[Row | Failure]], Iterator[Outcome | Failure]]
    as_pair: Callable[[Row], Pair]  # A pair that needs the same language, resources and models as the row.
    label: Callable[[Outcome], str]  # What the summary counts a result as.
    columns: Sequence[str]  # Of a table of results, between the id and the error.
    cells: Callable[[Outcome], list[object]]

    def encode(self, results: Sequence[Outcome | Failure], format: str) -> formats.Chunk:
        """Encode `results` as lines of JSON, and count them by label. For a table, a line is a list of cells."""
        counts = Counter(map(self._counted_as, results))
        rows = (result.to_json() if format == formats.JSON_LINES else self._table_row(result) for result in results)
        return formats.Chunk("".join(json.dumps(row) + "\n" for row in rows).encode(), counts)

    def _counted_as(self, result: Any) -> str:
        if isinstance(result, Failure):
            return formats.ERROR
        return self.label(result) + (formats.DEGRADED if result.degraded else "")

    def _table_row(self, result: Any) -> list[object]:
        id = result.id if isinstance(result.id, str | int | float | None) else json.dumps(result.id, ensure_ascii=False)
        if isinstance(result, Failure):
            return [id, *[None] * len(self.columns), result.error]
        return [id, *self.cells(result), None]


AnyJobKind = JobKind[Any, Any]


def _check(client: EntailmentClient, rows: Iterable[SourcedAnswer | Failure]) -> Iterator[CheckedAnswer | Failure]:
    return CheckClient(client.node, client.settings).batch(rows)


def _answer_label(result: CheckedAnswer) -> str:
    return result.status.value + ("" if result.passed else formats.NOT_PASSED)


def _answer_as_pair(row: SourcedAnswer) -> Pair:
    return Pair(" ".join(source.text for source in row.sources), row.answer, lang=row.lang)


ENTAIL_JOB = JobKind(
    contract=ENTAILMENT,
    schema=PAIRS,
    read=to_pair,
    batches=batches_of,
    judge=EntailmentClient.batch,
    as_pair=Pair._make,
    label=attrgetter("label.value"),
    columns=formats.VERDICT_COLUMNS,
    cells=formats.verdict_cells,
)
CHECK_JOB = JobKind(
    contract=CHECK,
    schema=answer_files.ANSWERS,
    read=answer_files.to_answer,
    batches=answer_batches,
    judge=_check,
    as_pair=_answer_as_pair,
    label=_answer_label,
    columns=answer_files.RESULT_COLUMNS,
    cells=answer_files.result_cells,
)
