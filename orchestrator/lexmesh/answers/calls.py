"""The calls to the answers service behind `Client.validate`, `index`, `ask` and `relations`."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from lexmesh.answers.index import CHANGED_TEXT, DocumentIndex, default_path, open_index
from lexmesh.answers.passages import IndexedPassage
from lexmesh.answers.questions import Candidate, Question
from lexmesh.answers.results import Answer, Assessment, Instance, Status, Validation
from lexmesh.answers.units import with_unit
from lexmesh.io.documents.places import PAGE_BREAK
from lexmesh.io.documents.transcript import missing_from
from lexmesh.results import DIGITS, Failure
from lexmesh_core import limits
from lexmesh_core.contracts import ANSWERS, LEMMATIZER, TEXT_TRANSFORMATION, Caller
from lexmesh_core.distribution import IS_CLIENT_ONLY
from lexmesh_core.errors import InputError
from lexmesh_core.languages import with_languages
from lexmesh_core.lookups import Lookups
from lexmesh_core.progress import say
from lexmesh_dbs.tables import Source
from lexmesh_protos.v1 import answers_pb2 as pb
from lexmesh_protos.v1.parser_pb2 import Tree
from lexmesh_protos.v1.transformation_pb2 import Options, TextRequest
from lexmesh_services.nlp.language_id import languages_of

BATCH_CANDIDATES = 100  # Few enough for the slowest judge to answer well within a deadline.
BATCH_CHARACTERS = 1_000_000
PASSAGES_PER_QUESTION = 5


class AnswersClient:
    """Validates answers, answers questions and finds relations through `mesh`."""

    def __init__(self, mesh: Caller, options: Options, judge: str) -> None:
        self._mesh, self._options, self._judge = mesh, options, judge

    def validate(self, rows: Iterable[Question | Failure]) -> Iterator[tuple[Question | Failure, Validation | Failure]]:
        """Yield each row with its result, in order."""
        for batch in limits.batches(rows, _batch_weight, BATCH_CHARACTERS, BATCH_CANDIDATES):
            for language, run in itertools.groupby(batch, self._language):
                same_language = list(run)
                results = iter(self._validate([row for row in same_language if isinstance(row, Question)], language))
                yield from ((row, next(results) if isinstance(row, Question) else row) for row in same_language)

    def index(self, path: Source | None, *, create: bool = False) -> AbstractContextManager[DocumentIndex]:
        """Open the index at `path`, or else the language's default index."""
        language = self._options.language
        return open_index(Path(path) if path else default_path(language), language, self._lemmas, create=create)

    def ask(self, question: str, index: Source | None) -> Answer | None:
        """Retrieve passages for `question` from the index, and return the selected answer, if any."""
        limits.check_string(question, "question", limits.QUESTION_CHARACTERS)
        asked = self._speaking(question)
        has_own_index = not index and default_path(asked._options.language).exists()
        with (asked if has_own_index else self).index(index) as opened:
            analysis = asked._ask(pb.Question(question=question), with_keywords=True)
            passages = opened.search(
                (word for keyword in analysis.keywords for word in (*keyword.forms, *keyword.synonyms)),
                PASSAGES_PER_QUESTION,
            )
            found = asked._ask(pb.Question(question=question, passages=[passage.titled for passage in passages]))
            if (best := next((one for one in found.candidates if one.status == pb.SELECTED), None)) is None:
                return None
            passage = passages[best.passage]
            degraded = missing_from(passage.source, opened.unread(passage.source))
            degraded += (entry for path in opened.left_out for entry in missing_from(path, [CHANGED_TEXT]))
        text = with_unit(best.answer, best.mention.start, passage, asked._trees)
        return replace(_answer(best, passage), answer=text, degraded=degraded)

    def relations(self, text: str, template: str) -> list[Instance]:
        """Return the pairs of entities in `text` for which `template` holds."""
        limits.check_string(text, "text", limits.TEXT_CHARACTERS)
        limits.check_string(template, "template", limits.QUESTION_CHARACTERS)
        request = pb.AnswerRequest(relations=[pb.Relation(text=text, template=template)])
        response = self._call(request, self._detected(text))
        _report_degraded(response.degraded)
        return list(map(Instance.read, response.relations[0].instances))

    def _language(self, row: Question | Failure) -> str | None:
        """Return the language that a question names or, if none is named at all, that it is found to be in."""
        if isinstance(row, Failure):
            return None
        return row.lang or self._detected(row.question, *(each.text for each in row.candidates[:1]))

    def _detected(self, text: str, *others: str) -> str:
        """Return the language of `text`, with `others` as clues, unless the settings name one."""
        presumed, is_detected = self._options.language, self._options.detect_language and not IS_CLIENT_ONLY
        return languages_of(text, others or [text], presumed).hypothesis if is_detected else presumed

    def _speaking(self, question: str) -> "AnswersClient":
        return AnswersClient(self._mesh, with_languages(self._options, self._detected(question)), self._judge)

    def _ask(self, question: pb.Question, *, with_keywords: bool = False) -> pb.Validation:
        response = self._call(pb.AnswerRequest(questions=[question], with_keywords=with_keywords))
        if response.validations[0].error:
            raise InputError(response.validations[0].error)
        _report_degraded(() if with_keywords else response.degraded)
        return response.validations[0]

    def _validate(self, questions: Sequence[Question], language: str | None) -> list[Validation | Failure]:
        if not questions:
            return []
        request = pb.AnswerRequest()
        for question in questions:
            candidates = [
                pb.Candidate(answer=candidate.answer, text=candidate.text)
                for candidate in question.candidates
                if not candidate.is_empty
            ]
            request.questions.add(question=question.question, candidates=candidates)
        try:
            response = self._call(request, language, is_named=any(question.lang for question in questions))
        except InputError as error:
            if language in (None, self._options.language):
                raise
            return [Failure(question.id, str(error)) for question in questions]  # Only these ask for that language.
        return [_validation(*both, response.degraded) for both in zip(questions, response.validations, strict=True)]

    def _call(
        self, request: pb.AnswerRequest, language: str | None = None, *, is_named: bool = False
    ) -> pb.AnswerResponse:
        request.judge = self._judge
        request.options.CopyFrom(self._options)
        request.options.language = language or self._options.language
        request.options.detect_language &= not is_named
        return self._mesh.call(ANSWERS, request)

    def _trees(self, texts: Sequence[str]) -> Sequence[Tree]:
        return self._mesh.call(TEXT_TRANSFORMATION, TextRequest(options=self._options, texts=texts)).trees

    def _lemmas(self, words: Collection[str]) -> dict[str, str]:
        # Never degraded: an index and its queries must agree on every word's lemma.
        lookups = Lookups(self._mesh, Options(language=self._options.language))
        facts_by_term = lookups.ask(LEMMATIZER, ((word, "") for word in words))
        return {word: facts[0].value for (word, _), facts in facts_by_term.items()}


