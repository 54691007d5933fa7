"""Judging a hypothesis claim by claim, with a judge that knows only whole pairs."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from lexmesh_core import limits
from lexmesh_core.contracts import PARSER, Caller
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_protos.v1.parser_pb2 import ParseRequest
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.nlp.claims import Claim, claims
from lexmesh_services.nlp.tree import Tree

_WEAKEST_FIRST = (pb.CONTRADICTION, pb.UNKNOWN, pb.ENTAILMENT)

JudgePairs = Callable[[Sequence[Pair], Options], list[pb.Verdict]]


def judge_each_claim(mesh: Caller, judge: JudgePairs, pairs: Sequence[Pair], options: Options) -> Iterator[pb.Verdict]:
    """Yield the verdict on each pair, made of those on the claims of its hypothesis."""
    for batch in limits.pair_batches(pairs):
        request = ParseRequest(language=options.language, texts=[pair.hypothesis for pair in batch])
        for pair, tree in zip(batch, map(Tree.read, mesh.call(PARSER, request).trees), strict=True):
            found = {claim.tokens: claim for claim in claims(tree)}
            statements = [
                " ".join(found[tokens].statement(tree) for tokens in (*claim.context, claim.tokens))
                for claim in found.values()
            ]
            parts = judge(
                [Pair(text=pair.text, hypothesis=statement or pair.hypothesis) for statement in statements], options
            )
            for claim, part in zip(found.values(), parts, strict=True):
                doubtful = list(found_again(tree.span(claim.tokens), part.doubtful)) if claim.tokens else []
                del part.doubtful[:], part.alignment[:]
                part.doubtful.extend(doubtful)
            yield combined(tree, list(found.values()), parts)


def combined(hypothesis: Tree, found: Sequence[Claim], parts: Sequence[pb.Verdict]) -> pb.Verdict:
    """Return the verdict on a whole hypothesis, which is that on its weakest claim, with those on all its claims."""
    verdict = pb.Verdict()
    verdict.CopyFrom(min(parts, key=lambda part: (_WEAKEST_FIRST.index(part.label), part.probabilities.entailment)))
    for claim, part in zip(found, parts, strict=True):
        verdict.claims.add(
            hypothesis=hypothesis.span(claim.tokens) if claim.tokens else Span(),
            statement=claim.statement(hypothesis),
            label=part.label,
            confidence=part.confidence,
            reason=next((finding.reason for finding in part.rules if finding.decisive), ""),
            evidence=part.evidence,
            doubtful=part.doubtful,
            facts=part.facts,
        )
    evidence = {span.start: span for part in parts if part.label == verdict.label for span in part.evidence}
    facts = {(fact.term, fact.value): fact for part in parts for fact in part.facts}
    doubtful = {span.start: span for part in parts for span in part.doubtful}
    del verdict.evidence[:], verdict.facts[:], verdict.doubtful[:]
    verdict.evidence.extend(evidence[start] for start in sorted(evidence))
    verdict.facts.extend(facts.values())
    verdict.doubtful.extend(doubtful.values())
    return verdict


def found_again(claim: Span, spans: Iterable[Span]) -> Iterator[Span]:
    """Yield where `claim` has the words that `spans` have in a statement that was made of it."""
    for span in spans:
        if (start := claim.text.find(span.text)) >= 0:
            yield Span(start=claim.start + start, end=claim.start + start + len(span.text), text=span.text)
