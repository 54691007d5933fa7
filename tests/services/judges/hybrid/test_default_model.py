"""Floors for the default judge with the default model. The probes are model-labelled."""

import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmesh.io.datasets import read_whole
from support import DATA

ANSWERS = [json.loads(line) for line in (DATA / "answers.jsonl").read_text(encoding="utf-8").splitlines()]
PAIRS = read_whole(DATA / "probes-en.jsonl")
UNRELATED = [
    "Tulips bloomed early in the valley, and the bees followed.",
    "# Sourdough\n\nFeed the starter twice a day.\n\n- 500 g of flour\n- 10 g of salt",
    "A comet was visible from the southern hemisphere. " * 40,
]
STATUSES = {"FLAGGED": {"CONTRADICTED", "UNSUPPORTED"}, "NOT_FLAGGED": {"SUPPORTED", "NOT_A_CLAIM"}}


def meets(expected, row, result):
    start = row["answer"].index(expected["at"])
    claims = [claim for claim in result.claims if claim.start < start + len(expected["at"]) and start < claim.end]
    fitting = [claim.status in STATUSES.get(expected["status"], {expected["status"]}) for claim in claims]
    citations = {key: expected[key] for key in ("cited", "citation_supported") if key in expected}
    has_citations = all(getattr(claim, key) == value for claim in claims for key, value in citations.items())
    return has_citations and (any(fitting) if expected["status"] == "FLAGGED" else set(fitting) == {True})


def test_the_probes_of_answers_pass(large):
    checked = zip(ANSWERS, large.check_batch(ANSWERS), strict=True)
    failed = [row["id"] for row, result in checked if not all(meets(each, row, result) for each in row["expect"])]
    assert len(failed) <= 0.08 * len(ANSWERS), failed


def test_nineteen_in_twenty_probes_of_pairs_pass(large):
    assert large.evaluate(PAIRS).two_way_accuracy >= 0.95


@settings(max_examples=25)
@given(st.sampled_from(PAIRS), st.sampled_from(UNRELATED), st.sampled_from([1, -1]))
def test_an_unrelated_source_changes_no_verdict(large, pair, unrelated, order):
    alone, beside = (
        large.check(pair.hypothesis, sources) for sources in ([pair.text], [pair.text, unrelated][::order])
    )
    assert beside.supported_share == alone.supported_share


def test_unrelated_sentences_are_no_contradiction(large):
    captions = ["A boy is feeding ducks by a pond.", "A chef is chopping parsley.", "Two women are playing chess."]
    crossed = [
        *itertools.permutations(captions, 2),
        *((text, pair.hypothesis) for text in UNRELATED for pair in PAIRS[::8]),
    ]
    assert {verdict.label for verdict in large.batch(crossed)} == {"UNKNOWN"}


def test_doubtful_words_are_those_that_the_evidence_lacks(large):
    text = "The bridge opened in 2004. Its construction cost 140 million euros. The city's budget is 95 million euros."
    (claim,) = large.check("**Cost:** It cost 95 million euros to build.", [text]).claims
    assert [span.text for span in claim.doubtful] == ["95 million euros"]
    assert [place.text for place in claim.evidence] == ["Its construction cost 140 million euros."]


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("Police denied a report that Mr. Jones was arrested.", "Jones was arrested."),
        ("The script reads the file name from argv[1].", "The script reads the file name from argv[2]."),
        ("The median age was 54 years [45-63].", "The median age was 54 years [20-90]."),
        ("## Aspirin\n\nTake it with food.\n\n## Iron\n\nTake it fasting.", "## Iron\n\nTake it with food."),
    ],
)
def test_what_only_looks_like_a_quotation_is_not_entailed(large, text, hypothesis):
    assert large.entail(text, hypothesis).label != "ENTAILMENT"


def test_what_a_source_says_of_one_model_supports_nothing_about_another(large):
    sources = [
        "# Brewmaster X200\n\nIt is our smallest machine.",
        "# Brewmaster X300\n\n## Parts\n\n- Built-in grinder",
    ]
    result = large.check("The X200 has a built-in grinder. The X300 has a built-in grinder.", sources)
    assert [claim.has_failed for claim in result.claims] == [True, False]


def test_the_model_vetoes_a_modifier_that_names_another_thing(large):
    assert large.entail("The zoo has no lions.", "The zoo has no sea lions.").label != "ENTAILMENT"


def test_a_table_in_a_long_text_is_read_in_whole_rows(large):
    table = "| City | Hotel limit | Meal allowance |\n|---|---|---|\n| Paris | 180 euros | 45 euros |\n"
    text = f"{table}| Lisbon | 120 euros | 30 euros |\n\n# Other\n\n" + "The committee reviewed the schedules. " * 100
    assert large.entail(text, "The meal allowance in Paris is 45 euros.").label == "ENTAILMENT"
    assert large.entail(text, "The hotel limit in Lisbon is 180 euros.").label != "ENTAILMENT"
