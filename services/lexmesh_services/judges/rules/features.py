"""The numbers that the classifier sees: the fitness, what kinds of word were mapped, and what the rules found."""

import itertools
import math
from collections.abc import Sequence

from lexmesh_services.align.alignment import OTHER_GRAMMAR
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.judges.rules.findings import RULES, Objections


def features(case: Case, found: Objections) -> dict[str, float]:
    mapped, hypothesis = case.mapped, case.hypothesis
    names = [one for one in mapped if hypothesis.is_name(one.node)]
    common = [one for one in mapped if not hypothesis.is_name(one.node) and one.node not in hypothesis.quantity_at]
    edges = [one.message.edge_fitness for one in mapped if one.is_supported]
    count = max(len(mapped), 1)
    return {
        "global_fitness": case.analysis.fitness.global_fitness,
        "length": math.log(count),
        "positive_fitness": sum(max(one.message.extended_local_fitness, 0) for one in mapped) / count,
        "supported": _share(mapped),
        "supported_count": math.sqrt(len(edges)),
        "missing_count": math.sqrt(len(mapped) - len(edges)),
        "supported_nouns": _share([one for one in common if one.word.pos == "NOUN"]),
        "supported_verbs": _share([one for one in common if one.word.pos == "VERB"]),
        # Long words are rare ones, which a text is less likely to imply without using them.
        "long_words_missing": sum(len(one.word.key) > 6 and not one.is_supported for one in mapped) / count,
        "good_edges": sum(edge >= OTHER_GRAMMAR for edge in edges) / count,
        "any_edges": sum(edge > 0 for edge in edges) / count,
        "worst_edge": min(edges, default=0),
        "name_stretch": max(_stretches(case, [one for one in names if one.is_supported]), default=0),
        "sentences": math.log(max(len(case.sentences), 1)),
        "best_sentence": max(case.sentences.values(), default=0) / count,
        "spare_words": math.log1p(min(len(case.spare), 40)),
        **{name: float(name in found) for name in RULES},
    }


def _stretches(case: Case, mapped: Sequence[Mapped]) -> list[int]:
    """For each word and the next, how many more edges lie between them in the text than in the hypothesis."""
    return [
        case.text.distance(case.target_of[one.node], case.target_of[other.node])
        - case.hypothesis.distance(one.node, other.node)
        for one, other in itertools.pairwise(mapped)
    ]


def _share(mapped: Sequence[Mapped]) -> float:
    return sum(one.is_supported for one in mapped) / len(mapped) if mapped else 1.0
