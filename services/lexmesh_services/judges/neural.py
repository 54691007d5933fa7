"""The neural judge: the model alone, with no parser, no resource and no calibration."""

from collections.abc import Sequence

from lexmesh_core.contracts import NEURAL
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.judges import base
from lexmesh_services.judges.nli import NliScorer


class NeuralJudge(base.Judge):
    name = "neural"
    needs = (NEURAL,)

    def judge(self, pairs: Sequence[Pair], options: Options) -> list[pb.Verdict]:
        reader = NliScorer(self.mesh, options)
        readings = reader.read([(pair.text, pair.hypothesis) for pair in pairs])
        verdicts = []
        for pair, reading in zip(pairs, readings, strict=True):
            verdict = pb.Verdict()
            base.decide(verdict, reading.label, reading.probabilities())
            verdict.evidence.add(start=reading.start, end=reading.end, text=pair.text[reading.start : reading.end])
            reason = f"The model {reader.model} gives this label a probability of {verdict.confidence:.2f}."
            verdict.rules.add(rule="model", label=reading.label, reason=reason, decisive=True)
            verdicts.append(verdict)
        return verdicts
