"""Files of questions and of results: our JSON Lines, and the formats of the CLEF Answer Validation Exercise."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from lexmesh.answers.metrics import MetricsAccumulator, ValidationMetrics
from lexmesh.answers.questions import SHAPE, Question, checked_question
from lexmesh.answers.results import Validation
from lexmesh.io.datasets import HEAD_CHARACTERS
from lexmesh.io.formats import ERROR, JSON_LINES, Chunk
from lexmesh.io.json_files import json_lines, parsed_json
from lexmesh.io.outputs import check_output, open_output
from lexmesh.io.rte_xml import xml_elements
from lexmesh.results import Failure, Result
from lexmesh_core.errors import InputError
from lexmesh_core.progress import say, track
from lexmesh_dbs.tables import Input, Source, opened

AVE = "ave"

Validate = Callable[[Iterable[Question | Failure]], Iterator[tuple[Question | Failure, Validation | Failure]]]


@dataclass(frozen=True)
class ValidationSummary(Result):
    """The counts for a validated file. `figures` is None if it has no gold marks."""

    questions: int
    selected: int
    errors: int
    figures: ValidationMetrics | None


def validate_file(
    validate: Validate, source: Source, output: Source, format: str, encoding: str, *, overwrite: bool
) -> ValidationSummary:
    """Validate the questions in `source`, write the results to `output`, and return the counts and scores."""
    format = _format_of(output, format)
    check_output(source, output, overwrite=overwrite)
    accumulator, counts = MetricsAccumulator(), Counter[str]()
    with opened(source, encoding) as file:
        total = sum(
            1 for _ in read_questions(file, encoding)
        )  # A file that is broken halfway is refused before any work.
        if not total:
            raise InputError(f"{file.name} holds no questions. Give lines of {SHAPE}, or AVE XML with <q> elements.")
        with open_output(output, None, overwrite=overwrite) as out:
            for question, result in track(
                validate(read_questions(file, encoding)), "Validating", unit="questions", total=total
            ):
                if isinstance(question, Question) and isinstance(result, Validation):
                    accumulator.add(question, result)
                    counts.update(selected=result.selected is not None)
                else:
                    counts[ERROR] += 1
                kind = "validated" if isinstance(result, Validation) else ERROR
                line = _ave_lines(question, result) if format == AVE else json.dumps(result.to_json()) + "\n"
                out.write(Chunk(line.encode(errors="backslashreplace"), Counter([kind])))
    return ValidationSummary(total, int(counts["selected"]), counts[ERROR], accumulator.figures())


def read_questions(file: Input, encoding: str) -> Iterator[Question | Failure]:
    """Yield each question of `file`. The content tells the format: AVE XML, a JSON list or object, or JSON Lines."""
    is_xml = file.rewound().read(HEAD_CHARACTERS).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")
    rows = (
        (("", _ave_question(q)) for q in xml_elements(file, "q", "AVE XML", encoding)) if is_xml else _json_rows(file)
    )
    for number, (place, row) in enumerate(rows, 1):
        question = (
            Failure(number, f"It is not JSON ({row}).") if isinstance(row, Exception) else checked_question(row, number)
        )
        yield (
            Failure(question.id, f"{place}: {question.error}") if place and isinstance(question, Failure) else question
        )


def _json_rows(file: Input) -> Iterator[tuple[str, Any]]:
    _, first = next(json_lines(file), ("", {}))
    if not isinstance(first, dict):  # A list, or one object over many lines.
        with file.text() as text:
            document = parsed_json(text.read())
        if isinstance(document, list | dict):
            return (("", row) for row in (document if isinstance(document, list) else [document]))
        if not any(isinstance(row, dict) and "question" in row for _, row in json_lines(file)):
            raise InputError(f"{file.name} is neither JSON nor AVE XML ({document!s:.100}). Give lines of {SHAPE}.")
    return json_lines(file)


def _ave_question(q: Element) -> dict[str, Any]:
    def text(parent: Element, tag: str) -> str:
        return " ".join("".join(child.itertext()).strip() for child in parent.iterfind(f"{{*}}{tag}"))

    candidates = [
        {"id": a.get("id"), "answer": text(a, "a_str"), "text": text(a, "t_str"), "correct": a.get("value")}
        for a in q.iterfind("{*}a")
    ]
    return {"id": q.get("id"), "lang": q.get("lang"), "question": text(q, "q_str"), "candidates": candidates}


def _ave_lines(question: Question | Failure, result: Validation | Failure) -> str:
    """Return one line of AVE's run format for each candidate.

    The format has no room for an error, which therefore goes to stderr.
    """
    if isinstance(result, Failure):
        say(f"Question {result.id!r} is left out: {result.error}")
        return ""
    rows = (
        (question.id, candidate.id, candidate.status, f"{candidate.confidence:.4f}") for candidate in result.candidates
    )
    return "".join(" ".join(map(_as_token, row)) + "\n" for row in rows)


def _as_token(value: object) -> str:
    return "".join(c if c.isprintable() and not c.isspace() else "_" for c in str(value))


def _format_of(output: Source, chosen: str) -> str:
    suffix = Path(output).suffix.lower()
    if chosen not in ("", JSON_LINES, AVE):
        raise InputError(f"--format takes {JSON_LINES} or {AVE}, not {chosen!r}.")
    if not chosen and suffix in (".csv", ".tsv", ".xlsx", ".xml", ".gz"):
        raise InputError(
            f"Results are JSON Lines or AVE's lines, not {suffix}. End the output's name in .jsonl or .ave."
        )
    return chosen or (AVE if suffix in (".ave", ".txt") else JSON_LINES)
