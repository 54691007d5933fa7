"""Answer validation, for candidates that are given and for those found in passages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lexmesh_core.contracts import ENTAILMENT, SYNONYMS
from lexmesh_dbs.normalize import fold
from lexmesh_protos.v1 import answers_pb2 as pb
from lexmesh_protos.v1 import entailment_pb2
from lexmesh_protos.v1.entailment_pb2 import Verdict
from lexmesh_protos.v1.neural_pb2 import AnswerSpans, ReadingTask
from lexmesh_protos.v1.parser_pb2 import CUE_ALTERNATIVE
from lexmesh_services.complex.answers import decision
from lexmesh_services.complex.answers.answer_types import NUMERIC, YES_NO, AnswerTypes
from lexmesh_services.complex.answers.extraction import phrases, whole_words
from lexmesh_services.complex.answers.hypotheses import AnswerHypothesis, hypothesis
from lexmesh_services.complex.answers.mentions import Mention, SupportingText, stems
from lexmesh_services.complex.answers.questions import ParsedQuestion, tidy
from lexmesh_services.complex.calls import ServiceCalls, error_of
from lexmesh_services.judges.by_claim import decisive
from lexmesh_services.nlp.tree import Tree

MAX_CONSIDERED = 40  # Of the phrases in a question's passages, those nearest to its words are typed,
MAX_JUDGED = 6  # and the likeliest of these are judged.
MAX_SYNONYMS = 4
MIN_SYNONYM_SCORE = 0.7

_AROUND_AN_ANSWER = " ,;:!?。，；"


@dataclass
class Proposal:
    """A candidate answer to a question, with its supporting text, before it is assessed."""

    question: ParsedQuestion
    text: SupportingText
    answer: Mention
    passage: int = 0
    margin: float | None = None  # The reader's, if it proposed the answer.

    @property
    def is_quoted(self) -> bool:
        return self.answer.tree is self.text.tree

    @property
    def nearness(self) -> float:
        return self.text.nearness(self.answer.tokens, _weights(self.question, self.text)) if self.is_quoted else 0

    def features(self, answer_types: AnswerTypes) -> decision.CandidateFeatures:
        """Return what speaks for and against the candidate, apart from the judge."""
        question, weights = self.question, _weights(self.question, self.text)
        answer_stems = {stem for word in self.answer.words if not word.stop for stem in stems(word)}
        # As in "Which is older, Rome or Athens?"
        is_choice = any(word.cue == CUE_ALTERNATIVE for word in question.tree.words)
        match, expected = answer_types.match(question, self.answer), answer_types.expected(question)
        is_misfit = not match and (expected in NUMERIC or answer_types.actual(self.answer, expected) in NUMERIC)
        return decision.CandidateFeatures(
            type_match=match,
            is_misfit=is_misfit and self.margin is None,  # The reader knows that "during the war" says when.
            nearness=self.nearness,
            missing=sum(share for stem, share in weights.items() if not self.is_quoted or stem not in self.text.places),
            is_echo=bool(answer_stems) and answer_stems <= weights.keys() and not is_choice,
            rank=self.passage,
            margin=self.margin,
        )

    def sentences(self) -> Sequence[int]:
        """Return the sentences that the judge reads. Where the text words the answer otherwise, that is all."""
        if not self.is_quoted:
            return range(len(self.text.tree.sentences))
        return self.text.sentences_for(self.answer.tokens, _weights(self.question, self.text))


def validate(calls: ServiceCalls, questions: Sequence[pb.Question], *, with_keywords: bool) -> list[pb.Validation]:
    """Assess and mark each question's candidates, or else the answers that can be extracted from its passages."""
    grammar = calls.grammar
    supplied = [candidate for question in questions for candidate in question.candidates]
    wordings = [tidy(question.question, grammar) for question in questions]
    trees = calls.parse([*wordings, *(_strip_punctuation(candidate.answer) for candidate in supplied)])
    transformed = calls.transform(
        [*(candidate.text for candidate in supplied), *(passage for q in questions for passage in q.passages)]
    )
    texts = {text: SupportingText(tree) for text, tree in transformed.items()}
    analysed = [ParsedQuestion.read(trees[wording], grammar) for wording in wordings]
    expected = list(map(AnswerTypes(grammar, calls.lookups, analysed, ()).expected, analysed))

    tasks = [(question.question, passage) for question in questions for passage in question.passages]
    found = calls.read([ReadingTask(question=question, passage=passage) for question, passage in tasks])
    readings = dict(zip(tasks, found, strict=bool(found)))

    def propose(question: pb.Question, parsed: ParsedQuestion, kind: str) -> list[Proposal]:
        passages = [texts[passage] for passage in question.passages]
        if passages and readings:
            return _read_proposals(parsed, passages, [readings[question.question, text] for text in question.passages])
        return [
            _locate_candidate(parsed, texts[candidate.text], trees[_strip_punctuation(candidate.answer)])
            for candidate in question.candidates
        ] or _extract_proposals(parsed, kind, passages)

    proposals = list(map(propose, questions, analysed, expected))
    answer_types = AnswerTypes(
        grammar, calls.lookups, analysed, (proposal.answer for group in proposals for proposal in group)
    )
    proposals = [
        group if q.candidates else _likeliest(group, answer_types)
        for q, group in zip(questions, proposals, strict=True)
    ]

    assessed = iter(_assess(calls, [proposal for group in proposals for proposal in group], answer_types))
    validations = []
    for kind, group in zip(expected, proposals, strict=True):
        results = [next(assessed) for _ in group]
        decision.mark(candidates := [candidate for candidate, _ in results])
        error = error_of([verdict for _, verdict in results if verdict])
        validations.append(pb.Validation(candidates=() if error else candidates, expected_type=kind, error=error))
    if with_keywords:
        for validation, keywords in zip(validations, _keywords(calls, analysed), strict=True):
            validation.keywords.extend(keywords)
    return validations


