import http.client
import socket
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
import trustme

from lexmesh.web import guard
from lexmesh.web.site import Site
from lexmesh_core import contracts, limits
from lexmesh_core.deadlines import check_deadline
from lexmesh_core.errors import InputError, LexmeshError
from sites import running_site
from support import address_of, assert_refused, lexmesh, mesh_name, server_process, wait_until

QUERY = {"kind": "acronym", "term": "EU"}


@pytest.fixture(scope="module")
def small():
    with running_site("acronyms") as site:
        yield site


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.fixture
def tls(authority, tmp_path):
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert")
    issued.private_key_pem.write_to_path(tmp_path / "key")
    return {"cert": tmp_path / "cert", "key": tmp_path / "key"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),  # Through an SSH tunnel.
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(small, headers, status):
    assert small.http.post("/v1/lookup", json=QUERY, headers=headers).status_code == status
    assert small.http.get("/mesh", headers=headers).status_code == status


@pytest.mark.parametrize("path", ["/", "/mesh", "/api", "/openapi.json", "/static/console.js", "/docs"])
def test_every_response_has_the_strict_policy(small, path):
    response = small.http.get(path)
    assert response.status_code == (404 if path == "/docs" else 200)
    assert response.headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in response.headers["content-security-policy"]


def test_with_a_token_only_the_probes_are_open(token_file, tls, authority):
    token, trust = (
        token_file.read_text().strip(),
        ssl.create_default_context(cadata=authority.cert_pem.bytes().decode()),
    )
    with running_site("acronyms", token_file=token_file, verify=trust, **tls) as site:
        assert site.url.startswith("https://")
        site.http.auth = None
        for path in ("/", "/v1/services", "/metrics", "/openapi.json", "/parts/mesh"):
            wrong = ["", f"Bearer {token[:-1]}", "Basic !", "Basic", token, b"Bearer \xff", b"Basic \xff"]
            assert {site.http.get(path, headers={"Authorization": one}).status_code for one in wrong} == {401}
            assert site.http.get(path, headers={"Authorization": f"Bearer {token}"}).status_code == 200
        assert site.http.post("/v1/lookup", json=QUERY).status_code == 401
        assert site.http.post("/v1/lookup", json=QUERY, auth=("me", token), headers={"Origin": site.url}).is_success
        assert [site.http.get(path).status_code for path in guard.PROBES] == [200, 200]


def test_another_address_needs_both_tls_and_a_token(token_file, tls):
    for options in ({}, tls, {"token_file": token_file}):
        with pytest.raises(InputError, match="needs TLS and a token"):
            Site("0.0.0.0", 0, **options)


def test_a_weak_token_a_wrong_key_and_a_taken_port_are_named(small, token_file, tls):
    with pytest.raises(InputError, match="PEM certificate"):
        Site("127.0.0.1", 0, cert=tls["cert"], key=token_file)
    with pytest.raises(LexmeshError, match="--http-port"):
        Site("127.0.0.1", httpx2.URL(small.url).port)
    token_file.chmod(0o644)
    with pytest.raises(InputError, match="chmod 600"):
        Site("127.0.0.1", 0, token_file)
    token_file.write_text("secret")
    with pytest.raises(InputError, match="at least 20"):
        Site("127.0.0.1", 0, token_file)


def test_a_body_past_the_limit_is_refused_before_it_is_sent(small):
    connection = http.client.HTTPConnection("127.0.0.1", httpx2.URL(small.url).port, timeout=30)
    connection.request(
        "POST",
        "/v1/entail",
        headers={"Content-Length": str(limits.MESSAGE_BYTES + 1), "Authorization": f"Bearer {small.token}"},
    )
    assert connection.getresponse().status == 413
    connection.close()
    unannounced = (b" " * 2**20 for _ in range(17))
    assert small.http.post("/v1/entail", content=unannounced).status_code == 413


def test_a_stalled_upload_gives_its_place_up(small, monkeypatch):
    monkeypatch.setattr(guard, "UPLOAD_S", 0.1)
    with socket.create_connection(("127.0.0.1", httpx2.URL(small.url).port), timeout=30) as caller:
        headers = f"Host: localhost\r\nAuthorization: Bearer {small.token}\r\nContent-Length: 9"
        caller.sendall(f"POST /v1/entail HTTP/1.1\r\n{headers}\r\n\r\n{{".encode())
        assert caller.recv(100).startswith(b"HTTP/1.1 408")


def test_under_overload_the_rest_get_429_and_the_probes_answer(small, monkeypatch):
    service, release = small.server.node.service(contracts.ACRONYMS), threading.Event()
    handle = service.handle
    monkeypatch.setattr(service, "handle", lambda request: release.wait(60) and handle(request))
    with ThreadPoolExecutor(guard.MAX_ADMITTED + 3) as pool:
        calls = [pool.submit(small.http.post, "/v1/lookup", json=QUERY) for _ in range(guard.MAX_ADMITTED + 3)]
        wait_until(lambda: sum(call.done() for call in calls) == 3)
        assert {small.http.get(path).status_code for path in ("/healthz", "/readyz", "/metrics", "/mesh")} == {200}
        release.set()
    assert sorted(call.result().status_code for call in calls) == [200] * guard.MAX_ADMITTED + [429] * 3


def test_work_stops_when_its_caller_hangs_up(small, monkeypatch):
    def endless(request):
        while True:
            check_deadline()
            time.sleep(0.01)

    meter = small.server.node.meters[contracts.ACRONYMS]
    monkeypatch.setattr(small.server.node.service(contracts.ACRONYMS), "handle", endless)
    errors = meter.read().errors
    with pytest.raises(httpx2.ReadTimeout):
        small.http.post("/v1/lookup", json=QUERY, timeout=1)
    wait_until(lambda: meter.read().errors > errors)


def test_serve_makes_a_private_token_that_it_demands_and_never_logs(home):
    with server_process("acronyms", "--mesh", mesh_name(), "--no-mdns", "--http-port", 0) as process:
        address_of(process)
        said, token = process.stderr.readline() + process.stderr.readline(), (home / "http-token").read_text().strip()
        assert str(home / "http-token") in said and token not in said
        assert (home / "http-token").stat().st_mode & 0o777 == 0o600
        url = said.split(" at ")[1].split(",")[0] + "/v1/lookup"
        assert httpx2.post(url, json=QUERY, trust_env=False).status_code == 401
        assert httpx2.post(url, json=QUERY, auth=("me", token), trust_env=False).json()[0]["value"] == "European Union"
        process.terminate()
        assert process.wait(60) == 0


def test_html_never_overwrites_a_file_of_pairs(tmp_path):
    assert_refused(lexmesh("evaluate", "rte3-dev", "--html", tmp_path / "pairs.jsonl"), 2, "FILE.html")
