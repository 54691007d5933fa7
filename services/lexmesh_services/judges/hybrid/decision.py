"""The one place where the default judge's label is decided, and its explanation."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN, Label
from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_services.judges import base, reasons
from lexmesh_services.judges.hybrid.conflicts import CONFLICT
from lexmesh_services.judges.hybrid.evidence import CONTEXT, Evidence
from lexmesh_services.judges.hybrid.remarks import SentenceKind
from lexmesh_services.judges.trials import distinct
from lexmesh_services.nlp.document.excerpt import GAP

MODEL, ABSENCE = "model", "absence"  # The names of its findings.


class Decision(NamedTuple):
    """A label, and what settled it. Where the reason or the sentences are not given, the alignment has them."""

    rule: str
    label: Label
    probabilities: Mapping[Label, float]
    reason: str = ""
    facts: Sequence[Fact] = ()
    sentences: Sequence[range] = ()
    conflicts: Sequence[range] = ()
    cells: Sequence[Span] = ()
    doubtful: Sequence[range] = ()


def decide(evidence: Evidence) -> Decision:
    """Decide by the first that applies: a sentence that claims nothing, sources that disagree, a proof, the model."""
    opinion, agreed = evidence.opinion, list[range]()
    kind, certainty = evidence.kind or (SentenceKind.CLAIM, 1)
    is_denied = opinion.probabilities[CONTRADICTION] > 1 - opinion.probabilities[CONTRADICTION]
    if kind is SentenceKind.ABSENCE and is_denied and evidence.has_its_things:
        return Decision(ABSENCE, CONTRADICTION, opinion.probabilities)
    if kind is not SentenceKind.CLAIM:
        return Decision(base.REMARK, UNKNOWN, _probabilities(UNKNOWN, certainty), base.REMARK_REASON)

    if evidence.disagreement:
        stating, denying, claim_stands, certainty = evidence.disagreement
        says, denies, agreed = reasons.quoted(stating.wording), reasons.quoted(denying.wording), [stating.sentence]
        if not claim_stands:
            reason = f"The text disagrees with itself: one place says {says}, and another says {denies}."
            both, odds = [*agreed, denying.sentence], _probabilities(CONTRADICTION, certainty)
            return Decision(CONFLICT, CONTRADICTION, odds, reason, sentences=both, conflicts=[denying.sentence])
        if opinion.label == CONTRADICTION:
            reason = f"The text says {says}, which supports the claim. {denies} is superseded, or of another occasion."
            return Decision(CONFLICT, ENTAILMENT, _probabilities(ENTAILMENT, certainty), reason, sentences=agreed)

    for proof, certainty in evidence.proofs:
        odds = _probabilities(proof.label, certainty)
        return Decision(
            proof.rule, proof.label, odds, proof.reason, proof.facts, cells=proof.cells, doubtful=proof.doubtful
        )

    for reworded in evidence.reworded:
        if reworded.label == ENTAILMENT:
            return Decision(CONTEXT, ENTAILMENT, reworded.probabilities)
    for proof in evidence.agreeing:  # It changes nothing, and is named so that no LLM is asked.
        reason = proof.reason if proof.label == opinion.label else ""
        return Decision(proof.rule, opinion.label, opinion.probabilities, reason, proof.facts, sentences=agreed)
    return Decision(MODEL, opinion.label, opinion.probabilities, sentences=agreed)


def _probabilities(label: Label, certainty: float) -> dict[Label, float]:
    return dict.fromkeys(base.LABELS, (1 - certainty) / 2) | {label: certainty}


def explain(evidence: Evidence, decision: Decision) -> pb.Verdict:
    """Return the verdict that shows `decision` in the words of the pair."""
    case, coverage, label = evidence.case, evidence.coverage, decision.label
    sentences = decision.sentences or coverage.evidence(is_supported=label == ENTAILMENT)
    doubtful = reasons.doubtful_words(case, label, coverage.own, coverage.elsewhere(decision.conflicts or sentences))
    doubtful = list(decision.doubtful) or doubtful
    if label != pb.UNKNOWN and not sentences:
        sentences = coverage.nearest or case.text.passages
    elif label != ENTAILMENT and not (doubtful or decision.reason):  # No word is at fault, so the context is.
        sentences = list(coverage.around(sentences))
    sentences = [sentence for sentence in sentences if case.text.wording(sentence) != GAP]

    verdict = base.explained(case.analysis)
    base.decide(verdict, label, dict(decision.probabilities))
    reason = decision.reason or reasons.explain(case, label, sentences, doubtful)
    verdict.rules.add(rule=decision.rule, label=label, reason=reason, decisive=True)
    if decision.rule != MODEL:
        believed, probabilities, _ = evidence.opinion
        reason = f"The model says {pb.Label.Name(believed)}, with a probability of {probabilities[believed]:.2f}."
        verdict.rules.add(rule=MODEL, label=believed, reason=reason)
    verdict.facts.extend([*evidence.facts, *(fact for fact in decision.facts if fact not in evidence.facts)])
    verdict.evidence.extend(map(case.text.span, sentences))
    verdict.conflicts.extend(map(case.text.span, decision.conflicts))
    verdict.doubtful.extend(map(case.hypothesis.span, doubtful))
    base.make_label_most_probable(verdict)
    evidence.trial.locate(verdict)
    if decision.cells:
        del verdict.evidence[:]
        verdict.evidence.extend(distinct(decision.cells))
    return verdict
