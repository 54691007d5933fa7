"""A directed rule holds from its first path to its second, and the other way only where the text reverses it."""

import sqlite3
from contextlib import closing

import pytest

from lexmesh import Pair
from lexmesh.io.explanation import statement
from lexmesh_dbs import importers
from lexmesh_dbs.dirt.table import ENTAILS, MinedEntry, write_table

# No other resource links these words, so each verdict rests on the rule.
RULES = [
    ("subj:X coach obj:Y", "subj:X work with:Y"),
    ("subj:X sue obj:Y", "subj:Y hear from:X"),
    ("is:X captain of:Y", "subj:X play for:Y"),
    ("subj:X defeat obj:Y", "is:X rival of:Y"),
    ("subj:X lose to:Y", "subj:X face obj:Y"),
    ("obj:X knight in:Y", "obj:X thank in:Y"),
]
AROUND = (
    "{}.",
    "After a long winter of strikes in the northern ports, the papers confirmed on Monday that {}, "
    "although few of their readers had noticed.",
    "The harbour was closed for repairs. Prices rose in the spring, and {}. The council met twice.",
)
ENTAILED = [
    ("Maria coached Peter", "Maria worked with Peter"),
    ("Maria sued Peter", "Peter heard from Maria"),
    ("Maria is the captain of Barcelona", "Maria plays for Barcelona"),
    ("Maria defeated Peter", "Maria was a rival of Peter"),
    ("Maria lost to Peter", "Maria faced Peter"),
]


@pytest.fixture(autouse=True)
def _rules(client, tmp_path):
    write_table(tmp_path / "rules.tsv", [MinedEntry(ENTAILS, *rule, 0.99) for rule in RULES])
    client.import_resource("dirt", tmp_path / "rules.tsv")


def rules_used(client, text, hypothesis):
    links = client.entail(text, hypothesis).alignment
    return {
        statement(link.fact) for link in links if link.fact and link.fact.source == "rules.tsv" and link.fact.pattern
    }


@pytest.mark.parametrize(("text", "hypothesis"), ENTAILED)
def test_a_rule_gives_entailment_in_its_direction_only(client, text, hypothesis):
    assert client.entail(text, hypothesis).label == "ENTAILMENT"
    assert client.entail(hypothesis, text).label == "UNKNOWN"


@pytest.mark.parametrize("around", AROUND)
@pytest.mark.parametrize(("text", "hypothesis"), ENTAILED)
def test_a_rule_keeps_its_direction_inside_a_long_text(client, around, text, hypothesis):
    (rule,) = rules_used(client, around.format(text), hypothesis)
    assert " ⇒ " in rule
    assert not rules_used(client, around.format(hypothesis), text)


@pytest.mark.parametrize(
    "text",
    [
        "Maria Lopez, the captain of Barcelona, smiled.",
        "Barcelona's captain, Maria Lopez, smiled.",
        "The captain of Barcelona is Maria Lopez.",
        "Barcelona captain Maria Lopez smiled.",
    ],
)
def test_an_apposition_or_a_possessive_has_the_path_of_its_clause(client, text):
    assert rules_used(client, text, "Maria Lopez plays for Barcelona.")
    assert client.entail(text, "Barcelona plays for Maria Lopez.").label == "UNKNOWN"


@pytest.mark.parametrize(
    "frame",
    [
        "Maria did not {} Peter.",
        "If they {} Peter, the school wins.",
        "All teachers who {} Peter won.",
        "Few teachers can {} Peter.",
    ],
)
def test_a_denial_a_condition_or_a_restriction_turns_a_rule_round(client, frame):
    narrow, broad = frame.format("coach"), frame.format("work with")
    assert rules_used(client, broad, narrow)
    assert not rules_used(client, narrow, broad)


def test_no_rule_holds_under_an_exact_count(client):
    narrow, broad = "Exactly three teachers coached Peter.", "Exactly three teachers worked with Peter."
    assert not rules_used(client, narrow, broad) | rules_used(client, broad, narrow)


def test_only_the_denial_of_what_follows_is_a_contradiction(client):
    assert client.entail("Maria coached Peter.", "Maria did not work with Peter.").label == "CONTRADICTION"
    assert client.entail("Maria did not coach Peter.", "Maria worked with Peter.").label == "UNKNOWN"
    assert client.entail("Maria worked with Peter.", "Maria did not coach Peter.").label == "UNKNOWN"


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("Maria coached Anna, and Peter watched.", "Maria worked with Peter."),
        ("Maria lost her keys to Peter.", "Maria faced Peter."),
        ("The queen knighted Peter in London, said Maria.", "Maria thanked Peter in London."),
        ("The captain of Barcelona is not Maria.", "Maria plays for Barcelona."),
    ],
)
def test_a_rule_needs_all_the_same_parties(client, text, hypothesis):
    assert not rules_used(client, text, hypothesis)


def test_ablation_has_a_row_for_the_path_rules(client):
    pairs = [Pair(*ENTAILED[0], label="ENTAILMENT"), Pair(*ENTAILED[0][::-1], label="UNKNOWN")]
    contributions = {row.without: row.contribution for row in client.evaluate(pairs, ablate=True).ablation}
    assert (contributions["dirt"], contributions["synonyms"]) == (0.5, 0)


def test_a_table_of_format_1_holds_both_ways_and_gives_a_store_of_format_1(client, tmp_path):
    (tmp_path / "old.tsv").write_text("dirt-1\tone\tother\tscore\nrule\tsubj:X pay obj:Y\tsubj:Y toil for:X\t0.31\n")
    client.import_resource("dirt", tmp_path / "old.tsv")
    pair = "Siemens paid Maria.", "Maria toiled for Siemens."
    assert client.entail(*pair).label == client.entail(*pair[::-1]).label == "ENTAILMENT"
    formats = {}
    for path in importers.installed("en"):
        with closing(sqlite3.connect(path)) as store:
            (formats[path.stem],) = store.execute("PRAGMA user_version").fetchone()
    assert formats == {"old.tsv": 1, "rules.tsv": 2}
