"""Making one statement of a question and an answer."""

import re
from typing import NamedTuple

from lexmesh_protos.v1.parser_pb2 import QuestionGrammar
from lexmesh_services.complex.answers.answer_types import YES_NO
from lexmesh_services.complex.answers.inversion import InvertedClause, subject_first
from lexmesh_services.complex.answers.mentions import Mention
from lexmesh_services.complex.answers.questions import VERBS, ParsedQuestion, plain
from lexmesh_services.nlp.intervals import TIMES
from lexmesh_services.nlp.templates import fill

_NOT_FINITE = ("advcl", "acl", "xcomp", "csubj", "obl", "nmod")
_MARKERS = ("ADP", "SCONJ", "PART", "ADV")  # An answer that starts with one needs no word to bring it in.


class AnswerHypothesis(NamedTuple):
    """The statement that a question and an answer make together."""

    wording: str
    is_polar: bool = False  # True for the answers yes and no.
    denies: str = ""  # For the answer no: the statement that the text must contradict.


def hypothesis(question: ParsedQuestion, answer: Mention) -> AnswerHypothesis:
    """Return the statement that must follow from the text if `answer` is right."""
    grammar = question.grammar
    says_yes, says_no = (bool(rule and re.match(rule, plain(answer.wording))) for rule in (grammar.yes, grammar.no))
    if (says_yes or says_no) and (statement := _proposition(question)):
        if says_yes:
            return AnswerHypothesis(_sentence(statement, grammar), is_polar=True)
        denial = _inverted_proposition(question, negate=True)
        denial = denial or fill(grammar.denial, statement=_mid_sentence(question, statement))
        return AnswerHypothesis(_sentence(denial, grammar), is_polar=True, denies=_sentence(statement, grammar))
    statement = _statement(question, answer)
    if not statement:
        statement = fill(grammar.fallback or "{question}: {answer}", question=question.wording, answer=answer.wording)
    return AnswerHypothesis(_sentence(statement, grammar))


def _sentence(statement: str, grammar: QuestionGrammar) -> str:
    statement = " ".join(statement.split()).replace(" ,", ",").removesuffix(grammar.full_stop)
    first = statement.partition(" ")[0]
    return (statement[0].upper() + statement[1:] if first.islower() else statement) + grammar.full_stop


def _mid_sentence(question: ParsedQuestion, start: str) -> str:
    """Return `start`, the first words of the question, as they are written in the middle of a sentence."""
    first = next((word for word in question.tree.words if word.pos != "PUNCT"), None)  # After any "¿".
    return start if first and first.keeps_its_capital else start[:1].lower() + start[1:]


def _proposition(question: ParsedQuestion) -> str:
    """Return the statement that a yes-no question asks about, or an empty string for any other question."""
    if not question.pattern or not question.match:
        return _inverted_proposition(question) or question.wording
    if question.pattern.expects != YES_NO:
        return ""
    start, end = question.match.span()
    return question.wording[:start] + fill(question.pattern.fill, **_groups(question)) + question.wording[end:]


def _inverted_proposition(question: ParsedQuestion, *, negate: bool = False) -> str:
    words = question.tree.words
    for start in (i for i in range(question.end) if not question.pattern and (i == 0 or words[i - 1].form == ",")):
        inverted = InvertedClause.at(question, start, is_adverbial=True)
        if inverted and (clause := inverted.clause(negate=negate)):
            return f"{question.quote(0, start)} {clause.before}{clause.after}"
    return ""


def _groups(question: ParsedQuestion) -> dict[str, str]:
    match = question.match
    return {name: question.wording[slice(*match.span(name))] for name in match.groupdict()} if match else {}


