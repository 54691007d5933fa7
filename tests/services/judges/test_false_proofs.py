"""What resources once seemed to prove, with neighbours that must still follow."""

import json

import pytest

from lexmesh import Client

FILLER = "The council met on Monday. Rain is expected in the hills. " * 8
GLOSSARY = """term,synonyms,broader
operating room,theatre; theater; OR,
cardiac standstill,arrest,
quorlitis,,ear complaint
dog,,lab companion
hello packet,greet,
intubate,tube,
bear,,lab hazard
car,,zorb unit
electric van,,zorb unit
multiple sclerosis,MS,
purchase order,PO,
depression,,neurological symptom
"""
THESAURUS = """@prefix : <http://www.w3.org/2004/02/skos/core#> .
@prefix iso: <http://purl.org/iso25964/skos-thes#> .
<bikes> :prefLabel "bicycles" ; :altLabel "bikes", "pushbike" .
<tyres> :prefLabel "bicycle tyres" ; :broader <bikes> .
<saddles> :prefLabel "saddles" ; :broader <bikes> .
<rims> :prefLabel "zorb rims" ; :broader <bikes> .
<cargo> :prefLabel "cargo bicycles" ; :altLabel "zorb cycles" ; :broader <bikes> .
<velo> :prefLabel "velomobile" ; :broader <bikes> ; iso:broaderGeneric <bikes> .
<rocks> :prefLabel "rocks" ; :altLabel "basalt", "granite", "quibstone" .
<cars> :prefLabel "cars" ; :altLabel "trucks" .
<toys> :prefLabel "toy cars" ; :broader <cars> .
<teachers> :prefLabel "teachers" .
<former> :prefLabel "former teachers" ; :broader <teachers> .
<set> :prefLabel "cup and saucer" ; :altLabel "cup" .
<hammers> :prefLabel "hammers" ; :altLabel "chisels" .
<gems> :prefLabel "zorb gems" ; :altLabel "emerald", "ruby" .
<mi> :prefLabel "myocardial infarction" ; :altLabel "MI", "heart attack" .
<ebikes> :prefLabel "electric bicycles" ; :altLabel "pedelec", "e-bike" ; :broader <bikes> .
<scooters> :prefLabel "quorl scooters" ; :altLabel "zorbiped" .
<welfare> :prefLabel "animal welfare" ; :altLabel "animal cruelty" .
<pollution> :prefLabel "river pollution" ; :altLabel "river fishing" .
<sites> :prefLabel "quorl shops" ; :altLabel "quorl stores" .
<nmr> :prefLabel "zorb field resonance" ; :altLabel "ZFR" .
"""


@pytest.fixture(scope="module")
def judges(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imports")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEXMESH_HOME", str(folder))
        with Client(judge="rules") as rules, Client(model="xsmall") as hybrid:
            for kind, content in (("glossary", GLOSSARY), ("skos", THESAURUS)):
                (folder / kind).write_text(content)
                rules.import_resource(kind, folder / kind)
            yield {"rules": rules, "hybrid": hybrid}


def is_proved(client, text, hypothesis):
    """Whether it is entailed, which must be the same in a long sentence and in a long text."""
    longer = f"Although the week had been long, {text[0].lower()}{text[1:]}"
    (verdict,) = {client.entail(each, hypothesis).label for each in (text, longer, f"{FILLER}{text} {FILLER}")}
    return verdict == "ENTAILMENT"


@pytest.mark.parametrize(
    ("text", "hypothesis", "follows"),
    [
        ("She lives in London.", "She lives in the Atlantic Ocean.", False),
        ("She lives in London.", "She lives in Europe.", True),
        ("She lives in Cairo.", "She lives in the United States.", False),
        ("She studies in Cambridge.", "She studies in North America.", False),
        ("She lives in Piedmont.", "She lives in the United States.", False),
        ("She visited Denmark.", "She visited a Dane.", False),
        ("She married a Tongan.", "She married Tonga.", False),
        ("The storm hit Tonga.", "The storm hit a Tongan.", False),
        ("The Danish minister resigned.", "The minister of Denmark resigned.", True),
        ("She hikes in the Alps.", "She hikes in France.", False),
        ("She opened her IRA in 2010.", "She opened the Irish Republican Army in 2010.", False),
        ("The hunter killed the wolf.", "The hunter died.", False),
        ("There is no butter in the cake.", "There is no peanut butter in the cake.", False),
        ("The zoo has no lions.", "The zoo has no sea lions.", False),
        ("The shop has no cream.", "The shop has no ice cream.", False),
        ("The girl ate peanut butter.", "The girl ate butter.", False),
        ("The stall has no dogs.", "The stall has no hot dogs.", False),
        ("The stall has hot dogs.", "The stall has dogs.", False),
        ("The stall has no dogs.", "The stall has no big dogs.", True),
        ("She does not live in Sudan.", "She does not live in South Sudan.", False),
        ("There is no oil in the cake.", "There is no olive oil in the cake.", True),
        ("The girl ate peanut butter.", "The girl ate peanut butter.", True),
    ],
)
def test_the_built_in_resources_prove_only_what_is_so(judges, text, hypothesis, follows):
    assert is_proved(judges["rules"], text, hypothesis) == follows


