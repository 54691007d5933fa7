import html
import json
import logging
import os
import re
import shutil
import subprocess
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from labs import crash
from lexmesh.io.remedies import for_program
from lexmesh.web.bodies import EXAMPLES
from lexmesh_core import contracts, limits
from lexmesh_services.mesh import remote
from sites import neighbour, running_site
from support import lexmesh, wait_until

PAIR = {"text": "Mira owns a beagle.", "hypothesis": "Mira owns a dog."}
JSON = {"Content-Type": "application/json"}


def test_results_have_the_shapes_of_the_commands(site, client):
    assert site.http.post("/v1/entail", json=PAIR | {"id": 7}).json() == client.entail(**PAIR, id=7).to_json()
    facts = site.http.post("/v1/lookup", json={"kind": "background", "term": "Timisoara"}).json()
    assert facts == [fact.to_json() for fact in client.lookup("background", "Timisoara")] != []
    listed = json.loads(
        lexmesh("services", "--json", "--mesh", site.mesh, "--no-mdns", "--peer", site.server.address).stdout
    )
    served = site.http.get("/v1/services").json()
    steady = ("service", "language", "address", "healthy", "member", "resources")
    assert [[row[key] for key in steady] for row in served] == [[row[key] for key in steady] for row in listed]
    assert served[0].keys() == listed[0].keys()


@pytest.mark.parametrize(("verb", "body"), [("parse", {"text": PAIR["text"]}), ("transform", PAIR), ("fitness", PAIR)])
def test_the_steps_before_a_verdict_answer_as_the_client_does(site, client, verb, body):
    assert site.http.post(f"/v1/{verb}", json=body).json() == getattr(client, verb)(**body).to_json()
    foreign = dict.fromkeys(body, "Guvernul a anunțat luni că prețurile vor crește.")
    response = site.http.post(f"/v1/{verb}", json=foreign)
    assert (response.status_code, "lexmesh serve parser --lang ro" in response.json()["error"]) == (422, True)


def test_answers_are_validated_as_by_the_client(site, client):
    text = "Mira was born in Oslo. She lives in Rome."
    candidates = [{"id": city, "answer": city, "text": text, "correct": False} for city in ("Rome", "Oslo")]
    question = {"question": "Where was Mira born?", "candidates": candidates}
    result = site.http.post("/v1/validate", json=question).json()
    assert result == client.validate([question])[0].to_json()
    assert result["selected"] == "Oslo"
    blank = question | {"question": " ", "judge": "rules"}
    assert site.http.post("/v1/validate", json=blank).status_code == 422
    results = site.http.post("/v1/validate", json=[question, blank]).json()
    assert [(one["id"], "error" in one) for one in results] == [(1, False), (2, True)]


def test_answers_are_checked_as_by_the_client(site, client):
    sources = ["The ferry has 40 seats.", {"id": "fares", "text": "A ticket costs $12."}]
    row = {"answer": "The ferry has 40 seats [1]. A ticket costs $15 [fares].", "sources": sources, "id": "a"}
    expected = client.check(**row).to_json()
    assert site.http.post("/v1/check", json=row).json() == expected
    ragas = {"response": row["answer"], "retrieved_contexts": sources, "user_input": None, "id": "a"}
    results = site.http.post("/v1/check", json=[row | {"sources": []}, ragas]).json()
    assert ("no source" in results[0]["error"], results[1]) == (True, expected)
    for bad, words in [({"answer": " "}, "answer is blank"), ({"sources": [{"id": 1}]}, "1 has no text")]:
        refusal = site.http.post("/v1/check", json=row | bad)
        assert (refusal.status_code, words in refusal.json()["error"]) == (422, True)
    assert "/v1/check" in site.http.get("/api").text


def test_each_answer_may_have_its_own_minimum_and_ask_for_a_repair(site):
    row = {"answer": "The ferry has 40 seats. The bus is late.", "sources": ["The ferry has 40 seats."]}
    repaired, lenient = site.http.post("/v1/check", json=[row | {"repair": True}, row | {"min_support": 0}]).json()
    assert (repaired["passed"], repaired["repaired"], lenient["passed"]) == (False, "The ferry has 40 seats.", True)
    assert site.http.post("/v1/check", json=row | {"min_support": 80}).status_code == 422