def _batch_weight(row: Question | Failure) -> int:
    """Return a row's weight in characters. Each candidate counts for at least its share of a batch."""
    return max(row.size, len(row.candidates) * BATCH_CHARACTERS // BATCH_CANDIDATES) if isinstance(row, Question) else 0


def _validation(question: Question, message: pb.Validation, degraded: Sequence[str]) -> Validation | Failure:
    if message.error:
        return Failure(question.id, message.error)
    judged = iter(message.candidates)

    def assessment(candidate: Candidate) -> Assessment:
        result = pb.Assessment(status=pb.REJECTED) if candidate.is_empty else next(judged)
        return Assessment.read(result, candidate.id, candidate.answer)

    candidates = list(map(assessment, question.candidates))
    selected = next((candidate.id for candidate in candidates if candidate.status == Status.SELECTED), None)
    return Validation(question.id, selected, message.expected_type, candidates, list(degraded))


def _answer(assessment: pb.Assessment, passage: IndexedPassage) -> Answer:
    mention = assessment.mention
    overlapping = (span.text for span in assessment.evidence if span.start < mention.end and mention.start < span.end)
    sentence = " ".join(" ".join(overlapping).split())
    return Answer(
        assessment.answer,
        round(assessment.score, DIGITS),
        sentence,
        passage.source,
        passage.title,
        assessment.hypothesis,
        passage.page and passage.page + passage.titled.count(PAGE_BREAK, 0, mention.start),
    )


def _report_degraded(degraded: Sequence[str]) -> None:
    if degraded:
        say(f"Answered without {', '.join(map(repr, degraded))}, which cannot be reached")
