"""The expected answer type, the answer type, and the match score of the thesis's table 41."""

from collections.abc import Iterable

from lexmesh_core.contracts import BACKGROUND, SYNONYMS
from lexmesh_core.lookups import Lookups, Query
from lexmesh_dbs.normalize import fold
from lexmesh_protos.v1.parser_pb2 import QuestionGrammar
from lexmesh_services.complex.answers.mentions import Mention
from lexmesh_services.complex.answers.questions import ParsedQuestion, is_auxiliary
from lexmesh_services.nlp.intervals import TIMES
from lexmesh_services.nlp.tree import NOUNS

PERSON, ORGANISATION, JOB = "person", "organisation", "job"
PLACE, CITY, COUNTRY = "place", "city", "country"
DATE, YEAR, COUNT, MEASURE = "date", "year", "count", "measure"
DEFINITION, YES_NO, OTHER = "definition", "yes-no", "other"

NAMED = (CITY, COUNTRY, PLACE, ORGANISATION, PERSON)  # The narrower first.
NUMERIC = (YEAR, DATE, COUNT, MEASURE)
# Beyond the thesis's three: "who" is also answered by a team, a country or "students", and "where" by a university.
CLASSES = (
    {CITY, COUNTRY, PLACE, ORGANISATION},
    {YEAR, DATE},
    {COUNT, MEASURE, YEAR},
    {PERSON, ORGANISATION, JOB, COUNTRY},
)
MIN_HYPERNYM_SCORE = 0.85  # Of a link to a hypernym. Below it, the link runs through a rare sense.
YEAR_DAYS = range(360, 370)


def match_score(expected: str, actual: str) -> float:
    """Return how well an answer of the `actual` type suits the `expected` one, from 0 to 1."""
    if expected == actual != OTHER or (expected, actual) == (DEFINITION, OTHER):
        return 1
    if any({expected, actual} <= members for members in CLASSES):
        return 0.5
    return 0.25 if OTHER in (expected, actual) or expected == DEFINITION else 0


class AnswerTypes:
    """What the mesh knows of the nouns and names in some questions and their answers."""

    def __init__(
        self,
        grammar: QuestionGrammar,
        lookups: Lookups,
        questions: Iterable[ParsedQuestion],
        answers: Iterable[Mention],
    ) -> None:
        self._types = {fold(noun): kind for kind, nouns in grammar.types.items() for noun in nouns.split()}
        foci = [question.tree.words[focus] for question in questions if (focus := question.focus) is not None]
        terms = list(map(_term, answers))
        among = sorted({*self._types, *(word.key for word in foci)})
        nouns = [*((word.lemma, "NOUN") for word in foci), *(term for term in terms if term[1])]
        facts = lookups.ask(SYNONYMS, nouns, among) | lookups.ask(BACKGROUND, (t for t in terms if not t[1]), among)
        self._hypernyms = {
            query: {
                fold(fact.value)
                for fact in query_facts
                if fact.relation == "hypernym" and fact.score >= MIN_HYPERNYM_SCORE
            }
            for query, query_facts in facts.items()
        }

    def expected(self, question: ParsedQuestion) -> str:
        """Return the type of answer that `question` expects."""
        if not question.pattern:
            return YES_NO if question.end and is_auxiliary(question.tree, 0, question.grammar) else OTHER
        if question.pattern.expects or (focus := question.focus) is None:
            return question.pattern.expects or OTHER
        word = question.tree.words[focus]
        return self._types.get(word.key) or self._type_by_hypernyms((word.lemma, "NOUN"))

    def actual(self, answer: Mention, expected: str) -> str:
        """Return the answer's type. Where it can be read in two ways, as "1998" can, prefer the `expected` one."""
        tree, tokens = answer.tree, answer.tokens
        content = [token for token in tokens if not tree.words[token].stop] or tokens
        if answer.readings and (expected in NUMERIC or all(token in tree.quantity_at for token in content)):
            types = [_numeric_type(interval.dimension, interval.high - interval.low) for interval in answer.readings]
            return max(types, key=lambda kind: match_score(expected, kind))
        if any(word.pos == "NUM" for word in answer.words) and expected in NUMERIC:
            return MEASURE if expected in (COUNT, MEASURE) else OTHER
        if not tokens:
            return OTHER
        known = self._type_by_hypernyms(term := _term(answer))
        if term[1]:
            return JOB if known == PERSON else OTHER
        entity = tree.entity_at.get(tree.head_of(tokens))
        tagged = entity.kind if entity and entity.kind in NAMED else OTHER
        return max((known, tagged), key=lambda kind: (kind != OTHER, match_score(expected, kind)))

    def match(self, question: ParsedQuestion, answer: Mention) -> float:
        """Return the match score. It is also 1 for an answer of the very kind asked for: "which dog", "a beagle"."""
        expected = self.expected(question)
        if (focus := question.focus) is not None and expected not in NUMERIC:
            nouns = {word.key for word in answer.words} | self._hypernyms.get(_term(answer), set())
            if question.tree.words[focus].key in nouns:
                return 1
        return match_score(expected, self.actual(answer, expected))

    def _type_by_hypernyms(self, term: Query) -> str:
        types = {self._types.get(noun) for noun in self._hypernyms.get(term, ())}
        return next((kind for kind in NAMED if kind in types), OTHER)


def _numeric_type(dimension: str, width: float) -> str:
    if dimension in TIMES:
        return YEAR if dimension == "date" and YEAR_DAYS.start <= width < YEAR_DAYS.stop else DATE
    return COUNT if dimension in ("count", "ordinal") else MEASURE


def _term(answer: Mention) -> Query:
    """Return the query for an answer: a name whole and with no part of speech, or else the head word."""
    if not answer.tokens:
        return answer.wording, ""
    tree, head = answer.tree, answer.tree.head_of(answer.tokens)
    if entity := tree.entity_at.get(head):
        return tree.quote(entity.tokens), ""
    word = tree.words[head]
    return (word.form, "") if word.pos == "PROPN" else (word.lemma, "NOUN" if word.pos in NOUNS else word.pos)
