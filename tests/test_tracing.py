"""Traces, as a collector on loopback receives them."""

import asyncio
import json
import os
import secrets
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx2
import mcp
import pytest
from opentelemetry import trace
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from prometheus_client.parser import text_string_to_metric_families

from lexmesh import AsyncClient, InputError
from lexmesh.mcp.background import BackgroundJobs
from lexmesh.mcp.server import make_server
from lexmesh_core import contracts, tracing
from lexmesh_services.runtime import logs
from sites import running_site
from support import address_of, lexmesh, mesh_name, server_process, wait_until

SECRET = "Zanzibar"
ANSWER, SOURCE = f"The {SECRET} ferry has 40 seats. It has a sauna.", f"The {SECRET} ferry has 40 seats."
FRONT = ["check", "entailment", "fitness", "text-transformation", "hypothesis-transformation"]
BACK = ["parser", "lemmatizer", "synonyms", "antonyms", "paraphrases", "acronyms", "background"]


def new_parent():
    trace_id = secrets.token_hex(16)
    return trace_id, f"00-{trace_id}-{secrets.token_hex(8)}-01"


def environment(**variables):
    return {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")} | variables


class Collector(ThreadingHTTPServer):
    """Takes OTLP over HTTP."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.bodies = []

    def environment(self, service, **variables):
        return environment(
            OTEL_EXPORTER_OTLP_ENDPOINT=f"http://127.0.0.1:{self.server_port}",
            OTEL_SERVICE_NAME=service,
            OTEL_BSP_SCHEDULE_DELAY="50",
            OTEL_EXPERIMENTAL_RESOURCE_DETECTORS="process",  # It can record the command line.
            no_proxy="127.0.0.1",
            **variables,
        )

    def spans(self, trace_id=None):
        """Each span with the name of its process."""
        return [
            (next(one.value.string_value for one in batch.resource.attributes if one.key == "service.name"), span)
            for body in list(self.bodies)
            for batch in ExportTraceServiceRequest.FromString(body).resource_spans
            for scope in batch.scope_spans
            for span in scope.spans
            if trace_id in (None, span.trace_id.hex())
        ]

    def names_of_whole_trace(self, trace_id, *expected):
        """Wait until the `expected` spans are there, and all hang from one root."""

        def names():
            spans = self.spans(trace_id)
            ids, found = {span.span_id for _, span in spans}, {(process, span.name) for process, span in spans}
            return sum(span.parent_span_id not in ids for _, span in spans) == 1 and found >= {*expected} and found

        return wait_until(names)


@pytest.fixture(scope="module")
def collector():
    with Collector() as collector:
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        yield collector
        collector.shutdown()


@pytest.fixture(scope="module")
def mesh(collector, tmp_path_factory):
    """Two traced servers, of which the front one has HTTP."""
    folder, options = tmp_path_factory.mktemp("traced"), ["--mesh", mesh_name(), "--no-mdns"]
    (folder / "token").write_text(token := secrets.token_hex(24))
    (folder / "token").chmod(0o600)
    with ExitStack() as stack:

        def start(name, *arguments):
            log = stack.enter_context((folder / name).open("w"))
            arguments = [*arguments, *options, "--judge", "rules"]
            return stack.enter_context(server_process(*arguments, env=collector.environment(name), log=log))

        options += ["--peer", address_of(start("back", *BACK))]
        front = start("front", *FRONT, "--http-port", 0, "--http-token-file", folder / "token")
        options += ["--peer", address_of(front)]
        url = next(word for word in front.stderr.readline().split() if word.startswith("http://")).rstrip(",")
        http = stack.enter_context(httpx2.Client(base_url=url, auth=("me", token), trust_env=False, timeout=120))
        yield SimpleNamespace(options=options, http=http, logs=[folder / "front", folder / "back"])


def test_one_trace_follows_a_command_across_three_processes_and_holds_no_text(collector, mesh, tmp_path):
    (source := tmp_path / f"{SECRET}.txt").write_text(SOURCE)
    result = lexmesh("check", "--answer", ANSWER, "--source", source, *mesh.options, env=collector.environment("cli"))
    assert result.returncode == 0, result.stderr
    (trace_id,) = {span.trace_id.hex() for process, span in collector.spans() if process == "cli"}
    expected = [("cli", "lexmesh check"), ("front", "lexmesh.v1.Check/Check"), ("front", "check"), ("back", "parser")]
    collector.names_of_whole_trace(trace_id, *expected)
    assert SECRET.lower().encode() not in b"".join(collector.bodies).lower()
    assert not [span for _, span in collector.spans() if "Mesh" in span.name]  # Gossip would flood a collector.


def test_an_http_request_keeps_its_callers_trace_and_id_and_its_claims_are_counted(collector, mesh):
    def claims():
        families = text_string_to_metric_families(mesh.http.get("/metrics").text)
        return {one.labels["status"]: one.value for f in families if f.name == "lexmesh_claims" for one in f.samples}

    before, (trace_id, parent) = claims(), new_parent()
    headers = {"traceparent": parent, "tracestate": f"a={SECRET}", "baggage": f"a={SECRET}", "User-Agent": SECRET}
    body = {"answer": ANSWER.replace("40", "41"), "sources": [SOURCE.replace("40", "41")], "id": SECRET}
    response = mesh.http.post(f"/v1/check?q={SECRET}", json=body, headers=headers | {"X-Request-Id": "req_8f3a2b"})
    assert response.headers["X-Request-Id"] == "req_8f3a2b"
    collector.names_of_whole_trace(trace_id, ("front", "POST /v1/check"), ("back", "parser"))
    assert SECRET.lower().encode() not in b"".join(collector.bodies).lower()
    for log in mesh.logs:
        wait_until(lambda log=log: f'"request_id": "req_8f3a2b", "trace_id": "{trace_id}"' in log.read_text())
    wait_until(lambda: claims() != before)
    counted = {status: count - before[status] for status, count in claims().items()}
    assert counted == {"SUPPORTED": 1, "CONTRADICTED": 0, "UNSUPPORTED": 1, "NOT_A_CLAIM": 0}


@pytest.fixture
def application(monkeypatch):
    """An application's global provider, which OpenTelemetry otherwise lets a process set only once."""
    provider, exporter = TracerProvider(shutdown_on_exit=False), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)
    yield SimpleNamespace(tracer=provider.get_tracer("application"), spans=exporter.get_finished_spans)
    provider.shutdown()