def _statement(question: ParsedQuestion, answer: Mention) -> str:
    """Return the question as a statement with `answer` in its gap.

    The result is empty if the question fits no pattern, or the answer cannot stand in its gap.
    """
    pattern, match, words = question.pattern, question.match, question.tree.words
    if not pattern or not match or pattern.expects == YES_NO:
        return ""
    if pattern.statement:
        return question.wording[: match.start()] + fill(pattern.statement, answer=answer.wording, **_groups(question))
    start, following = question.question_word.start, question.noun.stop
    if question.grammar.unspaced:
        return _in_place(question, question.wording[: match.start()], _phrase(question, answer))
    if _shape(answer) == "verb" and "verb" not in pattern.links:
        return ""
    if following < question.end and words[following].pos == "CCONJ":  # "How and when…?"
        return ""

    while start and (words[start - 1].pos == "ADP" or (words[start - 1].relation == "case" and start == 1)):
        start -= 1
    preposition = question.quote(start, question.question_word.start)
    is_adverbial = bool(pattern.links or preposition)
    inverted = InvertedClause.at(question, following, is_adverbial=is_adverbial)
    clause = inverted.clause() if inverted else subject_first(question, is_adverbial=is_adverbial)
    if clause:
        link = "" if clause.is_stranded and not preposition else _linking_word(question, answer, preposition.lower())
        return f"{question.quote(0, start)} {clause.before} {link} {_phrase(question, answer)}{clause.after}"
    if pattern.links and not start and question.grammar.inversion.auxiliaries:
        return ""  # It must be inverted, in a way that the parse does not show.
    phrase = f"{_linking_word(question, answer, preposition)} {_phrase(question, answer)}".lstrip()
    return _in_place(question, question.wording[: words[start].start if preposition else match.start()], phrase)


def _in_place(question: ParsedQuestion, before: str, phrase: str) -> str:
    assert question.match
    after = question.wording[
        question.tree.words[question.noun.stop - 1].end if question.noun else question.match.end() :
    ]
    if question.grammar.unspaced:  # The noun stays, and the answer may end in it: 哪个郡, 杜瓦尔郡.
        after = after[max(size for size in range(len(after) + 1) if phrase.endswith(after[:size])) :]
    return before + phrase + after


def _phrase(question: ParsedQuestion, answer: Mention) -> str:
    """Return the answer with the question's noun, unless it has that already: "66" reads like "66 passengers"."""
    assert question.pattern
    words, noun = question.tree.words, question.noun
    answer_keys = {word.key for word in answer.words}
    repeated = [i for i in noun if words[i].key in answer_keys and not words[i].stop]
    rest = question.quote(repeated[-1] + 1 if repeated else noun.start, noun.stop)
    template = question.pattern.fill or "{answer}"
    if "{noun}" in template and (repeated or (answer.words and answer.words[-1].relation == "case")):
        template = "{answer} {noun}"
    article = "" if question.pattern.fill or question.grammar.unspaced else answer.article
    return fill(template, answer=f"{article} {answer.wording}".lstrip(), noun=rest, **_groups(question)).strip()


def _linking_word(question: ParsedQuestion, answer: Mention, preposition: str) -> str:
    """Return the word that introduces the answer, or an empty string if the answer has its own."""
    assert question.pattern
    if answer.words and answer.words[0].pos in (_MARKERS[:2] if preposition else _MARKERS) and not answer.is_bounded:
        return ""
    links = question.pattern.links
    if not preposition and answer.preposition in question.pattern.kept_links.split():
        return answer.preposition
    return preposition or links.get(_shape(answer), links.get("phrase", ""))


def _shape(answer: Mention) -> str:
    """Classify the answer as "verb", "clause", "clock", "day" or "phrase", to choose its linking word."""
    words = answer.words
    if (
        words
        and words[0].pos in VERBS
        and not answer.wording.istitle()
        and words[0].relation not in ("amod", "compound")
    ):
        is_gerund = not words[0].participle and words[0].form != words[0].lemma and words[0].relation in _NOT_FINITE
        return "phrase" if is_gerund else "verb"
    if any(word.relation.startswith("nsubj") and word.head in answer.tokens for word in words):
        return "clause"
    for reading in answer.readings[:1]:
        if reading.dimension in TIMES and reading.high - reading.low < 2:
            return "clock" if reading.dimension == "clock" else "day"
    return "phrase"
