"""The hybrid judge."""

import math
from collections.abc import Sequence

from lexmesh_core import limits
from lexmesh_core.contracts import ACRONYMS, BACKGROUND, NEURAL, PARSER
from lexmesh_core.errors import InputError
from lexmesh_core.progress import track
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.judges import base, reasons
from lexmesh_services.judges.by_claim import combined
from lexmesh_services.judges.hybrid.proofs import QUANTITY
from lexmesh_services.judges.hybrid.reader import ClaimReader
from lexmesh_services.judges.hybrid.reading import Reading
from lexmesh_services.judges.logic.prover import LOGIC
from lexmesh_services.judges.models import load_model
from lexmesh_services.judges.nli import NliScores

MODEL, UNRELATED, CALIBRATION = "model", "unrelated", "calibration"  # The names of these findings.
TEMPERATURES = [step / 20 for step in range(10, 101)]  # Those that training tries.
TRAINING_BATCH = 50
PROOF_CONFIDENCE = 0.9  # How often a proof that overrules the model is right on development data.
UNRELATED_SHARE = 0.9  # Of the model's probability for its label, what goes to UNKNOWN for an unrelated passage.


class HybridJudge(base.Judge):
    """Decides by a neural model that reads what the alignment finds, and by proofs where the model falls short."""

    name = "hybrid"
    needs = (*base.Judge.needs, PARSER, NEURAL)
    components = (ACRONYMS.name, BACKGROUND.name, QUANTITY, LOGIC)

    def judge(self, pairs: Sequence[Pair], options: Options) -> list[pb.Verdict]:
        verdicts = self.judge_by_claim(pairs, options)
        for verdict in verdicts:
            if len(verdict.claims) == 1:
                del verdict.claims[:]
        return verdicts

    def judge_by_claim(self, pairs: Sequence[Pair], options: Options) -> list[pb.Verdict]:
        reader = ClaimReader(self.mesh, options, load_model(self.name, options.language)["temperatures"])
        return [
            _combine(readings, reader.model) for batch in limits.pair_batches(pairs) for readings in reader.read(batch)
        ]

    def train(self, examples: Sequence[base.Example], options: Options) -> base.Model:
        """Fit the temperature of the model in use, which calibrates its probabilities."""
        seen: list[tuple[NliScores, frozenset[pb.Label]]] = []
        earlier = load_model(self.name, options.language)["temperatures"]
        reader = ClaimReader(self.mesh, options, earlier)
        counted = track(examples, "Judging", unit="pairs", total=len(examples))
        for batch in limits.batches(counted, lambda _: 1, TRAINING_BATCH, TRAINING_BATCH):
            for readings, example in zip(reader.read([example.pair for example in batch]), batch, strict=True):
                if len(readings) == 1 and readings[0].scores:
                    seen.append((readings[0].scores, example.labels))
        if not seen:
            raise InputError("No pair has a hypothesis of one sentence for the model to read. Add some that do.")

        def surprise(temperature: float) -> float:
            chances = (sum(map(scores.probabilities(temperature).__getitem__, right)) for scores, right in seen)
            return -sum(math.log(max(chance, 1e-9)) for chance in chances)

        return {"temperatures": {**earlier, reader.model: min(TEMPERATURES, key=surprise)}}


def _decide(reading: Reading) -> pb.Verdict:
    """Return the verdict on one claim."""
    case, scores, proof, label = reading.case, reading.scores, reading.proof, reading.label
    if scores is None or reading.is_verbatim:
        return base.verbatim_verdict(case.analysis, reading.quoted or range(0))
    probabilities = dict(reading.probabilities)
    believed = reading.model_label
    opinion = f"The model says {pb.Label.Name(believed)}, with a probability of {probabilities[believed]:.2f}."
    sentences = reading.search.evidence(reading.passage, refutes=label == pb.CONTRADICTION)
    doubtful = reasons.doubtful_words(case, label)
    verdict = pb.Verdict(
        facts=[*reading.facts, *(fact for fact in (proof.facts if proof else ()) if fact not in reading.facts)]
    )
    if proof:
        rule, reason = proof.rule, proof.reason
        probabilities = dict.fromkeys(base.LABELS, (1 - PROOF_CONFIDENCE) / 2) | {label: PROOF_CONFIDENCE}
    elif reading.is_unrelated:
        rule, reason = UNRELATED, reasons.explain(case, label, sentences, doubtful)
        moved = probabilities[believed] * UNRELATED_SHARE
        probabilities[believed] -= moved
        probabilities[pb.UNKNOWN] += moved
    else:
        if not sentences and label != pb.UNKNOWN:
            sentences = reading.passage
        rule, reason = MODEL, reasons.explain(case, label, sentences, doubtful)
    base.decide(verdict, label, probabilities)
    verdict.rules.add(rule=rule, label=label, reason=reason, decisive=True)
    if rule != MODEL:
        verdict.rules.add(rule=MODEL, label=believed, reason=opinion)
    if believed != scores.label:
        share = "most" if reading.shift > 0 else "too few"
        reason = (
            f"The model leaned to {pb.Label.Name(scores.label)}, but this long text has {share} of the claim's words."
        )
        verdict.rules.add(rule=CALIBRATION, label=believed, reason=reason)
    verdict.evidence.extend(base.sentence_spans(case.analysis, sentences))
    verdict.doubtful.extend(map(case.hypothesis.span, doubtful))
    return verdict


def _combine(readings: Sequence[Reading], model: str) -> pb.Verdict:
    analysis = readings[0].case.analysis
    verdict = base.explained(analysis)
    claims = [reading.claim for reading in readings]
    verdict.MergeFrom(combined(analysis.hypothesis, claims, list(map(_decide, readings))))
    verdict.model = model if any(reading.scores for reading in readings) else ""
    return verdict
