"""What negations, quantified arguments, conjunctions and verbs do to the rest of a clause."""

from collections.abc import Iterator

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp.clauses import COMPLEMENTS, SUBJECTS, has_subject, is_condition, is_detached, is_past
from lexmesh_services.nlp.scope.effects import DOWNWARD, NEITHER, UPWARD, Context, Effect
from lexmesh_services.nlp.scope.noun_phrases import ARGUMENTS, is_generic, is_nominal, is_predicate, quantifiers_of
from lexmesh_services.nlp.tree import OF_PLACE, Tree, only

_GOVERNED = (*COMPLEMENTS, "csubj", "obj", "obl", "nmod", "acl", "advcl", "nsubj:pass")
_LINKS = ("case", "mark")


def of_clause(tree: Tree, head: int, child: int, outside: Context) -> list[Effect]:
    """Return what the negations and the quantified arguments of `head` do to `child`, the nearest first.

    Each has scope over the predicate and over what follows it, which leaves out the subject of "a dog did not bark".
    """
    is_subject = child != head and tree.words[child].relation in SUBJECTS
    is_conjunct = child != head and tree.words[child].relation == "conj" and not is_nominal(tree, head)
    effects: list[Effect] = []
    for token in tree.children[head] if is_predicate(tree, head) else ():
        word = tree.words[token]
        is_reached = child == head or token < child or (is_subject and tree.dependents(head, "expl"))
        is_bound = token in tree.quantity_at and tree.node_of[token] != token  # The "at" of "at most ten".
        if token == child or is_bound or not is_reached or is_detached(tree, token):
            continue
        if is_conjunct and word.relation not in SUBJECTS:
            # "Did not sign or ratify" shares its "not", and "did not sign and left" may not.
            is_shared = word.relation in ("advmod", "aux", "cc") and not tree.dependents(child, "aux", "aux:pass")
            is_choice = tree.has_cue(head, pb.CUE_ALTERNATIVE) or tree.has_cue(child, pb.CUE_ALTERNATIVE)
            effects[:0] = [effect._replace(is_sure=is_choice) for effect in _of_adverb(tree, token) if is_shared]
        elif word.relation in ARGUMENTS and is_nominal(tree, token):
            for tokens, _, scope, is_sure in quantifiers_of(tree, token, Context((*effects, *outside.effects))):
                if scope != UPWARD:
                    effects.insert(0, Effect(tokens, scope, is_sure))
        elif word.relation in ("advmod", "aux") or (word.relation.startswith("cc") and not effects):
            effects[:0] = _of_adverb(tree, token)
    if tree.words[head].negated and tree.words[head].cue == pb.CUE_NEGATION:
        effects.insert(0, Effect(only(head), DOWNWARD))
    return effects


def _of_adverb(tree: Tree, adverb: int) -> Iterator[Effect]:
    word = tree.words[adverb]
    denials = [token for token in (adverb, *tree.children[adverb]) if tree.words[token].cue == pb.CUE_NEGATION]
    if denials and word.operator != pb.OPERATOR_ANY:
        yield Effect(only(min(denials)), DOWNWARD)
    elif word.operator == pb.OPERATOR_FEW:  # It rarely snows, and in winter it may snow often.
        yield Effect(only(adverb), DOWNWARD, is_sure=False)
    elif word.operator in (pb.OPERATOR_EXACT, pb.OPERATOR_OPAQUE):
        yield Effect(only(adverb), UPWARD, is_sure=False)