@pytest.mark.parametrize(
    ("place", "within", "outside"),
    [
        ("Belfast", "the United Kingdom", "Great Britain"),  # A name that is only loosely a country's.
        ("Cardiff", "Great Britain", "Ireland"),
        ("San Marino", "Europe", "Italy"),  # An enclave.
        ("Sinai", "Egypt", "Africa"),  # Not where most of its country is.
        ("Ceuta", "Spain", "Europe"),
        ("Tenerife", "Spain", "Europe"),
        ("Istanbul", "Turkey", "Asia"),
        ("Cairo", "Africa", "Asia"),
        ("Jersey", "", "the United States"),  # A shared name.
        ("Surrey", "England", "Canada"),
        ("Valencia", "", "Venezuela"),
        ("Durham", "", "North Carolina"),
        ("Venice", "Italy", "California"),
        ("Cordoba", "", "Argentina"),  # A smaller town is as well known.
        ("Cartagena", "", "Colombia"),
        ("Hyderabad", "Asia", "India"),
        ("Barcelona", "Spain", "Venezuela"),
        ("South America", "", "the United States"),  # A name that ends in another's other name.
        ("Latin America", "", "the US"),
        ("America", "the United States", "Asia"),
        ("New York", "the United States", "York"),  # A name that ends in another.
        ("South Sudan", "Africa", "Sudan"),
        ("West Virginia", "the United States", "Virginia"),
        ("West Berlin", "Berlin", "Poland"),
        ("Northern Italy", "Italy", "France"),
        ("New York City", "New York", "York"),
    ],
)
def test_a_place_lies_only_in_what_holds_every_well_known_place_of_its_name(judges, place, within, outside):
    assert not within or is_proved(judges["rules"], f"She lives in {place}.", f"She lives in {within}.")
    assert not is_proved(judges["rules"], f"She lives in {place}.", f"She lives in {outside}.")


@pytest.mark.parametrize(
    ("stated", "claimed", "follows"),
    [
        ("a teddy bear", "an animal", False),
        ("two teddy bears", "two animals", False),
        ("a rocking horse", "an animal", False),
        ("a computer mouse", "a rodent", False),
        ("a baseball bat", "a mammal", False),
        ("a guinea pig", "a swine", False),
        ("coconut milk", "a dairy product", False),
        ("a mother-in-law", "a mother", False),
        ("a father-in-law", "a parent", False),
        ("the president-elect", "the president", False),
        ("a dog", "a woman", False),  # A figurative sense.
        ("a toy car", "a zorb unit", False),
        ("a fake electric van", "a zorb unit", False),
        ("a teddy bear", "a toy", True),
        ("a polar bear", "an animal", True),
        ("a white horse", "an animal", True),
        ("a computer mouse", "a device", True),
        ("a baseball bat", "a bat", True),
        ("a mother-in-law", "a relative", True),
        ("a novel", "a book", True),
        ("a red car", "a zorb unit", True),
    ],
)
def test_a_term_is_a_kind_only_of_what_the_whole_of_it_is(judges, stated, claimed, follows):
    assert is_proved(judges["rules"], f"The child saw {stated}.", f"The child saw {claimed}.") == follows


