"""Judging each claim of a hypothesis: the model reads a passage and its facts, and rules may then overrule it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from lexmesh_core.contracts import PARSER, Caller
from lexmesh_core.deadlines import check_deadline
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN, Label
from lexmesh_protos.v1.parser_pb2 import ParseRequest
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.align.pipeline import Analysis, analyse
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.hybrid import relevance
from lexmesh_services.judges.hybrid.facts import state, useful_facts
from lexmesh_services.judges.hybrid.logic import logic_proofs
from lexmesh_services.judges.hybrid.passages import NARROW_TOKENS, WIDE_TOKENS, Outline, Search
from lexmesh_services.judges.hybrid.proofs import find_proof
from lexmesh_services.judges.hybrid.reading import Reading
from lexmesh_services.judges.logic.prover import LOGIC
from lexmesh_services.judges.nli import NliScorer, NliScores
from lexmesh_services.nlp.claims import claims, model_names, topic
from lexmesh_services.nlp.verbatim import Quotations

MIN_CONFIRMATION = 0.6  # The model's probability for the step that a proof leaves to it.
MIN_DENIAL = 0.35  # Its probability that a passage entails the denial of a claim with which it shares few words.
MIN_REVERSE_DENIAL = 0.7  # The same, that the claim entails the denial of the passage.
MIN_SCATTERED_CONTRADICTION = 0.9
DOUBTFUL_PROBABILITIES = (0.18, 0.72)  # Of entailment.
PROMISING_SHIFT = 0.0


class ClaimReader:
    """Reads the claims of a batch of pairs, with a fixed number of calls for them all."""

    def __init__(self, mesh: Caller, options: Options, temperatures: Mapping[str, float]) -> None:
        self._mesh, self._options, self._temperatures = mesh, options, temperatures
        self._scorer = NliScorer(mesh, options)
        phrasebook = mesh.call(PARSER, ParseRequest(language=options.language, with_phrasebook=True)).phrasebook
        self._templates, self._example = dict(phrasebook.facts), phrasebook.example
        self._denial = phrasebook.questions.denial

    @property
    def model(self) -> str:
        """The name of the model that has read, or "" if none was needed."""
        return self._scorer.model

    def read(self, pairs: Sequence[Pair]) -> list[list[Reading]]:
        """Return the readings of each pair's claims."""
        analyses = analyse(self._mesh, self._options, pairs, with_coverage=True)
        by_pair = [self._readings(analysis) for analysis in analyses]
        open_claims = [reading for readings in by_pair for reading in readings if not reading.is_settled]
        for reading in open_claims:
            around = reading.outline.around(reading.quoted) if reading.quoted else None
            self._choose(reading, around or reading.search.passage(NARROW_TOKENS))
        self._score(open_claims)
        self._read_wider(open_claims)
        self._read_past_denials(open_claims)
        self._conclude(open_claims)
        # One false sentence must not take with it the next, which only needs it to say who "she" is.
        detached = [reading for reading in open_claims if reading.label != ENTAILMENT and _detach(reading)]
        self._score(detached)
        self._conclude(detached)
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
            is_settled = whole is not None and len(analysis.text.sentences_in(whole)) > 1
            readings[claim.tokens] = Reading(
                claim, case, outline, search, self._options.without, context, quoted=quoted, is_settled=is_settled
            )
        return list(readings.values())

    def _choose(self, reading: Reading, passage: list[int]) -> None:
        if reading.context and not reading.outline.is_short:
            earlier = (
                before.search.evidence(before.search.passage(NARROW_TOKENS), refutes=False)
                for before in reading.context
            )
            passage = sorted({*passage, *(sentence for sentences in earlier for sentence in sentences)})
        models = model_names(reading.case.hypothesis, reading.claim.scope)
        reading.passage = passage = reading.outline.about(models, passage)
        facts = useful_facts(reading.case, reading.objections, passage)
        reading.facts = [fact for fact in facts if fact.relation in self._templates]

    def _premise(self, reading: Reading) -> str:
        return f"{reading.outline.wording(reading.passage)} {state(reading.facts, self._templates)}".strip()

    def _calibrated(self, scores: NliScores) -> dict[Label, float]:
        return scores.probabilities(self._temperatures.get(self.model, 1))

    def _score(self, readings: Sequence[Reading]) -> None:
        results = self._scorer.score([(self._premise(reading), reading.hypothesis()) for reading in readings])
        for reading, scores in zip(readings, results, strict=True):
            reading.take(scores, self._calibrated(scores))

    def _read_wider(self, readings: Iterable[Reading]) -> None:
        """Read the claims that are in doubt again, with more of the text."""
        wider = []
        for reading in filter(_is_in_doubt, readings):
            narrow = reading.passage
            self._choose(reading, reading.search.passage(WIDE_TOKENS))
            if reading.passage != narrow:
                wider.append(reading)
        self._score(wider)

    def _read_past_denials(self, readings: Iterable[Reading]) -> None:
        """Let a later sentence that tells of an event outweigh an earlier one that denies it."""
        both = []
        for first in (reading for reading in readings if reading.label == CONTRADICTION and not reading.quoted):
            if passage := first.search.after_denials(first.passage):
                self._choose(second := replace(first), passage)
                both.append((first, second))
        self._score([second for _, second in both])
        for first, second in both:
            if second.label == ENTAILMENT:
                vars(first).update(vars(second))

    def _conclude(self, readings: Sequence[Reading]) -> None:
        self._drop_decisive_facts(readings)
        self._prove(readings)
        self._question_contradictions(readings)
        for reading in readings:
            if reading.label == ENTAILMENT and not reading.quoted and relevance.is_known_from_elsewhere(reading.case):
                reading.is_unrelated = not reading.proof

    def _drop_decisive_facts(self, readings: Iterable[Reading]) -> None:
        """Read again without the facts that would settle a claim alone. It is the text that must settle it."""
        helped = [reading for reading in readings if reading.facts and reading.label != UNKNOWN]
        steps = [(state(reading.facts, self._templates), reading.hypothesis()) for reading in helped]
        alone = zip(helped, self._scorer.score(steps), strict=True)
        spoilt = [reading for reading, scores in alone if scores.label == reading.label]
        for reading in spoilt:
            reading.facts = []
        self._score(spoilt)

    def _entailment(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [self._calibrated(scores)[ENTAILMENT] for scores in self._scorer.score(pairs)]

    def _prove(self, readings: Sequence[Reading]) -> None:
        """Give each reading its proof, if it has one whose remaining step the model confirms."""
        proposed = [
            (reading, proof)
            for reading in readings
            if (proof := find_proof(reading.case, reading.passage, reading.probabilities))
            and proof.rule not in self._options.without
        ]
        if LOGIC not in self._options.without:
            proposed[:0] = logic_proofs(readings, self._example, self._entailment)
        steps = [
            (reading.outline.wording(reading.passage), reading.hypothesis(proof.replacements))
            for reading, proof in proposed
        ]
        for (reading, proof), (premise, step), chance in zip(proposed, steps, self._entailment(steps), strict=True):
            if premise == step or chance >= MIN_CONFIRMATION:
                reading.proof = proof

    def _question_contradictions(self, readings: Iterable[Reading]) -> None:
        """Keep a contradiction with few words in common only if the passage also entails that the claim is untrue."""
        doubted = []
        for reading in (reading for reading in readings if reading.label == CONTRADICTION and not reading.proof):
            case, passage = reading.case, reading.passage
            is_chance = reading.is_scattered and reading.probabilities[CONTRADICTION] < MIN_SCATTERED_CONTRADICTION
            reading.is_unrelated = is_chance or bool(reading.quoted) or not relevance.is_plainly_related(case, passage)
            if reading.is_unrelated and not is_chance and self._denial and relevance.may_be_related(case, passage):
                doubted.append(reading)
        steps = [(self._premise(reading), reading.hypothesis(frame=self._denial)) for reading in doubted]
        for reading, chance in zip(doubted, self._entailment(steps), strict=True):
            reading.is_unrelated = chance < MIN_DENIAL
        # A contradiction holds both ways, and a model may see only one: "A crowd came", so the room was not empty.
        doubted = [reading for reading in doubted if reading.is_unrelated and not reading.quoted]
        steps = [(reading.hypothesis(), reading.refutation(self._denial)) for reading in doubted]
        for reading, chance in zip(doubted, self._entailment(steps), strict=True):
            reading.is_unrelated = chance < MIN_REVERSE_DENIAL


def _is_in_doubt(reading: Reading) -> bool:
    """Tell whether the model is unsure, or finds no support though the text has the claim's words.

    A short or a scattered claim gains nothing by more text: given a heap of loose sentences, a model only guesses.
    """
    if reading.quoted or reading.is_short or reading.is_scattered or reading.label == CONTRADICTION:
        return False
    low, high = DOUBTFUL_PROBABILITIES
    is_promising = reading.label == UNKNOWN and reading.shift >= PROMISING_SHIFT
    return is_promising or low < reading.probabilities[ENTAILMENT] < high


def _detach(reading: Reading) -> bool:
    """Take from a reading's context the claims that are not entailed, and tell whether there were any."""
    kept = [before for before in reading.context if before.label == ENTAILMENT]
    if len(kept) == len(reading.context):
        return False
    if (first := reading.context[0]).label != ENTAILMENT:
        reading.topic = topic(reading.case.hypothesis, first.claim)
    reading.context, reading.proof, reading.is_unrelated = kept, None, False
    return True
