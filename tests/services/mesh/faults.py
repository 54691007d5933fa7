"""Three members under steady calls, which are stopped, killed, frozen, restarted and revoked at random.

The suite makes a short run. For a long one, from the repository's root:

    PYTHONPATH=tests python tests/services/mesh/faults.py --seconds 1800 --seed 1
"""

import argparse
import itertools
import json
import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from labs import MESH, Lab
from lexmesh import Client, MembershipError, UnavailableError
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.security import admin
from support import address_of, server_process, wait_until

# Two of the imports share a name.
IMPORTS = {
    "north": ("acronyms", "acronyms.tsv", ("QVB", "Animal Health Office")),
    "south": ("acronyms", "acronyms.tsv", ("ZRC", "Metals Institute")),
    "east": ("synonyms", "words.tsv", ("glorp", "lantern")),
}
# Each pair, and the import that its verdict rests on.
PAIRS = {
    ("The QVB met.", "The Animal Health Office met."): "acronyms/acronyms.tsv",
    ("The ZRC met.", "The Metals Institute met."): "acronyms/acronyms.tsv",
    ("Mira owns a glorp.", "Mira owns a lantern."): "synonyms/words.tsv",
    ("Mira owns a beagle.", "Mira owns a dog in the park."): None,
}
FAULTS = ("stop", "kill", "freeze", "restart", "revoke")
CLEAR_ERRORS = ("has lost the resource", "service answers", "was revoked")


class Member:
    """A lab and its one server. Only the seed keeps its port, and it names no peer."""

    def __init__(self, lab, services, seed=None):
        self.lab, self.name, self._services, self._seed = lab, lab.home.name, services, seed
        self.address, self.fault, self.running = "127.0.0.1:0", None, ExitStack()

    def start(self):
        where = ("--peer", self._seed.address) if self._seed else ("--port", self.address.split(":")[1])
        options = ("--mesh", MESH, "--no-mdns", "--judge", "rules", *where)
        self.process = self.running.enter_context(server_process(*self._services, *options, env=self.lab.env))
        self.address = address_of(self.process)

    def harm(self, fault, office, others):
        self.fault = fault
        if fault == "revoke":
            membership = office.membership()
            admin.revoke(membership, self.name)
            with closing(Peers(membership, [member.address for member in others], mdns=False)) as peers:
                peers.sync()
        else:
            self.process.send_signal({"stop": signal.SIGTERM, "freeze": signal.SIGSTOP}.get(fault, signal.SIGKILL))
        if fault == "restart":
            self.mend(office)

    def mend(self, office):
        if self.fault == "freeze":
            self.process.send_signal(signal.SIGCONT)
        elif self.fault:
            if self.fault == "stop":
                assert self.process.wait(60) == 0
            self.running.close()
            if self.fault == "revoke":
                office.invite(self.name, replace=True)
            self.start()
        self.fault = None


def outcome_of(client, pair, healthy):
    """Return "healthy", "degraded" or "error" for a reply that is allowed, and a description of any other."""
    try:
        verdict = client.entail(*pair)
    except (UnavailableError, MembershipError) as error:
        return "error" if any(words in str(error) for words in CLEAR_ERRORS) else f"unclear error: {error}"
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    if verdict.degraded and not client.settings.allow_degraded:
        return f"degraded unasked: {verdict.degraded}"
    if verdict.to_json() | {"degraded": []} == healthy[pair]:
        return "degraded" if verdict.degraded else "healthy"
    return "degraded" if PAIRS[pair] in verdict.degraded else f"silent change: {pair} gave {verdict.to_json()}"


def run(folder, seed, seconds, pause_s, step_s, services=()):
    """Cause every fault once, and go on for `seconds`. Return the counts of outcomes and of faults.

    Members serve `services`, or all. A server that is never harmed has the parser if they do not.
    """
    chance, office, everything = random.Random(seed), Lab.found(folder / "office"), Lab(folder / "everything")
    north = Member(office.invite("north"), services)
    members = [north, *(Member(office.invite(name), services, north) for name in ("south", "east"))]
    for number, member in enumerate(members):
        kind, name, row = IMPORTS[member.name]
        member.lab.add(kind, name, row)
        with everything.at_home(), Client() as client:
            client.import_resource(kind, member.lab.home / name, name=str(number))
    with everything.at_home(), Client(judge="rules", cache=False) as client:
        healthy = {pair: client.entail(*pair).to_json() for pair in PAIRS}
    members[-1].lab.train_differently()  # So it must never judge in place of the others.
    desk, outcomes, faults, done = office.invite("desk"), [], Counter(), threading.Event()

    def call_steadily(client):
        for pair in itertools.takewhile(lambda _: not done.wait(pause_s), itertools.cycle(PAIRS)):
            outcomes.append(outcome_of(client, pair, healthy))

    with ExitStack() as stack:
        for member in members:
            stack.enter_context(member.running)
            member.start()
        if services and "parser" not in services:
            stack.enter_context(office.serve("parser", peer=north))
        pool = stack.enter_context(ThreadPoolExecutor())
        clients = [desk.client(north, cache=False, allow_degraded=allowed) for allowed in (False, True)]
        callers = [pool.submit(call_steadily, stack.enter_context(client)) for client in clients]
        stack.callback(lambda: (done.set(), [caller.result() for caller in callers]))
        ends_at, planned = time.monotonic() + seconds, chance.sample(FAULTS, len(FAULTS))
        while planned or time.monotonic() < ends_at:
            fault, victim = planned.pop() if planned else chance.choice(FAULTS), chance.choice(members)
            victim.mend(office)
            victim.harm(fault, office, members)
            faults[fault] += 1
            with desk.client(north, cache=False, allow_degraded=chance.random() < 0.5) as newcomer:
                outcomes.append(outcome_of(newcomer, chance.choice(list(PAIRS)), healthy))
            time.sleep(chance.uniform(0, step_s))
            for member in members:
                if chance.random() < 0.7:  # So that faults also overlap.
                    member.mend(office)
            time.sleep(chance.uniform(0, step_s))
        for member in members:
            member.mend(office)
        wait_until(
            lambda: {outcome_of(client, pair, healthy) for client in clients for pair in PAIRS} == {"healthy"}, 60
        )
    return Counter(outcomes), faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=1800)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pause", type=float, default=0.5, help="seconds between the calls of each of two clients")
    parser.add_argument("--step", type=float, default=25, help="mean seconds between faults, besides restarts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LEXMESH_HOME"] = scratch
        outcomes, faults = run(Path(scratch), arguments.seed, arguments.seconds, arguments.pause, arguments.step)
    print(json.dumps({"faults": faults, "outcomes": outcomes}, indent=2))
    sys.exit(bool(outcomes.keys() - {"healthy", "degraded", "error"}))
