"""Announcing and finding servers by mDNS. Anyone can publish a record, so a record only says where to try."""

import asyncio
import hashlib
import secrets
from collections.abc import Callable, Sequence

from zeroconf import DNSQuestionType, IPVersion, ServiceBrowser, ServiceInfo, ServiceStateChange, Zeroconf

from lexmesh_core.errors import UnavailableError
from lexmesh_services.mesh.addresses import LOOPBACK, local_hosts
from lexmesh_services.mesh.security.membership import Membership

SERVICE_TYPE = "_lexmesh._tcp.local."
RESOLVE_TIMEOUT_MS = 1_000
BROWSE_S = 1.5  # A responder that spoke within the last second waits that long before it speaks again.
MAX_RECORDS = 128  # Each address costs a thread, and strangers can publish any number.
MAX_ADDRESSES_PER_RECORD = 4


def _prefix(membership: Membership) -> str:
    """Return the prefix of a mesh's record names. It includes the authority, since two meshes may share a name."""
    return hashlib.sha256(f"{membership.mesh} {membership.fingerprint}".encode()).hexdigest()[:16]


def _zeroconf(hosts: Sequence[str]) -> Zeroconf:
    try:
        return Zeroconf(interfaces=list(hosts))  # Always named, because the default is every interface.
    except OSError as error:
        raise UnavailableError(f"Cannot use mDNS here ({error.strerror}). Pass --no-mdns and --peer.") from None


class MdnsAnnouncement:
    """A server's mDNS record, published on the interfaces that it listens on until `withdraw` is called."""

    def __init__(self, membership: Membership, hosts: Sequence[str], port: int) -> None:
        self._zeroconf = _zeroconf(hosts)
        name = f"{_prefix(membership)}-{secrets.token_hex(6)}"
        record = ServiceInfo(
            SERVICE_TYPE,
            f"{name}.{SERVICE_TYPE}",
            port=port,
            parsed_addresses=list(hosts),
            server=f"lexmesh-{name}.local.",
            properties={"mesh": membership.mesh},
        )
        assert self._zeroconf.loop
        # The name is random, so the second and a half of probing for a clash would be wasted.
        registering = self._zeroconf.async_register_service(record, cooperating_responders=True)
        asyncio.run_coroutine_threadsafe(registering, self._zeroconf.loop).result()

    def withdraw(self) -> None:
        self._zeroconf.close()


class MdnsBrowser:
    """Calls `report` with all the addresses announced for a mesh, whenever they change."""

    def __init__(self, membership: Membership, report: Callable[[set[str]], None]) -> None:
        self._prefix, self._report = _prefix(membership), report
        self._records: dict[str, list[str]] = {}
        self._zeroconf = _zeroconf([LOOPBACK] if membership.is_personal else local_hosts())
        # Answers by multicast reach every process on the machine. Those by unicast reach only one.
        self._browser = ServiceBrowser(
            self._zeroconf, SERVICE_TYPE, handlers=[self._on_change], question_type=DNSQuestionType.QM
        )

    def close(self) -> None:
        self._browser.cancel()
        self._zeroconf.close()

    def _on_change(self, zeroconf: Zeroconf, service_type: str, name: str, state_change: ServiceStateChange) -> None:
        if not name.startswith(self._prefix):
            return
        self._records.pop(name, None)
        if state_change is not ServiceStateChange.Removed and (
            info := zeroconf.get_service_info(service_type, name, RESOLVE_TIMEOUT_MS, DNSQuestionType.QM)
        ):
            hosts = info.parsed_addresses(IPVersion.V4Only)[:MAX_ADDRESSES_PER_RECORD]
            self._records[name] = [f"{host}:{info.port}" for host in hosts]
        if len(self._records) > MAX_RECORDS:
            del self._records[next(iter(self._records))]
        self._report({address for addresses in self._records.values() for address in addresses})
