"""The antonyms service."""

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry
from lexmesh_services.basic.lookup import Lookup


class Antonyms(Lookup):
    name = "antonyms"

    def choose(self, term: str, pos: str, entries: list[Entry]) -> list[Entry]:
        """A word that is its own opposite, as "dust" can be, would make a text contradict itself."""
        return [entry for entry in super().choose(term, pos, entries) if fold(entry.value) != entry.term]