def text_of(spans):
    return "".join(span.to_json() for span in spans)


def test_embedded_calls_join_the_applications_trace_from_any_thread(application, client):
    async def main():
        awaitable = AsyncClient()
        awaitable._opened = client  # Its models are loaded.
        await awaitable.entail(SOURCE, ANSWER)
        return [result async for result in awaitable.check_batch([{"answer": ANSWER, "sources": [SOURCE]}])]

    with application.tracer.start_as_current_span("request") as root:
        asyncio.run(main())
        with pytest.raises(InputError, match=SECRET):
            client._node.call(contracts.ENTAILMENT, contracts.ENTAILMENT.request(judge=SECRET))
    spans = application.spans()
    assert {span.context.trace_id for span in spans} == {root.context.trace_id}
    assert [span.attributes["lexmesh.claims.supported"] for span in spans if span.name == "check"] == [1]
    assert [span.attributes["error.type"] for span in spans if not span.status.is_ok] == ["InputError"]
    assert SECRET not in text_of(spans)


def test_neither_a_path_nor_a_fault_puts_text_in_the_spans_of_http(application, monkeypatch):
    def fail(request):
        raise ValueError(request.queries[0].term)

    with running_site("acronyms") as site:
        monkeypatch.setattr(site.server.node.service(contracts.ACRONYMS), "handle", fail)
        site.http.post(f"/v1/lookup?q={SECRET}", json={"kind": "acronym", "term": SECRET})
        site.http.post("/v1/entail", json={SECRET: 1}, headers={"traceparent": SECRET, "X-Request-Id": SECRET})
        site.http.get(f"/static/{SECRET}", headers={"traceparent": new_parent()[1]})
        site.http.get("/healthz")
    served = {span.name: span.status.is_ok for span in application.spans() if span.kind is trace.SpanKind.SERVER}
    assert [served.pop("POST /v1/lookup"), served.pop("POST /v1/entail"), len(served)] == [False, True, 1]
    assert SECRET not in text_of(application.spans())


