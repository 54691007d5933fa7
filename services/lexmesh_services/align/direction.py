"""Whether a directed link, such as a kind, may be followed where its two terms stand."""

from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.nlp.scope import context, is_downward, is_opaque, is_source
from lexmesh_services.nlp.scope.effects import NEITHER, Effect
from lexmesh_services.nlp.tree import Tree


def carries_over(expansion: Expansion, text: Tree, stated: int, hypothesis: Tree) -> bool:
    """Tell whether what `text` says of the word `stated` holds of the wider or narrower term of `expansion`."""
    claimed = hypothesis.head_of(range(expansion.start, expansion.end))
    is_left = expansion.fact.relation == Relation.IN and is_source(hypothesis, claimed)
    if is_left or is_opaque(hypothesis, claimed) or blocker(expansion, hypothesis):
        return False
    return expansion.inverse != is_downward(text, stated)


def blocker(expansion: Expansion, hypothesis: Tree) -> Effect | None:
    """Return the superlative or the exact count, if any, under which no other term can stand for that of `expansion`.

    The oldest beagle need not be the oldest dog, nor the reverse. It is still a dog, so only the hypothesis's count.
    """
    effects = context(hypothesis, hypothesis.head_of(range(expansion.start, expansion.end))).effects
    return next((effect for effect in effects if effect.direction == NEITHER), None)