def test_a_source_may_be_data_with_a_title_and_an_answer_may_have_a_history(site, client):
    source = {"data": [{"ferry": "Aurora", "seats": 40}], "title": "Fleet", "metadata": {"file": "fleet.json"}}
    history = [{"role": "user", "content": [{"type": "text", "text": "Hi"}]}, {"role": "assistant", "tool_calls": []}]
    row = {"answer": "Aurora has 40 seats [fleet.json].", "sources": [source], "history": history}
    result = site.http.post("/v1/check", json=row).json()
    assert result == client.check(**row).to_json()
    assert result["claims"][0]["cited"] == [1]
    deep = json.loads("[" * 400 + "]" * 400)
    for bad, words in [({"data": deep}, "levels deep"), ({"data": 1, "text": "One."}, "both text and data")]:
        refusal = site.http.post("/v1/check", json=row | {"sources": [bad]})
        assert (refusal.status_code, words in refusal.json()["error"]) == (422, True)
    assert site.http.post("/v1/check", json=row | {"sources": [source | {"metadata": {"a": deep}}]}).status_code == 200


def test_a_list_keeps_its_order_and_a_bad_row_fails_alone(site):
    rows = [PAIR | {"id": 1}, PAIR | {"id": 2, "text": " "}, PAIR | {"id": 3, "lang": "xx"}, PAIR | {"id": 4}]
    results = site.http.post("/v1/entail", json=rows).json()
    assert [result["id"] for result in results] == [1, 2, 3, 4]
    assert ["error" in result for result in results] == [False, True, True, False]


