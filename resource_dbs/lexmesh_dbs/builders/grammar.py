"""Opposites among function words, which no wordnet lists."""

from collections.abc import Iterator

from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation, both_ways


def entries(pack: Pack) -> Iterator[Entry]:
    for pair in pack.words.opposites.split():
        one, other = pair.split(":")
        yield from both_ways(Entry("antonyms", one, Relation.ANTONYM, other, pos="ADP"))
