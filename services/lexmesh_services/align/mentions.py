"""Asking the lookup services which terms of imports a tree's text has."""

from collections.abc import Sequence

from lexmesh_core.contracts import ACRONYMS, BACKGROUND, SYNONYMS
from lexmesh_core.lookups import Lookups
from lexmesh_dbs.acronyms import is_acronym
from lexmesh_dbs.normalize import fold
from lexmesh_protos.v1.lookup_pb2 import Words
from lexmesh_services.nlp.terms import Term
from lexmesh_services.nlp.tree import Tree

_INFLECTED = ("NOUN", "PROPN", "ADJ", "VERB")


def find_mentions(trees: Sequence[Tree], lookups: Lookups) -> dict[Tree, list[Term]]:
    """Return the terms of imports in each tree, with one call to each service that has imports."""
    mentions: dict[Tree, list[Term]] = {tree: [] for tree in trees}
    services = [service for service in (SYNONYMS, BACKGROUND, ACRONYMS) if lookups.imports(service)]
    passages = [(tree, passage) for tree in mentions for passage in tree.passages] if services else []
    words = [_words(tree, passage) for tree, passage in passages]
    for service in services:
        for number, mention in lookups.mentions(service, words):
            tree, passage = passages[number]
            tokens = passage[mention.start : mention.end]
            if tokens and _may_be_a_term(tree, tokens):
                pos = tree.words[tokens.start].pos if len(tokens) == 1 else ""
                mentions[tree].append(Term(mention.term, pos, tokens, any(map(tree.is_name, tokens)), is_mention=True))
    return mentions


def _words(tree: Tree, passage: range) -> Words:
    words = tree.words[passage.start : passage.stop]
    return Words(
        forms=[word.form if word.joined else f"{word.form} " for word in words],
        lemmas={
            index: word.lemma if word.joined else f"{word.lemma} "
            for index, word in enumerate(words)
            if word.pos in _INFLECTED and word.key != fold(word.form)
        },
    )


def _may_be_a_term(tree: Tree, tokens: range) -> bool:
    """Tell whether `tokens` are more than function words or an amount, and part no amount from its number."""
    if all(token in tree.quantity_at for token in tokens):
        return False
    for quantity in filter(None, map(tree.quantity_at.get, (tokens.start, tokens[-1]))):
        if any(tree.words[token].pos == "NUM" and token not in tokens for token in quantity.tokens):
            return False
    return any(not tree.words[token].stop or is_acronym(tree.words[token].form) for token in tokens)
