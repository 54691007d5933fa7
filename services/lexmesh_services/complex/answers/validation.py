"""Answer validation, for candidates that are given and for those found in passages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lexmesh_core.contracts import ENTAILMENT, SYNONYMS
from lexmesh_dbs.normalize import fold
from lexmesh_protos.v1 import answers_pb2 as pb
from lexmesh_protos.v1 import entailment_pb2
from lexmesh_protos.v1.entailment_pb2 import Verdict
from lexmesh_protos.v1.parser_pb2 import CUE_ALTERNATIVE
from lexmesh_services.complex.answers import decision
from lexmesh_services.complex.answers.answer_types import NUMERIC, YES_NO, AnswerTypes
from lexmesh_services.complex.answers.calls import ServiceCalls
from lexmesh_services.complex.answers.extraction import phrases
from lexmesh_services.complex.answers.hypotheses import Hypothesis, hypothesis
from lexmesh_services.complex.answers.mentions import Mention, Text, stems
from lexmesh_services.complex.answers.questions import ParsedQuestion, tidy
from lexmesh_services.nlp.tree import Tree

MAX_CONSIDERED = 40  # Of the phrases in a question's passages, those nearest to its words are typed,
MAX_JUDGED = 6  # and the likeliest of these are judged.
MAX_SYNONYMS = 4
MIN_SYNONYM_SCORE = 0.7

_AROUND_AN_ANSWER = " ,;:!?。，；"


@dataclass
class Proposal:
    """A candidate on its way to a mark."""

    asked: ParsedQuestion
    text: Text
    answer: Mention
    passage: int = 0

    @property
    def is_quoted(self) -> bool:
        return self.answer.tree is self.text.tree

    @property
    def nearness(self) -> float:
        return self.text.nearness(self.answer.tokens, _weights(self.asked, self.text)) if self.is_quoted else 0

    def signs(self, kinds: AnswerTypes) -> decision.CandidateFeatures:
        asked, weights = self.asked, _weights(self.asked, self.text)
        own = {stem for word in self.answer.words if not word.stop for stem in stems(word)}
        is_choice = any(word.cue == CUE_ALTERNATIVE for word in asked.tree.words)  # "Which is older, Rome or Athens?"
        match, expected = kinds.match(asked, self.answer), kinds.expected(asked)
        return decision.CandidateFeatures(
            type_match=match,
            is_misfit=not match and (expected in NUMERIC or kinds.found(self.answer, expected) in NUMERIC),
            nearness=self.nearness,
            missing=sum(share for stem, share in weights.items() if not self.is_quoted or stem not in self.text.places),
            is_echo=bool(own) and own <= weights.keys() and not is_choice,
            rank=self.passage,
        )

    def sentences(self) -> Sequence[int]:
        """What the judge reads. Where the text words the answer otherwise, the judge searches all of it."""
        if not self.is_quoted:
            return range(len(self.text.tree.sentences))
        return self.text.sentences_for(self.answer.tokens, _weights(self.asked, self.text))


def validate(calls: ServiceCalls, questions: Sequence[pb.Question], *, with_keywords: bool) -> list[pb.Validation]:
    grammar = calls.grammar
    given = [candidate for question in questions for candidate in question.candidates]
    wordings = [tidy(question.question, grammar) for question in questions]
    trees = calls.parse([*wordings, *(_bare(candidate.answer) for candidate in given)])
    texts = calls.transform([*(one.text for one in given), *(one for q in questions for one in q.passages)])
    analysed = [ParsedQuestion.read(trees[wording], grammar) for wording in wordings]
    expected = list(map(AnswerTypes(grammar, calls.lookups, analysed, ()).expected, analysed))

    proposals = [
        [_located(asked, texts[one.text], trees[_bare(one.answer)]) for one in question.candidates]
        or _found(asked, kind, [texts[passage] for passage in question.passages])
        for question, asked, kind in zip(questions, analysed, expected, strict=True)
    ]
    kinds = AnswerTypes(grammar, calls.lookups, analysed, (one.answer for own in proposals for one in own))
    proposals = [own if q.candidates else _likeliest(own, kinds) for q, own in zip(questions, proposals, strict=True)]

    assessed = iter(_assess(calls, [one for own in proposals for one in own], kinds))
    validations = []
    for kind, own in zip(expected, proposals, strict=True):
        results = [next(assessed) for _ in own]
        candidates, errors = (
            [candidate for candidate, _ in results],
            [error for _, error in results if error is not None],
        )
        decision.mark(candidates)
        # One text in another language supports nothing. If all are, it is the caller's setting that is wrong.
        error = errors[0] if errors and all(errors) else ""
        validations.append(pb.Validation(candidates=() if error else candidates, expected_type=kind, error=error))
    if with_keywords:
        for validation, keywords in zip(validations, _keywords(calls, analysed), strict=True):
            validation.keywords.extend(keywords)
    return validations


def _bare(answer: str) -> str:
    """Without the punctuation that came along when it was cut out. The dot of "U.S." stays."""
    bare = " ".join(answer.split()).strip(_AROUND_AN_ANSWER)
    return (bare.removesuffix(".") if bare.rpartition(" ")[2].count(".") == 1 else bare).strip() or answer


def _weights(asked: ParsedQuestion, text: Text) -> dict[str, float]:
    return text.weights({stem for token in asked.keywords for stem in stems(asked.tree.words[token])})


def _located(asked: ParsedQuestion, text: Text, answer: Tree) -> Proposal:
    """The candidate at its likeliest place in the text, which tells its type better than the answer alone does."""
    quoted = [Proposal(asked, text, Mention(answer.text, text.tree, tokens)) for tokens in text.find(answer.text)]
    alone = Proposal(asked, text, Mention(answer.text, answer, range(len(answer.words))))
    return (
        alone if hypothesis(asked, alone.answer).is_polar else max(quoted, key=lambda one: one.nearness, default=alone)
    )


def _found(asked: ParsedQuestion, expected: str, passages: Sequence[Text]) -> list[Proposal]:
    found = [
        Proposal(asked, text, Mention(" ".join(text.tree.quote(tokens).split()), text.tree, tokens), number)
        for number, text in enumerate(passages)
        for tokens in phrases(text.tree, expected)
    ]
    return sorted(found, key=lambda one: -one.nearness)[:MAX_CONSIDERED]


def _likeliest(found: Sequence[Proposal], kinds: AnswerTypes) -> list[Proposal]:
    """Each answer once, at its best place."""
    signed = [(one, signs) for one in found if not ((signs := one.signs(kinds)).is_misfit or signs.is_echo)]
    best: dict[str, Proposal] = {}
    for proposal, _ in sorted(signed, key=lambda pair: -decision.prior(pair[1])):
        best.setdefault(fold(proposal.answer.wording), proposal)
    return list(best.values())[:MAX_JUDGED]


def _assess(
    calls: ServiceCalls, proposals: Sequence[Proposal], kinds: AnswerTypes
) -> Iterator[tuple[pb.Assessment, str | None]]:
    """For each, its assessment with no mark yet and, if it went to the judge, its verdict's error."""
    hypotheses = [hypothesis(one.asked, one.answer) for one in proposals]
    pairs = {
        number: (one.text.excerpt(one.sentences()), statement.denies or statement.wording)
        for number, (one, statement) in enumerate(zip(proposals, hypotheses, strict=True))
        if ENTAILMENT.name not in calls.options.without and (statement.is_polar or not one.signs(kinds).is_misfit)
    }
    verdicts = dict(zip(pairs, calls.judge(list(pairs.values())), strict=True))
    for number, (proposal, statement) in enumerate(zip(proposals, hypotheses, strict=True)):
        verdict = verdicts.get(number)
        yield _assessment(proposal, statement, verdict, kinds), verdict.error if verdict else None


