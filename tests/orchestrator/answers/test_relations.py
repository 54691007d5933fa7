import json

import pytest

from lexmesh import InputError
from support import lexmesh

BORN = "{PERSON} was born in {PLACE}"


def pairs(found):
    return [(one.first.text, one.second.text) for one in found]


def test_only_the_pairs_for_which_it_holds_are_returned(client, hybrid):
    text = "Marie Curie was born in Warsaw and died in France. Albert Einstein was a physicist. He was born in Germany."
    for judge in (client, hybrid):
        found = judge.relations(text, BORN)
        assert pairs(found) == [("Marie Curie", "Warsaw"), ("Albert Einstein", "Germany")]
        assert text[found[1].second.start : found[1].second.end] == "Germany"


def test_a_relation_has_a_direction(client):
    found = client.relations("Abraham Lincoln was killed by John Booth.", "{PERSON} killed {PERSON}")
    assert pairs(found) == [("John Booth", "Abraham Lincoln")]


def test_the_command_reads_a_text_from_stdin():
    text = "Marie Curie died in 1934."
    result = lexmesh("relations", "-", "{person} died in {date}", "--judge", "rules", "--json", input=text)
    assert [one["hypothesis"] for one in json.loads(result.stdout)] == ["Marie Curie died in 1934"]


@pytest.mark.parametrize("template", ["{PERSON} died", "{PERSON} ate {FOOD}", "{PERSON.__class__} in {PLACE}"])
def test_a_template_without_two_known_slots_is_refused(client, template):
    with pytest.raises(InputError, match="two slots"):
        client.relations("Marie Curie died.", template)
