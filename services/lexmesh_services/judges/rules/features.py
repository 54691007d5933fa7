"""The numbers that the classifier sees: the fitness, what kinds of word were mapped, and what the rules found."""

import math
from collections.abc import Sequence

from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_services.complex.alignment import OTHER_GRAMMAR
from lexmesh_services.judges.rules.case import Case, Mapped
from lexmesh_services.judges.rules.findings import RULES, Objections


def features(case: Case, found: Objections) -> dict[str, float]:
    mapped, hypothesis = case.mapped, case.hypothesis
    names = [one for one in mapped if hypothesis.is_name(one.node)]
    common = [one for one in mapped if not hypothesis.is_name(one.node) and one.node not in hypothesis.quantity_at]
    missing = [one for one in mapped if not one.is_supported]
    count = max(len(mapped), 1)
    return {
        "global_fitness": case.analysis.fitness.global_fitness,
        "supported": _share(mapped),
        "same": sum(one.match == pb.MATCH_SAME for one in mapped) / count,
        "names": _share(names),
        "nouns": _share([one for one in common if one.word.pos == "NOUN"]),
        "verbs": _share([one for one in common if one.word.pos == "VERB"]),
        "modifiers": _share([one for one in common if one.word.pos not in ("NOUN", "VERB")]),
        "missing": math.log1p(len(missing)),
        "length": math.log(count),
        "edges": sum(one.message.edge_fitness >= OTHER_GRAMMAR for one in mapped) / count,
        "broken_edges": math.log1p(sum(one.message.edge_fitness < 0 for one in mapped)),
        "sentences": math.log(max(len(case.sentences), 1)),
        "spare": math.log1p(min(len(case.spare), 40)),
        **{name: float(name in found) for name in RULES},
    }


def _share(mapped: Sequence[Mapped]) -> float:
    return sum(one.is_supported for one in mapped) / len(mapped) if mapped else 1.0
