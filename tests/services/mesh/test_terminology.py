from labs import Lab
from lexmesh import Client, Pair

GLOSSARY = (
    "glossary",
    "south.tsv",
    ("term", "synonyms", "broader"),
    ("Varn's disease of the inner ear", "quorlitis, type 2;", "ear complaint"),
    ("ear complaint", "", "vexation"),
)
TABLE = ("background", "north.tsv", ("vexation", "kind of", "beagle"))
PAIRS = [
    Pair(f"It rained. Later the vet found {stated} there.", f"The vet found {claimed}.", label=label)
    for stated, claimed, label in [
        ("Varn's disease of the inner ear", "quorlitis, type 2", "ENTAILMENT"),
        ("quorlitis, type 2", "a dog", "ENTAILMENT"),
        ("vexation", "quorlitis, type 2", "UNKNOWN"),
        ("a cat", "a piano", "UNKNOWN"),
    ]
]


def test_a_terminology_on_another_members_server_gives_the_same_verdicts(north, south, tmp_path):
    everything = Lab(tmp_path / "everything")
    for lab, table in [(south, GLOSSARY), (north, TABLE), (everything, GLOSSARY), (everything, TABLE)]:
        lab.add(*table)
    with everything.at_home(), Client(judge="rules") as embedded:
        expected = list(embedded.batch(PAIRS))
    assert [verdict.label for verdict in expected] == [pair.label for pair in PAIRS]
    with north.serve() as judge, south.serve("synonyms", peer=judge), north.client(judge) as client:
        assert list(client.batch(PAIRS)) == expected
        rows = {row.without: row.accuracy for row in client.evaluate(PAIRS, ablate=True).ablation}
    assert (rows["import:south.tsv"], rows["import:north.tsv"]) == (0.5, 0.75)
