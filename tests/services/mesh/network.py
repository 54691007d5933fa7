"""Hosts as network namespaces on a switch of their own. None of their traffic can leave it."""

import json
import secrets
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest


def _run(*command, **options):
    subprocess.run(command, check=True, capture_output=True, text=True, **options)


class Host:
    def __init__(self, namespace, ip):
        self.namespace, self.ip = namespace, ip
        self.within = ("ip", "netns", "exec", namespace)

    def filter(self, rule):
        """Apply an nftables rule to what arrives and to what leaves, in place of any earlier one."""
        if not shutil.which("nft"):
            pytest.skip("nft (nftables) is not installed")
        chains = "".join(
            f"chain {hook} {{ type filter hook {hook} priority 0; {rule}\n}}\n" for hook in ("input", "output")
        )
        _run(*self.within, "nft", "-f", "-", input=f"flush ruleset\ntable inet test {{\n{chains}}}\n")

    def shape(self, *qdisc):
        """Send through a queueing discipline of `tc`."""
        try:
            _run(*self.within, "tc", "qdisc", "replace", "dev", "eth0", "root", *qdisc)
        except (FileNotFoundError, subprocess.CalledProcessError):
            pytest.skip(f"tc cannot set up {qdisc[0]} here")

    def sent_bytes(self):
        listing = subprocess.check_output(["ip", "-n", self.namespace, "-json", "-stats", "link", "show", "eth0"])
        return json.loads(listing)[0]["stats64"]["tx"]["bytes"]

    def add_interfaces(self, count, subnet):
        """Add interfaces that lead nowhere, and that come before eth0 in every list."""
        commands = "".join(
            f"link add side{number} index {100 + number} up type bridge\n"
            f"address add 10.{subnet}.{number}.1/24 dev side{number}\n"
            for number in range(count)
        )
        _run("ip", "-n", self.namespace, "-batch", "-", input=commands)

    def set_link(self, state):
        _run("ip", "-n", self.namespace, "link", "set", "eth0", state)


@contextmanager
def hosts(count):
    switch = f"lexmesh-{secrets.token_hex(4)}"
    made = [Host(f"{switch}-{number}", f"192.0.2.{number}") for number in range(1, count + 1)]
    with ExitStack() as stack:
        try:
            for namespace in (switch, *(host.namespace for host in made)):
                _run("ip", "netns", "add", namespace)
                stack.callback(_run, "ip", "netns", "delete", namespace)
            _run("ip", "-n", switch, "link", "add", "br0", "up", "type", "bridge", "mcast_snooping", "0")
            for number, host in enumerate(made):
                far_end = ("peer", "name", "eth0", "index", "999", "netns", host.namespace)
                _run(
                    "ip", "-n", switch, "link", "add", f"port{number}", "up", "master", "br0", "type", "veth", *far_end
                )
                _run("ip", "-n", host.namespace, "address", "add", f"{host.ip}/24", "dev", "eth0")
                _run("ip", "-n", host.namespace, "link", "set", "lo", "up")
                host.set_link("up")
        except FileNotFoundError:
            pytest.skip("network namespaces need `ip` (iproute2), which is not installed")
        except subprocess.CalledProcessError as error:
            pytest.skip(f"network namespaces cannot be made here: {error.stderr.strip()}")
        yield made
