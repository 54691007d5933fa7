import random

import pytest

from lexmesh import Client, InputError
from lexmesh_core import limits
from lexmesh_core.contracts import CHECK
from lexmesh_protos.v1.check_pb2 import CheckRequest, Source, SourcedAnswer

FERRY = "# Ferry\n\nThe Nordvik ferry has 40 seats. It leaves at 7:30 every weekday and does not run on Sundays."
FARES = "A single ticket costs $12. Children under six travel free."
SOURCES = [{"id": "kb-1", "text": FERRY}, {"id": "Price list.pdf", "text": FARES}]


@pytest.fixture(scope="module")
def checker():
    with Client(model="xsmall") as client:
        yield client


def statuses(result):
    return [claim.status for claim in result.claims]


def judged(result):
    return [claim for claim in result.claims if claim.status != "NOT_A_CLAIM"]


def filler(seed, characters):
    choose = random.Random(seed).choice
    who, what = ["council", "baker", "choir", "vet", "school"], ["drains", "orchard", "budget", "chapel", "market"]
    return " ".join(f"The {choose(who)} discussed the {choose(what)} again." for _ in range(characters // 40))


@pytest.mark.parametrize("judge", ["hybrid", "rules", "neural"])
def test_each_claim_has_its_place_its_status_and_its_evidence_in_its_own_source(judge):
    answer = "Great question!\n\n- The ferry has **40 seats**.\n- A single ticket costs $15.\n\nHope that helps!"
    with Client(judge=judge, model="xsmall") as client:
        result = client.check(answer, SOURCES)
    wrong = "UNSUPPORTED" if judge == "rules" else "CONTRADICTED"  # The rules see another number nearby.
    assert statuses(result) == ["NOT_A_CLAIM", "SUPPORTED", wrong, "NOT_A_CLAIM"]
    assert result.supported_share == 0.5
    assert all(answer[claim.start : claim.end] == claim.text for claim in result.claims)
    assert result.claims[1].statement == "The ferry has 40 seats."
    assert [answer[span.start : span.end].lstrip("$") for span in result.claims[2].doubtful] == ["15"]
    texts = {source["id"]: source["text"] for source in SOURCES}
    evidence = [place for claim in result.claims for place in claim.evidence]
    assert {place.source for place in evidence} == set(texts)
    assert all(texts[place.source][place.start : place.end] == place.text for place in evidence)


@pytest.mark.parametrize(
    ("lang", "answer"),
    [
        ("en", "Hi there! I'm sorry, I don't know. Would you like to book? Let me know if you need anything else."),
        ("en", "The provided documents do not mention bicycles. Thanks for asking!"),
        ("en", "Unfortunately, I couldn't find any information about that."),
        ("ro", "Îmi pare rău, nu știu. Sper că te ajută!"),
        ("zh", "抱歉，我不知道。希望对你有帮助！"),
    ],
)
def test_an_answer_that_claims_nothing_has_no_share(client, lang, answer):
    source = {"en": FERRY, "ro": "Feribotul are 40 de locuri.", "zh": "渡轮有40个座位。"}[lang]
    result = client.check(answer, [source], lang=lang)
    assert (result.supported_share, set(statuses(result))) == (None, {"NOT_A_CLAIM"})


@pytest.mark.parametrize(
    "answer",
    [
        "Thanks for asking, the ferry has 90 seats!",
        "I couldn't find the fare, but the ferry has 90 seats.",
        "I hope this helps: the ferry has 90 seats.",
        "The ferry has 90 seats, shall I book one?",
        "There is no information desk on the ferry.",
        "```markdown\nThe ferry has 90 seats.\n```",
        "I'm happy to confirm that the ferry has 90 seats.",
        "Let me know if you want one of the ferry's 90 seats.",
    ],
)
def test_a_fact_in_a_pleasantry_is_still_a_claim(checker, answer):
    assert checker.check(answer, SOURCES).supported_share == 0


@pytest.mark.parametrize(
    ("question", "answer", "statement", "share"),
    [
        ("How many seats does the ferry have?", "40", "The ferry has 40 seats.", 1),
        ("How many seats does the ferry have?", "50. [1]", "The ferry has 50 seats.", 0),
        ("I travel with a choir. Does the ferry run on Sundays?", "**No.**", "The ferry does not run on Sundays.", 1),
        ("Does the ferry have 40 seats?", "Yes, it does.", "The ferry has 40 seats.", 1),
        ("Does the ferry have 40 seats?", "No, it doesn't.", "The ferry does not have 40 seats.", 0),
        ("How many seats does the ferry have?", "The answer is 12.", "The ferry has 12 seats.", 0),
        ("Does the ferry run on Sundays?", "Yes", "The ferry runs on Sundays.", 0),
    ],
)
def test_a_short_answer_is_judged_with_its_question(checker, question, answer, statement, share):
    result = checker.check(answer, SOURCES, question)
    assert ([claim.statement for claim in result.claims], result.supported_share) == ([statement], share)


@pytest.mark.parametrize(
    ("answer", "cited", "is_right"),
    [
        ("The ferry has 40 seats.", [], None),
        ("The ferry has 40 seats [kb-1].", ["kb-1"], True),
        ("The ferry has 40 seats.[^1]\n\n[^1]: Timetable, page 3", ["kb-1"], True),
        ("The ferry has 40 seats [[1]](https://example.org/ferry).", ["kb-1"], True),
        ("The ferry has 40 seats<sup>1</sup>.", ["kb-1"], True),
        ("The ferry has 40 seats (Source 1).", ["kb-1"], True),
        ("The ferry has 40 seats [1, p. 14].", ["kb-1"], True),
        ("According to [kb-1], the ferry has 40 seats.", ["kb-1"], True),
        ("The ferry has 40 seats (source: kb-1).", ["kb-1"], True),
        ("The ferry has 40 seats [Price list.pdf].", ["Price list.pdf"], False),
        ("The ferry has 40 seats [1][7].", ["kb-1", "7"], False),
        ("The ferry has 40 seats and a ticket costs $12 [1, 2].", ["kb-1", "Price list.pdf"], True),
        ("The ferry has 40 seats and a ticket costs $12 [1].", ["kb-1"], False),
    ],
)
def test_a_citation_is_judged_apart_from_its_claim(checker, answer, cited, is_right):
    (claim,) = judged(checker.check(answer, SOURCES))
    assert (claim.status, claim.cited, claim.citation_supported) == ("SUPPORTED", cited, is_right)


@pytest.mark.parametrize("title", ["Nordvik Harbour Authority annual report and timetable", "word " * 59, "a_" * 149])
def test_a_link_with_a_long_title_is_read_as_text(client, title):
    result = client.check(f"The ferry has 40 seats. See the [{title}](https://example.org/r).", SOURCES)
    assert (result.claims[0].status, result.claims[-1].cited) == ("SUPPORTED", [])


def test_a_sentence_in_a_list_is_no_short_answer(client):
    answer = "- Children under six travel free.\n- A single ticket costs $12."
    result = client.check(answer, SOURCES, "What should I know about the ferry?")
    assert [claim.statement for claim in result.claims] == [claim.text for claim in result.claims]


def test_the_items_of_a_list_share_the_citation_of_their_lead_in(client):
    result = client.check("The fares are [2]:\n- $12 for a single ticket\n- Free for children under six", SOURCES)
    assert [claim.cited for claim in judged(result)] == [["Price list.pdf"]] * 2


def test_a_heading_or_the_question_says_which_model_a_claim_is_about(client):
    sources = ["The X200 is covered for one year."]
    under_a_heading = client.check("## X200\n\nThe warranty lasts three years.", sources)
    as_a_reply = client.check("It is covered for three years.", sources, "How long is the X200 covered?")
    assert [judged(result)[0].statement[:5] for result in (under_a_heading, as_a_reply)] == ["X200:"] * 2


def test_a_heading_that_the_sources_name_is_read_with_the_claims_of_its_section(client):
    answer = "## Key Features\n\n- The rooms are quiet.\n\n## Hotel Alba\n\n### Food\n\nBreakfast is included. "
    result = client.check(answer + "Alba has a pool.\n\nThank you for asking!", ["Hotel Alba has quiet rooms."])
    statements = [claim.statement for claim in judged(result)]
    assert statements == ["The rooms are quiet.", "Hotel Alba: Breakfast is included.", "Alba has a pool."]


def test_a_whole_sentence_before_a_list_is_judged_and_a_labelled_item_stands_without_it(client):
    result = client.check("The ferry has 90 seats.\n\n- Fare: $12", SOURCES)
    assert [claim.statement for claim in judged(result)] == ["The ferry has 90 seats.", "Fare: $12"]


def test_a_heading_says_what_a_sentence_with_no_subject_is_about(client):
    (claim,) = judged(client.check("## Basic plan\n\nOffers phone support.", ["The Pro plan offers phone support."]))
    assert (claim.statement, claim.status) == ("Basic plan: Offers phone support.", "UNSUPPORTED")


def test_a_false_claim_does_not_spoil_the_next_one_that_leans_on_it(checker):
    result = checker.check("The Nordvik ferry has 90 seats. It does not run on Sundays [1].", SOURCES)
    assert statuses(result) == ["CONTRADICTED", "SUPPORTED"]
    assert result.claims[1].citation_supported


def test_an_open_code_fence_in_one_source_does_not_reach_the_next(client):
    assert client.check("Children under six travel free.", ["```\nmake all", FARES]).supported_share == 1


def test_a_claim_is_found_among_many_long_sources(checker):
    sources = [filler(seed, 3_000) for seed in range(100)]
    sources[61] += f"\n\n{FARES}"
    supported, unsupported = checker.check("A ticket costs $12. Penguins nest on the pier.", sources).claims
    assert (supported.status, unsupported.status) == ("SUPPORTED", "UNSUPPORTED")
    assert [(place.source, place.start) for place in supported.evidence] == [(62, sources[61].index(FARES))]


def test_an_answer_longer_than_a_hypothesis_keeps_its_offsets(client):
    answer = f"A single ticket costs $12.{' ' * 6_000}\n\n" * 2 + "Children under six travel free."
    result = client.check(answer, [FARES])
    assert statuses(result) == ["SUPPORTED"] * 3
    assert all(answer[claim.start : claim.end] == claim.text for claim in result.claims)


@pytest.mark.parametrize(
    ("answer", "sources", "cause"),
    [
        (" ", [FARES], "answer is blank"),
        ("It is free.", [], "no source"),
        ("It is free.", ["", " "], "no source"),
        ("It is free.", [SOURCES[0], SOURCES[0]], "2 sources have the id 'kb-1'"),
        ("It is free.", ["x" * limits.SOURCES_CHARACTERS, "y"], "the limits are"),
        ("Feribotul pleacă în fiecare dimineață.", ["Feribotul pleacă în fiecare dimineață din port."], "--lang ro"),
    ],
)
def test_what_cannot_be_checked_says_why(client, answer, sources, cause):
    with pytest.raises(InputError, match=cause):
        client.check(answer, sources, lang="en")


def test_in_a_call_a_bad_answer_fails_alone(node):
    answers = [SourcedAnswer(answer="It is free."), SourcedAnswer(answer=FARES, sources=[Source(text=FARES)])]
    bad, good = node.call(CHECK, CheckRequest(answers=answers)).results
    assert ("no source" in bad.error, good.supported_share, good.claims[0].evidence[0].source) == (True, 1, "1")


@pytest.mark.parametrize(
    "answer",
    ["Did you know that the ferry has 90 seats?", "## The Nordvik ferry has 90 seats", "The ferry has 90 seats.</s>"],
)
def test_a_claim_is_checked_as_a_heading_in_a_rhetorical_question_and_before_an_end_mark(checker, answer):
    assert statuses(checker.check(answer, SOURCES)) == ["CONTRADICTED"]
    assert statuses(checker.check(answer.replace("90", "40"), SOURCES)) == ["SUPPORTED"]


def test_a_heading_is_a_claim_only_if_it_is_a_whole_sentence(checker):
    answer = "## What the ferry offers\n\n## Ticket Prices Explained\n\n## The ferry has a cinema"
    assert [claim.statement for claim in judged(checker.check(answer, SOURCES))] == ["The ferry has a cinema"]


def test_a_raised_digit_cites_a_source_unless_it_is_an_exponent(checker):
    result = checker.check("The ferry has 40 seats.¹ A single ticket costs $12². The deck has 90 m².", SOURCES)
    assert statuses(result)[:2] == ["SUPPORTED", "SUPPORTED"]
    assert [claim.cited for claim in result.claims] == [["kb-1"], ["Price list.pdf"], []]
