"""Making one statement of a question and an answer."""

import re
from typing import NamedTuple

from lexmesh_protos.v1.parser_pb2 import QuestionGrammar
from lexmesh_services.complex.answers.answer_types import TIMES, YES_NO
from lexmesh_services.complex.answers.inversion import Inverted, subject_first
from lexmesh_services.complex.answers.mentions import Mention
from lexmesh_services.complex.answers.questions import VERBS, ParsedQuestion, plain

_SLOT = re.compile(r"\{(\w+)\}")
_NOT_FINITE = ("advcl", "acl", "xcomp", "csubj", "obl", "nmod")
_MARKERS = ("ADP", "SCONJ", "PART", "ADV")  # An answer that starts with one needs no word to bring it in.


class Hypothesis(NamedTuple):
    wording: str
    is_polar: bool = False  # True for the answers yes and no.
    denies: str = ""  # For the answer no: the statement that the text must contradict.


def hypothesis(asked: ParsedQuestion, answer: Mention) -> Hypothesis:
    grammar = asked.grammar
    says_yes, says_no = (bool(rule and re.match(rule, plain(answer.wording))) for rule in (grammar.yes, grammar.no))
    if (says_yes or says_no) and (statement := _proposition(asked)):
        if says_yes:
            return Hypothesis(_sentence(statement, grammar), is_polar=True)
        denial = _inverted_proposition(asked, negate=True)
        denial = denial or fill(grammar.denial, statement=_continuing(asked, statement))
        return Hypothesis(_sentence(denial, grammar), is_polar=True, denies=_sentence(statement, grammar))
    statement = _statement(asked, answer)
    if not statement:
        statement = fill(grammar.fallback or "{question}: {answer}", question=asked.wording, answer=answer.wording)
    return Hypothesis(_sentence(statement, grammar))


def fill(template: str, **values: str) -> str:
    """Unlike `str.format`, it reads nothing but plain names in braces."""
    return _SLOT.sub(lambda slot: values.get(slot[1], ""), template)


def _sentence(statement: str, grammar: QuestionGrammar) -> str:
    statement = " ".join(statement.split()).replace(" ,", ",").removesuffix(grammar.full_stop)
    first = statement.partition(" ")[0]
    return (statement[0].upper() + statement[1:] if first.islower() else statement) + grammar.full_stop


def _continuing(asked: ParsedQuestion, start: str) -> str:
    """The first words of the question, as they are written in the middle of a sentence."""
    return start if asked.tree.words[0].pos == "PROPN" else start[:1].lower() + start[1:]


def _proposition(asked: ParsedQuestion) -> str:
    """What a question for yes or no asks about. Nothing for any other question."""
    if not asked.pattern or not asked.match:
        return _inverted_proposition(asked) or asked.wording
    if asked.pattern.expects != YES_NO:
        return ""
    start, end = asked.match.span()
    return asked.wording[:start] + fill(asked.pattern.fill, **_groups(asked)) + asked.wording[end:]


def _inverted_proposition(asked: ParsedQuestion, *, negate: bool = False) -> str:
    words = asked.tree.words
    for start in (i for i in range(asked.end) if not asked.pattern and (i == 0 or words[i - 1].form == ",")):
        inverted = Inverted.at(asked, start, is_adverbial=True)
        if inverted and (clause := inverted.clause(negate=negate)):
            return f"{asked.quote(0, start)} {clause.before}{clause.after}"
    return ""


def _groups(asked: ParsedQuestion) -> dict[str, str]:
    match = asked.match
    return {name: asked.wording[slice(*match.span(name))] for name in match.groupdict()} if match else {}


def _statement(asked: ParsedQuestion, answer: Mention) -> str:
    """Nothing if the question fits no pattern, or the answer cannot stand in its gap."""
    pattern, match, words = asked.pattern, asked.match, asked.tree.words
    if not pattern or not match or pattern.expects == YES_NO:
        return ""
    if pattern.statement:
        return asked.wording[: match.start()] + fill(pattern.statement, answer=answer.wording, **_groups(asked))
    start, following = asked.asking.start, asked.noun.stop
    if asked.grammar.unspaced:
        return _in_place(asked, asked.wording[: match.start()], _phrase(asked, answer))
    if _shape(answer) == "verb" and "verb" not in pattern.links:
        return ""
    if following < asked.end and words[following].pos == "CCONJ":  # "How and when…?"
        return ""

    while start and (words[start - 1].pos == "ADP" or (words[start - 1].relation == "case" and start == 1)):
        start -= 1
    preposition = asked.quote(start, asked.asking.start)
    is_adverbial = bool(pattern.links or preposition)
    inverted = Inverted.at(asked, following, is_adverbial=is_adverbial)
    clause = inverted.clause() if inverted else subject_first(asked, is_adverbial=is_adverbial)
    if clause:
        link = "" if clause.is_stranded and not preposition else _link(asked, answer, preposition.lower())
        return f"{asked.quote(0, start)} {clause.before} {link} {_phrase(asked, answer)}{clause.after}"
    if pattern.links and not start and asked.grammar.inversion.auxiliaries:
        return ""  # It must be inverted, in a way that the parse does not show.
    phrase = f"{_link(asked, answer, preposition)} {_phrase(asked, answer)}".lstrip()
    return _in_place(asked, asked.wording[: words[start].start if preposition else match.start()], phrase)


def _in_place(asked: ParsedQuestion, before: str, phrase: str) -> str:
    assert asked.match
    after = asked.wording[asked.tree.words[asked.noun.stop - 1].end if asked.noun else asked.match.end() :]
    if asked.grammar.unspaced:  # The noun stays, and the answer may end in it: 哪个郡, 杜瓦尔郡.
        after = after[max(size for size in range(len(after) + 1) if phrase.endswith(after[:size])) :]
    return before + phrase + after


def _phrase(asked: ParsedQuestion, answer: Mention) -> str:
    """The answer, with the question's noun unless it has that already: "66" and "66 passengers" read alike."""
    assert asked.pattern
    words, noun = asked.tree.words, asked.noun
    own = {word.key for word in answer.words}
    repeated = [i for i in noun if words[i].key in own and not words[i].stop]
    rest = asked.quote(repeated[-1] + 1 if repeated else noun.start, noun.stop)
    template = asked.pattern.fill or "{answer}"
    if "{noun}" in template and (repeated or (answer.words and answer.words[-1].relation == "case")):
        template = "{answer} {noun}"
    article = "" if asked.pattern.fill or asked.grammar.unspaced else answer.article
    return fill(template, answer=f"{article} {answer.wording}".lstrip(), noun=rest, **_groups(asked)).strip()


def _link(asked: ParsedQuestion, answer: Mention, preposition: str) -> str:
    """The word that brings in the answer, unless it has one of its own."""
    assert asked.pattern
    if answer.words and answer.words[0].pos in (_MARKERS[:2] if preposition else _MARKERS) and not answer.is_bounded:
        return ""
    links = asked.pattern.links
    if not preposition and answer.preposition in asked.pattern.kept_links.split():
        return answer.preposition
    return preposition or links.get(_shape(answer), links.get("phrase", ""))


def _shape(answer: Mention) -> str:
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
