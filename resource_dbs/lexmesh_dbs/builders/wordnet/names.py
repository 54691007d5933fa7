"""Links between names: acronyms, other names, demonyms, and what lies in what."""

import itertools
from collections.abc import Iterator

from lexmesh_dbs.acronyms import abbreviates, is_acronym, is_contraction
from lexmesh_dbs.builders.wordnet.senses import Sense, Senses, Synset, closure
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry, Relation, both_ways

PLACES = {"noun.location", "noun.object"}


def entries(senses: Senses) -> Iterator[Entry]:
    """Yield the acronyms and the background links of every synset."""
    for synset in senses.synsets:
        yield from _acronyms(senses.of(synset))
        for name, relation, value in _background(senses, synset):
            if fold(name) != fold(value):
                yield Entry("background", name, relation, value)


def _acronyms(words: list[Sense]) -> Iterator[Entry]:
    for (short, _, is_name), (long, rank, _) in itertools.permutations(words, 2):
        is_initials = is_acronym(short) and not is_acronym(long) and abbreviates(short, long)
        if rank == 1 and (is_initials or (is_name and is_contraction(short, long))):
            yield from both_ways(Entry("acronyms", short, Relation.STANDS_FOR, long))


def _background(senses: Senses, synset: Synset) -> Iterator[tuple[str, Relation, str]]:
    def names(synset: Synset) -> list[str]:
        """Return the names whose usual meaning is `synset`. A person's surname alone is too many people's."""
        is_person = synset.lexname() == "noun.person" and synset.instance_hypernyms()
        return [s.word for s in senses.of(synset, 1) if s.is_name and (" " in s.word or not is_person)]

    synset_names = names(synset)
    for name, alias in itertools.permutations(synset_names, 2):
        yield name, Relation.IS, alias

    if synset.lexname() in PLACES:
        for container, _ in closure(synset, lambda place: place.part_holonyms()):
            # Russia and Turkey are part of two continents, but each of their towns is in only one.
            if _lies_within(synset, container):
                for name, container_name in itertools.product(synset_names, names(container)):
                    yield name, Relation.IN, container_name

    homes = [base.synset() for lemma in synset.lemmas() for base in lemma.pertainyms()]
    if synset.lexname() == "noun.person" and not synset.instance_hypernyms():
        homes += synset.member_holonyms()
    for home in dict.fromkeys(homes):
        if home.lexname() in PLACES:
            place_names = [sense.word for sense in senses.of(home, 2) if sense.is_name]
            for demonym, place in itertools.product(synset_names, place_names):
                yield demonym, Relation.IS, place
                yield place, Relation.IS, demonym


def _lies_within(place: Synset, container: Synset) -> bool:
    """Return True if `container` holds `place` directly, or by a chain that never forks between continents."""
    parents = place.part_holonyms()
    if container in parents:
        return True
    return any(_lies_within(parent, container) for parent in parents if not _spans_continents(parent))


def _spans_continents(place: Synset) -> bool:
    parents = place.part_holonyms()
    return sum(kind.name() == "continent.n.01" for parent in parents for kind in parent.instance_hypernyms()) > 1