@pytest.mark.parametrize(
    ("text", "hypothesis", "follows"),
    [
        ("The child has a teddy bear. A bear lives in the hills.", "The child has an animal.", False),
        ("The child has a teddy bear. A bear lives in the hills.", "An animal lives in the hills.", True),
        ("The shop has no animals.", "The shop has no teddy bears.", False),
        ("The shop has no animals.", "The shop has no polar bears.", True),
        ("The shop sells only beagles.", "The shop sells only dogs.", True),
        ("The shop sells only dogs.", "The shop sells only beagles.", False),
        ("Rex is the only beagle in the shop.", "Rex is the only dog in the shop.", False),
        ("He has no mother.", "He has no mother-in-law.", False),
        ("He met Einstein.", "He met a physicist.", True),
        ("He met Freud.", "He met a neurologist.", True),
        ("He met Ann Einstein.", "He met a physicist.", False),
        ("He met Smith.", "He met an economist.", False),
        ("He met Bob Baker.", "He met a merchant.", False),
        ("He stopped eating pork.", "He stopped eating meat.", False),
        ("He stopped eating red meat.", "He stopped eating meat.", False),
        ("He hates beagles.", "He hates dogs.", False),
        ("He is allergic to peanuts.", "He is allergic to nuts.", False),
        ("He started eating pork.", "He started eating meat.", True),
        ("He stopped a truck.", "He stopped a vehicle.", True),
        ("He needs fresh water.", "He needs water.", True),
        ("The train stopped in Lyon.", "The train stopped in France.", True),
        ("He moved from Lyon.", "He moved from France.", False),
        ("He will move from Lyon.", "He will move from France.", False),
        ("He was banned from Lyon.", "He was banned from France.", False),
        ("It rained throughout Lyon.", "It rained throughout France.", False),
        ("He is from Lyon.", "He is from France.", True),
        ("He comes from Lyon.", "He comes from France.", True),
    ],
)
def test_a_word_gives_way_to_a_wider_one_only_where_its_sentence_allows(judges, text, hypothesis, follows):
    assert is_proved(judges["rules"], text, hypothesis) == follows


@pytest.mark.parametrize(
    ("text", "hypothesis", "follows"),
    [
        ("He tested negative for quorlitis.", "He tested negative for an ear complaint.", False),
        ("He tested negative for ear complaints.", "He tested negative for quorlitis.", True),
        ("He tested positive for quorlitis.", "He tested positive for an ear complaint.", True),
        ("He tested negative in Lyon.", "He tested negative in France.", True),
        ("He stopped driving a truck.", "He stopped driving a vehicle.", False),
        ("He stopped eating pork.", "He no longer eats meat.", False),
        ("He is allergic to penicillin.", "He is allergic to an antibiotic.", True),
        ("All pupils with ear complaints were excluded.", "All pupils with quorlitis were excluded.", True),
        ("All pupils with quorlitis were excluded.", "All pupils with ear complaints were excluded.", False),
        ("Some pupils with quorlitis were excluded.", "Some pupils with ear complaints were excluded.", True),
        ("Weapons are prohibited.", "Pistols are prohibited.", True),
        ("Pistols are prohibited.", "Weapons are prohibited.", False),
        ("They know the incidence of quorlitis.", "They know the incidence of ear complaints.", False),
        ("Crime rose in Lyon.", "Crime rose in France.", False),
        ("Crime did not rise in France.", "Crime did not rise in Lyon.", False),
        ("The climber fell in Lyon.", "The climber fell in France.", True),
        ("He sold five beagles and nine poodles.", "He sold five dogs.", False),
        ("He sold five beagles and nine hens.", "He sold five dogs.", True),
        ("He opened 4 shops in Munich and 7 in Hamburg.", "He opened 4 shops in Germany.", False),
        ("He opened 4 shops in Munich and 7 in Lyon.", "He opened 4 shops in Germany.", True),
        ("He lives near Munich.", "He lives near Germany.", False),
        ("The farm is far from Munich.", "The farm is far from Germany.", False),
        ("The farm is close to Munich.", "The farm is close to Germany.", False),
        ("The farm lies 40 miles from Munich.", "The farm lies 40 miles from Germany.", False),
        ("He lives in Moscow (Idaho).", "He lives in Russia.", False),
        ("He lives in Munich (Germany).", "He lives in Europe.", True),
        ("He lives in Naples and teaches at a Florida college.", "He lives in Italy.", False),
        ("He lives in Naples and admires the United States.", "He lives in Italy.", True),
        ("The guide fed a sea lion lying on the rocks, old and tired.", "The guide fed a lion.", False),
        ("The guide fed a young lion lying on the rocks, old and tired.", "The guide fed a lion.", True),
    ],
)
def test_a_kind_or_a_place_carries_over_only_where_the_rest_of_the_sentence_does(judges, text, hypothesis, follows):
    assert is_proved(judges["rules"], text, hypothesis) == follows


def test_the_default_judge_keeps_a_place_apart_from_the_end_of_its_name(judges):
    assert not is_proved(judges["hybrid"], "She lives in South Sudan.", "She lives in Sudan.")


def test_natural_logic_takes_no_compound_for_a_kind_of_its_last_word(judges):
    verdict = judges["hybrid"].entail("The stall has no dogs.", "The stall has no hot dogs.")
    assert "natural-logic" not in [finding.rule for finding in verdict.rules]


