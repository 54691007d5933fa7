"""Inflected forms and their lemmas, from Simplemma's dictionaries."""

from collections import defaultdict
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
    verbs = _verbs_by_form(pack, lemmas)
    for form, lemma in lemmas.items():
        lemma = lemma if "_" in form else lemma.replace("_", "")  # Dutch has "aan_komen".
        yield Entry("lemmatizer", form, Relation.LEMMA, lemma)
        chain = [lemma]
        while (further := lemmas.get(chain[-1], lemma)) not in chain:
            chain.append(further)
            yield Entry("lemmatizer", form, Relation.LEMMA, further, FURTHER_SCORE)
        for verb in verbs.get(form, ()):
            if verb not in chain:
                yield Entry("lemmatizer", form, Relation.LEMMA, verb, FURTHER_SCORE)


def _verbs_by_form(pack: Pack, lemmas: Mapping[str, str]) -> Mapping[str, list[str]]:
    """Return the verbs that the pack's inflections give each form. Simplemma has "porte" for the noun alone."""
    verbs = defaultdict(list)
    for lemma in sorted(set(lemmas.values())) if pack.inflections.root else ():
        for form in dict.fromkeys(pack.inflections.forms(lemma, "VERB")):
            verbs[form].append(lemma)
    return verbs
