"""Judging each claim of a hypothesis: the model reads a passage and its facts, and rules may then overrule it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lexmesh_core.contracts import PARSER, Caller
from lexmesh_core.deadlines import check_deadline
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN, Label
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.parser_pb2 import ParseRequest
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.align.pipeline import Analysis, analyse
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.hybrid import relevance
from lexmesh_services.judges.hybrid.facts import state, useful_facts
from lexmesh_services.judges.hybrid.passages import Outline, Search
from lexmesh_services.judges.hybrid.proofs import Proof, find_proof
from lexmesh_services.judges.nli import NliScorer, NliScores
from lexmesh_services.judges.rules.findings import Objections, find_objections
from lexmesh_services.nlp.claims import Claim, claims
from lexmesh_services.nlp.verbatim import Quotations

MIN_CONFIRMATION = 0.6  # The model's probability for the step that a proof leaves to it.
MIN_DENIAL = 0.35  # Its probability that a passage entails the denial of a claim with which it shares few words.


@dataclass
class Reading:
    """What is known about one claim so far."""

    claim: Claim
    case: Case
    outline: Outline
    search: Search
    without: Sequence[str]
    context: Sequence["Reading"] = ()  # Of the earlier claims that its pronouns lean on.
    quoted: range | None = None  # Where the text has it word for word. The model is then not asked.
    passage: list[int] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    scores: NliScores | None = None
    probabilities: dict[Label, float] = field(default_factory=dict)  # The model's, calibrated.
    proof: Proof | None = None  # Set if it overrules the model.
    is_unrelated: bool = False  # True if the model's contradiction is about something else.

    @cached_property
    def objections(self) -> Objections:
        return find_objections(self.case, self.without)

    @property
    def model_label(self) -> Label:
        return max(self.probabilities, key=self.probabilities.__getitem__, default=ENTAILMENT)

    @property
    def label(self) -> Label:
        return self.proof.label if self.proof else UNKNOWN if self.is_unrelated else self.model_label

    def hypothesis(self, replacements: Mapping[range, str] | None = None, frame: str = "{statement}") -> str:
        """Return what the model is asked: the claim within `frame`, after any sentences that its pronouns need."""
        tree = self.case.hypothesis
        statement = self.claim.statement(tree, replacements)
        if not frame.startswith("{") and not tree.is_name(min(self.claim.scope)) and statement[1:2] != " ":
            statement = statement[:1].lower() + statement[1:]
        before = [reading.claim.statement(tree) for reading in self.context]
        return " ".join([*before, frame.replace("{statement}", statement)])


class ClaimReader:
    """Reads the claims of a batch of pairs, with a fixed number of calls for them all."""

    def __init__(self, mesh: Caller, options: Options, temperatures: Mapping[str, float]) -> None:
        self._mesh, self._options, self._temperatures = mesh, options, temperatures
        self._scorer = NliScorer(mesh, options)
        phrasebook = mesh.call(PARSER, ParseRequest(language=options.language, with_phrasebook=True)).phrasebook
        self._templates, self._denial = dict(phrasebook.facts), phrasebook.questions.denial

    @property
    def model(self) -> str:
        """The name of the model that has read, or "" if none was needed."""
        return self._scorer.model

    def read(self, pairs: Sequence[Pair]) -> list[list[Reading]]:
        """Return the readings of each pair's claims."""
        analyses = analyse(self._mesh, self._options, pairs, with_coverage=True)
        by_pair = [self._readings(analysis) for analysis in analyses]
        open_claims = [reading for readings in by_pair for reading in readings if reading.quoted is None]
        for reading in open_claims:
            self._choose(reading, reading.search.passage())
        self._score(open_claims)
        self._drop_decisive_facts(open_claims)
        self._prove(open_claims)
        self._question_contradictions(open_claims)
        return by_pair

    def _readings(self, analysis: Analysis) -> list[Reading]:
        outline, quotations, hypothesis = Outline(analysis.text), Quotations(analysis.text), analysis.hypothesis
        whole = quotations.find(hypothesis, range(len(hypothesis.words)))
        readings: dict[range, Reading] = {}
        for claim, coverage in zip(claims(hypothesis), analysis.fitness.coverage, strict=True):
            check_deadline()
            case, search = Case(analysis, claim.scope), Search(outline, coverage)
            context = [readings[tokens] for tokens in claim.context]
            quoted = quotations.find_claim(hypothesis, claim, whole)
            readings[claim.tokens] = Reading(claim, case, outline, search, self._options.without, context, quoted)
        return list(readings.values())

    def _choose(self, reading: Reading, passage: list[int]) -> None:
        if reading.context and not reading.outline.is_short:
            earlier = (before.search.evidence(before.search.passage(), refutes=False) for before in reading.context)
            passage = sorted({*passage, *(sentence for sentences in earlier for sentence in sentences)})
        reading.passage = passage
        facts = useful_facts(reading.case, reading.objections, passage)
        reading.facts = [fact for fact in facts if fact.relation in self._templates]

    def _premise(self, reading: Reading) -> str:
        return f"{reading.outline.wording(reading.passage)} {state(reading.facts, self._templates)}".strip()

    def _calibrated(self, scores: NliScores) -> dict[Label, float]:
        return scores.probabilities(self._temperatures.get(self.model, 1))

    def _score(self, readings: Sequence[Reading]) -> None:
        results = self._scorer.score([(self._premise(reading), reading.hypothesis()) for reading in readings])
        for reading, scores in zip(readings, results, strict=True):
            reading.scores, reading.probabilities = scores, self._calibrated(scores)

    def _drop_decisive_facts(self, readings: Iterable[Reading]) -> None:
        """Read again without the facts that would settle a claim alone. It is the text that must settle it."""
        helped = [reading for reading in readings if reading.facts and reading.label != UNKNOWN]
        steps = [(state(reading.facts, self._templates), reading.hypothesis()) for reading in helped]
        alone = zip(helped, self._scorer.score(steps), strict=True)
        spoilt = [reading for reading, scores in alone if scores.label == reading.label]
        for reading in spoilt:
            reading.facts = []
        self._score(spoilt)

    def _prove(self, readings: Iterable[Reading]) -> None:
        """Give each reading its proof, if it has one whose remaining step the model confirms."""
        proposed = [
            (reading, proof)
            for reading in readings
            if (proof := find_proof(reading.case, reading.objections, reading.passage, reading.probabilities))
            and proof.rule not in self._options.without
        ]
        steps = [
            (reading.outline.wording(reading.passage), reading.hypothesis(proof.replacements))
            for reading, proof in proposed
        ]
        for (reading, proof), (premise, step), scores in zip(proposed, steps, self._scorer.score(steps), strict=True):
            if premise == step or self._calibrated(scores)[ENTAILMENT] >= MIN_CONFIRMATION:
                reading.proof = proof

    def _question_contradictions(self, readings: Iterable[Reading]) -> None:
        """Keep a contradiction with few words in common only if the passage also entails that the claim is untrue."""
        doubted = []
        for reading in (reading for reading in readings if reading.label == CONTRADICTION and not reading.proof):
            case, passage = reading.case, reading.passage
            reading.is_unrelated = not relevance.is_plainly_related(case, passage)
            if reading.is_unrelated and self._denial and relevance.may_be_related(case, passage):
                doubted.append(reading)
        steps = [(self._premise(reading), reading.hypothesis(frame=self._denial)) for reading in doubted]
        for reading, scores in zip(doubted, self._scorer.score(steps), strict=True):
            reading.is_unrelated = self._calibrated(scores)[ENTAILMENT] < MIN_DENIAL
