"""Hosts and ports."""

import ipaddress
import re
import socket

import ifaddr

from lexmesh_core.errors import InputError

LOOPBACK = "127.0.0.1"
EVERY_INTERFACE = "0.0.0.0"

_ADDRESS = re.compile(r"[\w.-]{1,253}:(\d{1,5})", re.ASCII)


def is_address(address: str) -> bool:
    match = _ADDRESS.fullmatch(address)
    return match is not None and 0 < int(match[1]) < 2**16


def is_loopback(host_or_address: str) -> bool:
    """Names are not resolved, because what they resolve to can change."""
    host = host_or_address.partition(":")[0]
    try:
        return host == "localhost" or ipaddress.IPv4Address(host).is_loopback
    except ValueError:
        return False


def own_hosts() -> list[str]:
    """The IPv4 addresses of this machine."""
    return [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)]


def listening_hosts(host: str) -> list[str]:
    """Where others can reach a server that binds `host`."""
    if host == EVERY_INTERFACE:
        return [own for own in own_hosts() if not is_loopback(own)] or [LOOPBACK]
    try:
        resolved = socket.gethostbyname(host)
    except (OSError, UnicodeError):
        resolved = ""
    if not is_loopback(resolved) and resolved not in own_hosts():
        raise InputError(
            f"{host!r} is not an IPv4 address of this machine. "
            f"Pass --host one of {', '.join(own_hosts())}, or {EVERY_INTERFACE} for all."
        )
    return [resolved]