def _strip_punctuation(answer: str) -> str:
    """Strip from `answer` the punctuation that came along when it was cut out. The dot of "U.S." stays."""
    bare = " ".join(answer.split()).strip(_AROUND_AN_ANSWER)
    return (bare.removesuffix(".") if bare.rpartition(" ")[2].count(".") == 1 else bare).strip() or answer


def _weights(question: ParsedQuestion, text: SupportingText) -> dict[str, float]:
    return text.weights({stem for token in question.keywords for stem in stems(question.tree.words[token])})


def _locate_candidate(question: ParsedQuestion, text: SupportingText, answer: Tree) -> Proposal:
    """Return the candidate at its likeliest place in the text, which tells its type better than it does alone."""
    quoted = [Proposal(question, text, Mention(answer.text, text.tree, tokens)) for tokens in text.find(answer.text)]
    alone = Proposal(question, text, Mention(answer.text, answer, range(len(answer.words))))
    return (
        alone
        if hypothesis(question, alone.answer).is_polar
        else max(quoted, key=lambda proposal: proposal.nearness, default=alone)
    )


def _read_proposals(
    question: ParsedQuestion, passages: Sequence[SupportingText], readings: Sequence[AnswerSpans]
) -> list[Proposal]:
    """Return the reader's answers, but for those too unlikely to be worth judging."""
    return [
        Proposal(question, text, _mention(text, tokens), number, span.margin)
        for number, (text, reading) in enumerate(zip(passages, readings, strict=True))
        for span in reading.spans
        if span.margin >= decision.MIN_MARGIN and (tokens := whole_words(text.tree, span.start, span.end))
    ]


def _mention(text: SupportingText, tokens: range) -> Mention:
    return Mention(" ".join(text.tree.quote(tokens).split()), text.tree, tokens)


def _extract_proposals(question: ParsedQuestion, expected: str, passages: Sequence[SupportingText]) -> list[Proposal]:
    """Return the phrases of `passages` that could be the answer, those nearest to the question's words first."""
    proposals = [
        Proposal(question, text, _mention(text, tokens), number)
        for number, text in enumerate(passages)
        for tokens in phrases(text.tree, expected)
    ]
    return sorted(proposals, key=lambda proposal: -proposal.nearness)[:MAX_CONSIDERED]


