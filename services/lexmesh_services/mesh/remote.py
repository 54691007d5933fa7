"""Calling services in other processes."""

import ipaddress
import itertools
import threading
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from lexmesh_dbs.errors import InputError, UnavailableError
from lexmesh_services import limits
from lexmesh_services.contracts import Contract, Request, Response, language_holder
from lexmesh_services.deadlines import seconds_left
from lexmesh_services.mesh import status
from lexmesh_services.mesh.discovery import Directory, Record

DISCOVERY_WAIT_S = 4.0  # How long a call waits for a service that has not been announced.
BROWSE_S = 1.5  # A responder that spoke within the last second waits that long before it speaks again.
HEALTH_TIMEOUT_S = 1.0

MESSAGE_OPTIONS = [
    ("grpc.max_send_message_length", limits.MESSAGE_BYTES),
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
]
_CHANNEL_OPTIONS = [
    *MESSAGE_OPTIONS,
    ("grpc.enable_http_proxy", 0),  # Users' text must not go to whatever http_proxy names.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
]


class Sighting(NamedTuple):
    """A discovered service, and whether it answers."""

    service: str
    language: str
    address: str
    healthy: bool


def check_loopback(host: str) -> None:
    try:
        is_loopback = host == "localhost" or ipaddress.IPv4Address(host).is_loopback
    except ValueError:
        is_loopback = False
    if not is_loopback:
        raise InputError(f"{host!r} is not on loopback, and lexmesh runs only there. Use 127.0.0.1.")


class Remote:
    """Calls the service at the address given for it, or else any that the directory knows."""

    def __init__(self, directory: Directory | None, addresses: Mapping[str, str], timeout_s: float) -> None:
        self._directory = directory
        self._addresses = addresses
        self._timeout_s = timeout_s
        self._channels: dict[str, grpc.Channel] = {}
        self._lock = threading.Lock()
        self._turns = itertools.count()

    def call(self, contract: Contract[Request, Response], request: Request) -> Response:
        if request.ByteSize() > limits.MESSAGE_BYTES:
            raise InputError(f"One call holds more than {limits.MESSAGE_BYTES:,} bytes. Send smaller batches.")
        language = language_holder(request).language
        give_up = time.monotonic() + min(DISCOVERY_WAIT_S, seconds_left())
        tried: set[str] = set()
        while address := self._next_address(contract, language, tried, give_up):
            method = self._channel(address).unary_unary(
                f"/{contract.full_name}/{contract.method}",
                request_serializer=contract.request.SerializeToString,
                response_deserializer=contract.response.FromString,
            )
            try:
                response: Response = method(request, timeout=min(self._timeout_s, seconds_left()))
            except grpc.RpcError as error:
                if not status.is_unreachable(error):
                    raise status.to_error(error, contract.name, address) from None
                tried.add(address)
            else:
                return response
        where = f"at {', '.join(sorted(tried))}" if tried else f"for language {language!r}"
        mesh = f" --mesh {self._directory.mesh}" if self._directory else ""
        raise UnavailableError(
            f"No {contract.name} service answers {where}. "
            f"Start one with `lexmesh serve {contract.name} --lang {language}{mesh}`."
        )

    def survey(self, contracts: Mapping[str, Contract[Request, Response]]) -> list[Sighting]:
        """Every announced service, each asked for its health."""
        assert self._directory
        time.sleep(BROWSE_S)

        def sight(record: Record) -> Sighting:
            contract = contracts.get(record.service)
            request = health_pb2.HealthCheckRequest(service=contract.full_name if contract else "")
            try:
                reply = health_pb2_grpc.HealthStub(self._channel(record.address)).Check(request, HEALTH_TIMEOUT_S)
            except grpc.RpcError:
                return Sighting(*record, healthy=False)
            return Sighting(*record, healthy=reply.status == health_pb2.HealthCheckResponse.SERVING)

        with ThreadPoolExecutor(16) as pool:
            return list(pool.map(sight, self._directory.records()))

    def close(self) -> None:
        for channel in self._channels.values():
            channel.close()
        if self._directory:
            self._directory.close()

    def _next_address(
        self, contract: Contract[Request, Response], language: str, tried: set[str], give_up: float
    ) -> str | None:
        if contract.name in self._addresses or not self._directory:
            return None if tried else self._addresses.get(contract.name)

        def is_wanted(record: Record) -> bool:
            suits = record.language == language or not contract.is_basic
            return record.service == contract.name and suits and record.address not in tried

        records = self._directory.wait_for(is_wanted, give_up - time.monotonic())
        return records[next(self._turns) % len(records)].address if records else None

    def _channel(self, address: str) -> grpc.Channel:
        with self._lock:
            if address not in self._channels:
                self._channels[address] = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
            return self._channels[address]
