"""What a judge is, and the parts of a verdict that all judges fill in alike."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, ClassVar, NamedTuple

from lexmesh_core.contracts import FITNESS, HYPOTHESIS_TRANSFORMATION, TEXT_TRANSFORMATION, AnyContract, Caller
from lexmesh_core.errors import InputError
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.align.pipeline import Analysis
from lexmesh_services.judges.second_opinion import Referral, SecondOpinion
from lexmesh_services.judges.trials import Trial, relocate
from lexmesh_services.nlp.offsets import Rewording

LABELS = (pb.ENTAILMENT, pb.CONTRADICTION, pb.UNKNOWN)
REMARK = "remark"  # The finding that a sentence claims nothing.
REMARK_REASON = "It is a greeting, a refusal, a question or a remark on the answer, and so states nothing to check."
MIN_LEAD = 0.002  # Of the label's probability over the others, so that it still leads after rounding.

Model = dict[str, Any]  # Plain data, as JSON holds it.


class Example(NamedTuple):
    """A pair with the labels that count as right for it: two of them if it is only known not to be entailed."""

    pair: Pair
    labels: frozenset[pb.Label]


class Judge:
    """Decides pairs, using only the mesh's services."""

    name: ClassVar[str]
    # The services that it calls. Servers start and probe for these, and its cached verdicts depend on their versions.
    needs: ClassVar[tuple[AnyContract, ...]] = (TEXT_TRANSFORMATION, HYPOTHESIS_TRANSFORMATION, FITNESS)
    # What `evaluate --ablate` leaves out in turn, by way of `Options.without`.
    components: ClassVar[tuple[str, ...]] = ()
    needs_syntax: ClassVar[bool] = True  # False if it can read the flat trees of a language that has no parser.
    # The findings that keep a verdict from a second opinion.
    proofs: ClassVar[tuple[str, ...]] = ()
    is_by_claim: ClassVar[bool] = False  # True if `judge` goes through `judge_pairs`, which refers each claim.
    second_opinion: SecondOpinion | None = None  # The entailment service sets it, if it has an LLM.

    def __init__(self, mesh: Caller) -> None:
        self.mesh = mesh

    def judge(self, pairs: Sequence[Pair], options: Options) -> list[pb.Verdict]:
        """Return one verdict for each pair, in order."""
        raise NotImplementedError

    def judge_trials(self, trials: Sequence[Trial], options: Options) -> list[pb.Verdict]:
        """Return the verdict on each claim of an answer, with spans of its sources.

        By default it is judged as a pair, after what its pronouns lean on.
        """
        pairs = [Pair(text=t.text, hypothesis=f"{t.statement.context} {t.statement.text}".strip()) for t in trials]
        verdicts = self.judge(pairs, options) if pairs else []
        for trial, pair, verdict in zip(trials, pairs, verdicts, strict=True):
            relocate(verdict.doubtful, Rewording(Span(text=trial.statement.text), pair.hypothesis).locate)
            trial.locate(verdict)
            del verdict.alignment[:]
        return verdicts

    def judge_reviewed(self, pairs: Sequence[Pair], options: Options) -> list[pb.Verdict]:
        """Return what `judge` does, after any second opinion."""
        verdicts = self.judge(pairs, options)
        self.refer(() if self.is_by_claim else map(Referral.of_pair, pairs, verdicts), options)
        return verdicts

    def refer(self, referrals: Iterable[Referral], options: Options) -> None:
        """Have the LLM, if there is one, revise those verdicts that are unsure and have no proof."""
        if self.second_opinion:
            unproved = (
                each
                for each in referrals
                if each.verdict.label and not any(finding.rule in self.proofs for finding in each.verdict.rules)
            )
            self.second_opinion.review(unproved, allow_degraded=options.allow_degraded)

    def remarks_among(self, sentences: Sequence[str], options: Options) -> set[str]:
        """Return those of `sentences` that claim nothing. All look like remarks, and by default all are."""
        return set(sentences)

    def train(self, examples: Sequence[Example], options: Options) -> Model:
        """Fit the judge to `examples` and return its model. Raise `InputError` if it does not learn."""
        raise InputError(f"The {self.name} judge has nothing to train. Try `--judge rules`.")


def explained(analysis: Analysis) -> pb.Verdict:
    """Return a verdict that has the pair's alignment and no decision yet."""
    return pb.Verdict(
        global_fitness=analysis.fitness.global_fitness,
        alignment=analysis.fitness.mappings,
        rewritten=analysis.expanded.rewritten,
        degraded=analysis.degraded,
    )


def sentence_spans(analysis: Analysis, sentences: Iterable[int]) -> list[Span]:
    """Return the spans of these sentences of the text, in the text's order."""
    return [analysis.text.span(analysis.text.sentences[number]) for number in sorted(sentences)]


def make_label_most_probable(verdict: pb.Verdict) -> None:
    """Level the probabilities of a verdict whose label a threshold or a rule chose, until that label leads."""
    probabilities = {label: getattr(verdict.probabilities, pb.Label.Name(label).lower()) for label in LABELS}
    pooled = [verdict.label]
    for rival in sorted(LABELS, key=lambda label: -probabilities[label]):
        if rival != verdict.label and probabilities[rival] > fmean(map(probabilities.__getitem__, pooled)) - MIN_LEAD:
            pooled.append(rival)
    if len(pooled) > 1:
        mean = fmean(map(probabilities.__getitem__, pooled))
        probabilities |= dict.fromkeys(pooled, mean - MIN_LEAD / len(pooled))
        probabilities[verdict.label] += MIN_LEAD
        decide(verdict, verdict.label, probabilities)


def decide(verdict: pb.Verdict, label: pb.Label, probabilities: dict[pb.Label, float]) -> None:
    """Set the label, the confidence and the probabilities of `verdict`."""
    verdict.label = label
    verdict.confidence = probabilities[label]
    verdict.probabilities.entailment = probabilities[pb.ENTAILMENT]
    verdict.probabilities.contradiction = probabilities[pb.CONTRADICTION]
    verdict.probabilities.unknown = probabilities[pb.UNKNOWN]
