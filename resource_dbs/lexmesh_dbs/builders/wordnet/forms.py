"""The lemmatizer's table.

Stripping suffixes takes "hopes" to "hop" and "bosses" to "bos". Inflecting every lemma instead
gives only forms that can be spelt, and frequency ranks the few that remain ambiguous.
"""

from collections import defaultdict
from collections.abc import Iterator

from lexmesh_dbs.builders.wordnet.senses import Senses
from lexmesh_dbs.packs.schema import Inflections
from lexmesh_dbs.store import Entry, Relation


def entries(senses: Senses, inflections: Inflections) -> Iterator[Entry]:
    """Yield the lemmas of each form, scored by their frequency relative to the commonest."""
    lemmas: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for lemma, tag in senses.frequency:
        if " " not in lemma:
            for form in (lemma, *inflections.forms(lemma, tag)):
                lemmas[form].add((lemma, tag))
    irregular = list(senses.irregular_forms())
    # WordNet lists a word as its own form where it only looks inflected: "bed" is no past of "be".
    for form, lemma, tag in irregular:
        if form == lemma:
            lemmas[form] = {analysis for analysis in lemmas[form] if analysis[1] != tag}
    for form, lemma, tag in irregular:
        # A verb keeps its last letter where it would be spelt as another: "singing" is of "sing", and not of "singe".
        if form == lemma or tag != "VERB" or (lemma[:-1], tag) not in lemmas[form]:
            lemmas[form].add((lemma, tag))

    for form, analyses in lemmas.items():
        max_frequency = max(senses.frequency[analysis] for analysis in analyses) + 1
        for lemma, tag in analyses:
            score = round((senses.frequency[lemma, tag] + 1) / max_frequency, 4)
            yield Entry("lemmatizer", form, Relation.LEMMA, lemma, score, tag)
