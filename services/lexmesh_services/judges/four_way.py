"""The relation of NTCIR's RITE task, by WHUTE's cascade (Ren et al. 2013, section 3.3), for any judge."""

from collections.abc import Sequence

from lexmesh_core.languages import text_languages, with_languages
from lexmesh_core.limits import HYPOTHESIS_CHARACTERS
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.judges.base import Judge


def reversal_error(pair: Pair) -> str:
    """Return why the pair cannot be judged the other way round, or an empty string if it can."""
    if len(pair.text) <= HYPOTHESIS_CHARACTERS:
        return ""
    return (
        f"The text has {len(pair.text):,} characters, and the four-way relation also takes it as a hypothesis, whose "
        f"limit is {HYPOTHESIS_CHARACTERS:,}. Shorten it, or leave out --four-way."
    )


def add_relations(judge: Judge, pairs: Sequence[Pair], verdicts: Sequence[pb.Verdict], options: Options) -> None:
    """Set the four-way relation on each verdict. Only the entailed pairs are judged the other way round."""
    entailed = []
    for pair, verdict in zip(pairs, verdicts, strict=True):
        if verdict.label == pb.ENTAILMENT:
            entailed.append((Pair(text=pair.hypothesis, hypothesis=pair.text), verdict))
        elif not verdict.error:
            verdict.relation = (
                pb.RELATION_CONTRADICTION if verdict.label == pb.CONTRADICTION else pb.RELATION_INDEPENDENCE
            )
    swapped = with_languages(options, text_languages(options)[0], [options.language])
    converses = judge.judge_reviewed([pair for pair, _ in entailed], swapped) if entailed else []
    for (_, verdict), converse in zip(entailed, converses, strict=True):
        if converse.error:
            verdict.CopyFrom(converse)
            continue
        verdict.relation = pb.RELATION_BIDIRECTIONAL if converse.label == pb.ENTAILMENT else pb.RELATION_FORWARD
        verdict.degraded[:] = sorted({*verdict.degraded, *converse.degraded})
        reasons = " ".join(finding.reason for finding in converse.rules if finding.decisive)
        reason = f"The other way round, the verdict is {pb.Label.Name(converse.label)}. {reasons}"
        verdict.rules.add(rule="converse", label=converse.label, reason=reason)
