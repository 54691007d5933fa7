"""The neural judge: the model alone, with no parser, no resource and no calibration."""

import itertools
import re
from collections.abc import Sequence

from lexmesh_core.contracts import NEURAL
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.judges import base, reasons
from lexmesh_services.judges.nli import NliScorer

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")  # With no parser, each Chinese character is one.


class NeuralJudge(base.Judge):
    """Decides by the label that the neural model gives the whole pair."""

    name = "neural"
    needs = (NEURAL,)

    def judge(self, pairs: Sequence[Pair], options: Options) -> list[pb.Verdict]:
        scorer = NliScorer(self.mesh, options)
        results = scorer.score([(pair.text, pair.hypothesis) for pair in pairs])
        verdicts = []
        for pair, result in zip(pairs, results, strict=True):
            verdict = pb.Verdict(model=scorer.model)
            base.decide(verdict, result.label, result.probabilities())
            verdict.evidence.add(start=result.start, end=result.end, text=pair.text[result.start : result.end])
            missing = [] if result.label == pb.ENTAILMENT else _missing_phrases(pair)
            verdict.doubtful.extend(missing)
            evidence = " ".join(verdict.evidence[0].text.split())
            reason = reasons.reason(result.label, evidence, (span.text for span in missing))
            verdict.rules.add(rule="model", label=result.label, reason=reason, decisive=True)
            verdicts.append(verdict)
        return verdicts


def _missing_phrases(pair: Pair) -> list[Span]:
    """Return the runs of words in the hypothesis that the text does not have."""
    known = set(_WORD.findall(pair.text.casefold()))
    runs = itertools.groupby(_WORD.finditer(pair.hypothesis), lambda word: word[0].casefold() in known)
    missing = (list(words) for is_known, words in runs if not is_known)
    edges = ((words[0].start(), words[-1].end()) for words in missing)
    return [Span(start=start, end=end, text=pair.hypothesis[start:end]) for start, end in edges]
