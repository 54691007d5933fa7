"""Merged lookups: a served lookup service reads other members' resources as well as its local stores.

Entries are fetched as stored and go through the same code as local ones. So chains that cross labs,
and every ranking and filter, come out as they would with all the resources on one machine.
"""

from collections.abc import Callable, Collection, Sequence

from lexmesh_core.contracts import READ
from lexmesh_core.deadlines import check_deadline, seconds_left
from lexmesh_core.errors import UnavailableError
from lexmesh_dbs.store import Entry, EntrySource, Store
from lexmesh_dbs.store_set import HeldImport, StoreSet
from lexmesh_protos.v1.resources_pb2 import ReadRequest
from lexmesh_services.basic.lookup import describe_store
from lexmesh_services.mesh.discovery.catalogue import (
    MeshResource,
    content_of,
    describe_loss,
    describe_unreached,
    holders,
    mesh_resources,
    version_order,
)
from lexmesh_services.mesh.discovery.holdings import ResourceKey
from lexmesh_services.mesh.remote import NoAnswerError, Remote
from lexmesh_services.mesh.rpc.links import Link
from lexmesh_services.runtime.losses import current_losses

KEYS_PER_READ = 1_000  # A common verb has a few hundred entries, and the reply must fit in a message.


class _NoLongerRemoteError(Exception):
    """While a call waited for a resource, it was withdrawn, or the version on this machine became the newest."""

    def __init__(self, local: Store | None = None) -> None:
        self.local = local


class FederatedStores:
    """The newest version of each resource that any member has given the mesh for one service."""

    def __init__(self, remote: Remote, local_stores: StoreSet) -> None:
        self._remote, self._local_stores = remote, local_stores
        local_stores.skips_damaged = True  # The mesh has a record of each import, and names one that is lost.

    def held_imports(self) -> list[HeldImport]:
        """Return the imports, local and remote, in the order in which one folder would list them."""
        local, peers = self._local_stores.imported(), self._remote.peers
        merged = self._merge(local, imported=True)
        members = holders(peers.all(), peers.holdings(), peers.membership) if merged else {}
        own = {ResourceKey(True, store.name, store.id): {peers.membership.me.name} for store in local}
        known = [
            HeldImport(merged[key], sorted(members.get(key, set()) | own.get(key, set())))
            for key in sorted(merged, key=lambda key: (f"{key.name}.db", key.id))
        ]
        if seeds := peers.unreached():
            known += [HeldImport(_UnknownImports(seeds), [member]) for member in sorted(peers.membership.others)]
        return known

    @property
    def built_in(self) -> list[EntrySource]:
        return list(self._merge(self._local_stores.built_in, imported=False).values())

    def stores(self) -> list[EntrySource]:
        return [*(held.store for held in self.held_imports()), *self.built_in]

    def _merge(self, stores: Sequence[Store], *, imported: bool) -> dict[ResourceKey, EntrySource]:
        service, language, peers = self._local_stores.service, self._local_stores.language, self._remote.peers
        described = [(describe_store(store, service, imported=imported), store) for store in stores]
        local = {ResourceKey.of(resource): resource for resource, _ in described}
        by_content = {content_of(resource): store for resource, store in described}
        merged: dict[ResourceKey, EntrySource] = {ResourceKey.of(resource): store for resource, store in described}
        for key, (newest, _, _) in mesh_resources(peers.all(), peers.holdings(), service, language).items():
            if key.imported == imported and (key not in local or version_order(local[key]) < version_order(newest)):
                merged[key] = by_content.get(content_of(newest)) or _RemoteStore(self._remote, self._local_stores, key)
        return merged


class _UnknownImports:
    """Whatever a member has given a mesh that this server has never reached. It is missed as a lost import is."""

    name = "*"

    def __init__(self, seeds: Sequence[str]) -> None:
        self._seeds = seeds

    def find(self, service: str, keys: Collection[str], among: Collection[str] = ()) -> list[Entry]:
        if (lost := current_losses()) is None:
            raise UnavailableError(
                f"{describe_unreached(self._seeds)} To do without them for now, pass --allow-degraded."
            )
        lost.append(f"{service}/{self.name}")
        return []

    def rules_to(self, service: str, keys: Collection[str]) -> list[Entry]:
        return self.find(service, keys)


class _RemoteStore:
    def __init__(self, remote: Remote, local_stores: StoreSet, key: ResourceKey) -> None:
        self._remote, self._local_stores, self._key = remote, local_stores, key
        self._service, self._language = local_stores.service, local_stores.language
        self._label = f"{self._service}/{key.name}"

    @property
    def name(self) -> str:
        return self._key.name

    def find(self, service: str, keys: Collection[str], among: Collection[str] = ()) -> list[Entry]:
        return self._entries(ReadRequest(among=among), keys, lambda store: store.find(service, keys, among))

    def rules_to(self, service: str, keys: Collection[str]) -> list[Entry]:
        return self._entries(ReadRequest(rules_to=True), keys, lambda store: store.rules_to(service, keys))

    def _entries(
        self, request: ReadRequest, keys: Collection[str], read_here: Callable[[Store], list[Entry]]
    ) -> list[Entry]:
        request.language, request.service, request.imported = self._language, self._service, self._key.imported
        lost, ordered = current_losses(), sorted(keys)
        entries: list[Entry] = []
        try:
            for start in range(0, len(ordered), KEYS_PER_READ):
                request.keys[:] = ordered[start : start + KEYS_PER_READ]
                entries += self._read(request, is_optional=lost is not None)
        except _NoLongerRemoteError as change:
            return read_here(change.local) if change.local else []
        except UnavailableError:
            if lost is None:
                raise
            lost.append(self._label)
            return []
        return entries

    def _read(self, request: ReadRequest, *, is_optional: bool) -> list[Entry]:
        def find() -> list[Link]:
            """Return the servers of the version that is the newest now, and make the request name it."""
            resource, servers, _ = self._newest()
            request.name, request.version = resource.name, resource.version
            return [peer.link for peer in servers if peer.link]

        try:
            while (reply := self._remote.call_any(find, READ, request, self._label, is_optional=is_optional)).missing:
                check_deadline()
                self._remote.peers.wait_for_update(seconds_left())  # It was changed there a moment ago.
        except NoAnswerError:
            loss = describe_loss([(self._service, self._newest())], self._remote.peers.membership)
            raise UnavailableError(f"{loss} To do without it for now, pass --allow-degraded.") from None
        return [
            Entry(self._service, e.key, e.relation, e.value, e.score, e.pos, e.source, e.pattern, e.rewrite, e.marked)
            for e in reply.entries
        ]

    def _newest(self) -> MeshResource:
        peers = self._remote.peers
        resources = mesh_resources(peers.all(), peers.holdings(), self._service, self._language)
        if self._key not in resources:
            raise _NoLongerRemoteError
        for store in self._local_stores.stores():
            if content_of(store.resource) == content_of(resources[self._key].resource):
                raise _NoLongerRemoteError(store)
        return resources[self._key]
