"""Lookups and arithmetic over records, by the default model."""

import json

import pytest

from lexmesh import InputError
from lexmesh_core import limits
from record_claims import ARITHMETIC, FORMATS, LOOKUPS, cases

FERRIES = [
    {"name": "Aurora", "seats": 40, "crew": 9, "has_cafe": True},
    {"name": "Borealis", "seats": 65, "crew": 4, "has_cafe": False},
    {"name": "Corvus", "seats": 120, "crew": 11, "has_cafe": None},
]


def only_claim(client, answer, source):
    (claim,) = client.check(answer, [source]).claims
    return claim


@pytest.mark.parametrize(
    ("operations", "rounds", "formats_each", "floor"), [(LOOKUPS, 3, 3, 0.98), (ARITHMETIC, 1, 1, 0.92)]
)
def test_true_and_false_claims_are_told_apart_in_every_format(large, operations, rounds, formats_each, floor):
    """Arithmetic is slow, so its operations take the formats in turn. benchmarks/records.py gives each all three."""
    made = list(cases(operations, rounds, formats_each=formats_each))
    results = large.check_batch({"answer": case.claim, "sources": [case.source]} for case in made)
    wrong = [case.claim for case, result in zip(made, results, strict=True) if result.supported_share != case.is_true]
    assert len(wrong) <= (1 - floor) * len(made), wrong


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_a_proof_shows_its_working_and_its_cells(large, write):
    source = write([{key: row[key] for key in ("name", "seats", "crew")} for row in FERRIES])
    claim = only_claim(large, "Borealis has 25 more seats than Aurora.", source)
    assert (claim.status, "− 40" in claim.reason, "= 25" in claim.reason) == ("SUPPORTED", True, True)
    assert [source[cell.start : cell.end] for cell in claim.evidence] == ["Aurora", "40", "Borealis", "65"]


def test_a_figure_that_is_right_of_another_field_proves_nothing(large):
    assert only_claim(large, "Aurora is five seats behind Borealis.", json.dumps(FERRIES)).has_failed


def test_null_is_neither_true_nor_false(large):
    answer = "Aurora has a cafe. Borealis has a cafe. Corvus has a cafe. Corvus has no cafe."
    claims = large.check(answer, [{"data": FERRIES}]).claims
    assert [claim.has_failed for claim in claims] == [False, True, True, True]
    assert claims[1].status == "CONTRADICTED"


def test_a_header_gives_the_scale_and_the_unit(large):
    source = "| Ferry | Revenue ($ millions) |\n|---|---|\n| Aurora | 1,200 |\n| Borealis | 300 |"
    claims = large.check("Aurora's revenue was $1.2 billion. Borealis's revenue was $300.", [source]).claims
    assert [claim.has_failed for claim in claims] == [False, True]


def test_a_caption_gives_no_scale_to_what_it_excepts_or_to_a_count(large):
    rows = ["| | 2024 | 2023 |", "|-|-|-|", "| Earnings per share | $0.50 | $0.34 |", "| Employees | 1,200 | 1,100 |"]
    answer = "Earnings per share were $0.34 in 2023. Earnings per share were $340,000 in 2023. "
    answer += "The company had 1,200 employees in 2024."
    claims = large.check(answer, ["\n".join(["In millions of dollars, except per share data\n", *rows])]).claims
    assert [claim.has_failed for claim in claims] == [False, True, False]


def test_a_figure_in_brackets_is_a_loss(large):
    source = "| $ millions | 2024 |\n|-|-|\n| Revenue | 4,215 |\n| Net income (loss) | (210) |"
    claims = large.check("Net income was $210 million. The net loss was $210 million.", [source]).claims
    assert [claim.has_failed for claim in claims] == [True, False]


def test_a_word_of_a_cell_picks_its_rows_and_a_label_does_not_weigh_on_the_proof(large):
    source = "Deal,Amount (USD),Stage\nKiln,48000,Closed Won\nLoom,12000,Closed Lost\nMill,76000,Closed Won"
    answer = "**Bottom line:** The deals that were won add up to $124K."
    claim = only_claim(large, answer, source)
    assert (claim.status, claim.decided_by) == ("SUPPORTED", "records")


def test_json_that_is_cut_off_is_read_as_text_and_the_result_says_so(client):
    result = client.check("The ferry has 40 seats.", ['[{"note": "The ferry has 40 seats."}, {"note": "It le'])
    assert "source 1: its JSON is malformed or cut off" in result.degraded[0]
    assert result.claims[0].evidence


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ('{"a": ' * 5_000, "nested more than"),
        ("name,seats\n" + "Aurora,40\n" * (limits.RECORDS_PER_SOURCE + 1), "more than 20,000 records"),
    ],
    ids=["deep", "many"],
)
def test_records_past_a_limit_are_refused(client, source, cause):
    with pytest.raises(InputError, match=cause):
        client.check("Aurora has 40 seats.", [source])


def test_totals_are_no_rows_and_a_period_is_set_against_the_one_before(large):
    rows = [
        "Segment | FY2024 | FY2023",
        "--|--|--",
        "Cloud | 2,015 | 1,612",
        "Devices | 790 | 845",
        "Total | 2,805 | 2,457",
    ]
    answer = "Cloud was the largest segment in FY2024. Cloud grew 25% in FY2024. Cloud grew 31% in FY2024."
    claims = large.check(answer, ["\n".join([*rows, "Profit | 310 | 85"])]).claims
    assert [claim.has_failed for claim in claims] == [False, False, True]


def test_fields_that_are_periods_may_have_units(large):
    source = "| Jumper | 1st (m) | 2nd (m) |\n|---|---|---|\n| Ann | 121 | 130 |\n| Bo | 118 | 125 |"
    assert only_claim(large, "Ann's 2nd jump was 130 m.", source).status == "SUPPORTED"
