"""The paraphrases service."""

from collections.abc import Collection

from lexmesh_core.lookups import Query
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.patterns import swaps_arguments
from lexmesh_dbs.store import Entry, Relation
from lexmesh_services.basic.lookup import Lookup, as_named
from lexmesh_services.basic.sources import Sources, in_force
from lexmesh_services.service import ServiceConfig


class Paraphrases(Lookup):
    """Looks up similar and entailed words, and rules between dependency paths."""

    name = "paraphrases"
    sense_relations = as_named(Relation.SYNONYM, Relation.ENTAILS)

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self._antonyms = self.provider_of("antonyms")

    def find(self, sources: Sources, queries: list[Query], among: Collection[str]) -> dict[str, list[Entry]]:
        """Return the entries for `queries`, without those that an antonym store lists as opposites.

        Opposites share their contexts, so statistics take "convict" for a paraphrase of "acquit". One stays only if
        the rule swaps the arguments (buy, sell) or its source is sure of it.
        """
        entries_by_key = dict(super().find(sources, queries, among))
        for key, antonyms in sources.beside(self._antonyms, "antonyms").find(entries_by_key).items():
            opposites = {fold(antonym.value) for antonym in in_force(antonyms)}
            entries_by_key[key] = [
                entry
                for entry in entries_by_key[key]
                if fold(entry.value) not in opposites
                or (entry.score == 1 and not entry.pattern)
                or swaps_arguments(entry.rewrite, entry.pattern)
            ]
        return entries_by_key

    def find_for_display(self, sources: Sources, queries: list[Query]) -> dict[str, list[Entry]]:
        """Add the rules that lead to each verb, which are stored under the verb that they start from."""
        entries_by_key, keys = self.find(sources, queries, ()), {fold(term) for term, _ in queries}
        for rule in (rule for store in sources.stores for rule in store.rules_to(self.name, keys) if rule.score):
            converse = rule._replace(term=fold(rule.value), relation=Relation.ENTAILED_BY, value=rule.term)
            entries_by_key.setdefault(converse.term, []).append(converse)
        return entries_by_key
