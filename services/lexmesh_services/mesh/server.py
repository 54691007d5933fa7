"""Serving a node's services over gRPC, with health checks, reflection and a description."""

import logging
import math
import socket
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from lexmesh_core import tracing
from lexmesh_core.contracts import EXCHANGE, FETCH, GREET, NODE, READ, AnyContract
from lexmesh_core.deadlines import check_deadline, deadline
from lexmesh_core.errors import DeadlineError, InputError, LexmeshError
from lexmesh_protos.v1.mesh_pb2 import Gossip, GreetRequest, GreetResponse
from lexmesh_protos.v1.node_pb2 import DescribeResponse
from lexmesh_services.mesh.addresses import ALL_INTERFACES, is_loopback, listening_hosts
from lexmesh_services.mesh.discovery.mdns import MdnsAnnouncement
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.remote import Remote
from lexmesh_services.mesh.resources.sharing import ResourceServicer
from lexmesh_services.mesh.rpc import status
from lexmesh_services.mesh.rpc.auth import MemberInterceptor, caller_id, server_credentials
from lexmesh_services.mesh.rpc.links import MESSAGE_OPTIONS, PATIENT_OPTIONS, PING_INTERVAL_MS
from lexmesh_services.mesh.rpc.reflection import enable_reflection
from lexmesh_services.mesh.rpc.spans import server_span
from lexmesh_services.runtime import logs
from lexmesh_services.runtime.cache import BYPASS_HEADER, bypassing
from lexmesh_services.runtime.load import MAX_ADMITTED, LoadMeter
from lexmesh_services.runtime.node import Node

SPARE_THREADS = 32  # For health checks, gossip and refusals, which must never queue behind work.
MAX_CALL_S = 3600.0  # The deadline of a call that sets none.
GRACE_S = 1.0  # How long work may go on once the server is told to stop.
DRAIN_S = 20.0  # How long it then waits for the last replies to be sent.

_OPTIONS = [
    *MESSAGE_OPTIONS,
    ("grpc.so_reuseport", 0),  # Or two servers would silently share one port.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", PING_INTERVAL_MS // 4),
    *PATIENT_OPTIONS,  # Frees the work and the connections of callers that vanished.
]


