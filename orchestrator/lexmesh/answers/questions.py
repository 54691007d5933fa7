"""Questions with their candidates, as callers and files give them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lexmesh.results import Failure, Id
from lexmesh_core import limits
from lexmesh_core.errors import InputError
from lexmesh_core.limits import check_language

SHAPE = '{"question": …, "candidates": [{"answer": …, "text": …}]}'

# The last of each are the marks of the Answer Validation Exercise.
_GOLD = {
    **dict.fromkeys(("true", "yes", "1", "selected", "validated"), True),
    **dict.fromkeys(("false", "no", "0", "rejected"), False),
    **dict.fromkeys(("none", "", "unknown"), None),
}


class Candidate(NamedTuple):
    id: Id
    answer: str
    text: str
    correct: bool | None  # For the figures alone. It is never sent to a service.

    @property
    def is_empty(self) -> bool:
        """True if the answer or the text is blank.

        QA systems hand in such candidates when they find nothing. They are rejected unjudged.
        """
        return limits.is_blank(self.answer) or limits.is_blank(self.text)


class Question(NamedTuple):
    id: Id
    question: str
    candidates: list[Candidate]
    lang: str | None

    @property
    def size(self) -> int:
        """The number of characters in the question and its candidates."""
        return len(self.question) + sum(len(candidate.answer) + len(candidate.text) for candidate in self.candidates)


def checked_question(row: object, number: int) -> Question | Failure:
    """Return `row` as a `Question`, or a `Failure` if it is invalid.

    A question or a candidate with no id gets its number, from 1.
    """
    if isinstance(row, Failure):
        return row
    id: Id = number
    try:
        if not isinstance(row, Mapping):
            raise InputError(f"It is not an object. Write {SHAPE}.")
        id = _id(row, number)
        if "question" not in row or not isinstance(raw_candidates := row.get("candidates"), list | tuple):
            raise InputError(f"It lacks a question or a list of candidates. Write {SHAPE}.")
        limits.check_string(row["question"], "question", limits.QUESTION_CHARACTERS)
        limits.check_count(len(raw_candidates), "candidates", limits.PAIRS_PER_CALL)
        if lang := row.get("lang"):
            check_language(lang := lang.lower() if isinstance(lang, str) and lang.isupper() else lang)  # AVE has "EN".
        candidates = [_candidate(raw, at) for at, raw in enumerate(raw_candidates, 1)]
        if len({candidate.id for candidate in candidates}) < len(candidates):
            raise InputError("Two of its candidates have the same id. Give each its own.")
        question = Question(id, row["question"], candidates, lang or None)
        limits.check_count(question.size, "characters", limits.QUESTION_WITH_TEXTS_CHARACTERS)
    except InputError as error:
        return Failure(id, str(error))
    return question


def _id(row: Mapping[str, Any], number: int) -> Id:
    id = row.get("id")
    if not isinstance(id, str | int | None):
        raise InputError(f"An id is of type {type(id).__name__}. Give a string or a whole number.")
    return number if id is None or id == "" else id


def _candidate(row: object, number: int) -> Candidate:
    if not isinstance(row, Mapping) or not {"answer", "text"} <= row.keys():
        raise InputError(f"Candidate {number} lacks an answer or a text. Write {SHAPE}.")
    answer, text = ("" if row[key] is None else row[key] for key in ("answer", "text"))
    answer = str(answer) if type(answer) in (int, float) else answer  # A year that was written as a number.
    for value, field, max_length in (
        (answer, "answer", limits.QUESTION_CHARACTERS),
        (text, "text", limits.TEXT_CHARACTERS),
    ):
        if not (isinstance(value, str) and len(value) <= max_length and limits.is_blank(value)):
            limits.check_string(value, f"{field} of candidate {number}", max_length)
    if (gold := str(row.get("correct")).strip().lower()) not in _GOLD:
        raise InputError(f"The gold mark of candidate {number} is neither true nor false. Mend it, or leave it out.")
    return Candidate(_id(row, number), answer, text, _GOLD[gold])
