"""One answer to check: its text, its sources, and the parts that it is cut into."""

import re
from collections.abc import Iterable, Mapping, Sequence

from lexmesh_core import limits
from lexmesh_protos.v1 import check_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import SourcedClaims, Statement
from lexmesh_protos.v1.parser_pb2 import Phrasebook
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.complex.calls import ServiceCalls
from lexmesh_services.complex.check.citations import Citations
from lexmesh_services.complex.check.conversation import Conversation, Turns
from lexmesh_services.complex.check.parts import REASONING, REFERENCE, AnswerPart, attach, data_parts, listed
from lexmesh_services.complex.check.sources import SourceNames, labels
from lexmesh_services.complex.check.statements import answer_parts
from lexmesh_services.nlp.document.markdown import overwritten
from lexmesh_services.nlp.language_id import Languages, identify
from lexmesh_services.nlp.reasoning import reasoning
from lexmesh_services.nlp.tree import Tree

MIN_TELLING_CHARACTERS = 16  # A shorter answer is taken to be in the language of its question.

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*+`", re.DOTALL)
# A number that answers the question, and that would be read as a part of the sentence after it. "15. Mai" has none.
_OPENING_FIGURE = re.compile(r"\s*+(?!1\.)\d++(?P<stop>\.\s)(?=.*[^\W\d_] [^\W\d_])(?!.*\n[ \t]*+\d++\.\s)", re.DOTALL)


class Answer:
    """An answer with its sources. It has `parts` once it has been `cut`."""

    def __init__(self, given: pb.SourcedAnswer, words: Phrasebook) -> None:
        """Raise `InputError` if it is blank or past a limit."""
        self.given, self.text, self.words = given, given.answer, words
        self.sources = [pb.Source(id=str(number)) for number in range(1, len(given.sources) + 1)]
        for source, own in zip(self.sources, given.sources, strict=True):
            source.MergeFrom(own)
        limits.check_answer(given.answer, [(source.id, source.text) for source in self.sources], given.question)
        self.numbers = {source.id: number for number, source in enumerate(self.sources)}
        self.parts: list[AnswerPart] = []
        self.tree: Tree | None = None
        self._turns = Turns(given, words.questions)

        # What is no prose is set apart, so that the parser gets the rest with every character in its place.
        tags = list(reasoning(given.answer))
        self.untagged = overwritten(given.answer, ((characters, "\n\n" * is_trace) for characters, is_trace in tags))
        data = list(data_parts(self.untagged))
        names = SourceNames(self.sources)
        self.citations = Citations(overwritten(self.untagged, ((each, "") for each, _ in data)), names, words.citations)
        self._prose = self.citations.masked.rstrip()
        if self._turns.question and (figure := _OPENING_FIGURE.match(self._prose)):
            self._prose = overwritten(self._prose, [(range(*figure.span("stop")), "\n\n")])
        self._apart = [
            *(AnswerPart(characters, reason=REASONING) for characters, is_trace in tags if is_trace),
            *(AnswerPart(line.characters, reason=REFERENCE) for line in self.citations.references),
            *(_unless_a_source(part, self.text, names) for _, parts in data for part in parts),
        ]

    def with_text(self, text: str) -> "Answer":
        """Return another answer to the same question, from the same sources."""
        given = self.given
        other = pb.SourcedAnswer(answer=text, sources=given.sources, question=given.question, history=given.history)
        return Answer(other, self.words)

    def job(self, statements: Iterable[Statement]) -> SourcedClaims:
        """Return `statements` with the sources that they are to be judged against."""
        return SourcedClaims(
            sources=[source.text for source in self.sources],
            labels=[label for number, source in enumerate(self.sources) for label in labels(source, number)],
            statements=statements,
            has_more=self.given.growth.is_open,
        )

    def _cut(self, trees: Mapping[str, Tree], *, with_citations: bool) -> None:
        self.tree = tree = trees.get(self._prose)
        sources = [text for source in self.sources for text in (source.title, source.text)]
        stated = answer_parts(tree, Conversation(self._turns, trees, self.words.questions), sources) if tree else []
        self.parts = listed(self.text, [*self._apart, *stated])
        if tree and with_citations:
            attach(self.text, self.parts, self.citations.find(tree))


def _unless_a_source(part: AnswerPart, answer: str, names: SourceNames) -> AnswerPart:
    """Return the claim that a value of JSON or CSV is, unless it only names a source. A number may be an amount."""
    value = answer[part.value.start : part.value.stop]
    return AnswerPart(part.characters, reason=REFERENCE) if value in names.ids and not value.isdecimal() else part


def answer_languages(given: pb.SourcedAnswer, options: Options) -> Languages | str:
    """Return the languages of an answer's own words and of its sources, or why they cannot be read as named."""
    answer = given.answer[: limits.ANSWER_CHARACTERS]
    prose = " ".join(_CODE.sub(" ", overwritten(answer, ((each, "") for each, _ in reasoning(answer)))).split())
    words = prose if len(prose) >= MIN_TELLING_CHARACTERS else f"{given.question} {prose}"
    return identify(options, words, [source.text for source in given.sources], ("row", "source text", "answer"))


def cut(calls: ServiceCalls, answers: Sequence[Answer], *, with_citations: bool = True) -> None:
    """Give each of `answers` its parts."""
    texts = (text for answer in answers for text in (answer._prose, *answer._turns.texts))
    trees = calls.parse(text for text in texts if not limits.is_blank(text))
    for answer in answers:
        answer._cut(trees, with_citations=with_citations)
