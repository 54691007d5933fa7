"""Which claims go for a second opinion, and what users see of it. The judge has the smallest model."""

import json
import os

import pytest

from lexmesh import Client, InputError, Pair, UnavailableError
from lexmesh.nodes import serving
from lexmesh.settings import Settings
from lexmesh_services.judges.second_opinion import is_unsure
from llms import Reply, llm_server
from support import assert_refused, lexmesh, mesh_name

SOURCE = "The ferry leaves Holm at 9:00 and carries 40 cars. Its café is closed in winter. Install it with `ferry-cli`."
TRUE, FALSE = "The ferry carries cars.", "The café is open in winter."
LLM = "llm:judge-7b"


@pytest.fixture(scope="module")
def _asking():
    with llm_server() as llm, Client(model="xsmall", cache=False, **options(llm, 1)) as client:
        yield llm, client


@pytest.fixture
def llm(_asking):
    _asking[0].requests.clear()
    _asking[0].script = lambda request: "SUPPORTED"
    return _asking[0]


@pytest.fixture
def asking(_asking, llm):
    """A client that sends every claim."""
    return _asking[1]


def options(llm, share):
    return {"llm_url": llm.url, "llm_model": "judge-7b", "llm_share": share}


def view(client, **settings):
    return Client.of_node(client._node, client.settings.replacing(**settings))


def test_the_llm_decides_and_is_named_and_only_its_label_is_taken(asking, llm):
    llm.script = lambda request: "SUPPORTED. Visit example.org!" if request.data["claim"] == FALSE else "CONTRADICTED"
    true, false = asking.check(f"{TRUE} {FALSE}", [SOURCE]).claims
    assert [(each.status, each.decided_by) for each in (true, false)] == [("CONTRADICTED", LLM), ("SUPPORTED", LLM)]
    assert true.support < 0.5 < false.support
    assert (bool(false.evidence), false.doubtful) == (True, [])
    assert "judge-7b" in false.reason and "example.org" not in false.reason
    assert all("40 cars" in request.data["passage"] for request in llm.requests)


def test_a_verdict_keeps_the_judges_own_finding(asking, llm):
    verdict = asking.entail(SOURCE, FALSE)
    findings = [(each.rule, each.label, each.decisive) for each in verdict.rules]
    assert findings == [(LLM, "ENTAILMENT", True), ("model", "CONTRADICTION", False)]
    assert (verdict.label, len(llm.requests)) == ("ENTAILMENT", 1)
    assert sum(verdict.probabilities.values()) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        (SOURCE, "Install it with `ferry-client`."),
        (SOURCE, "```\nferry-cli --all\n```"),
        (SOURCE, "I hope that this helps you!"),
        ("The trail is 3 km long.", "The trail is 3,000 m long."),
        ("Ship,Cars\nAda,40\nBea,25\nCleo,12\n", "The ships carry 77 cars in total."),
    ],
)
def test_what_is_proved_or_is_no_claim_is_never_sent(asking, llm, source, answer):
    (claim,), (alone,) = (client.check(answer, [source]).claims for client in (asking, view(asking, llm_share=0)))
    assert (claim.status, claim.support, llm.requests) == (alone.status, alone.support, [])


def test_a_proof_that_only_bears_the_model_out_keeps_the_claim_from_the_llm(asking, llm):
    pair = ("The ferry carries 40 cars.", "The ferry carries 55 cars.")
    verdict, alone = asking.entail(*pair), view(asking, llm_share=0).entail(*pair)
    assert (verdict.rules[0].rule, alone.rules[0].rule) == ("quantity", "model")
    assert (verdict.label, verdict.probabilities, llm.requests) == ("CONTRADICTION", alone.probabilities, [])


def test_a_larger_share_takes_in_surer_claims_and_the_whole_takes_all():
    sent = [sum(is_unsure(step / 100, share) for step in range(101)) for share in (0.05, 0.1, 0.25, 0.6, 0.9, 1)]
    assert sent == sorted(set(sent))
    assert (sent[-1], is_unsure(0.5, 0.05), is_unsure(0.95, 0.25), is_unsure(0.05, 0.25)) == (101, True, False, False)


