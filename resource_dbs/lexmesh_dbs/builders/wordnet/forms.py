"""The lemmatizer's table.

Stripping suffixes takes "hopes" to "hop" and "bosses" to "bos". Inflecting every lemma instead
gives only forms that can be spelt, and frequency ranks the few that remain ambiguous.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from lexmesh_dbs.builders.wordnet.senses import Senses
from lexmesh_dbs.packs.schema import Inflections
from lexmesh_dbs.store import Entry, Relation


def entries(senses: Senses, inflections: Inflections) -> Iterator[Entry]:
    lemmas: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for lemma, tag in senses.frequency:
        if " " not in lemma:
            for form in (lemma, *_inflect(lemma, inflections.root.get(tag, []))):
                lemmas[form].add((lemma, tag))
    for form, lemma, tag in senses.irregular_forms():
        lemmas[form].add((lemma, tag))

    for form, readings in lemmas.items():
        most = max(senses.frequency[reading] for reading in readings) + 1
        for lemma, tag in readings:
            score = round((senses.frequency[lemma, tag] + 1) / most, 4)
            yield Entry("lemmatizer", form, Relation.LEMMA, lemma, score, tag)


def _inflect(lemma: str, forms: list[list[tuple[str, str]]]) -> Iterator[str]:
    for rules in forms:
        for pattern, rewrite in rules:
            if re.search(pattern, lemma):
                if rewrite:
                    yield re.sub(pattern, rewrite, lemma, count=1)
                break
