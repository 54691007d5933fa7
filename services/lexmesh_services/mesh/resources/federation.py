"""Merged lookups: a served lookup service reads other members' resources as well as its local stores.

Entries are fetched as stored and go through the same code as local ones. So chains that cross labs,
and every ranking and filter, come out as they would with all the resources on one machine.
"""

from collections.abc import Collection, Sequence

from lexmesh_core.contracts import READ
from lexmesh_core.deadlines import check_deadline
from lexmesh_core.errors import UnavailableError
from lexmesh_dbs.store import Entry, EntrySource, Store
from lexmesh_dbs.store_set import StoreSet
from lexmesh_protos.v1.resources_pb2 import ReadRequest
from lexmesh_services.basic.lookup import describe_store
from lexmesh_services.mesh.discovery.replicas import (
    ReplicatedResource,
    ResourceKey,
    replicated_resources,
    version_order,
)
from lexmesh_services.mesh.remote import NoAnswerError, Remote
from lexmesh_services.mesh.rpc.links import Link
from lexmesh_services.runtime.losses import current_losses

KEYS_PER_READ = 1_000  # A common verb has a few hundred entries, and the reply must fit in a message.


class _WithdrawnError(Exception):
    """The resource left the mesh while a call was waiting for it."""


class FederatedStores:
    """The newest version of each resource that anyone in the mesh serves for one service."""

    def __init__(self, remote: Remote, local_stores: StoreSet) -> None:
        self._remote, self._local_stores = remote, local_stores

    def imported(self) -> list[EntrySource]:
        """Return the imports, local and remote, in the order in which one folder would list them."""
        merged = self._merge(self._local_stores.imported(), imported=True)
        return [merged[name] for name in sorted(merged, key=lambda name: f"{name}.db")]

    @property
    def built_in(self) -> list[EntrySource]:
        return list(self._merge(self._local_stores.built_in, imported=False).values())

    def stores(self) -> list[EntrySource]:
        return [*self.imported(), *self.built_in]

    def _merge(self, stores: Sequence[Store], *, imported: bool) -> dict[str, EntrySource]:
        service, language = self._local_stores.service, self._local_stores.language
        local_by_name = {store.resource.name: store for store in stores}
        merged: dict[str, EntrySource] = dict(local_by_name)
        for key, (remote, _) in sorted(replicated_resources(self._remote.peers.all(), service, language).items()):
            if key.imported != imported:
                continue
            local = (
                describe_store(local_by_name[key.name], service, imported=imported)
                if key.name in local_by_name
                else None
            )
            if local is None or (local.version != remote.version and version_order(local) < version_order(remote)):
                merged[key.name] = _RemoteStore(self._remote, service, language, key)
        return merged


class _RemoteStore:
    def __init__(self, remote: Remote, service: str, language: str, key: ResourceKey) -> None:
        self._remote, self._service, self._language, self._key = remote, service, language, key
        self._label = f"{service}/{key.name}"

    @property
    def name(self) -> str:
        return self._key.name

    def find(self, service: str, keys: Collection[str], among: Collection[str] = ()) -> list[Entry]:
        lost, ordered = current_losses(), sorted(keys)
        entries: list[Entry] = []
        try:
            for start in range(0, len(ordered), KEYS_PER_READ):
                entries += self._read(ordered[start : start + KEYS_PER_READ], among, is_optional=lost is not None)
        except _WithdrawnError:
            return []
        except NoAnswerError:
            if lost is None:
                raise self._unavailable_error() from None
            lost.append(self._label)
            return []
        return entries

    def _read(self, keys: list[str], among: Collection[str], *, is_optional: bool) -> list[Entry]:
        request = ReadRequest(
            language=self._language, service=self._service, keys=keys, among=among, **self._key._asdict()
        )
        while (
            reply := self._remote.call_any(self._links, READ, request, self._label, is_optional=is_optional)
        ).missing:
            check_deadline()
            self._remote.peers.sync(thorough=False)  # It was removed there a moment ago. Another may still have it.
        return [
            Entry(self._service, e.key, e.relation, e.value, e.score, e.pos, e.source, e.pattern, e.rewrite)
            for e in reply.entries
        ]

    def _replicated(self) -> ReplicatedResource | None:
        return replicated_resources(self._remote.peers.all(), self._service, self._language).get(self._key)

    def _links(self) -> dict[str, Link | None]:
        if (replicated := self._replicated()) is None:
            raise _WithdrawnError
        return {peer.node.id: peer.link for peer in replicated.peers}

    def _unavailable_error(self) -> UnavailableError:
        replicated, membership = self._replicated(), self._remote.peers.membership
        holders = (
            [f"{membership.name_of(peer.node.member)} at {peer.address}" for peer in replicated.peers]
            if replicated
            else []
        )
        return UnavailableError(
            f"The {self._service} service has lost the resource {self._key.name!r}, served by {', '.join(holders)}. "
            "Start that server again, pass --allow-degraded, or give it up with `lexmesh mesh forget ADDRESS`."
        )
