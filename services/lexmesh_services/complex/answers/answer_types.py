"""The expected answer type, the answer type, and the match score of the thesis's table 41."""

from collections.abc import Iterable

from lexmesh_core.contracts import BACKGROUND, SYNONYMS
from lexmesh_core.lookups import Lookups, Query
from lexmesh_dbs.normalize import fold
from lexmesh_protos.v1.parser_pb2 import QuestionGrammar
from lexmesh_services.complex.answers.mentions import Mention
from lexmesh_services.complex.answers.questions import ParsedQuestion, is_auxiliary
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
MIN_SCORE = 0.85  # Of a link to a hypernym. Below it, the link runs through a rare sense.
YEAR_DAYS = range(360, 370)

TIMES = ("date", "day-of-year", "weekday", "clock")


def match_score(expected: str, found: str) -> float:
    if expected == found != OTHER or (expected, found) == (DEFINITION, OTHER):
        return 1
    if any({expected, found} <= members for members in CLASSES):
        return 0.5
    return 0.25 if OTHER in (expected, found) or expected == DEFINITION else 0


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
        foci = [asked.tree.words[focus] for asked in questions if (focus := asked.focus) is not None]
        terms = list(map(_term, answers))
        among = sorted({*self._types, *(word.key for word in foci)})
        nouns = [*((word.lemma, "NOUN") for word in foci), *(term for term in terms if term[1])]
        facts = lookups.ask(SYNONYMS, nouns, among) | lookups.ask(BACKGROUND, (t for t in terms if not t[1]), among)
        self._above = {
            query: {fold(fact.value) for fact in own if fact.relation == "hypernym" and fact.score >= MIN_SCORE}
            for query, own in facts.items()
        }

    def expected(self, asked: ParsedQuestion) -> str:
        if not asked.pattern:
            return YES_NO if asked.end and is_auxiliary(asked.tree, 0, asked.grammar) else OTHER
        if asked.pattern.expects or (focus := asked.focus) is None:
            return asked.pattern.expects or OTHER
        word = asked.tree.words[focus]
        return self._types.get(word.key) or self._kind_of((word.lemma, "NOUN"))

    def found(self, answer: Mention, expected: str) -> str:
        """The answer's type. Where it may be read in two ways, as "1998" may, the one that is expected."""
        tree, tokens = answer.tree, answer.tokens
        content = [token for token in tokens if not tree.words[token].stop] or tokens
        if answer.readings and (expected in NUMERIC or all(token in tree.quantity_at for token in content)):
            kinds = [_numeric_type(one.dimension, one.high - one.low) for one in answer.readings]
            return max(kinds, key=lambda kind: match_score(expected, kind))
        if any(word.pos == "NUM" for word in answer.words) and expected in NUMERIC:
            return MEASURE if expected in (COUNT, MEASURE) else OTHER
        if not tokens:
            return OTHER
        known = self._kind_of(term := _term(answer))
        if term[1]:
            return JOB if known == PERSON else OTHER
        entity = tree.entity_at.get(tree.head_of(tokens))
        tagged = entity.kind if entity and entity.kind in NAMED else OTHER
        return max((known, tagged), key=lambda kind: (kind != OTHER, match_score(expected, kind)))

    def match(self, asked: ParsedQuestion, answer: Mention) -> float:
        """The match score. It is also 1 for an answer that is of the very kind asked for: "which dog", "a beagle"."""
        expected = self.expected(asked)
        if (focus := asked.focus) is not None and expected not in NUMERIC:
            kinds = {word.key for word in answer.words} | self._above.get(_term(answer), set())
            if asked.tree.words[focus].key in kinds:
                return 1
        return match_score(expected, self.found(answer, expected))

    def _kind_of(self, term: Query) -> str:
        kinds = {self._types.get(noun) for noun in self._above.get(term, ())}
        return next((kind for kind in NAMED if kind in kinds), OTHER)


def _numeric_type(dimension: str, width: float) -> str:
    if dimension in TIMES:
        return YEAR if dimension == "date" and YEAR_DAYS.start <= width < YEAR_DAYS.stop else DATE
    return COUNT if dimension in ("count", "ordinal") else MEASURE


def _term(answer: Mention) -> Query:
    """What to look up: a name whole and with no part of speech, or else the head word."""
    if not answer.tokens:
        return answer.wording, ""
    tree, head = answer.tree, answer.tree.head_of(answer.tokens)
    if entity := tree.entity_at.get(head):
        return tree.quote(entity.tokens), ""
    word = tree.words[head]
    return (word.form, "") if word.pos == "PROPN" else (word.lemma, "NOUN" if word.pos in NOUNS else word.pos)
