"""Work that nobody waits for ends, wherever on the mesh it has got to."""

import asyncio
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from labs import MESH, meanings
from lexmesh import AsyncClient, DeadlineError
from lexmesh_core import deadlines
from lexmesh_core.contracts import ACRONYMS, PARSER
from support import address_of, server_process, wait_until

PAIR = ("Mira owns a beagle.", "Mira owns a dog.")


def endless(request):
    deadlines.sleep(600)


def running(server):
    return sum(service.load.running for service in server.describe().services)


@pytest.mark.parametrize("end", ["deadline", "cancel", "close"])
def test_the_workers_of_nested_calls_are_freed(north, end, monkeypatch):
    with (
        north.serve("parser") as back,
        north.serve("entailment", "text-transformation", peer=back) as front,
        north.at_home(),
    ):
        monkeypatch.setattr(back.node.service(PARSER), "handle", endless)

        async def call_and_give_up():
            timeout = 2 if end == "deadline" else 600
            client = AsyncClient(mesh=MESH, mdns=False, peer=front.address, judge="rules", timeout=timeout)
            call = asyncio.create_task(client.entail(*PAIR))
            await asyncio.to_thread(wait_until, lambda: running(back))
            if end == "deadline":
                with pytest.raises(DeadlineError):
                    await call
            started = time.monotonic()
            await client.close() if end == "close" else call.cancel()
            await asyncio.to_thread(wait_until, lambda: not running(back) and not running(front))
            print(f"Free {time.monotonic() - started:.1f} s after the {end}")
            call.cancel()
            await client.close()

        asyncio.run(call_and_give_up())


def test_a_stopping_server_hands_its_long_call_to_a_replica(north, monkeypatch):
    with north.serve("acronyms") as first, north.client(first) as client, ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(first.node.service(ACRONYMS), "handle", endless)
        reply = pool.submit(meanings, client, "EU")
        wait_until(lambda: running(first))
        with north.serve("acronyms", peer=first):
            first.stop_working()
            assert reply.result(30)
            assert not running(first)


def test_a_call_under_way_finishes_within_its_grace_although_the_port_has_closed(north, monkeypatch):
    with north.serve("acronyms") as server, north.client(server) as client, ThreadPoolExecutor(1) as pool:
        handle = server.node.service(ACRONYMS).handle

        def outlast_the_pulse(request):
            wait_until(lambda: not client._node.remote.peers.all())
            deadlines.sleep(4)
            return handle(request)

        monkeypatch.setattr(server.node.service(ACRONYMS), "handle", outlast_the_pulse)
        reply = pool.submit(meanings, client, "EU")
        wait_until(lambda: running(server))
        server.stop_working(30)
        server.stop()
        assert reply.result()


def test_sigterm_ends_the_work_under_way(north):
    texts = ["The dog that Mira owns sleeps by the door. " * 20 + str(number) for number in range(100)]
    options = ("--mesh", MESH, "--no-mdns", "--grace", 0)
    with server_process("parser", *options, env=north.env) as process, north.client(address_of(process)) as client:
        failed = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            pool.submit(client._node.call, PARSER, PARSER.request(texts=texts)).add_done_callback(
                lambda call: call.exception() and failed.set()
            )
            wait_until(lambda: client.services()[0].running)
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0
        assert failed.is_set()
