"""The size limits of a call, the checks that enforce them, and batching for larger jobs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from lexmesh_core.errors import InputError
from lexmesh_protos.v1.check_pb2 import SourcedAnswer
from lexmesh_protos.v1.entailment_pb2 import SourcedClaims
from lexmesh_protos.v1.node_pb2 import Limits
from lexmesh_protos.v1.transformation_pb2 import Pair

T = TypeVar("T")

TEXT_CHARACTERS = 200_000
HYPOTHESIS_CHARACTERS = 10_000
TERM_CHARACTERS = 1_000
QUESTION_CHARACTERS = 1_000  # Also of an answer, and of the template of a relation.
QUESTION_WITH_TEXTS_CHARACTERS = 2_000_000  # One question goes in one message.
ANSWER_CHARACTERS = 50_000  # Of an answer to check, and of its question.
SOURCES_PER_ANSWER = 1_000
SOURCES_CHARACTERS = 2_000_000  # Of one answer's sources together, and of all those in one call.
SOURCE_ID_CHARACTERS = 300
RECORDS_PER_SOURCE = 20_000  # Rows of tables, and objects and arrays of JSON.
JSON_DEPTH = 50
SPELT_OUT_CHARACTERS = 20_000_000  # Of a source in which every cell is written with its header.
PAIRS_PER_CALL = 1_000
STATES_PER_CALL = 250  # Pairs whose hidden states are asked for. Those of a large model take 18 kB.
TERMS_PER_CALL = 10_000
WORDS_PER_SCAN = 250_000  # Of running text in which a lookup service finds terms.
MESSAGE_BYTES = 16 * 2**20
# A token takes up to 60 bytes with its edges, and in Chinese may be one character.
TREE_CHARACTERS_PER_CALL = 250_000

_SURROGATE = re.compile("[\ud800-\udfff]")

LIMITS = Limits(
    text_characters=TEXT_CHARACTERS,
    hypothesis_characters=HYPOTHESIS_CHARACTERS,
    pairs_per_call=PAIRS_PER_CALL,
    terms_per_call=TERMS_PER_CALL,
    message_bytes=MESSAGE_BYTES,
    tree_characters_per_call=TREE_CHARACTERS_PER_CALL,
)


def is_blank(value: str) -> bool:
    """Return True if `value` has no visible character."""
    return not value[:1].isalnum() and not any(c.isprintable() and not c.isspace() for c in value)


def is_unicode(value: str) -> bool:
    """Return True if `value` has no surrogate, and so can be encoded as UTF-8."""
    return value.isascii() or not _SURROGATE.search(value)


def is_term(value: str) -> bool:
    """Return True if a lookup service would accept the length of `value`, and it is not blank."""
    return len(value) <= TERM_CHARACTERS and not is_blank(value)


def check_string(value: object, what: str, max_characters: int) -> None:
    """Raise `InputError` unless `value` is valid, non-blank text within the limit. `what` names it in the message."""
    if not isinstance(value, str):
        raise InputError(f"The {what} is of type {type(value).__name__}. Give a string.")
    if len(value) > max_characters:
        raise InputError(
            f"The {what} has {len(value):,} characters, and the limit is {max_characters:,}. Shorten it or split it."
        )
    if is_blank(value):
        raise InputError(f"The {what} is blank. Give at least one word.")
    if not is_unicode(value):
        raise InputError(f"The {what} holds bytes that are not valid Unicode. Save or pass it as UTF-8.")


def check_language(language: object, place: str = "to --lang, or as a row's lang") -> None:
    """Raise `InputError` unless `language` has the form of a code, such as "zh-Hant". `place` is where to give it."""
    if not isinstance(language, str) or not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})?", language):
        raise InputError(f"{language!r} is not a language code. Give one such as en {place}.")


def check_count(count: int, what: str, max_count: int) -> None:
    """Raise `InputError` if `count` is over the limit. `what` names the things counted, in the plural."""
    if count > max_count:
        raise InputError(f"One call holds {count:,} {what}, and the limit is {max_count:,}. Send smaller batches.")


def check_pair(text: str, hypothesis: str) -> None:
    """Raise `InputError` if the text or the hypothesis is blank, malformed or too long."""
    check_string(text, "text", TEXT_CHARACTERS)
    check_string(hypothesis, "hypothesis", HYPOTHESIS_CHARACTERS)


def check_pairs(pairs: Sequence[Pair]) -> None:
    """Raise `InputError` if there are too many pairs for one call, or if any is invalid."""
    check_count(len(pairs), "pairs", PAIRS_PER_CALL)
    for number, pair in enumerate(pairs, 1):
        try:
            check_pair(pair.text, pair.hypothesis)
        except InputError as error:
            raise InputError(f"Pair {number}: {error}" if len(pairs) > 1 else str(error)) from None


def check_question(question: str, candidates: Sequence[tuple[str, str]]) -> None:
    """Raise `InputError` if the question or any (answer, text) candidate is invalid, or there are too many."""
    check_string(question, "question", QUESTION_CHARACTERS)
    check_count(len(candidates), "candidates", PAIRS_PER_CALL)
    for number, (answer, text) in enumerate(candidates, 1):
        check_string(answer, f"answer of candidate {number}", QUESTION_CHARACTERS)
        check_string(text, f"text of candidate {number}", TEXT_CHARACTERS)


def check_answer(answer: str, sources: Sequence[tuple[str, str]], question: str) -> None:
    """Raise `InputError` unless an answer, its (id, text) sources and its question, if any, can be checked."""
    check_string(answer, "answer", ANSWER_CHARACTERS)
    if not isinstance(question, str) or not is_blank(question):
        check_string(question, "question", ANSWER_CHARACTERS)
    size = sum(len(text) for _, text in sources)
    if len(sources) > SOURCES_PER_ANSWER or size > SOURCES_CHARACTERS:
        raise InputError(
            f"The answer has {len(sources):,} sources of {size:,} characters in all, and the limits are "
            f"{SOURCES_PER_ANSWER:,} and {SOURCES_CHARACTERS:,}. Give only those that it was made from."
        )
    if all(is_blank(text) for _, text in sources):
        raise InputError("The answer has no source with any text. Give at least one to check it against.")
    for number, (id, text) in enumerate(sources, 1):
        check_string(id, f"id of source {number}", SOURCE_ID_CHARACTERS)
        if not is_blank(text):
            check_string(text, f"text of source {number}", SOURCES_CHARACTERS)
    id, count = Counter(id for id, _ in sources).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} sources have the id {id!r}. Give each its own, so that a citation names one.")


def check_spelt_out(characters: int) -> None:
    """Raise if a source has grown too long from having its headers repeated in every row."""
    if characters > SPELT_OUT_CHARACTERS:
        raise InputError(
            f"With each cell under its header it has over {SPELT_OUT_CHARACTERS:,} characters. "
            "Shorten the headers, or give fewer rows."
        )


def check_records(count: int = 0, *, depth: int = 0) -> None:
    """Raise `InputError` if one source has too many records, or JSON that is nested too deeply."""
    if count > RECORDS_PER_SOURCE:
        raise InputError(f"It has more than {RECORDS_PER_SOURCE:,} records. Give only those that matter.")
    if depth > JSON_DEPTH:
        raise InputError(f"Its JSON is nested more than {JSON_DEPTH} levels deep. Give only the part that matters.")


def check_answers(answers: Sequence[SourcedAnswer]) -> None:
    """Raise `InputError` if there are too many answers or sources for one call."""
    check_count(len(answers), "answers", PAIRS_PER_CALL)
    if len(answers) > 1:
        size = sum(len(source.text) for answer in answers for source in answer.sources)
        check_count(size, "characters of sources", SOURCES_CHARACTERS)


def check_sourced(jobs: Sequence[SourcedClaims]) -> None:
    """Raise `InputError` if there are too many statements or sources for one call, or if a statement is invalid."""
    check_count(sum(len(job.statements) for job in jobs), "statements", PAIRS_PER_CALL)
    check_count(sum(len(text) for job in jobs for text in job.sources), "characters of sources", SOURCES_CHARACTERS)
    for job in jobs:
        for statement in job.statements:
            check_string(f"{statement.context} {statement.text}".strip(), "claim", HYPOTHESIS_CHARACTERS)
            if not all(0 <= source < len(job.sources) for source in statement.sources):
                raise InputError("A statement names a source that was not sent. Give indices into `sources`.")


def check_texts(texts: Sequence[str]) -> None:
    """Raise `InputError` unless `texts` are valid and fit in a call that replies with a tree for each."""
    check_count(len(texts), "texts", PAIRS_PER_CALL)
    for text in texts:
        check_string(text, "text", TEXT_CHARACTERS)
    check_count(sum(map(len, texts)), "characters", TREE_CHARACTERS_PER_CALL)


def batches(items: Iterable[T], size: Callable[[T], int], max_size: int, max_items: int) -> Iterator[list[T]]:
    """Yield consecutive batches of `items` within both limits. An item larger than `max_size` goes alone."""
    batch: list[T] = []
    total = 0
    for item in items:
        if batch and (len(batch) == max_items or total + size(item) > max_size):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    if batch:
        yield batch


def pair_batches(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    """Split `pairs` into batches whose trees fit in one call."""
    return batches(pairs, lambda pair: len(pair.text) + len(pair.hypothesis), TREE_CHARACTERS_PER_CALL, PAIRS_PER_CALL)


def check_probability(value: object, name: str) -> None:
    """Raise `InputError` unless `value` is a number from 0 to 1."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(f"{name} is a probability, and {value!r:.20} is none. Give a number from 0 to 1, such as 0.8.")