@pytest.mark.parametrize("path", ["/v1/entail", "/v1/check", "/v1/validate"])
def test_a_malformed_row_fails_alone(site, path):
    good = EXAMPLES[path]
    missing, *_ = good
    lacking = {key: value for key, value in good.items() if key != missing}
    rows = [lacking | {"id": "a"}, good | {"id": "b"}, good | {"id": [1]}, None, good | {"id": 5, "colour": "red"}]
    results = site.http.post(path, json=rows).json()
    assert results[0] == {"id": "a", "error": f"{missing}: Field required. /openapi.json describes the body."}
    assert results[1] == site.http.post(path, json=rows[1]).json()
    assert [list(result) for result in results[2:]] == [["id", "error"]] * 3
    assert results[4]["id"] == 5


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b'{"text": ', 400, "not JSON"),
        (b"", 400, "Send a JSON body"),
        (b'{"text": "\xff"}', 400, "UTF-8"),
        (b"[" * 100_000, 400, "body"),
        ({"text": "A dog."}, 422, "hypothesis: Field required"),
        (PAIR | {"text": "\ud800 dog"}, 422, "Unicode"),
        (PAIR | {"text": "a" * (limits.TEXT_CHARACTERS + 1)}, 422, "200,000"),
        ([PAIR] * (limits.PAIRS_PER_CALL + 1), 422, "1000"),
        (dict.fromkeys(map(str, range(99))), 422, "99 keys"),
        (PAIR | {"model": "large"}, 422, "model"),
        (PAIR | {"lang": "ro"}, 422, "Choose from: en"),
        (PAIR | {"only_imports": ["suoth"]}, 422, "is called 'suoth'"),
        (PAIR | {"without_imports": ["suoth"]}, 422, "is called 'suoth'"),
        (PAIR | {"judge": "oracle"}, 422, "rules"),
        (PAIR | {"judge": "hybrid"}, 422, "lexmesh serve neural"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_message_that_names_the_cause(site, body, status, words):
    response = site.http.post("/v1/entail", content=body if isinstance(body, bytes) else json.dumps(body), headers=JSON)
    assert (response.status_code, list(response.json())) == (status, ["error"])
    assert words in response.json()["error"]


def test_a_lost_service_gives_503_and_is_listed_as_dead(monkeypatch):
    monkeypatch.setattr(remote, "DISCOVERY_WAIT_S", 0.2)
    query = {"kind": "acronym", "term": "EU"}
    with running_site("antonyms") as site, neighbour(site, "acronyms") as peer:
        assert site.http.post("/v1/lookup", json=query).status_code == 200
        assert site.http.get("/readyz").status_code == 200
        crash(peer)
        response = site.http.post("/v1/lookup", json=query)
        assert (response.status_code, "acronyms" in response.json()["error"]) == (503, True)
        wait_until(lambda: [row["healthy"] for row in site.http.get("/v1/services").json()] == [False, True])
        assert (
            f'lexmesh_service_up{{address="{peer.address}",language="en",service="acronyms"}} 0'
            in site.http.get("/metrics").text
        )


def test_a_server_is_ready_only_with_all_that_its_services_call(site):
    assert site.http.get("/readyz").status_code == 200
    with running_site("entailment") as alone:
        assert [alone.http.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200]


def test_work_past_the_timeout_gives_504():
    with running_site("acronyms", timeout=1e-9) as site:
        assert site.http.post("/v1/lookup", json={"kind": "acronym", "term": "EU"}).status_code == 504


def test_metrics_count_every_service_and_neither_they_nor_the_log_hold_text(site, caplog, monkeypatch):
    def fail(request):
        raise ValueError(request.queries[0].term)

    caplog.set_level(logging.INFO, "lexmesh")
    site.http.post("/v1/entail?q=Zanzibar", json=PAIR | {"text": "Zanzibar is far.", "id": "Zanzibar"})
    site.http.post("/v1/entail", json={"Zanzibar": 1})
    site.http.get("/Zanzibar", headers={"X-Request-Id": "Zanzibar"})
    site.http.get("/static/Zanzibar")
    monkeypatch.setattr(site.server.node.service(contracts.ACRONYMS), "handle", fail)
    failed = site.http.post("/v1/lookup", json={"kind": "acronym", "term": "Zanzibar"})
    assert failed.status_code == 500
    metrics = site.http.get("/metrics").text
    logged = [record.getMessage() for record in caplog.records if not record.name.startswith("http")]
    assert {"http", "fault"} <= {json.loads(line)["event"] for line in logged}
    assert "Zanzibar" not in metrics + failed.text + "".join(logged)
    samples = [sample for family in text_string_to_metric_families(metrics) for sample in family.samples]
    calls = {one.labels["service"]: one.value for one in samples if one.name == "lexmesh_service_seconds_count"}
    assert calls.keys() == {contract.name for contract in site.server.node.local}
    assert calls["entailment"] >= 1


def test_schemathesis_finds_no_server_error_and_no_undescribed_response(site, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/openapi.json", "--checks", checks]
    command += ["--header", f"Authorization: Bearer {site.token}"]
    options = ["--seed", "1", "--max-examples", "10", "--phases", "examples,fuzzing", "--generation-database", "none"]
    result = subprocess.run([*command, *options], capture_output=True, text=True, cwd=tmp_path, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "passed" in result.stdout


def test_a_wrong_path_or_method_gets_a_remedy(site):
    assert "/openapi.json" in site.http.get("/v1/entails").json()["error"]
    response = site.http.get("/v1/entail")
    assert (response.status_code, response.headers["Allow"]) == (405, "POST")
    assert "Allow header" in response.json()["error"]


def test_a_caller_is_not_advised_to_pass_an_option():
    lost = "It is lost. Run `lexmesh serve acronyms --mesh lab` again."
    assert for_program(f"{lost} To do without it for now, pass --allow-degraded.") == lost


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_an_example_of_the_api_page_runs_as_copied(site, tmp_path):
    (tmp_path / "http-token").write_text(site.token + "\n")
    example = next(one for one in re.findall("(?s)<pre>(.*?)</pre>", site.http.get("/api").text) if "/v1/parse" in one)
    environment = {"PATH": os.environ["PATH"], "LEXMESH_HOME": str(tmp_path)}
    reply = subprocess.check_output(["bash", "-c", html.unescape(example)], env=environment)
    assert json.loads(reply)["sentences"]