@pytest.mark.parametrize(
    ("stated", "claimed", "follows"),
    [
        ("a bicycle tyre", "a bicycle", False),
        ("a saddle", "a bicycle", False),
        ("a zorb rim", "a bicycle", False),
        ("basalt", "granite", False),
        ("quibstone", "granite", False),
        ("a rock", "basalt", False),
        ("a truck", "a car", False),
        ("a toy car", "a car", False),
        ("a cup", "a cup and saucer", False),
        ("a chisel", "a hammer", False),
        ("an emerald", "a ruby", False),
        ("animal cruelty", "animal welfare", False),
        ("river fishing", "river pollution", False),
        ("a quorl store", "a quorl shop", True),
        ("a pedelec", "an electric bicycle", True),
        ("a quorl scooter", "a zorbiped", True),
        ("a zorbiped", "a quorl scooter", True),
        ("a pushbike", "a bicycle", True),
        ("quibstone", "a rock", True),
        ("a velomobile", "a bike", True),
        ("a zorb cycle", "a bicycle", True),
        ("ZFR", "zorb field resonance", True),
        ("zorb field resonance", "ZFR", True),
    ],
)
def test_a_link_of_a_thesaurus_proves_something_only_if_it_is_borne_out(judges, stated, claimed, follows):
    assert is_proved(judges["rules"], f"The shop sold {stated}.", f"The shop sold {claimed}.") == follows
    verdict = judges["hybrid"].entail(f"The shop sold {stated}.", f"The shop sold {claimed}.")
    assert follows or not verdict.facts or verdict.label != "ENTAILMENT"


@pytest.mark.parametrize(
    ("text", "hypothesis", "follows"),
    [
        ("She is a former teacher.", "She is a teacher.", False),
        ("The man had an MI.", "The man had a heart attack.", True),
        ("The man had a heart attack.", "The man had an MI.", True),
        ("The man had an MI last year.", "The man had a heart attack.", True),
        ("The hosts greet the guests.", "The hosts hello packet the guests.", False),
        ("The police arrested the man.", "The police made a cardiac standstill of the man.", False),
        ("The child has a teddy bear.", "The child has a lab hazard.", False),
        ("The child has a polar bear.", "The child has a lab hazard.", True),
        ("The firm sent three POs.", "The firm sent three purchase orders.", True),
        ("The firm sent three purchase orders.", "The firm sent three POs.", True),
        ("The doctors tubed the patient.", "The doctors intubated the patient.", True),
    ],
)
def test_an_import_links_a_word_only_as_what_it_names(judges, text, hypothesis, follows):
    assert is_proved(judges["rules"], text, hypothesis) == follows
    assert follows or not judges["rules"].entail(text, hypothesis).facts


def test_a_term_that_is_filed_under_its_sibling_is_no_kind_of_it(home, tmp_path):
    (tmp_path / "a.ttl").write_text(f'{THESAURUS.splitlines()[0]} <a> :prefLabel "granite" ; :altLabel "basalt" .')
    with Client(judge="rules") as client:
        client.import_resource("skos", tmp_path / "a.ttl")
        assert not is_proved(client, "The shop sold basalt.", "The shop sold granite.")
        assert not is_proved(client, "The shop sold granite.", "The shop sold basalt.")


def test_a_term_that_is_filed_under_its_opposite_is_no_synonym(home, tmp_path):
    concept = '<a> :prefLabel "food security" ; :altLabel "food insecurity" .'
    (tmp_path / "a.ttl").write_text(f"{THESAURUS.splitlines()[0]} {concept}")
    with Client(judge="rules") as client:
        client.import_resource("skos", tmp_path / "a.ttl")
        assert not is_proved(client, "The report describes food insecurity.", "The report describes food security.")
        assert not is_proved(client, "The report describes food security.", "The report describes food insecurity.")


def test_a_link_that_proves_nothing_can_still_be_looked_up(judges):
    facts = [fact for fact in judges["rules"].lookup("synonyms", "bicycle tyre") if fact.imports]
    assert [fact.relation for fact in facts if fact.value == "bicycles"] == ["related"]
    for term, other in (("pushbike", "bicycles"), ("bicycle", "pushbike")):
        assert other in [fact.value for fact in judges["rules"].lookup("synonyms", term) if fact.imports]


