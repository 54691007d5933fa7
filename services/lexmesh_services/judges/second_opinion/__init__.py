"""An LLM's second opinion on the claims that a judge is least sure of. See docs/second-opinion.md."""

from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_protos.v1.transformation_pb2 import Pair
from lexmesh_services.judges.second_opinion.prompt import messages
from lexmesh_services.judges.trials import Trial
from lexmesh_services.service import LLM_PREFIX, Llm

if TYPE_CHECKING:
    from lexmesh_services.judges.second_opinion.chat import Chat

# For each share of its claims, how far from one half their support reaches. benchmarks/unsure.py fits them.
MARGINS = {0: 0, 0.1: 0.16, 0.25: 0.27, 0.5: 0.38, 0.75: 0.44, 1: 0.5}

_FINDS = {pb.ENTAILMENT: "supports", pb.CONTRADICTION: "contradicts", pb.UNKNOWN: "does not settle"}


def is_unsure(support: float, share: float) -> bool:
    """Tell whether `support` is as near to one half as that of the default judge's least sure `share` of claims."""
    (low, near), (high, far) = next(step for step in pairwise(MARGINS.items()) if share <= step[1][0])
    return abs(support - 0.5) <= near + (far - near) * (share - low) / (high - low)


def is_llm_failure(verdict: pb.Verdict) -> bool:
    """Tell whether `verdict` is an error of the LLM's, which unlike one of the text's says nothing of the claim."""
    return bool(verdict.error) and any(finding.rule.startswith(LLM_PREFIX) for finding in verdict.rules)


class Referral(NamedTuple):
    """A verdict that rests on no proof, with what the judge read for it."""

    verdict: pb.Verdict
    passage: str
    statement: pb.Statement
    places: Iterable[Span]  # Where the passage stands.

    @classmethod
    def of_trial(cls, trial: Trial, verdict: pb.Verdict) -> "Referral":
        return cls(verdict, trial.text, trial.statement, trial.passage.excerpt.locate(Span(end=len(trial.text))))

    @classmethod
    def of_pair(cls, pair: Pair, verdict: pb.Verdict) -> "Referral":
        return cls(verdict, pair.text, pb.Statement(text=pair.hypothesis), [Span(end=len(pair.text), text=pair.text)])


class SecondOpinion:
    """Lets the LLM decide the claims whose support is near one half."""

    def __init__(self, llm: Llm, chat: "Chat") -> None:
        self._llm, self._chat = llm, chat

    def is_unsure(self, support: float) -> bool:
        return is_unsure(support, self._llm.share)

    def review(self, referrals: Iterable[Referral], *, allow_degraded: bool) -> None:
        """Revise the unsure verdicts in place. One that the LLM fails on is marked degraded, or becomes an error."""
        unsure = [each for each in referrals if self.is_unsure(each.verdict.probabilities.entailment)]
        prompts = [messages(each.passage, each.statement, each.verdict.facts) for each in unsure]
        for referral, reply in zip(unsure, self._chat.labels(prompts, allow_degraded=allow_degraded), strict=True):
            if not isinstance(reply, Exception):
                _revise(referral, reply, self._llm.model)
            elif allow_degraded:
                referral.verdict.degraded.append(f"{LLM_PREFIX}{self._llm.model} (it {reply})")
            else:
                finding = pb.Finding(rule=LLM_PREFIX + self._llm.model, decisive=True)
                referral.verdict.CopyFrom(pb.Verdict(error=reply.message(self._llm), rules=[finding]))


def _revise(referral: Referral, label: pb.Label, model: str) -> None:
    verdict, reason = referral.verdict, f"{model} finds that the text {_FINDS[label]} the claim."
    odds = verdict.probabilities
    if label == verdict.label:
        reason = " ".join([*(finding.reason for finding in verdict.rules if finding.decisive), f"{model} agrees."])
    else:
        reason += f" The judge had said {pb.Label.Name(verdict.label)}, with a support of {odds.entailment:.2f}."
        del verdict.evidence[:]  # It was for the other label.
    for finding in verdict.rules:
        finding.decisive = False
    verdict.rules.insert(0, pb.Finding(rule=LLM_PREFIX + model, label=label, reason=reason, decisive=True))
    # The LLM gives no probability. Its label counts for as much as all of the judge's, so it always leads.
    for each in _FINDS:
        name = pb.Label.Name(each).lower()
        setattr(odds, name, (getattr(odds, name) + (each == label)) / 2)
    verdict.label, verdict.confidence = label, getattr(odds, pb.Label.Name(label).lower())
    if label == pb.ENTAILMENT:
        del verdict.doubtful[:]
    if not verdict.evidence:
        verdict.evidence.extend(referral.places)
