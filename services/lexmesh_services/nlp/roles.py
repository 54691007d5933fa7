"""Who did what to whom: the edges between content words, the same however the grammar put it.

A passive gets the roles of its active, a relative pronoun those of its noun, and a conjunct, an
apposition or a pronoun's antecedent shares the roles of the word that it stands beside or for.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp.pronouns import PRONOUNS, antecedents
from lexmesh_services.nlp.scope.noun_phrases import is_definite
from lexmesh_services.nlp.tree import (
    AND,
    CLAUSE,
    IN_ROW,
    INDIRECT_OBJECT,
    IS,
    MODIFIER,
    NOUNS,
    OBJECT,
    OF_PLACE,
    POSSESSOR,
    SUBJECT,
    Edge,
    Tree,
)

MAX_SHARERS = 12  # Of one role. It keeps the edges in proportion to the words in a very long list.

_ROLES = {
    "obl:agent": SUBJECT,
    "obj": OBJECT,
    "iobj": INDIRECT_OBJECT,
    "nmod:poss": POSSESSOR,
    "conj": AND,
    **dict.fromkeys(("acl", "acl:relcl", "advcl", "ccomp", "xcomp", "parataxis"), CLAUSE),
}
_CONTROLLING = (pb.CUE_AFFIRMS, pb.CUE_DENIES, pb.CUE_DOUBTS)
_STANDING_IN = (pb.CUE_RELATIVE, *PRONOUNS)
_SUBJECTS = ("nsubj", "nsubj:pass", "csubj", "csubj:pass")


def edges(tree: Tree) -> list[Edge]:
    """Return the distinct role edges between the nodes of `tree`."""
    sharers = _sharers(tree)
    node_of = tree.node_of
    distinct: dict[Edge, None] = {}
    for head, role, dependent in itertools.chain(_grammatical_edges(tree), _list_edges(tree), _table_edges(tree)):
        shared = [dependent] if role in (AND, CLAUSE) else _with_sharers(dependent, sharers)
        for token in shared:
            head_node, dependent_node = node_of[head], node_of[token]
            if head_node is not None and dependent_node is not None and head_node != dependent_node:
                distinct[Edge(head_node, role, dependent_node)] = None
    return list(distinct)


def _grammatical_edges(tree: Tree) -> Iterator[Edge]:
    subjects: dict[int, list[int]] = {}
    for token in tree.top_down:
        word = tree.words[token]
        if word.stop and not tree.children[token] and word.cue not in _STANDING_IN:
            continue
        if token_subjects := tree.dependents(token, *_SUBJECTS) or _implicit_subjects(tree, token, subjects):
            subjects[token] = token_subjects[:MAX_SHARERS]
            yield from (_predication(tree, token, subject) for subject in subjects[token])
        if word.relation == "appos":
            yield Edge(token, IS, word.head)
        elif word.head != token and word.relation not in _SUBJECTS:
            role = _ROLES.get(word.relation) or _preposition(tree, token) or MODIFIER
            yield Edge(word.head, role, token)
            if word.relation == "acl:relcl" and word.pos == "VERB" and not _has_relative_argument(tree, token):
                yield Edge(token, OBJECT, word.head)  # "the book she wrote"


def _list_edges(tree: Tree) -> Iterator[Edge]:
    """Make the items of a list the objects of a verb that brings them in: "The kit contains:"."""
    for tokens, kind, lead in tree.blocks:
        if kind == pb.BLOCK_ITEM and tokens and lead >= 0 and len(lead_in := tree.blocks[lead].tokens) > 1:
            verb, root = lead_in[-2], tree.head_of(tree.sentences[tree.sentence_of(tokens.start)])
            if tree.words[verb].pos == "VERB" and not tree.dependents(root, *_SUBJECTS):
                yield Edge(verb, OBJECT, root)


def _table_edges(tree: Tree) -> Iterator[Edge]:
    row_name = range(0)
    for tokens, kind, _ in tree.blocks:
        if kind == pb.BLOCK_FIRST_CELL:
            row_name = tokens
        elif kind == pb.BLOCK_CELL and tokens and row_name:
            yield Edge(tree.head_of(tokens), IN_ROW, tree.head_of(row_name))


def _implicit_subjects(tree: Tree, token: int, subjects: dict[int, list[int]]) -> list[int]:
    word = tree.words[token]
    if word.relation == "acl":
        return [word.head]
    if word.relation == "ccomp" and tree.words[word.head].cue in _CONTROLLING:  # Where subjects may be left out.
        return subjects.get(word.head, [])
    if word.relation == "xcomp" or (word.relation == "advcl" and tree.words[word.head].cue == pb.CUE_DENIES):
        return tree.dependents(word.head, "obj") or subjects.get(word.head, [])
    is_predicate = word.pos in ("VERB", "ADJ") or tree.dependents(token, "cop")
    return subjects.get(word.head, []) if word.relation in ("conj", "advcl") and is_predicate else []


def _predication(tree: Tree, predicate: int, subject: int) -> Edge:
    if tree.words[subject].relation == "nsubj:pass" and tree.dependents(predicate, "obj"):
        return Edge(predicate, INDIRECT_OBJECT, subject)  # "Ann was given a medal"
    if tree.words[predicate].pos == "VERB":
        return Edge(predicate, OBJECT if _is_passive(tree, predicate, subject) else SUBJECT, subject)
    if preposition := _preposition(tree, predicate):  # "The depot is in Velmora" is "the depot in Velmora".
        return Edge(subject, preposition, predicate)
    return Edge(predicate, IS, subject)


def _is_passive(tree: Tree, verb: int, subject: int) -> bool:
    if tree.dependents(verb, "aux:pass", "obl:agent", "nsubj:pass"):
        return True
    word = tree.words[verb]
    # A participle with no subject or auxiliary of its own: "a mill built in 1900", "was sold and closed".
    is_bare = tree.words[subject].head != verb and not tree.dependents(verb, "obj", "aux")
    return word.participle and is_bare and (word.relation != "conj" or tree.words[subject].relation == "nsubj:pass")


def _preposition(tree: Tree, token: int) -> str:
    """Return the key of the token's preposition, or an empty string.

    The "'s" of a possessive does not count, nor the "after" that is already part of the quantity "after 2000".
    """
    cases = (case for case in tree.dependents(token, "case") if case not in tree.quantity_at)
    return next((tree.words[case].key for case in cases if tree.words[case].pos != "PART"), "")


def _has_relative_argument(tree: Tree, clause: int) -> bool:
    return bool(tree.dependents(clause, "obj")) or any(
        tree.words[token].cue == pb.CUE_RELATIVE
        for child in tree.children[clause]
        for token in (child, *tree.children[child])
    )


def _sharers(tree: Tree) -> dict[int, list[int]]:
    """Map each token to the tokens that share any role that it has."""
    sharers = defaultdict(list)
    for token, word in enumerate(tree.words):
        if word.relation == "appos" or (word.relation == "conj" and not tree.dependents(token, "cop", *_SUBJECTS)):
            sharers[word.head].append(token)
        elif word.relation == "nmod" and word.pos in NOUNS and _is_a_measure_of(tree, word.head, token):
            sharers[word.head].append(token)  # "80 percent of voters took part", so voters did.
        elif word.relation == "nmod" and tree.has_cue(token, pb.CUE_EXAMPLE):
            sharers[word.head].append(token)
        elif word.relation == "nsubj" and tree.words[word.head].pos in NOUNS and not _preposition(tree, word.head):
            sharers[word.head].append(token)  # Nobel was a chemist who invented dynamite, so Nobel did.
        elif word.cue == pb.CUE_RELATIVE:
            clauses = (word.head, tree.words[word.head].head)
            sharers[token] += [tree.words[c].head for c in clauses if tree.words[c].relation == "acl:relcl"][:1]
    for pronoun, antecedent in antecedents(tree):
        sharers[pronoun].append(antecedent)
    return sharers


def _is_a_measure_of(tree: Tree, measure: int, noun: int) -> bool:
    """Tell whether `measure` only says how much of `noun` there is: "80 percent" or "tons", but not "the range"."""
    word = tree.words[measure]
    is_portion = (word.cue == pb.CUE_PORTION and not is_definite(tree, measure)) or word.pos == "NUM"
    is_next = min(tree.subtree(noun)) == measure + 1 and not tree.has_cue(noun, *OF_PLACE)
    return measure in tree.quantity_at or (is_portion and is_next)


def _with_sharers(token: int, sharers: dict[int, list[int]]) -> list[int]:
    """Return `token` and the tokens that share its roles, directly or through others."""
    reached = [token]
    for member in itertools.islice(reached, MAX_SHARERS):
        reached += [sharer for sharer in sharers.get(member, ())[:MAX_SHARERS] if sharer not in reached]
    return reached[:MAX_SHARERS]
