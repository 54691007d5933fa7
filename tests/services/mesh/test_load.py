import itertools
import json
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from labs import MESH, crash, meanings
from lexmesh import Client, InputError, OverloadedError
from lexmesh_core.contracts import ENTAILMENT
from lexmesh_services.basic.acronyms import Acronyms
from lexmesh_services.mesh.rpc.links import check_health
from lexmesh_services.runtime.load import MAX_ADMITTED
from support import COMMAND, address_of, mesh_name, server_process, wait_until

CALLS = 200


def test_a_full_queue_refuses_calls_until_their_deadline_and_health_checks_still_answer(north, monkeypatch):
    north.add("acronyms", "ours.tsv", *((f"Q{number}X", f"Quarry {number}") for number in range(CALLS)))
    release, handle = threading.Event(), Acronyms.handle
    monkeypatch.setattr(Acronyms, "handle", lambda self, request: release.wait(60) and handle(self, request))

    def ask(number, client):
        return list(meanings(client, f"Q{number}X")) == [f"Quarry {number}"]

    with north.serve("acronyms") as server, ExitStack() as stack, ThreadPoolExecutor(CALLS) as pool:
        clients = [stack.enter_context(north.client(server, cache=False)) for _ in range(4)]
        outcomes = pool.map(ask, range(CALLS), itertools.cycle(clients))
        try:
            wait_until(lambda: server.describe().services[0].load.refused)
            check_health(north.membership(), server.address)
            (busy,) = clients[0].services()
            with north.client(server, timeout=3) as hurried, pytest.raises(OverloadedError):
                ask(0, hurried)
        finally:
            release.set()
        assert busy.running + busy.queued == MAX_ADMITTED
        assert all(outcomes)


def test_500_threads_on_one_client_all_get_their_verdicts_and_none_is_refused(north, client):
    pairs = [(f"Mira owns {number} beagles.", "Mira owns dogs.") for number in range(2, 502)]
    start = threading.Barrier(len(pairs))

    def judge(pair):
        start.wait()
        return caller.entail(*pair).label

    with north.serve() as server, north.client(server) as caller, ThreadPoolExecutor(len(pairs)) as pool:
        assert list(pool.map(judge, pairs)) == [verdict.label for verdict in client.batch(pairs)]
        assert not any(status.refused for status in caller.services())


def test_calls_spread_over_replicas(north):
    with north.serve("acronyms") as first, north.serve("acronyms", peer=first), north.client(first) as client:
        for _ in range(10):
            client.lookup("acronym", "EU")
        assert [(one.requests, one.latency_ms > 0) for one in client.services()] == [(5, True), (5, True)]


def test_watching_shows_a_server_die(north):
    with north.serve("acronyms") as server:
        command = [*COMMAND, "services", "--watch", "--json", "--mesh", MESH, "--no-mdns", "--peer", server.address]
        with subprocess.Popen(command, env=north.env, stdout=subprocess.PIPE, text=True) as watch:
            try:
                (seen,) = json.loads(watch.stdout.readline())
                assert (seen["healthy"], seen["member"], seen["resources"][0]["name"]) == (True, "north", "wordnet")
                crash(server)
                wait_until(lambda: not json.loads(watch.stdout.readline())[0]["healthy"])
            finally:
                watch.send_signal(signal.SIGINT)
        assert watch.returncode == 0


def test_logs_are_json_with_one_request_id_across_services_and_no_text(tmp_path):
    mesh, files = mesh_name(), [tmp_path / "front.log", tmp_path / "back.log"]
    front = ["entailment", "fitness", "text-transformation", "hypothesis-transformation"]
    back = ["parser", "lemmatizer", "synonyms", "antonyms", "paraphrases", "acronyms", "background"]
    with ExitStack() as stack:
        processes = [
            stack.enter_context(
                server_process(*services, "--mesh", mesh, "--judge", "rules", log=stack.enter_context(file.open("w")))
            )
            for services, file in zip((front, back), files, strict=True)
        ]
        assert all(map(address_of, processes))
        with Client(mesh=mesh) as client:
            client.entail("Zanzibar owns a beagle.", "Zanzibar owns a dog.")
            with pytest.raises(InputError, match="Zanzibar"):
                client._node.call(ENTAILMENT, ENTAILMENT.request(judge="Zanzibar"))
        wait_until(lambda: "INVALID_ARGUMENT" in files[0].read_text())
    text = "".join(file.read_text() for file in files)
    calls = [line for line in map(json.loads, text.splitlines()) if line["event"] == "call" and line["status"] == "OK"]
    assert {"entailment", "parser", "synonyms"} <= {call["service"] for call in calls}
    assert len({call["request_id"] for call in calls}) == 1
    assert "zanzibar" not in text.lower()
