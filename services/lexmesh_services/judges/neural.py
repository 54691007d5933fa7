"""The neural judge: the model alone, with no parser, no resource and no calibration."""

from collections.abc import Sequence

from lexmesh_core.contracts import NEURAL
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.judges import base
from lexmesh_services.judges.nli import NliScorer


class NeuralJudge(base.Judge):
    """Decides by the label that the neural model gives the whole pair."""

    name = "neural"
    needs = (NEURAL,)

    def judge(self, pairs: Sequence[Pair], options: Options) -> list[pb.Verdict]:
        scorer = NliScorer(self.mesh, options)
        results = scorer.score([(pair.text, pair.hypothesis) for pair in pairs])
        verdicts = []
        for pair, result in zip(pairs, results, strict=True):
            verdict = pb.Verdict()
            base.decide(verdict, result.label, result.probabilities())
            verdict.evidence.add(start=result.start, end=result.end, text=pair.text[result.start : result.end])
            reason = f"The model {scorer.model} gives this label a probability of {verdict.confidence:.2f}."
            verdict.rules.add(rule="model", label=result.label, reason=reason, decisive=True)
            verdicts.append(verdict)
        return verdicts
