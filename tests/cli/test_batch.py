import json

import pytest

from lexmesh import InputError, Pair
from support import assert_refused, lexmesh

BEAGLE = {"text": "Mira owns a beagle.", "hypothesis": "Mira owns a dog."}


def test_a_bad_row_gets_an_error_record_and_the_rest_go_on(tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text("\n".join([json.dumps({"id": 7, **BEAGLE}), "{", json.dumps({**BEAGLE, "id": "x", "text": ""})]))
    assert lexmesh("batch", source, "-o", out, "--judge", "rules").returncode == 2
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    assert [(row["id"], row.get("label"), "error" in row) for row in rows] == [
        (7, "ENTAILMENT", False),
        (2, None, True),
        ("x", None, True),
    ]


def test_the_output_replaces_neither_the_input_nor_other_results(tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(json.dumps(BEAGLE))
    out.write_text("earlier results")
    assert_refused(lexmesh("batch", source, "-o", source, "--overwrite"), 2, "is the input")
    assert_refused(lexmesh("batch", source, "-o", out), 2, "--overwrite")
    assert out.read_text() == "earlier results"


def test_xml_entities_are_refused(client, tmp_path):
    (tmp_path / "in.xml").write_text('<!DOCTYPE c [<!ENTITY e "x">]><c><pair><t>&e;</t><h>x</h></pair></c>')
    with pytest.raises(InputError, match="not RTE XML"):
        client.evaluate(tmp_path / "in.xml")


def test_no_is_a_contradiction_only_in_a_three_way_file(client):
    entailed, opposite = Pair(**BEAGLE, label="YES"), Pair("The gate is open.", "The gate is closed.", label="NO")
    unrelated = Pair("The gate is open.", "Penguins swim.", label="NO")
    two_way = client.evaluate([entailed, opposite, unrelated])
    assert (two_way.two_way_accuracy, two_way.three_way_accuracy, two_way.average_precision) == (1, None, 1)

    three_way = client.evaluate([entailed, opposite, unrelated, unrelated._replace(label="UNKNOWN")])
    assert (three_way.two_way_accuracy, three_way.three_way_accuracy) == (1, 0.75)
    assert three_way.confusion["CONTRADICTION"] == {"ENTAILMENT": 0, "CONTRADICTION": 1, "UNKNOWN": 1}
    assert [(c.precision, c.recall, c.support) for c in three_way.classes] == [(1, 1, 1), (1, 0.5, 2), (0.5, 1, 1)]


def test_ablation_shows_what_each_resource_contributes(client):
    pairs = [Pair(**BEAGLE, label="YES"), Pair("The gate is open.", "The gate is open.", label="YES")]
    contributions = {row.without: row.contribution for row in client.evaluate(pairs, ablate=True).ablation}
    assert (contributions["synonyms"], contributions["acronyms"], contributions["negation"]) == (0.5, 0, 0)
