"""Answers that are labelled as wholes, or by their unsupported spans."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from lexmesh.check.files import ANSWERS, to_answer
from lexmesh.check.rows import ANSWER_KEYS, SourcedAnswer, checked_answer
from lexmesh.io.datasets import rows_of
from lexmesh.io.fields import ReadOptions
from lexmesh.io.json_files import parsed_json
from lexmesh.results import Failure
from lexmesh_core.errors import InputError
from lexmesh_core.progress import say
from lexmesh_dbs.tables import Column, Input

SUPPORTED, SPANS = "supported", "unsupported_spans"

_COLUMNS = (Column(SUPPORTED, (), required=False), Column(SPANS, (), required=False))
_TRUTH = dict.fromkeys(("true", "yes", "1", "1.0", SUPPORTED), True)
_TRUTH |= dict.fromkeys(("false", "no", "0", "0.0", "unsupported"), False)
_HOW = (
    f'Give it "{SUPPORTED}": true or false, or "{SPANS}": a list of [start, end], which may be empty. '
    "For other names and values, pass --label-column and --label-map."
)


class LabelledAnswer(NamedTuple):
    """An answer, and what is known to be wrong with it."""

    row: SourcedAnswer
    is_supported: bool
    spans: Sequence[range] | None  # The unsupported characters, if they are known.

    def marks(self, start: int, end: int) -> list[range]:
        """Return the unsupported spans that touch those characters."""
        return [span for span in self.spans or () if span.start < end and start < span.stop]


def source_groups(sources: Sequence[Iterable[str]]) -> list[str]:
    """Return a name for each example's sources. Examples that are linked by shared sources get the same one."""
    leaders: dict[str, str] = {}

    def leader(name: str) -> str:
        while leaders.setdefault(name, name) != name:
            leaders[name] = name = leaders[leaders[name]]
        return name

    names = [[hashlib.sha256(text.encode()).hexdigest()[:12] for text in texts] for texts in sources]
    for each in names:
        first, *others = sorted(map(leader, each))
        leaders |= dict.fromkeys(others, first)
    return [leader(each[0]) for each in names]


def is_answer(row: object) -> bool:
    """Tell whether a row that a program gave is an answer, and no pair."""
    return isinstance(row, Mapping) and not row.keys().isdisjoint(ANSWER_KEYS)


def answers_in(rows: Iterable[Mapping[str, Any]]) -> list[LabelledAnswer]:
    """Return the answers that a program gave. Raise `InputError` at a bad one."""
    numbered = enumerate(rows, 1)
    return _settled([_labelled(checked_answer({"id": n, **row}), row, f"Answer {n}: ", _TRUTH) for n, row in numbered])


def answers_of(file: Input, options: ReadOptions) -> list[LabelledAnswer]:
    """Return the answers of a file. Raise `InputError` at a bad row, without which the figures would be false."""
    columns = (_COLUMNS[0]._replace(exact=options.label_column), _COLUMNS[1])
    answers, truth = [], _TRUTH | dict(map(_mapped, options.label_map.items()))
    for number, row in enumerate(rows_of(file, ANSWERS._replace(columns=(*ANSWERS.columns, *columns)), options), 1):
        if isinstance(answer := to_answer(row, number), Failure):
            raise InputError(f"{file.name}: {answer.error}")
        answer = answer._replace(answer=row.written.get("answer", answer.answer))
        answers.append(_labelled(answer, row.values, f"{file.name}: {row.place}: ", truth))
    return _settled(answers)


def _mapped(entry: tuple[str, str]) -> tuple[str, bool]:
    label, meaning = (part.strip().lower() for part in entry)
    if meaning not in _TRUTH:
        raise InputError("For answers, write --label-map as in 1=unsupported,0=supported.")
    return label, _TRUTH[meaning]


def _labelled(
    row: SourcedAnswer | Failure, values: Mapping[str, Any], place: str, truth: Mapping[str, bool]
) -> LabelledAnswer:
    try:
        if isinstance(row, Failure):
            raise InputError(row.error)
        label, given = (None if values.get(key) == "" else values.get(key) for key in (SUPPORTED, SPANS))
        is_supported = None if label is None else truth.get(str(label).strip().lower())
        if label is not None and is_supported is None:
            raise InputError(f"Its label is {label!r:.40}. {_HOW}")
        spans = None if given is None else _spans(given, len(row.answer))
        if is_supported is None and spans is None:
            raise InputError(f"It has no label. {_HOW}")
        if is_supported and spans:
            raise InputError("It is labelled as supported, and has unsupported spans. Leave out one or the other.")
    except InputError as error:
        raise InputError(f"{place}{error}") from None
    return (
        LabelledAnswer(row, not spans, spans)
        if is_supported is None
        else LabelledAnswer(row, is_supported, spans or None)
    )


def _spans(given: Any, length: int) -> list[range]:
    listed = parsed_json(given.replace("(", "[").replace(")", "]")) if isinstance(given, str) else given
    spans = []
    for span in listed if isinstance(listed, list | tuple) else [None]:
        ends = [span.get("start"), span.get("end")] if isinstance(span, Mapping) else span
        if not (isinstance(ends, list | tuple) and len(ends) == 2 and all(type(end) is int for end in ends)):
            raise InputError(f"Its {SPANS} are no list of [start, end]. Write them as [[0, 12], [40, 45]], or as [].")
        if not 0 <= ends[0] < ends[1] <= length:
            raise InputError(
                f"Its span {list(ends)} is empty or outside the answer, which has {length:,} characters. "
                "Count characters of the answer from 0, with the end after the last one."
            )
        spans.append(range(*ends))
    return spans


def _settled(answers: Sequence[LabelledAnswer]) -> list[LabelledAnswer]:
    """Return `answers` if they are of both kinds. A supported one counts by claim only if the others can."""
    supported = sum(answer.is_supported for answer in answers)
    if supported in (0, len(answers)):
        kind, other = ("supported", "unsupported") if supported else ("unsupported", "supported")
        if supported or not all(answer.spans for answer in answers):
            raise InputError(f"Every answer is labelled as {kind}, so nothing tells the two apart. Add {other} ones.")
    if all(answer.spans or answer.is_supported for answer in answers):
        answers = [answer._replace(spans=answer.spans or []) for answer in answers]
    by_spans = sum(answer.spans is not None for answer in answers)
    say(f"Labelled answers: {len(answers):,}, of which {supported:,} are supported. With spans: {by_spans:,}.")
    return list(answers)
