"""Putting a node together from settings."""

import dataclasses
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from lexmesh.settings import Settings
from lexmesh_dbs.errors import InputError
from lexmesh_dbs.packs import check_code
from lexmesh_services.caching.cache import Cache
from lexmesh_services.contracts import AnyContract
from lexmesh_services.judges import DEFAULT_JUDGE, NEURAL_JUDGES, check_judge
from lexmesh_services.mesh.addresses import LOOPBACK
from lexmesh_services.mesh.membership import DEFAULT_MESH, Membership
from lexmesh_services.mesh.node import Node
from lexmesh_services.mesh.peers import Peers
from lexmesh_services.mesh.remote import Remote
from lexmesh_services.mesh.server import Server
from lexmesh_services.registry import CONTRACTS, contract_named


def _is_on_mesh(settings: Settings) -> bool:
    return bool(settings.mesh or settings.peer)


def _peers(settings: Settings, *, explore: bool = True) -> Peers:
    membership = Membership.of(settings.mesh or DEFAULT_MESH)
    membership.check(membership.id)
    seeds = [*settings.peer, *settings.use.values()]
    return Peers(membership, seeds, mdns=explore and settings.mdns, explore=explore)


def _node(settings: Settings, local: Sequence[AnyContract], peers: Peers | None, **options: Any) -> Node:
    return Node(
        local,
        Remote(peers, settings.use, settings.timeout) if peers else None,
        language=settings.lang,
        judge=settings.judge or DEFAULT_JUDGE,
        model=settings.model,
        wikipedia=(settings.wikipedia_api, settings.wikipedia_contact),
        cache=Cache(settings.disk_cache_mb) if settings.cache else None,
        **options,
    )


@contextmanager
def client_node(settings: Settings) -> Iterator[Node]:
    """A node that listens on nothing. With no mesh or peer, it runs every service that `use` does not place."""
    is_on_mesh = _is_on_mesh(settings)
    local = [] if is_on_mesh else [contract for name, contract in CONTRACTS.items() if name not in settings.use]
    if not is_on_mesh and not settings.use:
        yield _node(settings, local, None)
        return
    with closing(_peers(settings, explore=is_on_mesh)) as peers:
        yield _node(settings, local, peers)


@contextmanager
def mesh_peers(settings: Settings, node: Node | None = None) -> Iterator[Peers]:
    """The servers of the mesh in `settings`, or of "local". A `node` that is on that mesh lends its own."""
    if node and node.remote and _is_on_mesh(settings):
        yield node.remote.peers
        return
    with closing(_peers(settings)) as peers:
        yield peers


@contextmanager
def serving(
    settings: Settings,
    services: Sequence[str] = (),
    host: str = LOOPBACK,
    port: int = 0,
    *,
    plaintext: bool = False,
    shared: Collection[str] = (),
    more_languages: Sequence[str] = (),
) -> Iterator[Server]:
    """A running server of the named services, or of all. Those that it lacks, it finds on its mesh."""
    check_judge(settings.judge or DEFAULT_JUDGE)
    left_out = {*settings.use, *(() if (settings.judge or DEFAULT_JUDGE) in NEURAL_JUDGES else ("neural",))}
    names = services or [name for name in CONTRACTS if name not in left_out]
    local = [contract_named(name) for name in dict.fromkeys(names)]
    languages = list(dict.fromkeys([settings.lang, *more_languages]))
    for language in languages:
        check_code(language)
    if plaintext and (shared or not Membership.of(settings.mesh or DEFAULT_MESH).is_personal):
        raise InputError("--plaintext would open the mesh to every account here. Leave out --mesh and --share.")
    with ExitStack() as stack:
        peers = stack.enter_context(closing(_peers(settings)))
        settings = dataclasses.replace(settings, disk_cache_mb=0)  # Callers' text stays in memory.
        node = _node(settings, local, peers, languages=languages, pooled=not plaintext)
        server = Server(node, None if plaintext else peers, host, port, shared)
        stack.callback(server.stop)
        server.start(announce=settings.mdns)
        yield server
