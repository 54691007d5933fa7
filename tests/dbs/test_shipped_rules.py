"""The table of path rules that comes with the English pack."""

import csv

import pytest

from lexmesh_dbs.dirt.table import ENTAILS, read_table
from lexmesh_dbs.packs import load_pack
from support import ROOT

TABLE = load_pack("en").folder / "dirt.tsv"


def test_the_table_is_small_and_has_the_sample_that_the_docs_label():
    rules = {(first, second) for kind, first, second, _ in read_table(TABLE) if kind == ENTAILS}
    assert len(rules) >= 3_000
    assert TABLE.stat().st_size < 1e6
    with (ROOT / "docs" / "dirt-sample.tsv").open(encoding="utf-8") as file:
        _, *sample = csv.reader(file, delimiter="\t")
    assert {(first, second) for first, second, _ in sample} <= rules


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("The climbers arrived at the summit.", "The climbers reached the summit."),
        ("The alloy consists of copper.", "The alloy contains copper."),
        ("Maria owns the farm.", "The farm belongs to Maria."),
    ],
)
def test_a_shipped_rule_gives_an_entailment_that_no_other_resource_does(client, text, hypothesis):
    assert client.entail(text, hypothesis).label == "ENTAILMENT"
    (without,) = client.batch([(text, hypothesis)], without=["dirt"])
    assert without.label == "UNKNOWN"


def test_its_acronyms_are_served(client):
    assert "DIRT" in [fact.source for fact in client.lookup("acronym", "UNHCR")]