def test_an_mcp_call_joins_its_callers_trace(application, client):
    async def main():
        async with mcp.Client(make_server(client, BackgroundJobs(patience_s=120))) as session:
            await session.call_tool("check", {"answer": ANSWER, "sources": [SOURCE]})
            assert (await session.call_tool("lookup", {"kind": SECRET, "term": SECRET})).is_error
            await session.call_tool(SECRET, {})

    with application.tracer.start_as_current_span("agent") as root:
        asyncio.run(main())
    served = [span for span in application.spans() if span.kind is not trace.SpanKind.CLIENT]
    assert {span.context.trace_id for span in served} == {root.context.trace_id}
    by_name = {span.name: span for span in served}
    assert by_name["check"].parent.span_id == by_name["tools/call check"].context.span_id
    assert not by_name["tools/call lookup"].status.is_ok
    assert SECRET not in text_of(served)


def test_a_process_that_does_not_trace_passes_the_header_on():
    _, parent = new_parent()
    with tracing.span("outer", parent=parent), tracing.span("inner", parent=SECRET):
        assert tracing.parent_header() == parent
    assert tracing.parent_header() == ""


@pytest.mark.parametrize("id", ["req_8f3a2b", "01ARZ3NDEKTSV4RRFFQ69G5FAV", "job-7.2", "deadbeef"])
def test_a_callers_request_id_is_kept(id):
    with logs.request(id) as kept:
        assert kept == id


@pytest.mark.parametrize("text", [SECRET, "Mira owns 2 dogs", "mira7@example.org", "req_1\n", "z1" * 33])
def test_free_text_is_no_request_id(text):
    with logs.request(text) as kept:
        assert kept != text


def traced_run(prelude="", **variables):
    """Run a traced command that does nothing, and prints whether OpenTelemetry was loaded."""
    code = f"""import sys; {prelude}
from lexmesh.cli.tracing import traced
with traced(["read"]): print(int("opentelemetry" in sys.modules))"""
    env = environment(no_proxy="127.0.0.1", **variables)
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=env, check=True)


@pytest.mark.parametrize("variables", [{}, {"OTEL_TRACES_EXPORTER": "console", "OTEL_SDK_DISABLED": "true"}])
def test_unless_asked_to_trace_a_command_does_not_load_opentelemetry(variables):
    result = traced_run(**variables)
    assert (result.stdout, result.stderr) == ("0\n", "")


def test_a_command_joins_the_trace_in_its_environment_and_keeps_spans_off_stdout():
    trace_id, parent = new_parent()
    result = traced_run(OTEL_TRACES_EXPORTER="console", TRACEPARENT=parent)
    span = json.loads(result.stderr)
    assert (result.stdout, span["context"]["trace_id"]) == ("1\n", f"0x{trace_id}")
    assert span["resource"]["attributes"]["service.name"] == "lexmesh"


@pytest.mark.parametrize(
    ("prelude", "variables", "remedy"),
    [
        ("sys.modules['opentelemetry.sdk'] = None", {}, "[tracing]"),
        ("", {"OTEL_EXPORTER_OTLP_PROTOCOL": "pigeon"}, "grpc or http/protobuf"),
        ("", {"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc", "OTEL_EXPORTER_OTLP_TIMEOUT": "0.2"}, "a collector answers"),
    ],
    ids=["no SDK", "wrong protocol", "collector down"],
)
def test_what_stops_tracing_gives_one_warning_and_the_command_goes_on(prelude, variables, remedy):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{closed.getsockname()[1]}"
        (warning,) = traced_run(prelude, OTEL_EXPORTER_OTLP_ENDPOINT=endpoint, **variables).stderr.splitlines()
    assert remedy in warning
