"""Announcing and finding servers by mDNS. Anyone can publish a record, so a record only says where to try."""

import asyncio
import hashlib
import secrets
import threading
from collections.abc import Callable, Sequence

from zeroconf import DNSQuestionType, IPVersion, ServiceBrowser, ServiceInfo, ServiceStateChange, Zeroconf

from lexmesh_core.errors import UnavailableError
from lexmesh_services.mesh.addresses import LOOPBACK, local_hosts, nearest_first
from lexmesh_services.mesh.security.membership import Membership

SERVICE_TYPE = "_lexmesh._tcp.local."
RESOLVE_TIMEOUT_MS = 1_000
BROWSE_S = 1.5  # A responder that spoke within the last second waits that long before it speaks again.
MAX_RECORDS = 128  # Each address costs a thread, and strangers can publish any number.
MAX_ADDRESSES_PER_RECORD = 8
INTERFACES_PER_SOCKET = (
    16  # Linux lets one socket join a multicast group on 20, and zeroconf skips the rest in silence.
)


def _prefix(membership: Membership) -> str:
    """Return the prefix of a mesh's record names. It includes the authority, since two meshes may share a name."""
    return hashlib.sha256(f"{membership.mesh} {membership.fingerprint}".encode()).hexdigest()[:16]


def _zeroconfs(hosts: Sequence[str]) -> list[Zeroconf]:
    """Return instances that together use the interfaces `hosts`. They are named, because the default is all."""
    starts = range(0, len(hosts), INTERFACES_PER_SOCKET)
    try:
        return [Zeroconf(interfaces=list(hosts[start : start + INTERFACES_PER_SOCKET])) for start in starts]
    except OSError as error:
        raise UnavailableError(f"Cannot use mDNS here ({error.strerror}). Pass --no-mdns and --peer.") from None


class MdnsAnnouncement:
    """A server's mDNS record, published on the interfaces that it listens on until `withdraw` is called."""

    def __init__(self, membership: Membership, hosts: Sequence[str], port: int) -> None:
        self._zeroconfs = _zeroconfs(hosts)
        for number, zeroconf in enumerate(self._zeroconfs):
            name = f"{_prefix(membership)}-{secrets.token_hex(6)}"
            record = ServiceInfo(
                SERVICE_TYPE,
                f"{name}.{SERVICE_TYPE}",
                port=port,
                parsed_addresses=list(hosts[number * INTERFACES_PER_SOCKET :][:INTERFACES_PER_SOCKET]),
                server=f"lexmesh-{name}.local.",
                properties={"mesh": membership.mesh},
            )
            assert zeroconf.loop
            # The name is random, so the second and a half of probing for a clash would be wasted.
            registering = zeroconf.async_register_service(record, cooperating_responders=True)
            asyncio.run_coroutine_threadsafe(registering, zeroconf.loop).result()

    def withdraw(self) -> None:
        for zeroconf in self._zeroconfs:
            zeroconf.close()


class MdnsBrowser:
    """Calls `report` with all the addresses announced for a mesh, whenever they change."""

    def __init__(self, membership: Membership, report: Callable[[set[str]], None]) -> None:
        self._prefix, self._report = _prefix(membership), report
        self._records: dict[str, list[str]] = {}
        self._lock = threading.Lock()
        self._zeroconfs = _zeroconfs([LOOPBACK] if membership.is_personal else local_hosts())
        # Answers by multicast reach every process on the machine. Those by unicast reach only one.
        self._browsers = [
            ServiceBrowser(zeroconf, SERVICE_TYPE, handlers=[self._on_change], question_type=DNSQuestionType.QM)
            for zeroconf in self._zeroconfs
        ]

    def close(self) -> None:
        for browser, zeroconf in zip(self._browsers, self._zeroconfs, strict=True):
            browser.cancel()
            zeroconf.close()

    def _on_change(self, zeroconf: Zeroconf, service_type: str, name: str, state_change: ServiceStateChange) -> None:
        if not name.startswith(self._prefix):
            return
        is_removed = state_change is ServiceStateChange.Removed
        info = (
            None
            if is_removed
            else zeroconf.get_service_info(service_type, name, RESOLVE_TIMEOUT_MS, DNSQuestionType.QM)
        )
        with self._lock:
            if info or is_removed:
                self._records.pop(name, None)
            if info:
                hosts = nearest_first(info.parsed_addresses(IPVersion.V4Only))[:MAX_ADDRESSES_PER_RECORD]
                self._records[name] = [f"{host}:{info.port}" for host in hosts]
            if len(self._records) > MAX_RECORDS:
                del self._records[next(iter(self._records))]
            self._report({address for addresses in self._records.values() for address in addresses})
