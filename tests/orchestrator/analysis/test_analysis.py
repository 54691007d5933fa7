import json

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from lexmesh import Client, InputError
from lexmesh.cli import app
from support import address_of, lexmesh, mesh_name, server_process

PAIR = ("The EU opened a factory in Timisoara.", "The European Union did not open a plant in Romania.")


def printed(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def assert_is_conllu(text):
    for sentence in (sentences := conllu.parse(text)):
        assert [token["id"] for token in sentence] == list(range(1, len(sentence) + 1))
        assert [token["deprel"] for token in sentence if token["head"] == 0] == ["root"]
        assert all(0 <= token["head"] <= len(sentence) and "TokenRange" in token["misc"] for token in sentence)
        spelt = "".join(token["form"] + " " * ("SpaceAfter" not in token["misc"]) for token in sentence)
        assert sentence.metadata["text"] == spelt.strip()
    return sentences


def test_parse_writes_conllu_that_reads_back():
    text = "# Pets\r\n\r\nMira Popescu does **not** own\r\nbeagles [1]. Tom lives in Iași."
    heading, first, second = assert_is_conllu(lexmesh("parse", "-", input=text).stdout)
    assert (heading.metadata["text"], second.metadata["text"]) == ("Pets", "Tom lives in Iași.")
    root, beagles = first.to_tree().token, first.filter(form="beagles")[0]
    assert (root["lemma"], root["misc"]["Negated"]) == ("own", "Yes")
    assert (beagles["lemma"], beagles["head"], beagles["deprel"]) == ("beagle", root["id"], "obj")
    assert text[slice(*map(int, beagles["misc"]["TokenRange"].split(":")))] == "beagles"


@given(st.lists(st.sampled_from([*"\t\n\r\f\x1b\u2028\xa0 _|#=*.", "Mira ", "owns", " 10 000 ", "[1]", "- ", "```"])))
def test_any_text_gives_sound_conllu(client, parts):
    written = client.parse("".join(["Dogs bark", *parts])).to_conllu()
    assert assert_is_conllu(written)
    assert written.replace("\t", "").replace("\n", "").isprintable()


def test_transform_shows_each_words_expansions_with_their_sources(client):
    words = {word.text: word.expansions for word in client.transform(*PAIR).words}
    assert words["open"] == []
    assert [(one.value, one.inverse, one.fact.source) for one in words["Romania"]] == [("Timisoara", True, "GeoNames")]
    output = printed("transform", *PAIR)
    assert "European Union → abbreviated as → EU" in output
    assert f"Rewritten  {client.transform(*PAIR).rewritten}" in output
    (dog,) = client.transform("", "A dog.").words
    assert "domestic dog" in [expansion.value for expansion in dog.expansions]


def test_they_agree_with_entail_embedded_and_from_another_process(client):
    verdict, fitness = client.entail(*PAIR), client.fitness(*PAIR)
    assert (fitness.global_fitness, fitness.alignment) == (verdict.global_fitness, verdict.alignment)
    assert (fitness.negation_value, fitness.global_fitness) == (0, -fitness.total_fitness)
    assert client.transform(*PAIR).rewritten == verdict.rewritten != PAIR[1]
    assert f"Global fitness  {verdict.global_fitness:.2f}" in printed("fitness", *PAIR)
    on_mesh = ("--mesh", mesh_name(), "--no-mdns")
    with server_process("--judge", "rules", *on_mesh) as server:
        on_mesh += ("--peer", address_of(server))
        for verb, arguments in [("parse", PAIR[:1]), ("transform", PAIR), ("fitness", PAIR)]:
            remote = json.loads(printed(verb, *arguments, "--json", *on_mesh))
            assert remote == getattr(client, verb)(*arguments).to_json()


def test_blank_input_and_another_language_than_the_named_one_are_refused(client):
    with pytest.raises(InputError, match="text is blank"):
        client.fitness(" ", "A dog.")
    with Client(lang="en") as english, pytest.raises(InputError, match="--lang ro"):
        english.parse(text := "Guvernul a anunțat luni că prețurile vor crește.")
    assert assert_is_conllu(client.parse(text).to_conllu())[0].to_tree().token["lemma"] == "anunța"
