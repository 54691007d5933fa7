"""Merged lookups: a served lookup service puts other labs' resources on its own shelf.

Entries are fetched as stored and go through the same code as local ones. So chains that cross labs,
and every ranking and filter, come out as they would with all the resources on one machine.
"""

from collections.abc import Collection, Sequence

from lexmesh_core.contracts import READ
from lexmesh_core.deadlines import check_deadline
from lexmesh_core.errors import UnavailableError
from lexmesh_dbs.store import Entry, Source, Store
from lexmesh_dbs.store_set import StoreSet
from lexmesh_protos.v1.resources_pb2 import ReadRequest
from lexmesh_services.basic.lookup import describe_store
from lexmesh_services.mesh.discovery.replicas import ReplicatedResource, ResourceKey, age_order, replicated_resources
from lexmesh_services.mesh.remote import NoAnswerError, Remote
from lexmesh_services.mesh.rpc.links import Link
from lexmesh_services.runtime.losses import current_losses

KEYS_PER_READ = 1_000  # A common verb has a few hundred entries, and the reply must fit in a message.


class _WithdrawnError(Exception):
    """The resource left the mesh while a call was waiting for it."""


class FederatedStores:
    """The newest version of each resource that anyone in the mesh serves for one service."""

    def __init__(self, remote: Remote, own: StoreSet) -> None:
        self._remote, self._own = remote, own

    def imported(self) -> list[Source]:
        pooled = self._pool(self._own.imported(), imported=True)
        return [pooled[name] for name in sorted(pooled, key=lambda name: f"{name}.db")]  # As one folder lists them.

    @property
    def built_in(self) -> list[Source]:
        return list(self._pool(self._own.built_in, imported=False).values())

    def stores(self) -> list[Source]:
        return [*self.imported(), *self.built_in]

    def _pool(self, stores: Sequence[Store], *, imported: bool) -> dict[str, Source]:
        service, language = self._own.service, self._own.language
        own = {store.resource.name: store for store in stores}
        pooled: dict[str, Source] = dict(own)
        for key, (theirs, _) in sorted(replicated_resources(self._remote.peers.all(), service, language).items()):
            if key.imported != imported:
                continue
            mine = describe_store(own[key.name], service, imported=imported) if key.name in own else None
            if mine is None or (mine.version != theirs.version and age_order(mine) < age_order(theirs)):
                pooled[key.name] = _RemoteStore(self._remote, service, language, key)
        return pooled


class _RemoteStore:
    def __init__(self, remote: Remote, service: str, language: str, key: ResourceKey) -> None:
        self._remote, self._service, self._language, self._key = remote, service, language, key
        self._label = f"{service}/{key.name}"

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
                raise self._unavailable() from None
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

    def _holding(self) -> ReplicatedResource | None:
        return replicated_resources(self._remote.peers.all(), self._service, self._language).get(self._key)

    def _links(self) -> dict[str, Link | None]:
        if (holding := self._holding()) is None:
            raise _WithdrawnError
        return {peer.node.id: peer.link for peer in holding.peers}

    def _unavailable(self) -> UnavailableError:
        holding, membership = self._holding(), self._remote.peers.membership
        holders = (
            [f"{membership.name_of(peer.node.member)} at {peer.address}" for peer in holding.peers] if holding else []
        )
        return UnavailableError(
            f"The {self._service} service has lost the resource {self._key.name!r}, served by {', '.join(holders)}. "
            "Start that server again, pass --allow-degraded, or give it up with `lexmesh mesh forget ADDRESS`."
        )
