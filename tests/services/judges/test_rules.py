import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lexmesh import Client, InputError, LexmeshError, Pair
from lexmesh.evaluation.labels import gold_labels
from lexmesh.io.datasets import read_whole
from lexmesh_services.nlp.language_id import languages_of
from support import DATA

PAIRS = read_whole(DATA / "probes-en.jsonl") + read_whole(DATA / "inferences-en.jsonl")
KNOWN_MISSES = {
    "The crash killed 30 people.": "the number is aligned with the injured, which gives UNKNOWN",
}


def cases():
    for pair, right in zip(PAIRS, gold_labels(PAIRS), strict=True):
        reason = KNOWN_MISSES.get(pair.text) or KNOWN_MISSES.get(pair.hypothesis)
        yield pytest.param(pair, right, id=pair.id, marks=[pytest.mark.xfail(reason=reason)] if reason else [])


@pytest.mark.parametrize(("pair", "right"), list(cases()))
def test_each_kind_of_inference(client, pair, right):
    verdict = client.entail(pair.text, pair.hypothesis)
    assert verdict.label in right, verdict.rules
    assert sum(finding.decisive for finding in verdict.rules) == 1


@pytest.mark.parametrize(
    ("text", "hypothesis", "rule"),
    [
        ("Polanski fled the country in 1978.", "Polanski fled to Russia in 1978.", "named-entity"),
        ("The firm has not received the notice.", "The firm received the notice.", "negation"),
        ("The jury acquitted the driver.", "The jury convicted the driver.", "contradiction"),
        ("The ferry has 40 seats.", "The ferry has 400 seats.", "quantity"),
        ("The dog chased the cat.", "The cat chased the dog.", "roles"),
    ],
)
def test_the_verdict_names_the_rule_that_decided(client, text, hypothesis, rule):
    assert [finding.rule for finding in client.entail(text, hypothesis).rules if finding.decisive] == [rule]


@given(st.sampled_from(PAIRS))
def test_a_text_entails_itself(client, pair):
    assert client.entail(pair.text, pair.text).label == "ENTAILMENT"


@pytest.fixture(scope="module")
def english(_empty_home):
    """Random letters would be read in any language, and have its data built."""
    with Client(judge="rules", lang="en") as client:
        yield client


@given(*[st.text(min_size=1, max_size=40).filter(lambda text: any(c.isalnum() for c in text))] * 2)
def test_any_pair_gets_a_verdict_whose_offsets_fit_the_text_as_given(english, text, hypothesis):
    assume(languages_of(hypothesis, [text], "en", is_named=True).all == ["en"])
    verdict = english.entail(text, hypothesis)
    assert sum(verdict.probabilities.values()) == pytest.approx(1, abs=0.01)
    assert all(text[span.start : span.end] == span.text for span in verdict.evidence)
    assert all(hypothesis[m.hypothesis.start : m.hypothesis.end] == m.hypothesis.text for m in verdict.alignment)


def test_a_fact_deep_in_a_long_text_is_found(client):
    filler = "The council met again to talk about the harbour. " * 300
    text = f"{filler}Ingrid Dahl repaired the lighthouse. {filler}"
    verdict = client.entail(text, "Ingrid Dahl repaired the lighthouse.")
    assert (verdict.label, [span.start for span in verdict.evidence]) == ("ENTAILMENT", [len(filler)])


def test_training_changes_the_verdicts_of_a_running_client_and_stores_plain_data(client, home):
    text = "{} opened the old mill by the river on a cold morning after weeks of talks with the unions and the banks."
    pairs = [
        Pair(text.format(name), hypothesis.format(name), label=label)
        for name in ("Ann", "Tom", "Mia", "Ben", "Eva", "Leo") * 5
        for hypothesis, label in (("The mill was opened by {}.", "NO"), ("{} painted a green tractor.", "YES"))
    ]  # The wrong way round, so that only training can explain the result.
    assert client.evaluate(pairs).two_way_accuracy == 0
    path = client.train(pairs)
    assert path.is_relative_to(home)
    assert json.loads(path.read_text())["format"] == 2
    assert client.evaluate(pairs).two_way_accuracy == 1


def test_too_few_pairs_train_nothing(client, home):
    with pytest.raises(InputError, match="Add more pairs"):
        client.train([Pair("Dogs bark.", "Dogs bark.", label="YES")])
    assert not (home / "judges").exists()


def test_a_model_is_never_written_over_the_pairs(client, tmp_path):
    source = tmp_path / "pairs.json"
    source.write_text('[{"text": "Dogs bark.", "hypothesis": "Dogs bark.", "label": "YES"}]')
    with pytest.raises(InputError, match="not a trained judge"):
        client.train(source, output=source)


def test_a_damaged_model_says_what_to_do(home):
    (home / "judges").mkdir(parents=True)
    (home / "judges" / "rules-en.json").write_text("{}")
    with Client(judge="rules") as client, pytest.raises(LexmeshError, match="Delete it"):
        client.entail("Dogs bark.", "Dogs bark.")