def of_link(tree: Tree, head: int) -> Iterator[Effect]:
    """Yield what the preposition or the conjunction that brings in `head` does to all of its phrase."""
    for token in tree.dependents(head, *_LINKS):
        word = tree.words[token]
        if word.cue == pb.CUE_NEGATION:
            yield Effect(only(token), DOWNWARD)
        elif word.operator == pb.OPERATOR_EXCEPT and not tree.has_cue(head, pb.CUE_UNIVERSAL):  # "than any dog"
            yield Effect(only(token), UPWARD, is_sure=False)
        elif word.cue == pb.CUE_CONDITION:
            is_plain = tree.words[head].relation == "advcl" and not tree.dependents(token, "advmod")
            yield Effect(only(token), DOWNWARD, is_sure=is_plain and word.operator != pb.OPERATOR_OPAQUE)
    is_subordinate = tree.words[head].relation == "advcl" and has_subject(tree, head)
    if is_subordinate and not (is_condition(tree, head) or is_detached(tree, head) or is_past(tree, head)):
        yield Effect(only(head), UPWARD, is_sure=False)  # "When" may be "whenever".


def of_governor(tree: Tree, head: int, child: int) -> Iterator[Effect]:
    """Yield what a predicate such as "refuse" does to its complement."""
    word, relation = tree.words[head], tree.words[child].relation
    is_measured = relation == "compound" and word.operator == pb.OPERATOR_OPAQUE  # "the stroke rate"
    if child == head or not (relation in _GOVERNED or is_measured) or _is_out_of_reach(tree, child):
        return
    yield from _of_result(tree, head, child)
    if word.operator == pb.OPERATOR_REVERSING:
        yield Effect(only(head), DOWNWARD, is_sure=relation not in ("obl", "nsubj:pass") or word.pos != "VERB")
    elif word.operator == pb.OPERATOR_OPAQUE:
        yield Effect(only(head), UPWARD, is_sure=False)
    elif word.cue in (pb.CUE_DENIES, pb.CUE_EXCLUDES):
        yield Effect(only(head), DOWNWARD, is_sure=False)


def _is_out_of_reach(tree: Tree, child: int) -> bool:
    """Tell whether a phrase stands outside its verb's scope, as a clause with a subject of its own does.

    So does a subject that says by itself how many are meant: "all dogs were banned" reverses once, and not twice.
    """
    if tree.words[child].relation == "nsubj:pass":
        return is_generic(tree, child) or any(quantifiers_of(tree, child, Context()))
    return tree.words[child].relation == "advcl" and has_subject(tree, child)


def _of_result(tree: Tree, verb: int, child: int) -> Iterator[Effect]:
    """Yield what an excluding adjective does to a phrase that the parse hangs on its verb: "tested negative for flu".

    Only a phrase that follows it at once is taken for its complement. A later one may be.
    """
    if tree.words[child].relation != "obl" or tree.has_cue(child, *OF_PLACE):
        return
    for token in tree.dependents(verb, "obj", "xcomp", "advmod"):
        if token < child and tree.words[token].pos == "ADJ" and tree.words[token].cue == pb.CUE_EXCLUDES:
            link = tree.words[token + 1]
            is_complement = link.head == child and link.operator == pb.OPERATOR_RESTRICTIVE
            yield Effect(only(token), DOWNWARD if is_complement else NEITHER, is_sure=False)


def is_cause_or_judgement(tree: Tree, token: int, outside: Context) -> bool:
    """Tell whether the phrase at `token` gives a cause, a circumstance or what is judged, and not simply what holds."""
    word = tree.words[token]
    if any(tree.words[link].cue == pb.CUE_NEGATION for link in tree.dependents(token, *_LINKS)):
        # "Without water, plants die" is a condition, and "she ran without water" is not.
        is_event = is_past(tree, word.head) or is_nominal(tree, word.head)
        return token < word.head or (outside.is_plain and not is_event)
    if word.relation in COMPLEMENTS:
        return tree.words[word.head].pos == "ADJ"
    is_cause = word.relation in SUBJECTS and (word.operator == pb.OPERATOR_REVERSING or word.pos == "VERB")
    return is_cause or (word.relation == "advcl" and not is_condition(tree, token) and _is_linked(tree, token))


def _is_linked(tree: Tree, clause: int) -> bool:
    return any(tree.words[link].cue != pb.CUE_INFINITIVE for link in tree.dependents(clause, *_LINKS))
