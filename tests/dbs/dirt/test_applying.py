"""The four cases of the thesis's section 3.2.1."""

import pytest

from lexmesh_dbs.dirt.table import RULE, MinedEntry, write_table

RULES = [
    ("subj:X solve obj:Y", "subj:X find obj:solution to:Y"),
    ("subj:X tackle obj:Y", "subj:X deal with:Y"),
    ("subj:X acquire obj:Y", "subj:X take_over obj:Y"),
    ("subj:X write obj:Y", "is:X author of:Y"),
    ("subj:X employ obj:Y", "subj:Y work for:X"),
    ("subj:X sell to:Y", "subj:Y buy from:X"),
]


@pytest.fixture(autouse=True)
def _rules(client, tmp_path):
    write_table(tmp_path / "rules.tsv", [MinedEntry(RULE, *rule, 0.1) for rule in RULES])
    client.import_resource("dirt", tmp_path / "rules.tsv")


# In each of the four cases, only the slot named holds the same word on both sides.
ENTAILED = {
    "left-left": ("The mayor dealt with the doctor.", "The mayor tackled the physician."),
    "right-right": ("The doctor dealt with the crisis.", "The physician tackled the crisis."),
    "left-right": ("The doctor works for Siemens.", "Siemens employs the physician."),
    "right-left": ("Maria works for the doctor.", "The physician employs Maria."),
    "via in the text": ("Anna found a solution to the problem.", "Anna solved the problem."),
    "via in the hypothesis": ("Anna solved the problem.", "Anna found a solution to the problem."),
    "phrasal in the text": ("Siemens took the factory over.", "Siemens acquired the factory."),
    "phrasal in the hypothesis": ("Siemens acquired the factory.", "Siemens took over the factory."),
    "noun": ("Tolstoy is the author of the novel.", "Tolstoy wrote the novel."),
    "passive": ("Maria works for Siemens.", "Maria is employed by Siemens."),
    "third argument": ("Anna sold a car to Peter.", "Peter bought a car from Anna."),
    "one surname": ("John Smith works for Mary Smith.", "Mary Smith employs John Smith."),
}


@pytest.mark.parametrize(("text", "hypothesis"), ENTAILED.values(), ids=ENTAILED)
def test_a_rule_gives_entailment_and_the_hypothesis_in_the_texts_words(client, text, hypothesis):
    verdict = client.entail(text, hypothesis)
    assert verdict.label == "ENTAILMENT"
    assert verdict.rewritten == text


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("Maria works for Peter.", "Maria employs Peter."),
        ("Maria works for the doctor.", "Maria employs the physician."),
        ("The mayor dealt with the doctor.", "The doctor tackled the mayor."),
        ("Anna sold a car to Peter.", "Anna bought a car from Peter."),
        ("John Smith works for Mary Smith.", "John Smith employs Mary Smith."),
        ("Maria works for Siemens and Peter works for Nokia.", "Siemens employs Peter."),
        ("Maria's brother works for Siemens.", "Siemens employs Maria."),
        (
            "After a bitter dispute in the regional courts, the young lawyer works for the old banker in Oslo.",
            "The young lawyer employs the old banker in Oslo.",
        ),
    ],
)
def test_parties_in_the_wrong_slots_are_no_entailment(client, text, hypothesis):
    assert client.entail(text, hypothesis).label != "ENTAILMENT"


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("Anna found no solution to the problem.", "Anna solved the problem."),
        ("Anna may find a solution to the problem.", "Anna solved the problem."),
        ("Anna did not solve the problem.", "Anna found a solution to the problem."),
        ("Anna solved the problem.", "Anna found no solution to the problem."),
        ("Anna solved the problem.", "Anna found a cheap solution to the problem."),
    ],
)
def test_a_rule_neither_drops_nor_adds_a_denial_a_doubt_or_a_detail(client, text, hypothesis):
    verdict = client.entail(text, hypothesis)
    assert verdict.label != "ENTAILMENT"
    assert verdict.rewritten == hypothesis


def test_a_rule_between_opposites_is_not_served(client, tmp_path):
    write_table(tmp_path / "wrong.tsv", [MinedEntry(RULE, "subj:X love obj:Y", "subj:X hate obj:Y", 0.5)])
    client.import_resource("dirt", tmp_path / "wrong.tsv")
    assert client.entail("Maria loves Peter.", "Maria hates Peter.").label == "CONTRADICTION"
