import json

import pytest

from lexmesh import InputError, Pair
from lexmesh.evaluation.labels import CONTRADICTED, ENTAILED, NEUTRAL, NOT_ENTAILED, gold_labels, labelled
from support import lexmesh

BEAGLE = {"text": "Mira owns a beagle.", "hypothesis": "Mira owns a dog."}


def pairs_with(labels):
    return [Pair("a", "b", number, label) for number, label in enumerate(labels.split(","))]


@pytest.mark.parametrize(
    ("labels", "way", "expected"),
    [
        ("YES,NO", "", [ENTAILED, NOT_ENTAILED]),
        ("True,False", "three-way", [ENTAILED, CONTRADICTED]),
        ("YES,NO,UNKNOWN", "", [ENTAILED, CONTRADICTED, NEUTRAL]),
        ("YES,NO,UNKNOWN", "two-way", [ENTAILED, NOT_ENTAILED, NOT_ENTAILED]),
        ("NO ENTAILMENT,not_entailment,NONENTAILMENT,non-entailment,no", "", [NOT_ENTAILED] * 5),
        ("e,n,c", "", [ENTAILED, NEUTRAL, CONTRADICTED]),
    ],
)
def test_labels_are_read_as_their_file_means_them(labels, way, expected):
    assert gold_labels(pairs_with(labels), way) == expected


@pytest.mark.parametrize(
    ("labels", "way", "remedy"),
    [
        ("YES,NO,contradiction", "", "--labels two-way"),
        ("NO,neutral,not_entailment", "", "--labels two-way"),
        ("0,1.0", "", "--label-map 0="),
        ("y,n", "", "--label-map"),
        ("yes,", "", "--label-column"),
        ("entailment,not_entailment", "three-way", "not three-way"),
    ],
)
def test_labels_that_could_mean_two_things_are_asked_about(labels, way, remedy):
    with pytest.raises(InputError, match=remedy):
        gold_labels(pairs_with(labels), way)


def test_pairs_without_agreement_are_left_out_and_counted():
    read = labelled(pairs_with("entailment,-,neutral,-1"), label_map={"-1": "skip"})
    assert [pair.id for pair in read.pairs] == [0, 2]
    assert read.note.endswith("no gold label: 2.")


def test_evaluate_reads_a_pipe_and_says_how_it_took_the_labels():
    table = "a;b;y\nMira owns a beagle.;Mira owns a dog.;1\nThe gate is open.;Penguins swim.;0\n"
    options = ["--text-column", "a", "--hypothesis-column", "b", "--label-column", "y"]
    options += ["--label-map", "1=entailment,0=not_entailment", "--judge", "rules", "--json"]
    result = lexmesh("evaluate", "-", *options, input=table)
    assert json.loads(result.stdout)["two_way_accuracy"] == 1
    assert "two-way: 0 = not entailed, 1 = entailment" in result.stderr


def test_evaluate_gives_no_speed_that_the_cache_made(client):
    pairs = [Pair("Odile keeps a heron.", "Odile keeps a bird.", label="YES")]
    assert client.evaluate(pairs).pairs_per_second > 0
    assert client.evaluate(pairs).pairs_per_second is None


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