class Server:
    """A gRPC server for a node, which serves from `start` to `stop`.

    It binds at once, so that a port in use fails before anything is loaded.

    With `peers` it is a member of their mesh. Without, it speaks plaintext on loopback and tells nobody.
    """

    def __init__(self, node: Node, peers: Peers | None, host: str, port: int, shared: Collection[str] = ()) -> None:
        if peers:
            peers.membership.check_address(host)
        elif not is_loopback(host):
            raise InputError(f"--plaintext has no protection, so it stays on loopback and {host!r} is refused.")
        self.node, self.peers = node, peers
        self._hosts = listening_hosts(host)
        self._resources = ResourceServicer(node, shared)
        self._announcement: MdnsAnnouncement | None = None
        self._started_at = 0.0
        self._work_ends_at = math.inf
        self._health = health.HealthServicer()
        self._names: dict[str, None] = {}
        self._pool = ThreadPoolExecutor(MAX_ADMITTED * (len(node.local) + 2) + SPARE_THREADS)
        guards: list[grpc.ServerInterceptor] = [MemberInterceptor(peers.membership)] if peers else []
        self._server = grpc.server(self._pool, interceptors=guards, options=_OPTIONS)
        self._add_services()
        self.port = self._bind(host if host == ALL_INTERFACES else self._hosts[0], port)
        self.addresses = [f"{host}:{self.port}" for host in self._hosts]
        if peers:
            peers.listen_at(self.addresses)

    @property
    def address(self) -> str:
        return self.addresses[0]

    def start(self, *, announce: bool = True) -> None:
        """Load every service, then open the port and tell the mesh."""
        self.node.describe()  # It starts every service, and builds what they lack.
        self._resources.check_imports()
        for name in self._names:
            self._health.set(name, health_pb2.HealthCheckResponse.SERVING)
        self._started_at = time.time()
        if self.peers:
            self.peers.advertise(self.describe)
        self._server.start()
        if self.peers:
            if announce:
                self._announcement = MdnsAnnouncement(self.peers.membership, self._hosts, self.port)
            self.peers.sync(thorough=False)
        logs.event(
            logging.INFO, "serving", addresses=self.addresses, services=[contract.name for contract in self.node.local]
        )

    @contextmanager
    def working(self, seconds: float, is_wanted: Callable[[], bool]) -> Iterator[None]:
        """Run one caller's work, which `check_deadline` ends after `seconds`, when unwanted, or on stopping."""
        try:
            if self._work_ends_at < math.inf:
                raise DeadlineError
            with deadline(seconds, lambda: time.monotonic() < self._work_ends_at and is_wanted()):
                check_deadline()
                yield
        except DeadlineError:
            if self._work_ends_at < math.inf:
                raise status.StoppingError("The server is stopping. Try again, or call another.") from None
            raise

    def stop_working(self, grace_s: float = GRACE_S) -> None:
        """Take no more work, and end what is under way after `grace_s`. Its callers turn to a replica."""
        if self._work_ends_at == math.inf:
            self._work_ends_at = time.monotonic() + grace_s
        self._health.enter_graceful_shutdown()

    def stop(self) -> None:
        """Stop working, leave the mesh, and close the port once the last reply is out."""
        self.stop_working()
        if self._announcement:
            self._announcement.withdraw()
        if self.peers and self._started_at:
            self.peers.leave()
        if not self._started_at:
            self._server.start()  # gRPC frees the port only of a server that has run.
        self._server.stop(max(self._work_ends_at - time.monotonic(), 0) + DRAIN_S).wait()
        self._pool.shutdown()
        self._resources.close()
        logs.event(logging.INFO, "stopped")

    def describe(self) -> DescribeResponse:
        """Return the node's description, with this server's identity, addresses and shared resources."""
        description = self.node.describe()
        description.host, description.addresses[:] = socket.gethostname(), self.addresses
        description.started_at, description.described_at = self._started_at, time.time()
        if self.peers:
            membership = self.peers.membership
            description.id, description.mesh, description.member = self.peers.id, membership.mesh, membership.id
        if isinstance(self.node.remote, Remote):
            description.uses.update(self.node.remote.use)
        self._resources.mark_shared(description)
        return description

    def _bind(self, host: str, port: int) -> int:
        try:
            if self.peers:
                return self._server.add_secure_port(f"{host}:{port}", server_credentials(self.peers.membership))
            return self._server.add_insecure_port(f"{host}:{port}")
        except RuntimeError:
            raise LexmeshError(
                f"Port {port} on {host} is in use or not allowed. Stop what holds it, or pass another --port."
            ) from None

    def _add_services(self) -> None:
        for contract in self.node.local:
            self._add_queued_rpc(contract, partial(self.node.handle, contract), self.node.meters[contract])
        self._add_rpc(NODE, lambda request, context: self.describe())
        if self.peers:
            self._add_rpc(GREET, partial(_greet, self.peers))
            self._add_rpc(EXCHANGE, partial(_exchange, self.peers))
            self._add_queued_rpc(READ, self._resources.read, LoadMeter(READ.name))
            self._add_queued_rpc(FETCH, self._resources.fetch, LoadMeter(FETCH.name))
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        enable_reflection([*self._names, health.SERVICE_NAME], self._server)

    def _add_queued_rpc(self, contract: AnyContract, handle: Callable[[Any], Any], meter: LoadMeter) -> None:
        """Register an RPC that queues, has a deadline, and is logged and traced."""

        def work(request: Any, context: grpc.ServicerContext) -> Any:
            headers: dict[str, Any] = dict(context.invocation_metadata())
            caller = self.peers.membership.name_of(caller_id(context)) if self.peers else ""
            started, code = time.perf_counter(), grpc.StatusCode.OK
            with (
                logs.request(headers.get(logs.REQUEST_ID_HEADER, "")),
                bypassing(BYPASS_HEADER in headers.items()),
                server_span(contract, headers.get(tracing.PARENT_HEADER)),
            ):
                try:
                    with self.working(min(context.time_remaining(), MAX_CALL_S), context.is_active), meter.admission():
                        return handle(request)
                except Exception as error:
                    code = status.code_of(error)
                    raise _public_error(error, contract) from None
                finally:
                    level = logging.INFO if code is grpc.StatusCode.OK else logging.WARNING
                    ms = round((time.perf_counter() - started) * 1000, 1)
                    logs.event(level, "call", service=contract.name, caller=caller, status=code.name, ms=ms)

        self._add_rpc(contract, work)

    def _add_rpc(self, contract: AnyContract, handle: Callable[[Any, grpc.ServicerContext], Any]) -> None:
        def serve(request: Any, context: grpc.ServicerContext) -> Any:
            try:
                return handle(request, context)
            except Exception as error:
                status.abort(context, _public_error(error, contract))

        handler: grpc.RpcMethodHandler[Any, Any] = grpc.unary_unary_rpc_method_handler(
            serve, contract.request.FromString, contract.response.SerializeToString
        )
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(contract.full_name, {contract.method: handler})]
        )
        self._names[contract.full_name] = None


def _public_error(error: Exception, contract: AnyContract) -> LexmeshError:
    """Return the error to show the caller. An unexpected one is logged, and replaced by a general message."""
    if isinstance(error, LexmeshError):
        return error
    return logs.fault(error, contract.name)


def _greet(peers: Peers, request: GreetRequest, context: grpc.ServicerContext) -> GreetResponse:
    membership = peers.membership
    return GreetResponse(mesh=membership.mesh, member=membership.id, members=membership.signed)


def _exchange(peers: Peers, gossip: Gossip, context: grpc.ServicerContext) -> Gossip:
    peers.membership.accept(gossip.members)
    member = caller_id(context)
    peers.membership.check(member)
    return peers.handle_gossip(gossip, member, is_local=is_loopback(context.peer().removeprefix("ipv4:")))
