"""Across machines, played by network namespaces."""

import json
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

import steady
from labs import MESH
from lexmesh.io.datasets import read_whole
from lexmesh_dbs.importers import Import, install
from lexmesh_dbs.store import Entry
from network import hosts
from support import COMMAND, DATA, address_of, assert_refused, lexmesh, server_process, wait_until

PROBES = DATA / "probes-en.jsonl"
BASIC = ["parser", "lemmatizer", "synonyms", "antonyms", "paraphrases", "acronyms", "background"]
COMPLEX = ["text-transformation", "hypothesis-transformation", "fitness", "entailment"]
DEADLINE_S = 6


def serve(lab, host, *arguments):
    options = ("--mesh", MESH, "--judge", "rules", "--host", "0.0.0.0")
    return server_process(*arguments, *options, within=host.within, env=lab.env)


def read_lines(path):
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]]


@pytest.mark.parametrize("way", ["mdns", "peer"])
def test_a_resource_lab_a_judging_node_and_a_client_give_the_embedded_verdicts(way, north, south, client, tmp_path):
    east = north.invite("east")
    south.env["LEXMESH_CACHE"] = east.env["LEXMESH_CACHE"] = str(tmp_path / "empty")
    with hosts(3) as (lab, judge, desk), ExitStack() as stack:
        finding = ["--peer", f"{lab.ip}:7710"] if way == "peer" else []
        for host in (lab, judge, desk) if finding else ():
            host.filter("ip daddr 224.0.0.0/4 drop")
        servers = [serve(south, judge, *COMPLEX, *finding), serve(north, lab, *BASIC, "--port", 7710)]
        addresses = [address_of(server) for server in list(map(stack.enter_context, servers))]

        def listed(*options):
            result = east.run("services", "--json", "--mesh", MESH, *options, within=desk.within)
            return {one["address"] for one in json.loads(result.stdout)}

        wait_until(lambda: listed(*finding) == set(addresses))
        assert [address.split(":")[0] for address in addresses] == [judge.ip, lab.ip]
        out = tmp_path / "out.jsonl"
        result = east.run("batch", PROBES, "-o", out, "--mesh", MESH, *finding, within=desk.within)
        assert result.returncode == 0, result.stderr
        if finding:
            (east.membership().folder / f"{MESH}.view").unlink()
            assert listed() == set()  # So multicast was blocked.
            assert_refused(lexmesh("services", *finding, within=desk.within), 2, "loopback", "mesh join")
    expected = [verdict.to_json() for verdict in client.batch(read_whole(PROBES))]
    assert read_lines(out) == json.loads(json.dumps(expected))
    assert {path.name for path in (tmp_path / "empty").glob("*")} <= {"derived"}  # No language data or model.


@contextmanager
def steady_load(lab, host, path):
    settings = json.dumps({"mesh": MESH, "judge": "rules", "timeout": DEADLINE_S})
    command = [*host.within, sys.executable, steady.__file__, settings]
    with path.open("w") as out, subprocess.Popen(command, env=lab.env, stdout=out) as process:
        try:
            yield
        finally:
            process.kill()


def test_losing_a_replica_loses_no_call_and_losing_the_last_is_named(north, client, tmp_path):
    path = tmp_path / "calls.jsonl"
    with hosts(3) as (desk, first, second), ExitStack() as stack:

        def replica(host):
            process = stack.enter_context(serve(north, host, "synonyms"))
            return process, address_of(process)

        def go_on(calls=12):
            done = len(read_lines(path))
            return wait_until(lambda: len(lines := read_lines(path)) >= done + calls and lines[done:])

        def wait_until_called(address):
            def requests():
                found = json.loads(north.run("services", "--json", "--mesh", MESH, within=desk.within).stdout)
                return sum(one["requests"] for one in found if one["address"] == address and one["healthy"])

            before = wait_until(requests)
            wait_until(lambda: requests() > before)

        rest = stack.enter_context(serve(north, desk, *(set(BASIC + COMPLEX) - {"synonyms"})))
        (kept, _), (troubled, address) = replica(first), replica(second)
        address_of(rest)
        stack.enter_context(steady_load(north, desk, path))
        for name, harm, mend in [
            ("frozen", lambda: troubled.send_signal(signal.SIGSTOP), lambda: troubled.send_signal(signal.SIGCONT)),
            ("cut off", lambda: second.set_link("down"), lambda: second.set_link("up")),
            ("killed", troubled.kill, lambda: None),
        ]:
            wait_until_called(address)
            harm()
            print(f"Longest call with one replica {name}: {max(call['seconds'] for call in go_on()):.1f} s")
            mend()
        expected = json.loads(json.dumps([client.entail(*pair).to_json() for pair in steady.PAIRS]))
        assert [call for call in read_lines(path) if call.get("verdict") != expected[call["pair"]]] == []

        kept.kill()
        failure = wait_until(lambda: next((call for call in read_lines(path) if "error" in call), None))
        assert "No synonyms service answers" in failure["error"]  # Rather than the deadline's own message.
        print(f"With none, a call with a deadline of {DEADLINE_S} s failed after {failure['seconds']:.1f} s")
        replica(second)
        wait_until(lambda: "verdict" in read_lines(path)[-1])


def test_a_host_with_many_interfaces_is_found_by_mdns(north, south):
    with hosts(2) as (lab, desk):
        lab.add_interfaces(30, subnet=1)
        desk.add_interfaces(30, subnet=2)
        with serve(north, lab, "acronyms") as server:
            address_of(server)
            result = south.run("lookup", "acronym", "EU", "--mesh", MESH, within=desk.within)
    assert "European Union" in result.stdout, result.stderr


def test_a_10_mb_reply_arrives_at_2_mbit_even_if_its_first_server_freezes(north, south, tmp_path):
    entries = (Entry("acronyms", "QVB", "stands_for", f"{number} {'x' * 990}") for number in range(10_000))
    with north.at_home():
        install(Import("en", "big", "acronyms", "", "big"), entries)
    with hosts(3) as (desk, *labs), ExitStack() as stack, (tmp_path / "out").open("w") as out:
        servers = {lab: stack.enter_context(serve(north, lab, "acronyms")) for lab in labs}
        for lab, server in servers.items():
            address_of(server)
            lab.shape("tbf", "rate", "2mbit", "burst", "32kbit", "latency", "400ms")
        command = [*desk.within, *COMMAND, "lookup", "acronym", "QVB", "--json", "--mesh", MESH]
        caller = stack.enter_context(subprocess.Popen(command, env=south.env, stdout=out))
        stack.callback(caller.kill)
        frozen = wait_until(lambda: next((lab for lab in labs if lab.sent_bytes() > 10**6), None))
        (spare,) = set(labs) - {frozen}
        servers[frozen].send_signal(signal.SIGSTOP)
        frozen_at, sent = time.monotonic(), spare.sent_bytes()
        wait_until(lambda: spare.sent_bytes() > sent + 10**5)
        print(f"The other replica was sending {time.monotonic() - frozen_at:.1f} s after the freeze")
        assert caller.wait(300) == 0
        print(f"The reply had arrived after {time.monotonic() - frozen_at:.0f} s")
    assert len(json.loads((tmp_path / "out").read_text())) == 10_000
