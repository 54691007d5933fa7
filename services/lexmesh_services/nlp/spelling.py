"""Telling apart words that have one lookup key: "fată" and "față", "us" and "US", "glasses" and "glass"."""

import unicodedata
from functools import lru_cache

from lexmesh_dbs.acronyms import is_acronym
from lexmesh_dbs.normalize import fold, marked_key
from lexmesh_services.nlp.tree import Tree

_COMMA_FOR_CEDILLA = str.maketrans("\u0327", "\u0326")


def are_different_words(first: Tree, first_token: int, second: Tree, second_token: int) -> bool:
    """Tell whether two tokens with the same key are still different words, by their diacritics or their case."""
    sides = (first, first_token), (second, second_token)
    first_word, second_word = first.words[first_token], second.words[second_token]
    if first_word.form == second_word.form:
        return False
    if _is_name_of_homograph(*sides[0], *sides[1]) or _is_name_of_homograph(*sides[1], *sides[0]):
        return True
    letters = first.letters if first.language == second.language else ""
    keys = [{marked_key(word.form, letters), marked_key(word.lemma, letters)} for word in (first_word, second_word)]
    if keys[0].isdisjoint(keys[1]) and not (first.is_name(first_token) and letters):
        return True
    # A text that has no diacritics anywhere was typed without them. Names lose theirs in any text.
    if not (first.has_diacritics and second.has_diacritics) or first.is_name(first_token):
        return False
    spellings = [{marked(word.form), marked(word.lemma)} for word in (first_word, second_word)]
    return spellings[0].isdisjoint(spellings[1]) and fold(first_word.form) == fold(second_word.form)


def are_other_meanings(first: Tree, first_token: int, second: Tree, second_token: int) -> bool:
    """Tell whether one token is a plural that is also a word of its own, and the other is its singular.

    The same goes for two languages' words that are spelt alike, as "Gift" and "gift" are, unless they are names.
    """
    first_word, second_word = first.words[first_token], second.words[second_token]
    if first.language != second.language:
        return not any(tree.is_name(token) for tree, token in ((first, first_token), (second, second_token)))
    return first_word.lexicalised != second_word.lexicalised and fold(first_word.form) != fold(second_word.form)


@lru_cache(maxsize=50_000)
def marked(word: str) -> str:
    """Return `word` in lower case with its diacritics, of which a cedilla and a comma below count as one."""
    return unicodedata.normalize("NFD", word.casefold()).translate(_COMMA_FOR_CEDILLA)


def _is_name_of_homograph(tree: Tree, token: int, other_tree: Tree, other_token: int) -> bool:
    """Tell whether `token` is a name such as "US" or "Turkey", and the other is the common word "us" or "turkey"."""
    name, common = tree.words[token], other_tree.words[other_token]
    if name.pos != "PROPN" or common.pos in ("PROPN", "X") or not common.form.islower() or other_tree.text.islower():
        return False
    if is_acronym(name.form):  # "dna" is only "DNA" typed in haste.
        return not tree.text.isupper() and (common.pos != "NOUN" or common.plural)
    entity = tree.entity_at.get(token)
    is_lone_place = entity is not None and entity.kind == "place" and len(entity.tokens) == 1
    return is_lone_place and other_token not in other_tree.entity_at and not tree.dependents(token, "det")