def _assessment(
    proposal: Proposal, statement: Hypothesis, verdict: Verdict | None, kinds: AnswerTypes
) -> pb.Assessment:
    tree, signs, expected = proposal.text.tree, proposal.signs(kinds), kinds.expected(proposal.asked)
    support = _support(verdict, statement) if verdict else None
    assessment = pb.Assessment(
        answer=proposal.answer.wording,
        hypothesis=statement.wording,
        answer_type=YES_NO if statement.is_polar else kinds.found(proposal.answer, expected),
        type_match=1 if statement.is_polar else signs.type_match,
        score=(support or 0) if statement.is_polar else decision.score(signs, support),
        passage=proposal.passage,
    )
    if proposal.is_quoted:
        assessment.mention.CopyFrom(tree.span(proposal.answer.tokens))
        assessment.evidence.extend(tree.span(tree.sentences[number]) for number in proposal.sentences())
    elif verdict:
        assessment.evidence.extend(verdict.evidence)
    return assessment


def _support(verdict: Verdict, statement: Hypothesis) -> float:
    """The judge's probability for the hypothesis, kept on the side of the threshold that its label is on."""
    if statement.denies:
        holds, chance = verdict.label == entailment_pb2.CONTRADICTION, verdict.probabilities.contradiction
    else:
        holds, chance = verdict.label == entailment_pb2.ENTAILMENT, verdict.probabilities.entailment
    return max(chance, decision.THRESHOLD) if holds else min(chance, decision.THRESHOLD - 0.01)


def _keywords(calls: ServiceCalls, questions: Sequence[ParsedQuestion]) -> Iterator[list[pb.Keyword]]:
    words = [[asked.tree.words[token] for token in asked.keywords] for asked in questions]
    facts = calls.lookups.ask(SYNONYMS, ((w.lemma, w.pos) for own in words for w in own if w.pos != "PROPN"))

    def synonyms(lemma: str, pos: str) -> list[str]:
        known = facts.get((lemma, pos), ())
        return [f.value for f in known if f.relation == "synonym" and f.score >= MIN_SYNONYM_SCORE][:MAX_SYNONYMS]

    for own in words:
        yield [pb.Keyword(forms=(word.form, word.lemma), synonyms=synonyms(word.lemma, word.pos)) for word in own]
