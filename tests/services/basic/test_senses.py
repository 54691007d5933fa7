"""Looking words up as in a dictionary."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmesh import Client, InputError
from lexmesh_dbs.builders.wordnet.senses import open_wordnet
from lexmesh_dbs.downloads.nltk_data import nltk_corpus


def values(client, kind, term, **options):
    return [fact.value for fact in client.lookup(kind, term, **options)]


@pytest.mark.parametrize(
    ("term", "synonym"),
    [("buy", "purchase"), ("bought", "purchase"), ("doctor", "physician"), ("cars", "automobile"),
     ("Children", "kid"), ("building", "edifice"), ("gave up", "forfeit"), ("ice creams", "icecream")],
)  # fmt: skip
def test_a_synonym_of_the_commonest_sense_comes_first_whatever_the_form(client, term, synonym):
    first = client.lookup("synonyms", term)[:3]
    assert ("synonym", synonym) in [(fact.relation, fact.value) for fact in first]


@pytest.mark.parametrize(
    ("term", "lemmas"),
    [("bed", ["bed"]), ("seed", ["seed"]), ("his", ["his"]), ("us", ["us"]), ("MP", ["MP"]), ("NGOs", ["NGO"]),
     ("ran out of", ["run out of"]), ("freed", ["free"]), ("beds", ["bed"])],
)  # fmt: skip
def test_a_word_that_only_looks_inflected_is_its_own_lemma(client, term, lemmas):
    assert values(client, "lemma", term) == lemmas


@pytest.mark.parametrize(
    ("term", "lemma", "sense"),
    [("colour", "colour", "color.n.01"), ("glasses", "glasses", "spectacles.n.01"), ("bed", "bed", "bed.n.01"),
     ("ran out of", "run out", "run_out.v.01"), ("MPs", "MP", "military_police.n.01"), ("acids", "acid", "acid.n.01")],
)  # fmt: skip
def test_the_first_sense_is_that_of_the_term_as_it_is_written(client, term, lemma, sense):
    first = client.lookup("synonyms", term, senses=True)[0]
    assert (first.term, first.id) == (lemma, sense)


def test_the_plural_of_an_acronym_has_its_capitals(client):
    assert values(client, "acronyms", "NGOs") == ["nongovernmental organization"]
    assert not values(client, "background", "NGOs")
    assert not values(client, "synonyms", "its")
    assert not values(client, "synonyms", "his")


def test_a_tagged_list_may_have_the_penn_treebanks_tags(client, tmp_path):
    (tmp_path / "words.csv").write_text("word,pos\nsaw,VBD\nsaw,NN\nthe,DT\n")
    client.lookup_file("lemma", tmp_path / "words.csv", tmp_path / "out.jsonl")
    verb, noun, _ = (tmp_path / "out.jsonl").read_text().splitlines()
    assert ('"see"' in verb, '"see"' in noun) == (True, False)


def test_senses_are_in_order_of_use_across_parts_of_speech(client):
    first, *rest = client.lookup("synonyms", "bought", senses=True)
    assert (first.term, first.pos, first.id) == ("buy", "VERB", "buy.v.01")
    assert first.gloss.startswith("obtain by purchase")
    assert "buy" in first.example
    assert {sense.pos for sense in rest} == {"VERB"}
    assert [sense.pos for sense in client.lookup("synonyms", "buy", senses=True)].index("NOUN") > 0
    assert [link.relation for link in first.links][:3] == ["synonym", "hypernym", "derivation"]
    assert values(client, "synonyms", "buy", sense="buy.v.01", relation="derivation") == ["buy", "buyer", "buying"]


def test_a_relation_a_sense_and_a_tag_each_keep_only_their_part(client):
    assert {fact.relation for fact in client.lookup("synonyms", "car", relation="Hypernyms")} == {"hypernym"}
    assert "railcar" in values(client, "synonyms", "car", sense="car.n.02")
    assert "automobile" not in values(client, "synonyms", "car", sense="car.n.02")
    assert "bumper" in values(client, "synonyms", "car", relation="meronym")
    for tags in (("n", "NOUN"), ("v", "verb"), ("a", "ADJ"), ("r", "Adv")):
        first, second = (client.lookup("synonyms", "well", pos=tag) for tag in tags)
        assert first == second
        assert {fact.pos for fact in first} == {tags[1].upper()}


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("synonyms", {"pos": "x1"}, "no part of speech"),
        ("synonyms", {"pos": "x"}, "no part of speech"),
        ("antonyms", {"relation": "hypernym"}, "It has: antonym"),
        ("translations", {}, "--to ro"),
        ("synonyms", {"to": "ro"}, "Only translations"),
        ("translations", {"to": "xx"}, "no language pack for 'xx'"),
        ("translations", {"to": "romanian"}, "such as en to --to"),
    ],
)
def test_a_wrong_option_is_an_error_and_not_an_empty_answer(client, kind, options, message):
    with pytest.raises(InputError, match=message):
        client.lookup(kind, "dog", **options)


def test_all_the_synonyms_that_nltk_gives_can_be_had(client):
    wordnet = open_wordnet(nltk_corpus("wordnet"))
    words = ["much", "courts", "students", "different", "hit", "went", "being", "humans", "meeting"]
    for word, senses in zip(words, client.lookup_batch("synonyms", words), strict=True):
        ours = {fact.value for sense in senses for fact in sense.facts} | {sense.term for sense in senses}
        theirs = {name.replace("_", " ") for synset in wordnet.synsets(word) for name in synset.lemma_names()}
        assert theirs <= ours


def test_the_newer_wordnet_has_newer_words(client):
    assert "disease" in values(client, "synonyms", "COVID-19", relation="hypernym")


def test_translations_follow_each_sense(client):
    senses = client.lookup("translations", "dogs", to="ro", senses=True)
    assert (senses[0].id, "câine" in senses[0].links[0].values) == ("dog.n.01", True)
    assert values(client, "translations", "câinii", lang="ro", to="en")[0] == "dog"
    assert "girl" in values(client, "translations", "fată", lang="ro", to="en")
    assert "girl" not in values(client, "translations", "față", lang="ro", to="en")


def test_a_verb_has_its_synonyms_and_the_rules_on_either_side_of_it(client):
    assert "wed" in values(client, "paraphrases", "married")[:3]
    rules = {(fact.relation, fact.pattern, fact.rewrite) for fact in client.lookup("paraphrases", "owned")}
    assert ("entails", "subj:X own obj:Y", "subj:Y belong to:X") in rules
    assert ("entailed_by", "is:X owner of:Y", "subj:X own obj:Y") in rules


def test_acronyms_are_ranked_by_use_and_names_have_background(client):
    assert values(client, "acronyms", "AI")[0] == "artificial intelligence"
    assert values(client, "acronym", "CD")[0].startswith("compact")
    assert {"Albert Einstein", "physicist"} <= set(values(client, "background", "Einstein"))
    assert not values(client, "background", "table")


def test_a_labs_own_terms_come_first_under_any_of_their_forms(home, tmp_path):
    (tmp_path / "ours.csv").write_text("car,zorbmobile\ncar,automobile,0\n")
    with Client() as client:
        client.import_resource("synonyms", tmp_path / "ours.csv", name="fleet")
        first, *rest = client.lookup("synonyms", "cars")
        assert values(client, "synonyms", "zorbmobiles", relation="synonym")[0] == "car"
    assert (first.term, first.value, first.source, first.imports) == ("car", "zorbmobile", "ours.csv", ["fleet"])
    assert {"auto", "automobile"} & {fact.value for fact in rest} == {"auto"}


@given(terms=st.lists(st.sampled_from(["saw", "Saw", "better", "U.S.", "zzyzx", "-", "look up", "…"]), max_size=6))
def test_a_batch_gives_each_term_what_it_gets_alone(client, terms):
    assert client.lookup_batch("synonyms", terms) == [client.lookup("synonyms", term, senses=True) for term in terms]
