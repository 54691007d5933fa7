"""Whether a directed link, such as a kind, may be followed where its two terms stand."""

from lexmesh_dbs.acronyms import is_acronym
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.parser_pb2 import CUE_LOCATIVE, OPERATOR_DEFINITE
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.nlp.scope import context, is_determined, is_downward, is_landmark, is_opaque
from lexmesh_services.nlp.scope.effects import NEITHER, Effect
from lexmesh_services.nlp.tree import OF_PLACE, Tree


def carries_over(expansion: Expansion, text: Tree, stated: int, hypothesis: Tree) -> bool:
    """Tell whether what `text` says of the word `stated` holds of the wider or narrower term of `expansion`."""
    claimed = hypothesis.head_of(range(expansion.start, expansion.end))
    relation, wider = expansion.fact.relation, (hypothesis, claimed) if expansion.inverse else (text, stated)
    if relation == Relation.IN and _is_no_location(text, stated, hypothesis, claimed):
        return False
    if relation == Relation.HYPERNYM and _is_a_whole(*wider):
        return False
    # Who is allergic to penicillin is allergic to an antibiotic, and not to antibiotics.
    is_of_some = is_determined(hypothesis, claimed) and not is_downward(hypothesis, claimed)
    if is_opaque(hypothesis, claimed) or (is_opaque(text, stated) and not is_of_some) or blocker(expansion, hypothesis):
        return False
    return expansion.inverse != is_downward(text, stated)


def _is_no_location(text: Tree, stated: int, hypothesis: Tree, claimed: int) -> bool:
    """Tell whether the claim puts one place for another where nothing is said to be in it: "near", "mayor of"."""
    stated_links = {text.words[token].key for token in text.dependents(stated, "case")}
    is_kept = any(hypothesis.words[token].key in stated_links for token in hypothesis.dependents(claimed, "case"))
    return is_landmark(hypothesis, claimed) or (is_kept and not hypothesis.has_cue(claimed, *OF_PLACE))


def _is_a_whole(tree: Tree, wider: int) -> bool:
    """Tell whether the wider term names one thing, which has parts and no kinds, and nothing is said to be in it.

    What was made in the Viking Age was made in the Iron Age, but the two did not begin together.
    """
    articles = (tree.words[token].operator for token in tree.dependents(wider, "det"))
    is_name = tree.is_name(wider) and OPERATOR_DEFINITE in articles and not is_acronym(tree.words[wider].form)
    return is_name and not tree.has_cue(wider, CUE_LOCATIVE)


def blocker(expansion: Expansion, hypothesis: Tree) -> Effect | None:
    """Return the superlative or the exact count, if any, under which no other term can stand for that of `expansion`.

    The oldest beagle need not be the oldest dog, nor the reverse. It is still a dog, so only the hypothesis's count.
    """
    effects = context(hypothesis, hypothesis.head_of(range(expansion.start, expansion.end))).effects
    return next((effect for effect in effects if effect.direction == NEITHER), None)
