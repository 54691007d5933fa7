"""Authenticated connections to single members. Users' text travels between nodes on nothing else."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from lexmesh_core import limits, tracing
from lexmesh_core.contracts import EXCHANGE, GREET, Contract, Request, Response
from lexmesh_core.deadlines import CHECK_INTERVAL_S, check_deadline, seconds_left
from lexmesh_core.errors import InputError, MembershipError, UnavailableError
from lexmesh_core.progress import say
from lexmesh_protos.v1.mesh_pb2 import GreetRequest, SignedList
from lexmesh_services.mesh.rpc import status
from lexmesh_services.mesh.rpc.pulse import Pulse
from lexmesh_services.mesh.rpc.spans import client_span
from lexmesh_services.mesh.security import certificates
from lexmesh_services.mesh.security.invitations import Invitation
from lexmesh_services.mesh.security.membership import Membership
from lexmesh_services.runtime import logs
from lexmesh_services.runtime.cache import BYPASS_HEADER, is_bypassed

PING_INTERVAL_MS = 1_000
PING_TIMEOUT_MS = 1_500
CONNECT_TIMEOUT_MS = 2_000
CONTROL_TIMEOUT_S = 10.0  # For calls that do no work. It can be long, because the pulse finds the dead first.

MESSAGE_OPTIONS = [
    ("grpc.max_send_message_length", limits.MESSAGE_BYTES),
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
]
_CHANNEL_OPTIONS = [
    *MESSAGE_OPTIONS,
    ("grpc.enable_http_proxy", 0),  # Users' text must not go to whatever http_proxy names.
    ("grpc.use_local_subchannel_pool", 1),  # A new link must not inherit the back-off of a broken one.
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.keepalive_permit_without_calls", 1),
]
# For connections that carry messages, behind which a ping can queue for minutes. It only keeps an idle one open.
PATIENT_OPTIONS = [
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_timeout_ms", 300_000),
    ("grpc.http2.ping_timeout_ms", 300_000),
]
_PINGED_OPTIONS = [
    ("grpc.min_reconnect_backoff_ms", CONNECT_TIMEOUT_MS),
    ("grpc.keepalive_time_ms", PING_INTERVAL_MS),
    ("grpc.keepalive_timeout_ms", PING_TIMEOUT_MS),
    ("grpc.http2.ping_timeout_ms", PING_TIMEOUT_MS),
]


def open_channel(
    membership: Membership, address: str, tls_name: str, options: Sequence[tuple[str, object]] = _PINGED_OPTIONS
) -> grpc.Channel:
    """Open a channel on which the server must present a certificate of the mesh that holds `tls_name`."""
    credentials = grpc.ssl_channel_credentials(membership.authority, membership.key, membership.me.certificate)
    return _secure_channel(credentials, address, tls_name, options)


def fetch_member_lists(addresses: Sequence[str], invitation: Invitation) -> Iterator[SignedList]:
    """Yield the member list of each of `addresses` that gives it to the bootstrap certificate of `invitation`."""
    credentials = grpc.ssl_channel_credentials(invitation.authority, invitation.key, invitation.bootstrap)
    if not addresses:
        say("This invitation has expired. If its member was renewed since, pass --peer HOST:PORT to ask the mesh.")
    for address in addresses:
        with _secure_channel(credentials, address, certificates.ANY_MEMBER, _PINGED_OPTIONS) as channel:
            greet = channel.unary_unary(GREET.path, GREET.request.SerializeToString, GREET.response.FromString)
            try:
                yield greet(GreetRequest(), CONTROL_TIMEOUT_S).members
            except grpc.RpcError as error:
                say(str(status.to_error(error, GREET.name, address)))


def _secure_channel(
    credentials: grpc.ChannelCredentials, address: str, tls_name: str, options: Sequence[tuple[str, object]]
) -> grpc.Channel:
    options = [*_CHANNEL_OPTIONS, *options, ("grpc.ssl_target_name_override", tls_name)]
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

    Gossip has a channel apart from calls, so that it never waits for a long reply.
    """

    def __init__(self, membership: Membership, address: str) -> None:
        self.address = address
        self._membership = membership
        membership.check(membership.id)
        self._pulse: Pulse | None = None
        with ExitStack() as stack:
            pinged = stack.enter_context(open_channel(membership, address, certificates.ANY_MEMBER))
            greeting = self._invoke(pinged, GREET, GreetRequest(), CONTROL_TIMEOUT_S)
            if greeting.mesh != membership.mesh:
                raise MembershipError(f"The server at {address} is in the mesh {greeting.mesh!r}. Pass that to --mesh.")
            membership.accept(greeting.members)
            self.member = greeting.member
            self._check_member()
            self._control, self._data = (
                stack.enter_context(
                    open_channel(membership, address, certificates.tls_name(self.member), PATIENT_OPTIONS)
                )
                for _ in range(2)
            )
            self._channels = stack.pop_all()
        self._pulse = Pulse(pinged, self._control)
        # What the other side is known to have, once it has said.
        self.list_serial, self.holdings_digest = 0, b""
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
            if contract is EXCHANGE and self._pulse:
                response = self._invoke(self._control, contract, request, seconds + self._pulse.slack_s)
            else:
                with client_span(contract, self.address):
                    response = self._invoke(self._data, contract, request, seconds)
        finally:
            with self._lock:
                self._calls -= 1
                if self.is_retired and not self._calls:
                    self._channels.close()
        self._check_member()
        return response

    def retire(self, *, at_once: bool = False) -> None:
        """Take no more calls. Those under way may finish, as a server that is stopping will let them."""
        with self._lock:
            self.is_retired = True
            if at_once or not self._calls:
                self._channels.close()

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
                headers = [(logs.REQUEST_ID_HEADER, request_id), *([BYPASS_HEADER] if is_bypassed() else [])]
                if parent := tracing.parent_header():
                    headers.append((tracing.PARENT_HEADER, parent))
                reply = method.future(request, seconds, metadata=tuple(headers))
            if contract is EXCHANGE and self._pulse:
                self._pulse.count_as_beat(reply)
            return self._await(reply)
        except grpc.RpcError as error:
            raise status.to_error(error, contract.name, self.address) from None
        except (ValueError, grpc.FutureCancelledError):  # What gRPC raises once another thread has closed the channel.
            raise status.UnreachableError(f"The link to {self.address} was closed.") from None

    def _await(self, reply: "grpc.Future[Response]") -> Response:
        """Return the result of `reply`. If the wait ends in any other way, cancel the call, which frees the server."""
        try:
            while True:
                try:
                    return reply.result(CHECK_INTERVAL_S)
                except grpc.FutureTimeoutError:
                    if seconds_left() > CHECK_INTERVAL_S:  # The call's own timeout gives the better message.
                        check_deadline()
                    if self._pulse and self._pulse.is_silent():
                        raise status.UnreachableError(f"{self.address} does not answer.") from None
        finally:
            reply.cancel()
