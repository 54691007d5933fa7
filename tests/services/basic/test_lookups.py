import pytest

from lexmesh import InputError
from lexmesh_core.contracts import SYNONYMS
from lexmesh_protos.v1.lookup_pb2 import LookupRequest, Query


def links(client, kind, term):
    return {(fact.relation, fact.value) for fact in client.lookup(kind, term) if fact.score >= 0.5}


@pytest.mark.parametrize(
    ("form", "lemma"),
    [("hopes", "hope"), ("hoped", "hope"), ("hopped", "hop"), ("bosses", "boss"), ("boss", "boss"), ("mice", "mouse"),
     ("Went", "go"), ("studies", "study"), ("dying", "die"), ("zzyzx", "zzyzx")],
)  # fmt: skip
def test_the_likeliest_lemma_comes_first(client, form, lemma):
    assert client.lookup("lemma", form)[0].value == lemma


@pytest.mark.parametrize(
    ("kind", "term", "relation", "value"),
    [
        ("synonyms", "car", "synonym", "automobile"),
        ("synonyms", "beagle", "hypernym", "dog"),
        ("synonyms", "destroy", "derivation", "destruction"),
        ("antonyms", "acquit", "antonym", "convict"),
        ("antonyms", "huge", "antonym", "small"),
        ("paraphrases", "snore", "entails", "sleep"),
        ("acronym", "E.U.", "stands_for", "European Union"),
        ("acronym", "european union", "abbreviated_as", "EU"),
        ("acronym", "ROU", "stands_for", "Romania"),
        ("background", "Timișoara", "in", "Romania"),
        ("background", "Tuscaloosa", "in", "Alabama"),
        ("background", "Argentine", "is", "Argentina"),
        ("background", "London", "in", "United Kingdom"),
        ("background", "Alps", "in", "Europe"),
        ("background", "Boston", "in", "New England"),
        ("background", "Adriatic", "in", "Mediterranean"),
    ],
)
def test_the_resources_know(client, kind, term, relation, value):
    assert (relation, value) in links(client, kind, term)


@pytest.mark.parametrize(
    ("kind", "term", "relation", "value"),
    [
        ("synonyms", "dog", "hypernym", "beagle"),
        ("background", "Romania", "in", "Timisoara"),
        ("background", "Paris", "in", "United States"),
        ("background", "England", "in", "Arkansas"),
        ("background", "UK", "in", "Russia"),
        ("background", "Moscow", "in", "Asia"),
        ("acronym", "EU", "stands_for", "Europe"),
        ("background", "London", "in", "Atlantic Ocean"),
        ("background", "Honolulu", "in", "Pacific Ocean"),
        ("background", "Honolulu", "in", "North America"),
        ("background", "Vladivostok", "in", "Europe"),
        ("background", "Alps", "in", "Austria"),
        ("background", "Kalahari", "in", "Botswana"),
        ("background", "Ankara", "in", "Balkans"),
        ("background", "Giza", "in", "Asia"),
        ("background", "Cairo", "in", "Illinois"),
        ("background", "Boston", "in", "West"),
        ("background", "Zulu", "is", "KwaZulu-Natal"),
        ("background", "AI", "is", "Army Intelligence"),
        ("synonyms", "goddess", "hypernym", "belief"),
    ],
)
def test_the_resources_do_not_claim(client, kind, term, relation, value):
    assert (relation, value) not in links(client, kind, term)


def test_no_word_is_its_own_antonym(client):
    for word in ("dust", "open", "clear", "leave", "sanction", "hold"):
        assert word not in {fact.value for fact in client.lookup("antonyms", word)}


def test_antonyms_are_no_paraphrases(client):
    similar = {fact.value for fact in client.lookup("paraphrases", "acquit")}
    assert "exonerate" in similar
    assert "convict" not in similar


def test_a_caller_can_ask_only_for_values_that_it_has(node):
    request = LookupRequest(queries=[Query(term="beagle"), Query(term="ferry", pos="NOUN")], among=["Dog"])
    assert [[fact.value for fact in result.facts] for result in node.call(SYNONYMS, request).results] == [["dog"], []]


def test_too_many_terms_are_refused(node):
    with pytest.raises(InputError, match="10,000"):
        node.call(SYNONYMS, LookupRequest(queries=[Query(term="dog")] * 10_001))


@pytest.mark.parametrize(("form", "verbs"), [("singing", ["sing"]), ("swinging", ["swing"]), ("singeing", ["singe"])])
def test_a_verb_keeps_the_letter_that_tells_its_form_from_anothers(client, form, verbs):
    assert [fact.value for fact in client.lookup("lemma", form, pos="v")] == verbs
