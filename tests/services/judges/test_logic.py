"""Natural logic, by the rules judge and by the default one. The pairs are model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmesh import Client
from lexmesh.io.datasets import read_whole
from support import DATA

# Each text entails its hypothesis, and the hypothesis does not entail the text.
ONE_WAY = [
    ("The clinic treats no dogs.", "The clinic treats no beagles."),
    ("The shop does not sell knives.", "The shop does not sell sharp knives."),
    ("Every guest got a map.", "Every foreign guest got a map."),
    ("Few tenants own a vehicle.", "Few tenants own a bicycle."),
    ("At most ten members keep dogs.", "At most ten female members keep dogs."),
    ("She finished the race without water.", "She finished the race without cold water."),
    ("If you see a bird, ring the warden.", "If you see an owl, ring the warden."),
    ("The minister refused to answer questions.", "The minister refused to answer personal questions."),
    ("Children under 10 are admitted free.", "Children under 5 are admitted free."),
    ("Tickets are free for children under 10.", "Tickets are free for children under 5."),
    ("If Ann scores more than 50 points, she passes.", "If Ann scores 90 points, she passes."),
    ("Orders over $50 are shipped for free.", "Orders over $100 are shipped for free."),
    ("Neither judge spends time at home.", "Neither judge spends a lot of time at home."),
    ("Nobody ordered tea or coffee.", "Nobody ordered coffee."),
    ("Rex runs faster than any dog.", "Rex runs faster than any beagle."),
    # Two reversals cancel, and a third brings the first back.
    ("No guest left without eating an apple.", "No guest left without eating a fruit."),
    ("We paid every farmer who kept no pigs.", "We paid every farmer who kept no pigs and owned a tractor."),
    ("Every farmer who owns no horses was paid.", "Every farmer who owns no animals was paid."),
    ("Nobody who came without a red ticket got a seat.", "Nobody who came without a ticket got a seat."),
]
NEITHER_WAY = [
    ("Exactly twelve guests ate an apple.", "Exactly twelve guests ate a fruit."),
    ("Most dogs like water.", "Most beagles like water."),
]
# What the logic of the words alone would allow, and people would not.
NO_PROOF = [
    ("The drug caused no deaths.", "The drug caused no deaths in the 2019 Harvard trial."),
    ("Tom did not sign the contract.", "Tom did not sign the fraudulent contract."),
    ("The plan includes no backups.", "The plan includes no backups because the law forbids them."),
    ("The police found no weapons at the scene.", "The police found no weapons."),
    ("We accept cash or cards.", "We accept cards."),
    ("He has no beagle. In fact he has no dog at all.", "He has no dog."),
    ("If no dog barks, we leave.", "No beagle barks."),
    ("She hopes that no dog barks.", "No beagle barks."),
    ("Does the clinic treat no dogs?", "The clinic treats no beagles."),
    ("The clinic treats no dogs except guide dogs.", "The clinic treats no small dogs."),
    ("No trains are running.", "No trains are running due to a strike."),
    ("The app does not store passwords for security reasons.", "The app does not store passwords."),
    ("We do not sell your data under any circumstances.", "We do not sell your data."),
    ("He did not answer letters.", "He did not answer letters about his criminal record."),
    ("The bank has not repaid a loan.", "The bank has not repaid a loan again."),
    ("Every seat costs $20. Premium seats cost $50.", "Every premium seat costs $20."),
    ("All staff get a pension, with the exception of temporary staff.", "All temporary staff get a pension."),
    ("All orders are shipped within two days.", "All cancelled orders are shipped within two days."),
    ("Few Americans own a second home.", "Few rich Americans own a second home."),
    ("The drug rarely causes bleeding.", "The drug rarely causes bleeding in haemophiliacs."),
    ("Do not take more than 8 tablets.", "Do not take more than 8 tablets in a year."),
    ("Without insurance, you will pay the full cost.", "Without dental insurance, you will pay the full cost."),
    ("She was fired because she did not attend classes.", "She was fired because she did not attend yoga classes."),
    ("If you pay the invoice, you get a discount.", "If you pay the invoice late, you get a discount."),
    ("Check that:\n1. No cables are damaged.\n2. The lid is closed.", "No power cables are damaged."),
    ("Myth: no snakes are dangerous.", "No small snakes are dangerous."),
    ("On Sundays, no trains run.", "No fast trains run."),
]
OPENINGS = [
    "",
    "Although the weather had been dreadful throughout the autumn, ",
    "After the orchestra had tuned its violins and the curtain had risen, ",
    "Snow covered the distant hills; ",
]
ENDINGS = [".", ", and the orchestra later tuned its violins.", ", although the harvest had been poor."]
SENTENCES = ["Bread was baked at dawn.", "A comet was visible.", "Tulips bloomed early.", "Waves battered the pier."]
COMMON_FIRST_WORDS = (
    "The A An It He She We They There Each Every All No Nobody Neither Few At If Children Orders Tickets"
)
PROBES = [
    pair
    for pair in read_whole(DATA / "probes-en.jsonl") + read_whole(DATA / "inferences-en.jsonl")
    if pair.text.endswith(".")
]


@pytest.fixture(scope="module")
def hybrid():
    with Client(model="xsmall") as client:
        yield client


def decisive(verdict):
    return next(finding for finding in verdict.rules if finding.decisive)


def framed(text, opening, ending):
    is_lowered = opening and text.split()[0] in COMMON_FIRST_WORDS.split()
    return opening + (text[0].lower() if is_lowered else text[0]) + text[1:-1] + ending


@pytest.mark.parametrize(("text", "hypothesis"), ONE_WAY)
def test_an_edit_follows_in_the_direction_of_its_context_only(client, hybrid, text, hypothesis):
    for judge in (client, hybrid):
        assert judge.entail(text, hypothesis).label == "ENTAILMENT"
        assert judge.entail(hypothesis, text).label != "ENTAILMENT"


@pytest.mark.parametrize(("text", "hypothesis"), ONE_WAY)
def test_the_same_holds_inside_a_long_sentence_and_a_long_text(client, text, hypothesis):
    def long(sentence):
        return " ".join([*SENTENCES * 10, framed(sentence, OPENINGS[1], ENDINGS[1]), *SENTENCES * 10])

    assert client.entail(long(text), hypothesis).label == "ENTAILMENT"
    assert client.entail(long(hypothesis), text).label != "ENTAILMENT"


@pytest.mark.parametrize(("text", "hypothesis"), NEITHER_WAY)
def test_an_exact_number_or_a_share_allows_no_edit(client, hybrid, text, hypothesis):
    for judge in (client, hybrid):
        assert "ENTAILMENT" not in (judge.entail(text, hypothesis).label, judge.entail(hypothesis, text).label)


@pytest.mark.parametrize(("text", "hypothesis"), NO_PROOF)
def test_the_prover_stays_out_where_people_read_more_than_the_words(client, hybrid, text, hypothesis):
    for judge in (client, hybrid):
        assert decisive(judge.entail(text, hypothesis)).rule != "natural-logic"


def test_negative_words_that_only_agree_are_one_negation(client):
    wide, narrow = "Banca nu percepe niciun comision.", "Banca nu percepe niciun comision lunar."
    assert client.entail(wide, narrow, lang="ro").label == "ENTAILMENT"
    assert client.entail(narrow, wide, lang="ro").label == "UNKNOWN"


def test_a_proof_is_given_step_by_step(client):
    verdict = client.entail("It rained, and the clinic treated no dogs.", "The clinic treated no old beagles.")
    assert decisive(verdict).reason == (
        "The text says “the clinic treated no dogs”. “beagles” is narrower than “dogs”, which is safe under “no”. "
        "Adding “old” narrows “beagles”, which is safe under “no”. So the claim follows."
    )


def test_a_failed_proof_names_the_step_that_fails(client):
    verdict = client.entail("The drug doesn't cause serious harm.", "The drug doesn't cause harm.")
    assert "Leaving out “serious” widens “harm”, but under “not” only narrowing is safe." in decisive(verdict).reason


@settings(max_examples=400)
@given(
    st.sampled_from(PROBES),
    st.sampled_from(OPENINGS),
    st.sampled_from(ENDINGS),
    *[st.lists(st.sampled_from(SENTENCES), max_size=6)] * 2,
)
def test_unrelated_clauses_and_sentences_change_no_verdict_of_the_rules(client, pair, opening, ending, before, after):
    text = " ".join([*before, framed(pair.text, opening, ending), *after])
    assert client.entail(text, pair.hypothesis).label == client.entail(pair.text, pair.hypothesis).label
