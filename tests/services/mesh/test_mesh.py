import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc
import pytest
from google.protobuf import descriptor_pool, json_format, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest
from grpc_reflection.v1alpha.reflection_pb2_grpc import ServerReflectionStub

from lexmesh import Client, DeadlineError, InputError, MembershipError, UnavailableError
from lexmesh.io.datasets import read_whole
from lexmesh.nodes import serving
from lexmesh.settings import Settings
from lexmesh_services.mesh.server import DRAIN_S
from lexmesh_services.runtime.registry import CONTRACTS
from support import DATA, address_of, assert_refused, lexmesh, mesh_name, server_process

PAIRS = read_whole(DATA / "probes-en.jsonl")
RULES_SERVICES = [name for name in CONTRACTS if name != "neural"]


def test_a_process_for_each_service_gives_the_embedded_verdicts_to_simultaneous_first_requests(client):
    mesh = mesh_name()
    with ExitStack() as stack:
        processes = [
            stack.enter_context(server_process(name, "--mesh", mesh, "--judge", "rules"))
            for name in reversed(RULES_SERVICES)
        ]
        addresses = set(map(address_of, processes))
        caller = stack.enter_context(Client(mesh=mesh, judge="rules"))
        with ThreadPoolExecutor(32) as pool:
            first = list(pool.map(lambda pair: caller.entail(pair.text, pair.hypothesis, id=pair.id), PAIRS[:32]))
        assert first == list(client.batch(PAIRS[:32]))
        assert list(caller.batch(PAIRS * 6)) == list(client.batch(PAIRS * 6))
        found = caller.services()
    assert sorted(one.service for one in found) == sorted(RULES_SERVICES)
    assert {(one.address, one.language, one.healthy) for one in found} == {(one, "en", True) for one in addresses}


def test_simultaneous_first_requests_to_an_embedded_client_answer_as_serial_ones_do(client):
    with Client(judge="rules") as fresh, ThreadPoolExecutor(32) as pool:
        verdicts = list(pool.map(lambda pair: fresh.entail(pair.text, pair.hypothesis, id=pair.id), PAIRS[:32]))
    assert verdicts == list(client.batch(PAIRS[:32]))


def test_reflection_alone_lets_a_stranger_call_every_service():
    pair = {"pairs": [{"text": "Mira owns a beagle.", "hypothesis": "Mira owns a dog."}]}
    bodies = {
        "LookupRequest": {"queries": [{"term": "US"}, {"term": "buy"}]},
        "ParseRequest": {"texts": ["Dogs bark."]},
        "TextRequest": {"texts": ["Dogs bark."]},
        "AnswerRequest": {"questions": [{"question": "Who owns a dog?"}], "with_keywords": True},
        "CheckRequest": {"answers": [{"answer": "Dogs bark.", "sources": [{"text": "Dogs bark."}]}]},
        "DescribeRequest": {},
        "HealthCheckRequest": {"service": "lexmesh.v1.Parser"},
    }
    with (
        server_process("--plaintext", "--judge", "rules") as process,
        grpc.insecure_channel(address_of(process)) as channel,
    ):
        database = ProtoReflectionDescriptorDatabase(channel)
        pool = descriptor_pool.DescriptorPool(database)
        names = [name for name in database.get_services() if "reflection" not in name]
        assert len(names) == len(RULES_SERVICES) + 2
        for name in names:
            method = pool.FindServiceByName(name).methods[0]
            asked = ServerReflectionRequest(file_containing_symbol=method.full_name)
            (described,) = ServerReflectionStub(channel).ServerReflectionInfo(iter([asked]))
            assert described.HasField("file_descriptor_response")
            request, response = map(message_factory.GetMessageClass, (method.input_type, method.output_type))
            call = channel.unary_unary(f"/{name}/{method.name}", request.SerializeToString, response.FromString)
            reply = call(json_format.ParseDict(bodies.get(method.input_type.name, pair), request()), timeout=60)
            assert reply.ListFields(), name


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_server_leaves_the_mesh(stop):
    mesh = mesh_name()
    with server_process("acronyms", "--mesh", mesh) as process, Client(mesh=mesh) as caller:
        address_of(process)
        assert caller.lookup("acronym", "EU")
        process.send_signal(stop)
        assert process.wait(DRAIN_S + 30) == 0
        assert caller.services() == []


def test_stopping_lets_a_call_that_is_under_way_finish(monkeypatch):
    from lexmesh_services.basic.acronyms import Acronyms

    entered, handle = threading.Event(), Acronyms.handle

    def slow(self, request):
        entered.set()
        threading.Event().wait(1.5)
        return handle(self, request)

    monkeypatch.setattr(Acronyms, "handle", slow)
    settings = Settings(mesh=mesh_name())
    with ThreadPoolExecutor(1) as pool, Client(mesh=settings.mesh) as caller:
        with serving(settings, ["acronyms"]):
            reply = pool.submit(caller.lookup, "acronym", "EU")
            assert entered.wait(30)
        assert reply.result()[0].value == "European Union"
        with (
            serving(settings, ["acronyms"]) as server,
            Client(mesh=settings.mesh, use={"acronyms": server.address}, timeout=0.2) as hurried,
            pytest.raises(DeadlineError, match="acronyms"),
        ):
            hurried.lookup("acronym", "EU")


def test_a_port_in_use_is_an_error():
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        port = taken.getsockname()[1]
        assert_refused(lexmesh("serve", "acronyms", "--port", port), 1, str(port), "--port")


def test_a_mesh_that_nobody_set_up_stays_on_loopback():
    assert_refused(lexmesh("serve", "acronyms", "--host", "0.0.0.0"), 2, "loopback", "mesh init")
    assert_refused(lexmesh("serve", "acronyms", "--plaintext", "--host", "0.0.0.0"), 2, "loopback")


def test_a_missing_service_is_named_and_found_once_it_starts(impatient):
    settings = Settings(mesh=mesh_name(), judge="rules")
    pair = ("The EU banned it.", "The European Union banned it.")
    with (
        serving(settings, [name for name in RULES_SERVICES if name != "acronyms"]),
        Client(mesh=settings.mesh) as caller,
        Client(mesh=settings.mesh, judge="rules", allow_degraded=True) as lenient,
    ):
        with pytest.raises(UnavailableError, match="lexmesh serve acronyms"):
            caller.entail(*pair)
        assert lenient.entail(*pair).degraded == ["acronyms"]
        with serving(settings, ["acronyms"]):
            assert caller.entail(*pair).degraded == []


def test_meshes_and_languages_do_not_mix(impatient):
    settings = Settings(mesh=mesh_name())
    with serving(settings, ["acronyms"]) as server:
        with Client(mesh=mesh_name()) as stranger, pytest.raises(UnavailableError):
            stranger.lookup("acronym", "EU")
        with Client(use={"acronyms": server.address}) as lost, pytest.raises(MembershipError, match=settings.mesh):
            lost.lookup("acronym", "EU")
        with Client(mesh=settings.mesh, lang="xx") as foreign, pytest.raises(UnavailableError, match="'xx'"):
            foreign.lookup("acronym", "EU")
        with (
            Client(mesh=settings.mesh, lang="xx", use={"acronyms": server.address}) as pointed,
            pytest.raises(InputError, match="--lang"),
        ):
            pointed.lookup("acronym", "EU")
