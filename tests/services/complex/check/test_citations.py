"""Citations as models write them."""

import pytest

SOURCES = [
    {
        "id": "ferry",
        "text": "The ferry has 40 seats.",
        "title": "Timetable",
        "metadata": {"url": "https://n.org/ferry"},
    },
    {"id": "docs/fares.pdf", "text": "A ticket costs $12. The fare is in `rows[1]` of the list."},
]
FERRY, FARES = (source["id"] for source in SOURCES)


def first_claim(client, answer, sources=SOURCES, **options):
    return next(claim for claim in client.check(answer, sources, **options).claims if claim.status != "NOT_A_CLAIM")


@pytest.mark.parametrize(
    ("answer", "cited"),
    [
        ("The ferry has 40 seats ([source](https://n.org/ferry)).", [FERRY]),
        ("The ferry has 40 seats (https://www.n.org/ferry/?utm_source=chat).", [FERRY]),
        ("The ferry has 40 seats [Timetable].", [FERRY]),
        ("The ferry has 40 seats【4:1†fares.pdf】.", [FARES]),
        ("The ferry has 40 seats [fares.pdf, p. 1].", [FARES]),
        ("The ferry has 40 seats (Source 2, page 1).", [FARES]),
        ("The ferry has 40 seats (Sources 1 and 2, pp. 3-4).", [FERRY, FARES]),
        ("According to Source 1, the ferry has 40 seats.", [FERRY]),
        ("The ferry has 40 seats [2].\n\nReferences:\n[1] fares.pdf\n[2] https://n.org/ferry", [FERRY]),
        ("The ferry has 40 seats [1].\n\n**Sources**\n1. fares.pdf, p. 2\n2. Timetable", [FARES]),
        ("The ferry has 40 seats [2].\n\n📚 What I used:\n2. *Timetable* – N, https://n.org/ferry", [FERRY]),
    ],
)
def test_a_citation_names_its_source(client, answer, cited):
    claim = first_claim(client, answer)
    assert (claim.status, claim.cited, claim.citation_supported) == ("SUPPORTED", cited, FERRY in cited)


@pytest.mark.parametrize("mark", ["[7]", "[handbook.pdf]", "([source](https://n.org/trams))", "【1†handbook.pdf】"])
def test_a_source_that_was_not_given_is_named(client, mark):
    claim = first_claim(client, f"The ferry has 40 seats {mark}.")
    assert (claim.status, claim.citation_supported) == ("SUPPORTED", False)
    assert f"“{claim.cited[0]}”" in claim.reason


@pytest.mark.parametrize(
    "answer",
    ["The fare is in `rows[1]` of the list.", "The fare is in rows[1] of the list.", "A ticket (one) costs $12."],
)
def test_what_only_looks_like_a_citation_cites_nothing(client, answer):
    assert first_claim(client, answer).cited == []


@pytest.mark.parametrize(
    ("lang", "answer", "source"),
    [
        ("ro", "Feribotul are 40 de locuri (sursa 2, pag. 1).", "Feribotul are 40 de locuri."),
        ("ro", "Conform sursei 2, feribotul are 40 de locuri.", "Feribotul are 40 de locuri."),
        ("zh", "渡轮有40个座位[2]。", "渡轮有40个座位。"),
        ("zh", "渡轮有40个座位（来源2）。", "渡轮有40个座位。"),
    ],
)
def test_the_words_of_a_citation_are_those_of_its_language(client, lang, answer, source):
    claim = first_claim(client, answer, [source.replace("40", "")[::-1], source], lang=lang)
    assert (claim.cited, claim.citation_supported) == ([2], True)
