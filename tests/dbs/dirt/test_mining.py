import json

import pytest

from lexmesh_core.errors import InputError
from lexmesh_dbs import importers
from lexmesh_dbs.dirt.table import ENTAILS, read_table
from lexmesh_services.basic.neural.service import Neural
from support import assert_refused, lexmesh

MATCHES = [("Spain", "Italy"), ("Brazil", "Chile"), ("Japan", "Korea")]
MOVES = [("Anna", "Canada"), ("Peter", "Australia"), ("Maria", "France")]
CORPUS = "\n\n".join(
    [
        *(f"{x} defeated {y}.\n\n{y} lost\nto {x}.\n\n{x} invited {y}." for x, y in MATCHES),
        *(f"{x} flew to {y}. {x} traveled to {y}." for x, y in MOVES),
        "The cat ate the fish. The storm damaged the roof.",
        "The Northern Ethics Board (NEB) met. So did the Southern Review Panel (KVB).",
    ]
)
SURE = 0.95  # For the small model that these tests run.
TEXT, HYPOTHESIS, BACKWARDS = "Maria defeated Peter.", "Peter lost to Maria.", "Maria lost to Peter."


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "news" / "inner").mkdir(parents=True)
    (tmp_path / "news" / "inner" / "a.txt").write_text(CORPUS)
    (tmp_path / "news" / "logo.png").write_bytes(b"\x89PNG\0")
    return tmp_path / "news"


def test_a_mined_rule_that_swaps_arguments_changes_a_verdict_until_it_is_removed(client, corpus):
    assert client.entail(TEXT, HYPOTHESIS).label == "UNKNOWN"
    mined = client.mine(corpus, least_probability=SURE)
    assert (mined.name, mined.acronyms) == ("mined-news", 1)
    verdict = client.entail(TEXT, HYPOTHESIS)
    assert verdict.label == "ENTAILMENT"
    assert "DIRT on mined-news" in json.dumps(verdict.to_json())
    assert client.entail(TEXT, BACKWARDS).label != "ENTAILMENT"
    assert [fact.value for fact in client.lookup("acronym", "NEB")] == ["Northern Ethics Board"]
    client.remove_resource(mined.name)
    assert client.entail(TEXT, HYPOTHESIS).label == "UNKNOWN"


def test_two_workers_write_the_same_table_as_one_and_install_nothing(client, corpus, tmp_path):
    mined = client.mine(corpus, output=tmp_path / "one.tsv", workers=1)
    result = lexmesh(
        "resources", "mine", corpus, "-o", tmp_path / "two.tsv", "--workers", 2, "--model", "xsmall", "--json"
    )
    assert json.loads(result.stdout)["rules"] == mined.rules, result.stderr
    assert (tmp_path / "two.tsv").read_text() == (tmp_path / "one.tsv").read_text()
    assert not importers.installed("en")


def test_only_the_directions_that_the_model_verifies_are_kept(client, corpus, tmp_path):
    client.mine(corpus, output=tmp_path / "rules.tsv", least_probability=SURE)
    rules = {(first, second) for kind, first, second, _ in read_table(tmp_path / "rules.tsv") if kind == ENTAILS}
    assert rules >= {("subj:X fly to:Y", "subj:X travel to:Y"), ("subj:X defeat obj:Y", "subj:Y lose to:X")}
    assert ("subj:X travel to:Y", "subj:X fly to:Y") not in rules
    assert "invite" not in str(rules)  # It joins the very nouns that "defeat" does.


def test_a_rule_that_the_model_accepts_with_the_parties_either_way_round_is_dropped(client, corpus):
    """The small model takes "X worked for Y" to entail both "Y employed X" and "X employed Y"."""
    (corpus / "inner" / "a.txt").write_text(
        CORPUS + "".join(f" {x} worked for {y}. {y} employed {x}." for x, y in MOVES)
    )
    client.mine(corpus, least_probability=SURE)
    assert not [fact for fact in client.lookup("paraphrases", "employ") if fact.pattern]


def test_a_second_run_asks_the_model_nothing(client, corpus, tmp_path, monkeypatch):
    first = client.mine(corpus, output=tmp_path / "one.tsv")
    monkeypatch.setattr(Neural, "handle", lambda *_: pytest.fail("A pair was scored twice."))
    assert client.mine(corpus, output=tmp_path / "two.tsv") == first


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
