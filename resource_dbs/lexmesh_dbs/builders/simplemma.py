"""Inflected forms and their lemmas, from Simplemma's dictionaries."""

from collections.abc import Iterator, Mapping

from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from lexmesh_dbs.dictionaries import dictionary_code
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation

FURTHER_SCORE = 0.5


def dictionary(pack: Pack) -> Mapping[str, str]:
    """Return Simplemma's mapping from forms to lemmas for the pack's language."""
    if not (code := dictionary_code(pack.base_language)):
        raise pack.error("pack", "resources", f"Simplemma has no dictionary of {pack.name}")
    return DefaultDictionaryFactory().get_dictionary(code)


def entries(pack: Pack) -> Iterator[Entry]:
    """Yield each form's lemma and, with a lower score, the lemmas that it leads to in turn.

    Simplemma gives a form one lemma, which for a participle may be an adjective. That leads on to the verb.
    """
    lemmas = dictionary(pack)
    for form, lemma in lemmas.items():
        yield Entry("lemmatizer", form, Relation.LEMMA, lemma)
        chain = [lemma]
        while (further := lemmas.get(chain[-1], lemma)) not in chain:
            chain.append(further)
            yield Entry("lemmatizer", form, Relation.LEMMA, further, FURTHER_SCORE)
