"""Serving a node's services over gRPC, with health checks, reflection and a description."""

import logging
import socket
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from lexmesh_dbs.errors import LexmeshError, OverloadedError
from lexmesh_services.contracts import NODE
from lexmesh_services.deadlines import deadline
from lexmesh_services.mesh import status
from lexmesh_services.mesh.discovery import Announcement
from lexmesh_services.mesh.node import AnyContract, Node
from lexmesh_services.mesh.remote import MESSAGE_OPTIONS, check_loopback

# Each service has its own gate, so a service that waits for another can never starve it.
MOST_RUNNING = 4
MOST_ADMITTED = 64
SPARE_THREADS = 16  # For health checks and refusals, which must never queue.
LONGEST_CALL_S = 3600.0  # The deadline of a call that sets none.
DRAIN_S = 30.0

log = logging.getLogger("lexmesh")


class _Gate:
    """Lets a few calls run and some more wait, and turns the rest away."""

    def __init__(self, service: str) -> None:
        self._service = service
        self._admitted = threading.Semaphore(MOST_ADMITTED)
        self._running = threading.Semaphore(MOST_RUNNING)

    @contextmanager
    def passage(self) -> Iterator[None]:
        if not self._admitted.acquire(blocking=False):
            raise OverloadedError(f"The {self._service} service is busy. Try again soon, or start a replica.")
        try:
            with self._running:
                yield
        finally:
            self._admitted.release()


class Server:
    """Binds at once, so that a port in use fails before anything is loaded. Serves from `start` to `stop`."""

    def __init__(self, node: Node, mesh: str, host: str, port: int) -> None:
        check_loopback(host)
        self._node, self._mesh = node, mesh
        self.host = socket.gethostbyname(host)
        self._announcement: Announcement | None = None
        self._health = health.HealthServicer()
        self._pool = ThreadPoolExecutor(MOST_ADMITTED * (len(node.local) + 1) + SPARE_THREADS)
        # With so_reuseport, two servers would silently share one port.
        self._server = grpc.server(self._pool, options=[*MESSAGE_OPTIONS, ("grpc.so_reuseport", 0)])
        for contract in node.local:
            self._add(contract, partial(node.handle, contract))
        self._add(NODE, lambda request: node.describe(mesh))
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        self._names = [contract.full_name for contract in (*node.local, NODE)]
        reflection.enable_server_reflection([*self._names, health.SERVICE_NAME, reflection.SERVICE_NAME], self._server)
        try:
            self.port = self._server.add_insecure_port(f"{self.host}:{port}")
        except RuntimeError:
            raise LexmeshError(
                f"Port {port} on {self.host} is in use or not allowed. Stop what holds it, or pass another --port."
            ) from None

    @property
    def address(self) -> str:
        return f"{self.host}:{self.port}"

    def start(self, *, announce: bool = True) -> None:
        """Load every service, then open the port and tell the mesh."""
        for contract in self._node.local:
            self._node.service(contract)
        for name in self._names:
            self._health.set(name, health_pb2.HealthCheckResponse.SERVING)
        self._server.start()
        if announce:
            services = [contract.name for contract in self._node.local]
            self._announcement = Announcement(services, self._node.setup.language, self._mesh, self.host, self.port)

    def stop(self) -> None:
        """Leave the mesh, and let the calls that are under way finish."""
        self._health.enter_graceful_shutdown()
        if self._announcement:
            self._announcement.withdraw()
        self._server.stop(DRAIN_S).wait()
        self._pool.shutdown()

    def _add(self, contract: AnyContract, handle: Callable[[Any], Any]) -> None:
        gate = _Gate(contract.name)

        def serve(request: Any, context: grpc.ServicerContext) -> Any:
            try:
                with (
                    deadline(min(context.time_remaining(), LONGEST_CALL_S), context.is_active),
                    gate.passage(),
                ):
                    return handle(request)
            except LexmeshError as error:
                status.abort(context, error)
            except Exception as error:
                # The exception's own message may quote the caller's text, so only its place is logged.
                place = "".join(traceback.format_tb(error.__traceback__))
                log.error("%s raised %s\n%s", contract.name, type(error).__name__, place)
                status.abort(context, LexmeshError(f"The {contract.name} service failed. Its log says where."))

        handler: grpc.RpcMethodHandler[Any, Any] = grpc.unary_unary_rpc_method_handler(
            serve, contract.request.FromString, contract.response.SerializeToString
        )
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(contract.full_name, {contract.method: handler})]
        )
