"""Opposites among function words, which no wordnet lists."""

from collections.abc import Iterator

from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation, both_ways


def entries(pack: Pack) -> Iterator[Entry]:
    """Yield the pack's pairs of opposite function words as antonyms."""
    for pair in pack.words.opposites.split():
        word, opposite = pair.split(":")
        yield from both_ways(Entry("antonyms", word, Relation.ANTONYM, opposite, pos="ADP"))
