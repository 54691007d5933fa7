"""The clause of a sentence that some words stand in, apart from what is only said beside it."""

from collections.abc import Collection, Iterator

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp.tree import Tree

SUBJECTS = ("nsubj", "nsubj:pass", "csubj", "csubj:pass", "expl")
COMPLEMENTS = ("xcomp", "ccomp")
COLONS = frozenset(":：")

_COMMAS = frozenset(",;:—–-(，；：（")
_ADJUNCTS = ("advcl", "obl", "advmod", "nmod", "dep")
_AFTERTHOUGHTS = ("acl", "acl:relcl", "appos", "advcl")


def ancestors(tree: Tree, token: int) -> Iterator[int]:
    """Yield `token` and each of its heads in turn, up to the root of its sentence."""
    yield token
    while (head := tree.words[token].head) != token:
        yield (token := head)


def has_subject(tree: Tree, token: int) -> bool:
    """Tell whether `token` heads a clause with a subject of its own."""
    return bool(tree.dependents(token, *SUBJECTS))


def is_past(tree: Tree, predicate: int) -> bool:
    """Tell whether a clause is in a past tense. Taggers may take its only verb for a participle."""
    word, auxiliaries = tree.words[predicate], tree.dependents(predicate, "cop", "aux", "aux:pass")
    is_mistagged = word.participle and not auxiliaries and has_subject(tree, predicate)
    return is_mistagged or any(tree.words[verb].past for verb in (predicate, *auxiliaries))


def enclosing_clause(tree: Tree, tokens: Collection[int]) -> int:
    """Return the head of the smallest clause with a subject that holds all `tokens`, which are of one sentence."""
    shared = set.intersection(*(set(ancestors(tree, token)) for token in tokens))
    chain = list(ancestors(tree, min(tokens)))
    clauses = (token for token in chain if token in shared and has_subject(tree, token))
    return next((clause for clause in clauses if tree.words[clause].relation != "acl:relcl"), chain[-1])


def is_detached(tree: Tree, token: int) -> bool:
    """Tell whether the phrase at `token` is said beside its head, so that neither limits what the other says.

    Such are another main clause, a reason or a concession, and a remark between commas.
    """
    word = tree.words[token]
    if word.relation in ("parataxis", "discourse", "vocative", "intj") or word.aside:
        return True
    if word.relation == "conj":
        joiners = (joiner for joiner in tree.dependents(word.head, "cc") + tree.dependents(token, "cc"))
        cues = {tree.words[joiner].cue for joiner in joiners}
        return pb.CUE_ALTERNATIVE not in cues and (has_subject(tree, token) or pb.CUE_CONTRAST in cues)
    if word.relation not in (*_ADJUNCTS, *_AFTERTHOUGHTS, "ccomp") or is_condition(tree, token):
        return False
    if any(tree.words[child].operator == pb.OPERATOR_INDEPENDENT for child in tree.children[token]):
        return True
    phrase = [part for part in tree.subtree(token) if tree.words[part].pos != "PUNCT"] or [token]
    if token > word.head:
        return word.relation in _AFTERTHOUGHTS and tree.words[phrase[0] - 1].form in _COMMAS
    # An opening phrase sets the scene. Before a general denial it is a limit: "On Sundays, nobody works".
    is_scene = word.relation == "ccomp" or is_past(tree, word.head) or not tree.words[word.head].negated
    return is_scene and tree.words[phrase[-1] + 1].form in _COMMAS and word.cue != pb.CUE_MODAL


def is_condition(tree: Tree, clause: int) -> bool:
    """Tell whether a clause is brought in by a word such as "if"."""
    return tree.has_cue(clause, pb.CUE_CONDITION)


def core(tree: Tree, head: int, kept: Collection[int] = ()) -> list[int]:
    """Return the tokens under `head` in order, without the detached phrases that hold none of `kept`."""
    needed = {ancestor for token in kept for ancestor in ancestors(tree, token)}
    tokens = [head]
    for token in tokens:
        tokens += (child for child in tree.children[token] if child in needed or not is_detached(tree, child))
    return sorted(tokens)


def stands_alone(tree: Tree, clause: int) -> bool:
    """Tell whether the sentence asserts `clause` as it is, unlike one after "she said", "if" or "Myth:"."""
    chain = list(ancestors(tree, clause))[:-1]
    sentence = tree.sentence_of(clause)
    block = tree.blocks[tree.block_of[sentence]]
    before = tree.words[max(tree.sentences[sentence].start - 1, 0) : clause]
    is_introduced = (block.kind == pb.BLOCK_ITEM and block.lead >= 0) or any(word.form in COLONS for word in before)
    follows_an_order = tree.words[clause].relation == "conj" and not has_subject(tree, tree.words[clause].head)
    is_apart = all(is_detached(tree, token) for token in chain)
    return is_apart and not (is_introduced or follows_an_order or is_condition(tree, clause))
