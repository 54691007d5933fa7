"""The stores that one request reads, and the links that they withdraw."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry, EntrySource, Relation
from lexmesh_dbs.store_set import StoreProvider

_UPWARD = (Relation.HYPERNYM, Relation.IN, Relation.ENTAILS)


class Sources:
    """The stores of one service as they are now, less the imports named in `without`."""

    def __init__(self, provider: StoreProvider, service: str, without: Collection[str] = ()) -> None:
        self.service, self.without = service, without
        self.imported = [store for store in provider.imported() if store.name not in without]
        self.built_in = provider.built_in

    def find(self, keys: Collection[str], among: Collection[str] = ()) -> dict[str, list[Entry]]:
        """Return the entries of the imports and then of the built-in stores, by key. Withdrawals are among them."""
        return find_in([*self.imported, *self.built_in], self.service, keys, among)


def find_in(
    stores: Iterable[EntrySource], service: str, keys: Collection[str], among: Collection[str] = ()
) -> dict[str, list[Entry]]:
    """Return the entries of all `stores`, by key."""
    entries_by_key = defaultdict(list)
    for store in stores if keys else ():
        for entry in store.find(service, keys, among):
            entries_by_key[entry.term].append(entry)
    return dict(entries_by_key)


def withdraws(withdrawal: Entry, relation: str, value: str, pattern: str = "") -> bool:
    """Tell whether an entry with a score of 0 withdraws the link from its term to the folded `value`.

    One that says "no hyponym" leaves the links that make the term a kind or a part of the value.
    """
    is_spared = withdrawal.relation == Relation.HYPONYM and relation in _UPWARD
    return fold(withdrawal.value) == value and withdrawal.pattern in ("", pattern) and not is_spared


def in_force(entries: Sequence[Entry]) -> list[Entry]:
    """Return the entries of one key, without those that score 0 and the links that they withdraw."""
    withdrawals = [entry for entry in entries if not entry.score]
    if not withdrawals:
        return list(entries)
    return [
        entry
        for entry in entries
        if not any(withdraws(zero, entry.relation, fold(entry.value), entry.pattern) for zero in withdrawals)
    ]
