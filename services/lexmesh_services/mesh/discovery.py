"""Announcing services and finding them by zeroconf, on loopback."""

import asyncio
import ipaddress
import re
import secrets
import threading
from collections.abc import Callable, Iterable
from typing import NamedTuple

from zeroconf import DNSQuestionType, ServiceBrowser, ServiceInfo, ServiceStateChange, Zeroconf

from lexmesh_dbs.errors import InputError

SERVICE_TYPE = "_lexmesh._tcp.local."
LOOPBACK = "127.0.0.1"  # Always named, because zeroconf's default is every interface.
DEFAULT_MESH = "local"
RESOLVE_TIMEOUT_MS = 2_000


class Record(NamedTuple):
    """Where a service says that it is. A record outlives a killed server, so it is only a place to try."""

    service: str
    language: str
    address: str


def check_mesh_name(mesh: str) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", mesh, re.IGNORECASE):
        raise InputError(f"{mesh!r} cannot name a mesh. Use up to 40 letters, digits, hyphens and underscores.")


class Announcement:
    """One record for each service of a server, until `withdraw`."""

    def __init__(self, services: Iterable[str], language: str, mesh: str, host: str, port: int) -> None:
        self._zeroconf = Zeroconf(interfaces=[LOOPBACK])
        node = secrets.token_hex(6)  # Instance names must be unique on the network.
        records = [
            ServiceInfo(
                SERVICE_TYPE,
                f"{service}-{node}.{SERVICE_TYPE}",
                port=port,
                parsed_addresses=[host],
                server=f"lexmesh-{node}.local.",
                properties={"service": service, "language": language, "mesh": mesh},
            )
            for service in services
        ]
        assert self._zeroconf.loop
        asyncio.run_coroutine_threadsafe(self._register(records), self._zeroconf.loop).result()

    async def _register(self, records: list[ServiceInfo]) -> None:
        # The names are random, so the second and a half of probing for a clash would be wasted.
        for record in records:
            await self._zeroconf.async_register_service(record, cooperating_responders=True)

    def withdraw(self) -> None:
        self._zeroconf.close()


class Directory:
    """The records of one mesh, kept up to date as servers come and go."""

    def __init__(self, mesh: str) -> None:
        self.mesh = mesh
        self._records: dict[str, Record] = {}
        self._changed = threading.Condition()
        self._zeroconf = Zeroconf(interfaces=[LOOPBACK])
        # Answers by multicast reach every process on the machine. Those by unicast reach only one.
        self._browser = ServiceBrowser(
            self._zeroconf, SERVICE_TYPE, handlers=[self._on_change], question_type=DNSQuestionType.QM
        )

    def records(self) -> list[Record]:
        with self._changed:
            return sorted(set(self._records.values()))

    def wait_for(self, is_wanted: Callable[[Record], bool], seconds: float) -> list[Record]:
        """The wanted records, as soon as there are any."""
        with self._changed:
            return self._changed.wait_for(lambda: list(filter(is_wanted, self.records())), seconds)

    def close(self) -> None:
        self._browser.cancel()
        self._zeroconf.close()

    def _on_change(self, zeroconf: Zeroconf, service_type: str, name: str, state_change: ServiceStateChange) -> None:
        record = None
        if state_change is not ServiceStateChange.Removed:
            info = zeroconf.get_service_info(service_type, name, RESOLVE_TIMEOUT_MS, DNSQuestionType.QM)
            record = self._read(info) if info else None
        with self._changed:
            if record:
                self._records[name] = record
            else:
                self._records.pop(name, None)
            self._changed.notify_all()

    def _read(self, info: ServiceInfo) -> Record | None:
        said = info.decoded_properties
        hosts = [host for host in info.parsed_addresses() if ipaddress.ip_address(host).is_loopback]
        if said.get("mesh") != self.mesh or not hosts:
            return None
        return Record(said.get("service") or "", said.get("language") or "", f"{hosts[0]}:{info.port}")