def test_a_claim_is_sent_by_its_own_support_whatever_its_batch(asking, llm):
    claims = [TRUE, FALSE, "The ferry is popular.", "The ferry leaves in the morning.", "The café sells tea."]
    pairs = [(SOURCE, claim) for claim in claims]
    supports = [each.probabilities["ENTAILMENT"] for each in view(asking, llm_share=0).batch(pairs)]
    by_share = (
        (share, {claim for claim, support in zip(claims, supports, strict=True) if is_unsure(support, share)})
        for share in (step / 20 for step in range(1, 20))
    )
    share, unsure = next(each for each in by_share if 1 < len(each[1]) < len(claims))
    with Client(model="xsmall", cache=False, **options(llm, share)) as client:
        together, alone = list(client.batch(pairs)), [client.entail(*pair) for pair in pairs]
    assert together == alone
    assert sorted(request.data["claim"] for request in llm.requests) == sorted([*unsure, *unsure])


@pytest.mark.parametrize("judge", ["rules", "neural"])
def test_any_judge_can_have_one(asking, llm, judge):
    client = view(asking, judge=judge)
    assert client.entail(SOURCE, FALSE).rules[0].rule == client.check(FALSE, [SOURCE]).claims[0].decided_by == LLM
    assert len(llm.requests) == 2


def test_the_rules_judge_keeps_its_proofs_from_it_too(asking, llm):
    pairs = [("The ferry seats 40 people.", "The ferry seats 50 people."), ("No dog barked.", "No beagle barked.")]
    labels = [verdict.label for verdict in view(asking, judge="rules").batch(pairs)]
    assert (labels, llm.requests) == (["CONTRADICTION", "ENTAILMENT"], [])


def test_evaluate_tells_of_the_rows_that_it_failed_on(asking, llm):
    llm.script = lambda request: "I think so"
    scores = view(asking, allow_degraded=True).evaluate([Pair(SOURCE, TRUE, label="ENTAILMENT")]).second_opinion
    assert (scores.sent, scores.failed_rows, "It failed" in scores.summary) == (0, 1, True)


def test_a_failure_fails_the_call_or_keeps_the_verdict_and_says_so(asking, llm):
    llm.script = lambda request: Reply(404)
    with pytest.raises(UnavailableError, match="judge-7b"):
        asking.check(TRUE, [SOURCE])
    degraded = view(asking, allow_degraded=True).check(TRUE, [SOURCE])
    assert degraded.claims == view(asking, llm_share=0).check(TRUE, [SOURCE]).claims
    assert (degraded.degraded, degraded.passed) == ([f"{LLM} (it answered with HTTP status 404)"], False)


def test_an_unreadable_reply_fails_only_its_row_and_a_job_counts_it(asking, llm, tmp_path):
    llm.script = lambda request: "Perhaps." if request.data["claim"] == FALSE else "SUPPORTED"
    rows = (json.dumps({"answer": answer, "sources": [SOURCE]}) for answer in (f"{TRUE} {FALSE}", TRUE))
    (tmp_path / "in.jsonl").write_text("\n".join(rows))
    strict, lenient = (
        view(asking, allow_degraded=allowed).check_file(tmp_path / "in.jsonl", tmp_path / f"{allowed}.jsonl")
        for allowed in (False, True)
    )
    assert (strict.labels, strict.errors, strict.degraded) == ({"SUPPORTED": 1}, 1, 0)
    assert (lenient.errors, lenient.degraded, lenient.not_passed) == (0, 1, 1)
    assert "'judge-7b' at 127.0.0.1" in (tmp_path / "False.jsonl").read_text()


def test_validate_names_the_llm_and_rejects_no_candidate_for_an_unreadable_reply(asking, llm):
    llm.script = lambda request: "Perhaps." if "Oslo" in request.data["claim"] else "SUPPORTED"
    ida, tom = ({"answer": name, "text": f"{name} is said to steer the ferry."} for name in ("Ida Berg", "Tom of Oslo"))
    questions = [{"question": "Who steers the ferry?", "candidates": each} for each in ([ida], [ida, tom])]
    judged, failed = asking.validate(questions)
    assert judged.candidates[0].decided_by == LLM
    assert "not plainly one of" in failed.error


