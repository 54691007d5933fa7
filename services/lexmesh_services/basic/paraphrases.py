"""The paraphrases service."""

from collections.abc import Collection

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.patterns import swaps_arguments
from lexmesh_dbs.store import Entry
from lexmesh_dbs.store_set import StoreProvider, StoreSet
from lexmesh_services.basic.lookup import Lookup, find_in
from lexmesh_services.service import ServiceConfig


class Paraphrases(Lookup):
    name = "paraphrases"

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self._antonyms: StoreProvider = config.federate(StoreSet(load_pack(config.language), "antonyms"))

    def find(self, keys: Collection[str]) -> dict[str, list[Entry]]:
        """Opposites share their contexts, so statistics take "convict" for a paraphrase of "acquit".

        They are dropped, unless the rule swaps the arguments (buy, sell) or its source is sure of it.
        """
        found = dict(super().find(keys))
        for key, antonyms in find_in(self._antonyms.stores(), "antonyms", found).items():
            opposites = {fold(antonym.value) for antonym in antonyms}
            found[key] = [
                entry
                for entry in found[key]
                if fold(entry.value) not in opposites
                or (entry.score == 1 and not entry.pattern)
                or swaps_arguments(entry.rewrite, entry.pattern)
            ]
        return found
