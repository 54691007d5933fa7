"""Checking network addresses, and finding those of this machine."""

import ipaddress
import re
import socket
from collections.abc import Iterable

import ifaddr

from lexmesh_core.errors import InputError

LOOPBACK = "127.0.0.1"
ALL_INTERFACES = "0.0.0.0"

_ADDRESS = re.compile(r"[\w.-]{1,253}:(\d{1,5})", re.ASCII)


def is_address(address: str) -> bool:
    """Tell whether `address` has the form HOST:PORT, with a valid port."""
    match = _ADDRESS.fullmatch(address)
    return match is not None and 0 < int(match[1]) < 2**16


def is_loopback(host_or_address: str) -> bool:
    """Tell whether the host is `localhost` or an IPv4 loopback address.

    Names are not resolved, because what they resolve to can change.
    """
    host = host_or_address.partition(":")[0]
    try:
        return host == "localhost" or ipaddress.IPv4Address(host).is_loopback
    except ValueError:
        return False


def local_hosts() -> list[str]:
    """Return the IPv4 addresses of this machine."""
    return [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)]


def nearest_first(hosts: Iterable[str]) -> list[str]:
    """Sort IPv4 addresses of one machine by how likely this machine is to reach it there.

    Those on one of this machine's subnets come first. An address that this machine has too, such as a container
    bridge's, comes last.
    """
    interfaces = [
        ipaddress.IPv4Interface((ip.ip, ip.network_prefix))
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str)
    ]

    def distance(host: str) -> tuple[bool, bool]:
        address = ipaddress.IPv4Address(host)
        return (
            any(address == interface.ip for interface in interfaces),
            not any(address in interface.network for interface in interfaces),
        )

    return sorted(hosts, key=distance)


def listening_hosts(host: str) -> list[str]:
    """Return the IP addresses at which a server that binds `host` can be reached."""
    if host == ALL_INTERFACES:
        return [local_host for local_host in local_hosts() if not is_loopback(local_host)] or [LOOPBACK]
    try:
        resolved = socket.gethostbyname(host)
    except (OSError, UnicodeError):
        resolved = ""
    if not is_loopback(resolved) and resolved not in local_hosts():
        raise InputError(
            f"{host!r} is not an IPv4 address of this machine. "
            f"Pass --host one of {', '.join(local_hosts())}, or {ALL_INTERFACES} for all."
        )
    return [resolved]
