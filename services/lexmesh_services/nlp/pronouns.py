"""Simple pronoun resolution: the latest subject that agrees, or failing that the latest noun."""

from collections.abc import Iterator

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp.tree import NOUNS, Tree

MAX_SENTENCES_BACK = 2

_PRONOUNS = {pb.CUE_PRONOUN_PERSON, pb.CUE_PRONOUN_THING, pb.CUE_PRONOUN_PLURAL}
_MENTIONS = {"nsubj", "nsubj:pass", "obj", "obl", "obl:agent", "nmod", "nmod:poss", "appos", "root"}


def antecedents(tree: Tree) -> Iterator[tuple[int, int]]:
    """Each pronoun that has an antecedent, with it."""
    # By the pronoun that would refer to them: the latest mention, and the sentence that last spoke of it.
    subjects: dict[pb.Cue, tuple[int, int]] = {}
    others: dict[pb.Cue, tuple[int, int]] = {}
    for number, sentence in enumerate(tree.sentences):
        for token in sentence:
            word = tree.words[token]
            if word.cue in _PRONOUNS:
                for latest in (subjects, others):
                    antecedent, seen = latest.get(word.cue, (0, -99))
                    # In "Ann saw her", she is anyone but Ann.
                    is_co_argument = word.relation == "obj" and tree.words[antecedent].head == word.head
                    if number - seen <= MAX_SENTENCES_BACK and not is_co_argument:
                        latest[word.cue] = (antecedent, number)
                        yield token, antecedent
                        break
            elif word.pos in NOUNS and word.relation in _MENTIONS and token not in tree.quantity_at:
                latest = subjects if word.relation.startswith("nsubj") else others
                for pronoun in _pronouns_for(tree, token):
                    latest[pronoun] = (token, number)


def _pronouns_for(tree: Tree, noun: int) -> tuple[pb.Cue, ...]:
    entity = tree.entity_at.get(noun)
    if entity and entity.kind == "person":
        return (pb.CUE_PRONOUN_PERSON,)
    if tree.words[noun].plural or tree.dependents(noun, "conj"):
        return (pb.CUE_PRONOUN_PLURAL,)
    is_subject = tree.words[noun].relation.startswith("nsubj")
    might_be_person = is_subject and tree.words[noun].pos == "PROPN" and not (entity and entity.kind == "place")
    return (pb.CUE_PRONOUN_THING, pb.CUE_PRONOUN_PERSON) if might_be_person else (pb.CUE_PRONOUN_THING,)
