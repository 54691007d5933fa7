"""Answers and sources as callers give them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from lexmesh.results import Failure, Id
from lexmesh_core import limits
from lexmesh_core.errors import InputError

# Ours first, then those of RAGAS, old and new, and of DeepEval.
ANSWER_KEYS = ("answer", "response", "actual_output")
SOURCES_KEYS = ("sources", "retrieved_contexts", "contexts", "retrieval_context", "context")
QUESTION_KEYS = ("question", "user_input", "input", "query")

_TEXT_KEYS = ("text", "page_content", "content")  # LlamaIndex's nodes have the first, and LangChain's the second.
_ID_KEYS = ("id", "node_id")


class SourceText(NamedTuple):
    """A source with its id."""

    id: Id
    text: str


class SourcedAnswer(NamedTuple):
    """An answer to check."""

    answer: str
    sources: list[SourceText]
    question: str = ""
    id: Id | None = None
    lang: str | None = None  # Its language, where that is not the client's.

    @property
    def size(self) -> int:
        return len(self.answer) + len(self.question) + sum(len(source.text) for source in self.sources)


AnswerRow = SourcedAnswer | Failure | Mapping[str, Any]


def checked_answer(row: AnswerRow) -> SourcedAnswer | Failure:
    """Return `row` as a `SourcedAnswer`, or a `Failure` if it is invalid."""
    if isinstance(row, Failure | SourcedAnswer):
        return row
    if not isinstance(row, Mapping):
        return Failure(None, f'The row is of type {type(row).__name__}. Give {{"answer": …, "sources": […]}}.')
    answer, sources, question = (_first(row, keys) for keys in (ANSWER_KEYS, SOURCES_KEYS, QUESTION_KEYS))
    if isinstance(answer, int | float) and not isinstance(answer, bool):
        answer = str(answer)
    try:
        checked = SourcedAnswer(
            "" if answer is None else answer, _sources(sources), question or "", row.get("id"), row.get("lang") or None
        )
        limits.check_answer(checked.answer, [(str(id), text) for id, text in checked.sources], checked.question)
        if checked.lang:
            limits.check_language(checked.lang)
    except InputError as error:
        return Failure(row.get("id"), str(error))
    return checked


def _sources(given: object) -> list[SourceText]:
    """Return the sources in a list of strings, mappings or documents, or in just one of them."""
    if given is None:
        return []
    is_one = isinstance(given, str | bytes | Mapping) or _first(given, _TEXT_KEYS) is not None
    listed = given if isinstance(given, Iterable) and not is_one else [given]
    return [_source(source, number) for number, source in enumerate(listed, 1)]


def _source(source: object, number: int) -> SourceText:
    if isinstance(source, SourceText):
        return source
    text, id = (source, None) if isinstance(source, str) else (_first(source, _TEXT_KEYS), _first(source, _ID_KEYS))
    if not isinstance(text, str):
        raise InputError(f'Source {number} has no text. Give a string, or {{"id": …, "text": …}}.')
    return SourceText(number if id is None or id == "" else id if type(id) is int else str(id), text)


def _first(item: object, names: Iterable[str]) -> Any:
    """Return the first of these keys or attributes that `item` has a value for."""
    values = (item.get(name) if isinstance(item, Mapping) else getattr(item, name, None) for name in names)
    return next((value for value in values if value is not None), None)