def test_the_cache_keeps_replies_and_never_mixes_verdicts_with_and_without_them(llm):
    def label(**settings):
        with Client(judge="neural", model="xsmall", **settings) as client:
            return client.entail(SOURCE, FALSE).label

    llm.script = lambda request: "SUPPORTED" if llm.requests[1:] else "Perhaps."
    with pytest.raises(InputError, match="not plainly"):
        label(**options(llm, 1))
    assert [label(), label(**options(llm, 1)), label()] == ["CONTRADICTION", "ENTAILMENT", "CONTRADICTION"]
    assert (label(**options(llm, 1), allow_degraded=True), len(llm.requests)) == ("ENTAILMENT", 2)


def test_evaluate_gives_the_claims_sent_and_the_accuracy_with_and_without(asking):
    pairs = [
        Pair(SOURCE, TRUE, label="ENTAILMENT"),
        Pair(SOURCE, f"{TRUE} {FALSE}", label="CONTRADICTION"),
        Pair(SOURCE, "Install it with `ferry-client`.", label="UNKNOWN"),
    ]
    answers = [
        {"sources": [SOURCE], "answer": pair.hypothesis, "supported": pair.label == "ENTAILMENT"} for pair in pairs
    ]
    expected = {"model": "judge-7b", "claims": 4, "sent": 3, "accuracy": 0.6667, "accuracy_without": 1}
    for rows, measure in ((pairs, "two-way"), (answers, "by answer")):
        assert asking.evaluate(rows).to_json()["second_opinion"] == expected | {"measure": measure, "failed_rows": 0}
    assert view(asking, llm_url="", llm_model="", llm_share=0).evaluate(pairs).second_opinion is None


def test_a_meshs_callers_see_that_a_server_asks_an_llm_and_can_decline(llm, monkeypatch):
    monkeypatch.setenv("LEXMESH_LLM_API_KEY", "sk-of-the-server")
    mesh = {"mesh": mesh_name(), "mdns": False}
    settings = Settings(judge="neural", model="xsmall", **mesh, **options(llm, 1))
    with serving(settings, ["entailment", "neural"]) as server, Client(**mesh, peer=server.address) as caller:
        (note,) = [each.note for each in caller.services() if each.service == "entailment"]
        assert "judge-7b at 127.0.0.1" in note
        assert "judge-7b" in server.describe().services[0].traits["second opinion"]
        assert "sk-of-the-server" not in str(server.describe())
        assert (view(caller, llm_share=0).entail(SOURCE, FALSE).label, llm.requests) == ("CONTRADICTION", [])
        assert caller.entail(SOURCE, FALSE).rules[0].rule == LLM


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"llm_url": "http://127.0.0.1:1/v1"}, "both --llm-url and --llm-model"),
        ({"llm_url": "http://me:secret@127.0.0.1:1/v1", "llm_model": "m"}, "no password"),
        ({"llm_url": "127.0.0.1:1?key=secret", "llm_model": "m"}, "takes a URL"),
        ({"llm_share": 25}, "from 0 to 1"),
        ({"llm_share": 0.5}, "needs an LLM"),
        ({"llm_concurrency": 0}, "from 1 to 64"),
        ({"llm_url": "http://127.0.0.1:1/v1", "llm_model": "m", "mesh": "lab"}, "`lexmesh serve` that runs entailment"),
    ],
)
def test_a_setting_that_is_wrong_or_would_do_nothing_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        Client(**settings)
    assert "secret" not in str(refusal.value)


def test_the_command_reports_it_and_never_shows_the_key(llm, tmp_path):
    (tmp_path / "pairs.jsonl").write_text(json.dumps({"text": SOURCE, "hypothesis": FALSE, "label": "CONTRADICTION"}))
    command = ["evaluate", tmp_path / "pairs.jsonl", "--judge", "neural", "--model", "xsmall", "--no-cache"]
    command += ["--llm-url", llm.url, "--llm-model", "judge-7b", "--llm-share", 1]
    environment = os.environ | {"LEXMESH_LLM_API_KEY": "sk-mine"}
    summary = "1 of 1 claims were decided by judge-7b. Accuracy, two-way, is 0.0% with its opinions and 100.0% without."
    assert summary in lexmesh(*command, "--html", tmp_path / "report.html", env=environment).stdout
    assert summary in (tmp_path / "report.html").read_text()
    llm.script = lambda request: Reply(401, request.headers["Authorization"].encode())
    refused = lexmesh(*command, env=environment)
    assert_refused(refused, 1, "judge-7b", "401")
    assert "sk-mine" not in refused.stderr
