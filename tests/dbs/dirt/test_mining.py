import json

import pytest

from lexmesh_core.errors import InputError
from lexmesh_dbs import importers
from support import assert_refused, lexmesh

JOBS = [("bank", "lawyer"), ("hospital", "nurse"), ("school", "teacher"), ("airline", "pilot")]
CORPUS = "\n\n".join(
    [
        *(f"The {firm} pays the {worker}.\n\nThe {worker} works\nfor the {firm}." for firm, worker in JOBS),
        "The cat ate the fish. The storm damaged the roof.",
        "The Northern Ethics Board (NEB) met. So did the Southern Review Panel (KVB).",
    ]
)
TEXT, HYPOTHESIS, BACKWARDS = "Maria works for Peter.", "Peter pays Maria.", "Maria pays Peter."


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "jobs" / "inner").mkdir(parents=True)
    (tmp_path / "jobs" / "inner" / "a.txt").write_text(CORPUS)
    (tmp_path / "jobs" / "logo.png").write_bytes(b"\x89PNG\0")
    return tmp_path / "jobs"


def test_a_mined_rule_that_swaps_arguments_changes_a_verdict_until_it_is_removed(client, corpus):
    assert client.entail(TEXT, HYPOTHESIS).label == "UNKNOWN"
    mined = client.mine(corpus)
    assert (mined.name, mined.rules, mined.acronyms) == ("mined-jobs", 1, 1)
    verdict = client.entail(TEXT, HYPOTHESIS)
    assert verdict.label == "ENTAILMENT"
    assert "DIRT on mined-jobs" in json.dumps(verdict.to_json())
    assert client.entail(TEXT, BACKWARDS).label == "UNKNOWN"
    assert [fact.value for fact in client.lookup("acronym", "NEB")] == ["Northern Ethics Board"]
    client.remove_resource(mined.name)
    assert client.entail(TEXT, HYPOTHESIS).label == "UNKNOWN"


def test_two_workers_write_the_same_table_as_one_and_install_nothing(client, corpus, tmp_path):
    client.mine(corpus, output=tmp_path / "one.tsv", workers=1)
    result = lexmesh("resources", "mine", corpus, "-o", tmp_path / "two.tsv", "--workers", 2, "--json")
    assert json.loads(result.stdout)["rules"] == 1, result.stderr
    assert (tmp_path / "two.tsv").read_text() == (tmp_path / "one.tsv").read_text()
    assert "subj:X pay obj:Y\tsubj:Y work for:X" in (tmp_path / "two.tsv").read_text()
    assert not importers.installed("en")


def test_opposites_that_share_all_their_fillers_are_not_served(client, corpus):
    sentences = (f"The {firm} {verb} the {worker}." for firm, worker in JOBS for verb in ("loves", "hates"))
    (corpus / "inner" / "a.txt").write_text(" ".join(sentences) + " The cat ate the fish.")
    assert client.mine(corpus).rules == 1
    assert client.entail("Maria loves Peter.", "Maria hates Peter.").label == "CONTRADICTION"


@pytest.mark.parametrize(
    ("content", "words"),
    [("Café".encode("latin-1"), "UTF-8"), ("Tea".encode("utf-16-le"), "UTF-8"), (b"", "no rule"), (None, "no file")],
)
def test_a_corpus_that_cannot_be_mined_is_refused_and_installs_nothing(client, tmp_path, content, words):
    if content is not None:
        (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=words):
        client.mine(tmp_path / "a.txt")
    assert not importers.installed("en")


def test_the_table_never_overwrites_the_corpus(corpus):
    text = corpus / "inner" / "a.txt"
    assert_refused(lexmesh("resources", "mine", corpus, "-o", text, "--replace"), 2, "exists")
    assert text.read_text() == CORPUS
