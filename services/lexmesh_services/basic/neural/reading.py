"""The neural service's second model, which finds the answers to questions in passages."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from lexmesh_core import limits
from lexmesh_core.deadlines import check_deadline
from lexmesh_core.errors import LexmeshError
from lexmesh_protos.v1.neural_pb2 import AnswerSpan, AnswerSpans, ReadingTask
from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.presets import Preset
from lexmesh_services.basic.neural.engine.store import from_hub

if TYPE_CHECKING:
    from lexmesh_services.basic.neural.engine.reader import ExtractiveReader

# By language. docs/answers.md has the measurements behind the choice.
READERS = {
    "en": Preset(
        "deepset/roberta-base-squad2",
        "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
        "CC-BY-4.0",
        int8=True,
        files=(layout.CONFIG, layout.VOCABULARY, layout.MERGES, layout.CHECKPOINT),
    ),
}

_loading = threading.Lock()


def read(language: str, tasks: Sequence[ReadingTask]) -> list[AnswerSpans]:
    """Return the likeliest answers for each task, or an empty list if the language has no reader.

    The reader is downloaded and loaded on first use, since most servers are never asked a question.
    """
    limits.check_count(len(tasks), "passages", limits.PAIRS_PER_CALL)
    for task in tasks:
        limits.check_string(task.question, "question", limits.QUESTION_CHARACTERS)
        limits.check_string(task.passage, "passage", limits.TEXT_CHARACTERS)
    if not tasks or not (preset := READERS.get(language.partition("-")[0])):
        return []
    with _loading:
        reader = _load(preset)
    found = (reader.spans(task.question, task.passage, check_deadline) for task in tasks)
    return [AnswerSpans(spans=[AnswerSpan(**span._asdict()) for span in spans]) for spans in found]


@cache
def _load(preset: Preset) -> "ExtractiveReader":
    from lexmesh_services.basic.neural.engine.reader import ExtractiveReader

    try:
        return ExtractiveReader(from_hub(preset.repository, preset).folder)
    except LexmeshError as error:
        message = f"Cannot use the reader {preset.repository!r}: {error} With --judge rules, `ask` needs no model."
        raise type(error)(message) from error
