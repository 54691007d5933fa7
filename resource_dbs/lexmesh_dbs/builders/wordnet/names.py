"""Links between names: acronyms, other names, demonyms, and what lies in what."""

import itertools
from collections.abc import Iterator
from functools import cache
from statistics import fmean

from lexmesh_dbs.acronyms import abbreviates, is_acronym, is_contraction
from lexmesh_dbs.builders.geonames import FAMOUS_POPULATION, MIN_SHARE, Census, country_names
from lexmesh_dbs.builders.wordnet.containment import (
    COUNTRY,
    TOWN,
    WATER,
    Containment,
    is_division,
    is_gone,
    kinds,
    own_name,
)
from lexmesh_dbs.builders.wordnet.senses import Senses, Synset, is_individual
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry, Relation, both_ways

PLACES = {"noun.location", "noun.object"}
MIN_ACRONYM_SCORE = 0.9  # Use orders an acronym's meanings, and is too weak a ground for a verdict to choose one.


def entries(senses: Senses, census: Census | None = None) -> Iterator[Entry]:
    """Yield the acronyms and the background links of every synset.

    `census` has the states and countries of the other places that bear the same names.
    """
    names = _Names(senses, census or Census())
    for synset in senses.synsets:
        yield from _acronyms(senses, synset)
        for name, relation, value, score in names.links(synset):
            if fold(name) != fold(value) and score >= MIN_SHARE:
                yield Entry("background", name, relation, value, round(score, 2))


def _acronyms(senses: Senses, synset: Synset) -> Iterator[Entry]:
    for (short, _, is_name), (long, rank, _) in itertools.permutations(senses.of(synset), 2):
        is_initials = is_acronym(short) and not is_acronym(long) and abbreviates(short, long)
        if rank == 1 and (is_initials or (is_name and is_contraction(short, long))):
            score = MIN_ACRONYM_SCORE + (1 - MIN_ACRONYM_SCORE) * senses.share(short, synset)
            yield from both_ways(Entry("acronyms", short, Relation.STANDS_FOR, long, round(score, 2)))


class _Names:
    """The names that usually mean each synset, and the links between them."""

    def __init__(self, senses: Senses, census: Census) -> None:
        self._senses, self._census, self._containment = senses, census, Containment(senses.all_synsets)
        self._countries = set(country_names().values())
        self._counted_lands = set().union(*census.within.values())
        self._of = cache(self._find_names)

    def links(self, synset: Synset) -> Iterator[tuple[str, Relation, str, float]]:
        names = self._of(synset)
        for name, alias in itertools.permutations(names, 2):
            yield name, Relation.IS, alias, 1

        for name in names if synset.lexname() in PLACES else ():
            for container, share in self._containers(name, synset).items():
                for container_name in self._of(container):
                    # A region with an everyday word for its name, such as "the West", is another to each who says it.
                    is_bounded = is_division(container) or TOWN in kinds(container)
                    if is_bounded or not self._senses.meanings(container_name.lower()):
                        yield name, Relation.IN, container_name, share

        for home in dict.fromkeys(base.synset() for lemma in synset.lemmas() for base in lemma.pertainyms()):
            if home.lexname() in PLACES:
                place_names = [sense.word for sense in self._senses.of(home, 2) if sense.is_name]
                for demonym, place in itertools.product(names, place_names):
                    yield demonym, Relation.IS, place, 1
                    yield place, Relation.IS, demonym, 1

    def _containers(self, name: str, place: Synset) -> dict[Synset, float]:
        """Return what holds `place`, each with the share of the places of that name that it holds.

        One Piedmont is in Italy, and one Georgia in Asia. A river or a mountain counts only if it is as much in use.
        """
        containers, uses = self._containment.containers, self._senses.uses
        is_settled = TOWN in kinds(place) and fold(name) in self._census.people
        namesakes = {place} | {
            other
            for other in (() if is_settled else self._senses.meanings(name))
            if other.lexname() == "noun.location" or (other.lexname() in PLACES and uses[other] >= uses[place])
            if TOWN not in kinds(other) and containers(other) and not self._is_borrowed(name, other)
        }
        share = min(self._shares(name, place), default=1)
        return {
            container: share * fmean(container in {other, *containers(other)} for other in namesakes)
            for container in containers(place)
        }

    def _shares(self, name: str, place: Synset) -> list[float]:
        """Return the shares of the people of all places called `name` who live in the state and the country of `place`.

        They are known only for a town or a water. Four in ten people of a Valencia are not in Venezuela.
        """
        if kinds(place).isdisjoint((TOWN, WATER)) or not (total := self._census.people[fold(name)]):
            return []
        lands = {name.replace("_", " ") for land in self._containment.containers(place) for name in land.lemma_names()}
        own = 0 if TOWN in kinds(place) else FAMOUS_POPULATION
        counts = [self._census.within[fold(name)][land] for land in lands & self._counted_lands]
        return [(count + own) / (total + own) for count in counts or [0]]

    def _find_names(self, synset: Synset) -> list[str]:
        """Return the names whose usual meaning is `synset`. A person's surname alone is too many people's."""
        names = [sense.word for sense in self._senses.of(synset, 1) if sense.is_name]
        if is_individual(synset):
            return [name for name in names if " " in name]
        if synset.lexname() not in PLACES:
            return names
        names = [name for name in names if not self._is_borrowed(name, synset)]
        own = own_name(synset)
        if any(self._is_borrowed(own, usual) for usual in self._senses.meanings(own)[:1]) and not is_gone(synset):
            names.append(own)
        if TOWN in kinds(synset):  # WordNet's first Cairo is in Illinois, and its only Dover in Delaware.
            return [name for name in names if max(self._shares(name, synset), default=1) > 0.5]
        return names

    def _is_borrowed(self, name: str, place: Synset) -> bool:
        """Tell whether `name` is only loosely that of a division, and the own name of a land that does not hold it.

        New Jersey is called Jersey, and the United Kingdom Great Britain. But the United States are in America.
        """
        if name == own_name(place) or not is_division(place) or not (meanings := self._senses.meanings(name)):
            return False
        owners = (other for other in meanings if other.lexname() == "noun.location" and own_name(other) == name)
        is_country = name in self._countries and COUNTRY not in kinds(place)
        around = self._containment.containers(place)
        return is_country or any(TOWN not in kinds(other) and other not in around for other in owners)
