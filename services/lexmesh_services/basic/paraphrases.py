"""The paraphrases service."""

from collections.abc import Collection

from lexmesh_core.lookups import Query
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.patterns import swaps_arguments
from lexmesh_dbs.store import Entry
from lexmesh_dbs.store_set import StoreProvider, StoreSet
from lexmesh_services.basic.lookup import Lookup
from lexmesh_services.basic.sources import Sources, in_force
from lexmesh_services.service import ServiceConfig


class Paraphrases(Lookup):
    """Looks up similar and entailed words, and rules between dependency paths."""

    name = "paraphrases"

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self._antonyms: StoreProvider = config.federate(StoreSet(load_pack(config.language), "antonyms"))

    def find(self, sources: Sources, queries: list[Query], among: Collection[str]) -> dict[str, list[Entry]]:
        """Return the entries for `queries`, without those that an antonym store lists as opposites.

        Opposites share their contexts, so statistics take "convict" for a paraphrase of "acquit". One stays only if
        the rule swaps the arguments (buy, sell) or its source is sure of it.
        """
        entries_by_key = dict(super().find(sources, queries, among))
        for key, antonyms in Sources(self._antonyms, "antonyms", sources.without).find(entries_by_key).items():
            opposites = {fold(antonym.value) for antonym in in_force(antonyms)}
            entries_by_key[key] = [
                entry
                for entry in entries_by_key[key]
                if fold(entry.value) not in opposites
                or (entry.score == 1 and not entry.pattern)
                or swaps_arguments(entry.rewrite, entry.pattern)
            ]
        return entries_by_key
