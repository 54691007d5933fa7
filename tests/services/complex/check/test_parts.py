"""Every word of an answer lies in a claim, or in a part that is listed as none."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

FERRY = "The Nordvik ferry has 40 seats. A single ticket costs $12."
PIECES = [
    "The ferry has 40 seats [1].",
    "Great question! In short, it leaves at 7:30",
    "Would you like to book?",
    "# Fares",
    "The fares are:",
    "Run `kiln serve` (Source 1, page 2).",
    "```sh\n$ kiln serve  # starts it\n```",
    "```\nThe tram has 900 seats.",
    '{"seats": 40, "deck": {"open": true, "cafe": null}}',
    "| Ferry | Seats |\n|---|---|\n| Aurora | 40 |\n| Borealis | |",
    "<table><tr><th>Ferry<th>Seats<tr><td>Aurora<td>40</table>",
    "<think>It may be ninety.</think>",
    "Sources:\n[1] timetable.pdf",
    "See [the timetable](https://example.org/t) or ![a map](map.png).",
    "~~It is free.~~ <!-- unsure -->",
    "渡轮有40个座位。",
]
NESTINGS = ["", "- ", "1. ", "> ", "> - ", "    ", "- " * 12, "> " * 12]


@given(st.lists(st.tuples(st.sampled_from(NESTINGS), st.sampled_from(PIECES), st.sampled_from([" ", "\n", "\n\n"]))))
def test_every_word_is_listed_once_and_in_its_place(client, pieces):
    answer = "".join(map("".join, pieces)) + "The ticket is sold on board the ferry."
    claims = client.check(answer, [FERRY]).claims
    assert all(answer[claim.start : claim.end] == claim.text for claim in claims)
    assert [claim.start for claim in claims] == sorted(claim.start for claim in claims)
    for word in re.finditer(r"[^\W\d_]+", answer):
        assert sum(claim.start <= word.start() < claim.end for claim in claims) == 1, word


@pytest.mark.parametrize(
    "trace",
    [
        "<think>The ferry has 90 seats.\n\n- Or not.</think>",
        "<reasoning>The ferry has 90 seats.</reasoning>\n",
        "The ferry has 90 seats, or so I recall.\n</think>\n\n",
        "<thinking>The ferry has 90 seats.\n<answer>",
        "Thought: The ferry has 90 seats.\nAction: search\nFinal Answer: ",
        "[THINK]The ferry has 90 seats.[/THINK]",
        "<|channel|>analysis<|message|>The ferry has 90 seats.<|end|><|start|>assistant<|channel|>final<|message|>",
    ],
)
def test_a_reasoning_trace_is_no_claim_and_the_answer_after_it_is(client, trace):
    reasoning, answer = client.check(f"{trace}A single ticket costs $12.", [FERRY]).claims
    assert (reasoning.status, answer.status, answer.statement) == ("NOT_A_CLAIM", "SUPPORTED", FERRY[32:])


def test_a_tag_that_is_quoted_as_code_hides_nothing(client):
    assert client.check("The tag is `<think>`. The ferry has 90 seats.", [FERRY]).claims[-1].has_failed


def test_each_value_of_an_answer_in_json_is_a_claim(client):
    claims = client.check('```json\n{"seats": 40, "ticket_price": "$15", "cafe": null}\n```', [FERRY]).claims
    assert [claim.statement for claim in claims if claim.status != "NOT_A_CLAIM"] == ["seats: 40", "ticket price: $15"]


def test_a_value_that_names_a_source_is_no_claim(client):
    claims = client.check('{"seats": 40, "sources": ["ferry"]}', [{"id": "ferry", "text": FERRY}]).claims
    assert [claim.statement for claim in claims if claim.status != "NOT_A_CLAIM"] == ["seats: 40"]


def test_a_yes_a_no_or_a_tick_in_a_table_is_a_claim(client):
    claims = client.check("| Ferry | Bar |\n|---|---|\n| Aurora | ✅ |\n| Vega | No |", [FERRY]).claims
    assert [claim.statement for claim in claims if claim.has_failed] == ["Aurora, Bar: yes", "Vega, Bar: No"]


def test_a_unit_symbol_may_end_a_sentence(client):
    claims = client.check("Vitamin D came back at 30 ng/mL. Ferritin is low.", [FERRY]).claims
    assert [claim.text for claim in claims] == ["Vitamin D came back at 30 ng/mL.", "Ferritin is low."]