def _likeliest(proposals: Sequence[Proposal], answer_types: AnswerTypes) -> list[Proposal]:
    """Return the proposals worth judging: each answer once, at its best place."""
    plausible = [
        (proposal, features)
        for proposal in proposals
        if not ((features := proposal.features(answer_types)).is_misfit or features.is_echo)
    ]
    best: dict[str, Proposal] = {}
    for proposal, _ in sorted(plausible, key=lambda pair: -decision.prior(pair[1])):
        best.setdefault(fold(proposal.answer.wording), proposal)
    return list(best.values())[:MAX_JUDGED]


def _assess(
    calls: ServiceCalls, proposals: Sequence[Proposal], answer_types: AnswerTypes
) -> Iterator[tuple[pb.Assessment, Verdict | None]]:
    """Yield each proposal's unmarked assessment, with its verdict, or None if it was not judged."""
    hypotheses = [hypothesis(proposal.question, proposal.answer) for proposal in proposals]
    pairs = {
        number: (proposal.text.excerpt(proposal.sentences()), statement.denies or statement.wording)
        for number, (proposal, statement) in enumerate(zip(proposals, hypotheses, strict=True))
        if ENTAILMENT.name not in calls.options.without
        and (statement.is_polar or not proposal.features(answer_types).is_misfit)
    }
    verdicts = dict(zip(pairs, calls.judge(list(pairs.values())), strict=True))
    for number, (proposal, statement) in enumerate(zip(proposals, hypotheses, strict=True)):
        verdict = verdicts.get(number)
        yield _assessment(proposal, statement, verdict, answer_types), verdict


def _assessment(
    proposal: Proposal, statement: AnswerHypothesis, verdict: Verdict | None, answer_types: AnswerTypes
) -> pb.Assessment:
    tree, features, expected = (
        proposal.text.tree,
        proposal.features(answer_types),
        answer_types.expected(proposal.question),
    )
    support = _support(verdict, statement) if verdict else None
    assessment = pb.Assessment(
        answer=proposal.answer.wording,
        hypothesis=statement.wording,
        answer_type=YES_NO if statement.is_polar else answer_types.actual(proposal.answer, expected),
        type_match=1 if statement.is_polar else features.type_match,
        score=(support or 0) if statement.is_polar else decision.score(features, support),
        passage=proposal.passage,
        decided_by=decisive(verdict).rule if verdict else "",
    )
    if proposal.is_quoted:
        assessment.mention.CopyFrom(tree.span(proposal.answer.tokens))
        assessment.evidence.extend(tree.span(tree.sentences[number]) for number in proposal.sentences())
    elif verdict:
        assessment.evidence.extend(verdict.evidence)
    return assessment


def _support(verdict: Verdict, statement: AnswerHypothesis) -> float:
    """Return the judge's probability for the hypothesis, kept on the side of the threshold that its label is on."""
    if statement.denies:
        holds, chance = verdict.label == entailment_pb2.CONTRADICTION, verdict.probabilities.contradiction
    else:
        holds, chance = verdict.label == entailment_pb2.ENTAILMENT, verdict.probabilities.entailment
    return max(chance, decision.THRESHOLD) if holds else min(chance, decision.THRESHOLD - 0.01)


def _keywords(calls: ServiceCalls, questions: Sequence[ParsedQuestion]) -> Iterator[list[pb.Keyword]]:
    """Yield the keywords of each question, with their synonyms."""
    words = [[question.tree.words[token] for token in question.keywords] for question in questions]
    facts = calls.lookups.ask(
        SYNONYMS, ((w.lemma, w.pos) for question_words in words for w in question_words if w.pos != "PROPN")
    )

    def synonyms(lemma: str, pos: str) -> list[str]:
        known = facts.get((lemma, pos), ())
        return [f.value for f in known if f.relation == "synonym" and f.score >= MIN_SYNONYM_SCORE][:MAX_SYNONYMS]

    for question_words in words:
        yield [
            pb.Keyword(forms=(word.form, word.lemma), synonyms=synonyms(word.lemma, word.pos))
            for word in question_words
        ]
