"""Authenticated connections to single members. Users' text travels between nodes on nothing else."""

import threading

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from lexmesh_core import limits
from lexmesh_core.contracts import GREET, Contract, Request, Response
from lexmesh_core.errors import InputError, MembershipError, UnavailableError
from lexmesh_protos.v1.mesh_pb2 import GreetRequest
from lexmesh_services.mesh.rpc import status
from lexmesh_services.mesh.security import certificates
from lexmesh_services.mesh.security.membership import Membership
from lexmesh_services.runtime import logs
from lexmesh_services.runtime.cache import BYPASS_HEADER, is_bypassed

# gRPC's own threads answer pings, so a busy server passes where a frozen or cut-off one does not.
PING_INTERVAL_MS = 1_000
PING_TIMEOUT_MS = 1_500
CONNECT_TIMEOUT_MS = 2_000
CONTROL_TIMEOUT_S = 10.0  # For calls that do no work. It can be long, because pings find the dead first.

MESSAGE_OPTIONS = [
    ("grpc.max_send_message_length", limits.MESSAGE_BYTES),
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
]
_CHANNEL_OPTIONS = [
    *MESSAGE_OPTIONS,
    ("grpc.enable_http_proxy", 0),  # Users' text must not go to whatever http_proxy names.
    ("grpc.use_local_subchannel_pool", 1),  # A new link must not inherit the back-off of a broken one.
    ("grpc.min_reconnect_backoff_ms", CONNECT_TIMEOUT_MS),
    ("grpc.keepalive_time_ms", PING_INTERVAL_MS),
    ("grpc.keepalive_timeout_ms", PING_TIMEOUT_MS),
    ("grpc.http2.ping_timeout_ms", PING_TIMEOUT_MS),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.keepalive_permit_without_calls", 1),
]


def open_channel(membership: Membership, address: str, tls_name: str) -> grpc.Channel:
    """Open a channel on which the server must present a certificate of the mesh that holds `tls_name`."""
    credentials = grpc.ssl_channel_credentials(membership.authority, membership.key, membership.me.certificate)
    options = [*_CHANNEL_OPTIONS, ("grpc.ssl_target_name_override", tls_name)]
    return grpc.secure_channel(f"dns:///{address}", credentials, options)


def check_health(membership: Membership, address: str) -> None:
    """Raise unless the server at `address` says that it serves."""
    membership.check_address(address)
    membership.check(membership.id)
    with open_channel(membership, address, certificates.ANY_MEMBER) as channel:
        try:
            reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), CONTROL_TIMEOUT_S)
        except grpc.RpcError as error:
            raise status.to_error(error, "health", address) from None
    if reply.status != health_pb2.HealthCheckResponse.SERVING:
        raise UnavailableError(f"{address} is stopping.")


class Link:
    """A connection that greets `address`, and is then bound to the member that answered.

    gRPC neither checks revocation lists nor shows a client the server's certificate. So the channel demands that
    member's own TLS name, and the list is consulted before every call.
    """

    def __init__(self, membership: Membership, address: str) -> None:
        self.address = address
        self._membership = membership
        membership.check(membership.id)
        with open_channel(membership, address, certificates.ANY_MEMBER) as channel:
            greeting = self._invoke(channel, GREET, GreetRequest(), CONTROL_TIMEOUT_S)
        if greeting.mesh != membership.mesh:
            raise MembershipError(f"The server at {address} is in the mesh {greeting.mesh!r}. Pass that to --mesh.")
        membership.accept(greeting.members)
        membership.check(greeting.member)
        self.member = greeting.member
        self.list_serial = 0  # Of the other side's member list, once it has said.
        self._channel = open_channel(membership, address, certificates.tls_name(self.member))
        self._lock = threading.Lock()
        self._calls = 0
        self.is_retired = False

    def call(self, contract: Contract[Request, Response], request: Request, seconds: float) -> Response:
        """Send `request` with a timeout of `seconds`, and return the response.

        Raise `status.UnreachableError` if another server might answer where this one did not.
        """
        if request.ByteSize() > limits.MESSAGE_BYTES:
            raise InputError(f"One call holds more than {limits.MESSAGE_BYTES:,} bytes. Send smaller batches.")
        self._check_member()
        with self._lock:
            if self.is_retired:
                raise status.UnreachableError(f"{self.address} does not answer.")
            self._calls += 1
        try:
            response = self._invoke(self._channel, contract, request, seconds)
        finally:
            with self._lock:
                self._calls -= 1
                if self.is_retired and not self._calls:
                    self._channel.close()
        self._check_member()
        return response

    def retire(self, *, at_once: bool = False) -> None:
        """Take no more calls. Those under way may finish, as a server that is stopping will let them."""
        with self._lock:
            self.is_retired = True
            if at_once or not self._calls:
                self._channel.close()

    def _check_member(self) -> None:
        try:
            self._membership.check(self.member)
        except MembershipError as error:
            raise status.UnreachableError(f"{self.address} is not trusted: {error}") from None

    def _invoke(
        self, channel: grpc.Channel, contract: Contract[Request, Response], request: Request, seconds: float
    ) -> Response:
        try:
            method = channel.unary_unary(
                contract.path, contract.request.SerializeToString, contract.response.FromString
            )
            with logs.request() as request_id:
                headers = ((logs.REQUEST_ID_HEADER, request_id), *([BYPASS_HEADER] if is_bypassed() else []))
                response: Response = method(request, seconds, metadata=headers)
        except grpc.RpcError as error:
            raise status.to_error(error, contract.name, self.address) from None
        except ValueError:  # What gRPC raises once another thread has closed the channel.
            raise status.UnreachableError(f"The link to {self.address} was closed.") from None
        return response
