"""Answers and sources as callers give them."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

from lexmesh.results import Failure, Id
from lexmesh_core import limits
from lexmesh_core.errors import InputError

# Ours first, then those of RAGAS, old and new, and of DeepEval.
ANSWER_KEYS = ("answer", "response", "actual_output")
SOURCES_KEYS = ("sources", "retrieved_contexts", "contexts", "retrieval_context", "context")
QUESTION_KEYS = ("question", "user_input", "input", "query")

# Ours and LlamaIndex's, then LangChain's in Python and in JavaScript.
_TEXT_KEYS = ("text", "page_content", "pageContent", "content")
_ID_KEYS = ("id", "node_id", "id_")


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


AnswerRow = (
    SourcedAnswer | Failure | Mapping[str, Any] | object
)  # Such as a sample of RAGAS or a test case of DeepEval.


def checked_answer(row: AnswerRow) -> SourcedAnswer | Failure:
    """Return `row` as a `SourcedAnswer`, or a `Failure` if it is invalid."""
    if isinstance(row, Failure):
        return row
    answer, sources, question, id, lang = (
        _first(row, keys) for keys in (ANSWER_KEYS, SOURCES_KEYS, QUESTION_KEYS, ["id"], ["lang"])
    )
    if answer is None and sources is None and not isinstance(row, Mapping):
        return Failure(None, f'The row is of type {type(row).__name__}. Give {{"answer": …, "sources": […]}}.')
    if isinstance(answer, int | float) and not isinstance(answer, bool):
        answer = str(answer)
    try:
        checked = SourcedAnswer("" if answer is None else answer, _sources(sources), question or "", id, lang or None)
        limits.check_answer(checked.answer, [(str(name), text) for name, text in checked.sources], checked.question)
        if checked.lang:
            limits.check_language(checked.lang)
    except InputError as error:
        return Failure(id, str(error))
    return checked


def _sources(given: object) -> list[SourceText]:
    """Return the sources in a list of strings, mappings or documents, or in just one of them."""
    if given is None:
        return []
    is_one = isinstance(given, str | bytes | Mapping) or _first(_unwrapped(given), _TEXT_KEYS) is not None
    listed = given if isinstance(given, Iterable) and not is_one else [given]
    return [_source(source, number) for number, source in enumerate(listed, 1)]


def _source(source: object, number: int) -> SourceText:
    if isinstance(source, SourceText):
        return source
    source = _unwrapped(source)
    text, id = (source, None) if isinstance(source, str) else (_first(source, _TEXT_KEYS), _first(source, _ID_KEYS))
    if not isinstance(text, str):
        raise InputError(f'Source {number} has no text. Give a string, or {{"id": …, "text": …}}.')
    return SourceText(number if id is None or id == "" else id if type(id) is int else str(id), text)


def _unwrapped(source: object) -> object:
    """Return the document in a retriever's hit: LlamaIndex's `NodeWithScore`, or LangChain's (document, score)."""
    if isinstance(source, tuple) and len(source) == 2 and isinstance(source[1], Real):
        return source[0]
    return _first(source, ["node"]) or source


def _first(item: object, names: Iterable[str]) -> Any:
    """Return the first of these keys or attributes that `item` has a value for. In pandas, NaN stands for none."""
    values = (item.get(name) if isinstance(item, Mapping) else getattr(item, name, None) for name in names)
    return next(
        (value for value in values if not (value is None or (isinstance(value, float) and math.isnan(value)))), None
    )