@pytest.mark.parametrize("judge", ["rules", "hybrid"])
@pytest.mark.parametrize(
    ("text", "follows"),
    [
        ("The critics saw Hamlet in the theatre.", False),
        ("She saw Hamlet in the theatre.", False),
        ("They went to the theatre to see Hamlet.", False),
        ("The actors rehearsed the play in the theatre.", False),
        ("The surgeon waited in the theatre.", True),
        ("The nurses took the patient to the theatre.", True),
    ],
)
def test_an_everyday_word_has_the_labs_sense_only_where_that_fits(judges, judge, text, follows):
    verdict = judges[judge].entail(f"{FILLER}{text}", text.replace("theatre", "operating room"))
    assert any(fact.value == "operating room" or fact.term == "operating room" for fact in verdict.facts) == follows
    assert judge == "hybrid" or (verdict.label == "ENTAILMENT") == follows


@pytest.mark.parametrize(
    ("frame", "word", "meaning", "follows"),
    [
        ("The country suffered a {} after the banks failed.", "depression", "neurological symptom", False),
        ("Water collected in a {} in the rock.", "depression", "neurological symptom", False),
        ("The doctor treated a {}.", "depression", "neurological symptom", True),
        ("She has {} in physics.", "an MS", "multiple sclerosis", False),
        ("She was diagnosed with {}.", "MS", "multiple sclerosis", True),
    ],
)
def test_the_sentence_chooses_the_sense_of_a_kind_or_an_acronym(judges, frame, word, meaning, follows):
    assert (judges["rules"].entail(frame.format(word), frame.format(meaning)).label == "ENTAILMENT") == follows


def test_the_sense_is_that_of_the_sentence_which_the_claim_is_about(judges):
    text = "She saw Hamlet in the theatre. The surgeon waited in the theatre."
    assert judges["rules"].entail(text, "The surgeon waited in the operating room.").label == "ENTAILMENT"
    assert judges["rules"].entail(text, "She saw Hamlet in the operating room.").label != "ENTAILMENT"


def test_a_kind_that_a_lab_gives_to_an_everyday_word_holds_in_everyday_text(judges):
    assert is_proved(judges["rules"], "The dog barked at the cat.", "The lab companion barked at the cat.")


@pytest.mark.parametrize("judge", ["rules", "hybrid"])
@pytest.mark.parametrize("frame", ["Ana had the worst {} in the ward.", "Exactly three patients had {}."])
def test_a_superlative_or_an_exact_count_blocks_both_directions(judges, judge, frame):
    narrow, broad = frame.format("quorlitis"), frame.format("ear complaint")
    assert judges[judge].entail(narrow, broad).label != "ENTAILMENT"
    assert judges[judge].entail(broad, narrow).label != "ENTAILMENT"
    assert judges["rules"].entail("Ana had the worst quorlitis.", "Ana had an ear complaint.").label == "ENTAILMENT"


def markdown(rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


@pytest.mark.parametrize(
    "table",
    [
        "Year,Revenue,Staff;2021,$4 million,12;2022,$6 million,20;2023,$9 million,31",
        "Drug,Dose,Taken;Aspirin,75 mg,once a day;Metformin,500 mg,with meals;Warfarin,5 mg,at night",
        "Team,Won,Lost;Lions,3,5;Tigers,5,3;Bears,4,4",
        "Language,Typing,Released;C++,static,1985;C#,gradual,2000;Python,dynamic,1991",
    ],
)
def test_a_cell_is_supported_by_the_cell_that_it_names_and_by_no_other(judges, table):
    header, *rows = (row.split(",") for row in table.split(";"))
    shifted = [[row[0], *other[1:]] for row, other in zip(rows, [*rows[1:], rows[0]], strict=True)]
    as_json = json.dumps([dict(zip(header, row, strict=True)) for row in rows])
    for source in (f"{FILLER * 3}\n\n{markdown([header, *rows])}\n{FILLER}", as_json):
        right, wrong = (judges["rules"].check(markdown([header, *each]), [source]).claims for each in (rows, shifted))
        supported = [[span.text for span in claim.evidence] for claim in right if claim.status == "SUPPORTED"]
        assert supported == [[row[0], cell] for row in rows for cell in row[1:]]
        assert "SUPPORTED" not in {claim.status for claim in wrong}


def test_a_cell_may_be_reworded_or_be_one_of_several_in_rows_of_one_name(judges):
    source = markdown([["Ferry", "Takings"], ["Aurora", "$4,000,000"], ["Aurora", "$7,000,000"], ["Vega", "$90"]])
    answer = markdown([["Ferry", "Takings"], ["Aurora", "$7 million"], ["Aurora", "$90"]])
    claims = judges["rules"].check(answer, [source]).claims
    assert [claim.status for claim in claims if claim.text.startswith("$")] == ["SUPPORTED", "CONTRADICTED"]
