import json
import signal
import subprocess
import threading
from collections import Counter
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

CLIENTS = 200


def test_200_clients_get_right_answers_or_a_refusal_and_health_checks_still_answer(north, monkeypatch):
    north.add("acronyms", "ours.tsv", *((f"Q{number}X", f"Quarry {number}") for number in range(CLIENTS)))
    release, handle = threading.Event(), Acronyms.handle

    def ask(number, client):
        try:
            return list(meanings(client, f"Q{number}X")) == [f"Quarry {number}"]
        except OverloadedError:
            return "refused"

    with north.serve("acronyms") as server, ExitStack() as stack, ThreadPoolExecutor(CLIENTS) as pool:
        # They connect in turn. Here they share one interpreter with the server, which would starve its handshakes.
        clients = []
        for number in range(CLIENTS):
            clients.append(stack.enter_context(north.client(server, cache=False)))
            assert ask(number, clients[-1]) is True
        monkeypatch.setattr(Acronyms, "handle", lambda self, request: release.wait(60) and handle(self, request))
        outcomes = pool.map(ask, range(CLIENTS), clients)
        try:
            wait_until(lambda: server.describe().services[0].load.refused == CLIENTS - MAX_ADMITTED)
            check_health(north.membership(), server.address)
            (busy,) = clients[0].services()
        finally:
            release.set()
        assert busy.running + busy.queued == MAX_ADMITTED
        assert Counter(outcomes) == {True: MAX_ADMITTED, "refused": CLIENTS - MAX_ADMITTED}
        assert ask(0, clients[0]) is True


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
