"""The fitness formulas of Iftene's section 3.3.3."""

from collections.abc import Sequence
from statistics import fmean

from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.parser_pb2 import CUE_LIGHT, CUE_SUPPORT
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.align.alignment import Link, align
from lexmesh_services.align.candidates import UNMAPPED_FITNESS, Aligner
from lexmesh_services.nlp.claims import claims
from lexmesh_services.nlp.tree import OBJECT, Tree, only

MAX_COVERING_SENTENCES = 60  # For one claim.


def extended_local_fitness(local: float, parent: float, edge: float, position: float) -> float:
    return (local + parent + edge + position) / 4


def total_fitness(extended: Sequence[float]) -> float:
    return fmean(extended) if extended else 0.0


def negation_value(agreements: Sequence[bool]) -> float:
    """The share of predicates stated with the same polarity as their counterparts in the text.

    The thesis counts the verbs that are not negated, so that a text could not entail its own
    negated sentence.
    """
    return fmean(agreements) if agreements else 1.0


def global_fitness(total: float, negation: float) -> float:
    """The better a pair of opposite polarity fits, the worse.

    The thesis adds (1 - NV)(1 - |TF|) instead, which gives 1 to a negated hypothesis that
    has nothing in common with the text. The two agree whenever NV is 1.
    """
    return negation * total - (1 - negation) * abs(total)


def measure(
    text: Tree, hypothesis: Tree, expansions: Sequence[Expansion], *, with_coverage: bool = False
) -> pb.Fitness:
    """Align one pair and score the alignment."""
    aligner = Aligner(text, hypothesis, expansions)
    aligned = align(aligner)
    as_verbs = {link.node for link in aligned if link.candidate and text.words[link.candidate.target].pos == "VERB"}
    links = [link for link in aligned if not _is_understood(hypothesis, link, as_verbs)]
    local = {link.node: link.candidate.local_fitness if link.candidate else UNMAPPED_FITNESS for link in links}
    result = pb.Fitness()
    agreements = []
    for node, parent, candidate, edge, position in links:
        mapping = result.mappings.add(token=node, target=-1, local_fitness=local[node], edge_fitness=edge)
        if candidate is None:
            quantity = hypothesis.quantity_at.get(node)
            mapping.hypothesis.CopyFrom(hypothesis.span(quantity.tokens if quantity else only(node)))
            mapping.extended_local_fitness = UNMAPPED_FITNESS
            continue
        mapping.target, mapping.match, mapping.swapped = candidate.target, candidate.match, candidate.swapped
        mapping.hypothesis.CopyFrom(hypothesis.span(candidate.own_tokens))
        mapping.text.CopyFrom(text.span(candidate.text_tokens))
        above = 1.0 if parent is None else local.get(parent, 1.0)
        mapping.extended_local_fitness = extended_local_fitness(local[node], above, edge, position)
        if candidate.expansion:
            mapping.fact.CopyFrom(candidate.expansion.fact)
            mapping.service = candidate.expansion.service
        own, other = hypothesis.words[node], text.words[candidate.target]
        if parent is None or own.pos == "VERB" or own.negated or other.negated:
            agreements.append((own.negated != other.negated) == (candidate.match == pb.MATCH_OPPOSITE))
    result.total_fitness = total_fitness([mapping.extended_local_fitness for mapping in result.mappings])
    result.negation_value = negation_value(agreements)
    result.global_fitness = global_fitness(result.total_fitness, result.negation_value)
    for claim in claims(hypothesis) if with_coverage else ():
        result.coverage.append(_coverage(aligner, [link.node for link in links if link.node in claim.tokens]))
    return result


def _coverage(aligner: Aligner, nodes: Sequence[int]) -> pb.Coverage:
    coverage = pb.Coverage()
    for sentence in aligner.likeliest_sentences(nodes, MAX_COVERING_SENTENCES):
        weights = aligner.coverage(nodes, sentence)
        coverage.sentences.add(
            sentence=sentence,
            weights=[weights.get(node, 0) for node in nodes],
            may_refute=aligner.may_refute(nodes, sentence),
        )
    return coverage


def _is_understood(hypothesis: Tree, link: Link, as_verbs: set[int]) -> bool:
    """True for the verbs of "is based in Oslo" against "of Oslo", and "holds a meeting" against "meets"."""
    word = hypothesis.words[link.node]
    is_unmapped = link.candidate is None or link.candidate.match == pb.MATCH_SIMILAR
    is_light = word.cue == CUE_LIGHT or (
        word.cue == CUE_SUPPORT and not as_verbs.isdisjoint(hypothesis.fillers(link.node, OBJECT))
    )
    return is_unmapped and is_light and not (word.negated or word.uncertain)
