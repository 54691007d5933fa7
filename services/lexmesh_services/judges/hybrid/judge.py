"""The hybrid judge."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from lexmesh_core import limits
from lexmesh_core.contracts import ACRONYMS, BACKGROUND, NEURAL, PARSER
from lexmesh_core.progress import track
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.parser_pb2 import ParseRequest
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.align.pipeline import Analysis, analyse
from lexmesh_services.judges import base
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.hybrid import facts
from lexmesh_services.judges.hybrid.exact import QUANTITY, exact_ruling
from lexmesh_services.judges.hybrid.passages import Passage, Search, deciding
from lexmesh_services.judges.models import load_model
from lexmesh_services.judges.nli import NliScorer, NliScores
from lexmesh_services.judges.rules import decision
from lexmesh_services.judges.rules.findings import find_objections
from lexmesh_services.judges.rules.judge import load_parameters
from lexmesh_services.nlp.claims import Claim, claims

TEMPERATURES = [step / 20 for step in range(10, 101)]  # Those that training tries.
TRAINING_BATCH = 50

# For a claim that no passage speaks of.
_SILENCE = NliScores(dict(zip(decision.LABELS, map(math.log, decision.prior(pb.UNKNOWN)), strict=True)), 0, 0)


@dataclass
class _Question:
    """One claim against one passage, with the facts that go with it."""

    claim: Claim
    passage: Passage
    facts: list[Fact]
    reading: NliScores = _SILENCE


@dataclass
class _Inquiry:
    """All that is asked about one claim."""

    claim: Claim
    case: Case
    search: Search
    questions: list[_Question] = field(default_factory=list)

    def answer(self) -> _Question | None:
        number = deciding([one.passage for one in self.questions], [one.reading for one in self.questions])
        return None if number is None else self.questions[number]


class HybridJudge(base.Judge):
    name = "hybrid"
    needs = (*base.Judge.needs, PARSER, NEURAL)
    components = (ACRONYMS.name, BACKGROUND.name, QUANTITY)

    def judge(self, pairs: Sequence[Pair], options: Options) -> list[pb.Verdict]:
        parameters = load_parameters(options.language)
        temperatures = load_model(self.name, options.language)["temperatures"]
        verdicts = []
        for batch in limits.pair_batches(pairs):
            inquiries, model = self._inquire(batch, options)
            for own in inquiries:
                parts = [_decide(one, model, temperatures.get(model, 1), parameters, options) for one in own]
                verdicts.append(_combine(own, parts))
        return verdicts

    def train(self, examples: Sequence[base.Example], options: Options) -> base.Model:
        """Fit the temperature of the model in use. It calibrates the probabilities and changes no label."""
        seen: list[tuple[NliScores, frozenset[pb.Label]]] = []
        counted = track(examples, "Judging", unit="pairs", total=len(examples))
        for batch in limits.batches(counted, lambda _: 1, TRAINING_BATCH, TRAINING_BATCH):
            inquiries, model = self._inquire([example.pair for example in batch], options)
            for own, example in zip(inquiries, batch, strict=True):
                if len(own) == 1 and (answer := own[0].answer()):
                    seen.append((answer.reading, example.labels))

        def surprise(temperature: float) -> float:
            chances = (sum(map(reading.probabilities(temperature).__getitem__, right)) for reading, right in seen)
            return -sum(math.log(max(chance, 1e-9)) for chance in chances)

        earlier = load_model(self.name, options.language)["temperatures"]
        return {"temperatures": {**earlier, model: min(TEMPERATURES, key=surprise)}}

    def _inquire(self, pairs: Sequence[Pair], options: Options) -> tuple[list[list[_Inquiry]], str]:
        """The model's readings for each claim of each pair, and the model's name."""
        request = ParseRequest(language=options.language, with_phrasebook=True)
        templates = dict(self.mesh.call(PARSER, request).phrasebook.facts)
        if QUANTITY in options.without:
            templates.pop(facts.AMOUNTS_TO, None)
        inquiries = [
            _inquiries(analysis, templates) for analysis in analyse(self.mesh, options, pairs, with_coverage=True)
        ]
        questions = [question for own in inquiries for inquiry in own for question in inquiry.questions]
        reader = NliScorer(self.mesh, options)

        def ask(questions: list[_Question]) -> None:
            premises = (f"{one.passage.wording} {facts.state(one.facts, templates)}".strip() for one in questions)
            readings = reader.score(list(zip(premises, (one.claim.wording for one in questions), strict=True)))
            for question, reading in zip(questions, readings, strict=True):
                question.reading = reading

        ask(questions)
        # It is the text that must settle a claim. Facts that would do so alone are taken away again.
        helped = [one for one in questions if one.facts and one.reading.label != pb.UNKNOWN]
        alone = reader.score([(facts.state(one.facts, templates), one.claim.wording) for one in helped])
        spoilt = [one for one, reading in zip(helped, alone, strict=True) if reading.label == one.reading.label]
        for question in spoilt:
            question.facts = []
        ask(spoilt)
        return inquiries, reader.model


def _inquiries(analysis: Analysis, templates: dict[str, str]) -> list[_Inquiry]:
    inquiries = []
    for claim, coverage in zip(claims(analysis.hypothesis), analysis.fitness.coverage, strict=True):
        case = Case(analysis, claim.tokens)
        inquiry = _Inquiry(claim, case, Search(analysis.text, coverage))
        hints = [hint for hint in facts.hints(case) if hint.fact.relation in templates]
        for passage in inquiry.search.passages():
            own = [hint.fact for hint in hints if hint.sentence in passage.sentences]
            inquiry.questions.append(_Question(claim, passage, own))
        inquiries.append(inquiry)
    return inquiries


def _decide(
    inquiry: _Inquiry, model: str, temperature: float, parameters: decision.Parameters, options: Options
) -> pb.Verdict:
    """The verdict on one claim."""
    case, answer = inquiry.case, inquiry.answer()
    reading = answer.reading if answer else _SILENCE
    found = find_objections(case, options.without)
    by_rules = decision.decide(case, found, parameters)
    # A rule about one sentence does not overrule what the model found in another.
    is_elsewhere = answer and reading.label != pb.UNKNOWN and not set(case.sentences) <= set(answer.passage.sentences)
    exact = (
        None
        if is_elsewhere or QUANTITY in options.without
        else exact_ruling(case, found, by_rules.ruling, reading.label)
    )

    verdict = pb.Verdict()
    probabilities = reading.probabilities(temperature if answer else 1)
    said = (
        f"The model {model} gives {pb.Label.Name(reading.label)} a probability of {probabilities[reading.label]:.2f}."
    )
    if exact and exact.label != reading.label:
        base.decide(verdict, exact.label, by_rules.probabilities)
        verdict.rules.add(rule=exact.rule, label=exact.label, reason=exact.objection.reason, decisive=True)
        verdict.rules.add(rule="model", label=reading.label, reason=said)
        sentences = list(case.sentences)
    else:
        base.decide(verdict, reading.label, probabilities)
        reason = said if answer else "No passage of the text speaks of this claim."
        verdict.rules.add(rule="model", label=reading.label, reason=reason, decisive=True)
        _add_opinion_of_rules(verdict, by_rules)
        sentences = inquiry.search.evidence(answer.passage, refutes=reading.label == pb.CONTRADICTION) if answer else []
        if answer and not sentences and reading.label != pb.UNKNOWN:
            sentences = list(answer.passage.sentences)
    verdict.facts.extend(answer.facts if answer else ())
    verdict.evidence.extend(base.sentence_spans(case.analysis, sentences))
    return verdict


def _add_opinion_of_rules(verdict: pb.Verdict, by_rules: decision.RulesDecision) -> None:
    if by_rules.ruling:
        lead = "" if by_rules.label == verdict.label else "The alignment disagrees with the model. "
        verdict.rules.add(
            rule=by_rules.ruling.rule, label=by_rules.label, reason=lead + by_rules.ruling.objection.reason
        )
    elif (by_rules.label == pb.ENTAILMENT) != (verdict.label == pb.ENTAILMENT):
        reason = f"The alignment disagrees with the model. It scores {by_rules.score:.2f} for entailment."
        verdict.rules.add(rule=decision.THRESHOLD, label=by_rules.label, reason=reason)


def _combine(inquiries: list[_Inquiry], parts: list[pb.Verdict]) -> pb.Verdict:
    """The verdict on the whole hypothesis, which is that on its weakest claim."""
    analysis = inquiries[0].case.analysis
    verdict = base.explained(analysis)
    order = (pb.CONTRADICTION, pb.UNKNOWN, pb.ENTAILMENT)
    weakest = min(parts, key=lambda part: (order.index(part.label), part.probabilities.entailment))
    verdict.MergeFrom(weakest)
    if len(parts) > 1:
        for inquiry, part in zip(inquiries, parts, strict=True):
            span = analysis.hypothesis.span(inquiry.claim.tokens)
            verdict.claims.add(hypothesis=span, label=part.label, confidence=part.confidence, evidence=part.evidence)
        evidence = {span.start: span for part in parts if part.label == verdict.label for span in part.evidence}
        used = {(fact.term, fact.value): fact for part in parts for fact in part.facts}
        del verdict.evidence[:], verdict.facts[:]
        verdict.evidence.extend(evidence[start] for start in sorted(evidence))
        verdict.facts.extend(used.values())
    return verdict
