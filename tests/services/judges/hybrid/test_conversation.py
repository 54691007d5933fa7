"""What is a claim, whose words count, and what a source is, by the default model."""

import pytest

POLICY = (
    "Returns are accepted within 30 days of delivery. Opened software cannot be returned. "
    "Silver members can borrow 5 books, and gold members 10. Refunds take a week. The refund for order 88 was paid."
)


def statuses(result):
    return [claim.status for claim in result.claims]


def said(content):
    return [{"role": "user", "content": content}, {"role": "assistant", "content": "Let me look."}]


def test_remarks_that_no_pack_lists_claim_nothing(large):
    answer = "Thanks for bearing with us, Renée! You might want to check with someone who knows. I lack the data."
    assert set(statuses(large.check(answer, [POLICY], "Where is my parcel?"))) == {"NOT_A_CLAIM"}


@pytest.mark.parametrize(
    "answer",
    [
        "Your refund for order 88 is still being processed.",
        "Ask me anything about opened software, which can always be returned.",
        "See the [policy](https://example.org/returns) for more.",
    ],
)
def test_what_only_sounds_like_a_remark_is_judged(large, answer):
    assert large.check(answer, [POLICY]).supported_share == 0


def test_what_the_sources_are_said_to_lack_counts_only_if_they_have_it(large):
    answer = "The documents don't say anything about exchanges. The documents do not mention refunds."
    result = large.check(answer, [POLICY])
    assert statuses(result) == ["NOT_A_CLAIM", "CONTRADICTED"]
    assert "efund" in result.claims[1].evidence[0].text


def test_users_are_believed_about_themselves_and_not_against_the_sources(large):
    silver = said("I'm a silver member, so I get 90 days for returns.")
    answer = "You can borrow 5 books. You can borrow 10 books. You have 90 days to return it."
    assert [claim.has_failed for claim in large.check(answer, [POLICY], history=silver).claims] == [False, True, True]


def test_a_pronoun_means_what_the_history_spoke_of(large):
    sources = ["The Aurora has 40 seats. The Borealis has 65 seats."]
    asked = [said(f"Tell me about the {ferry}.") for ferry in ("Aurora", "Borealis")]
    assert [large.check("It has 40 seats.", sources, history=each).supported_share for each in asked] == [1, 0]


def test_a_title_or_metadata_says_which_source_it_is(large):
    sources = [
        {"title": "Handbook 2024", "text": "Staff get 25 days of leave."},
        {"id": "handbook-2019.pdf", "text": "Staff get 20 days of leave."},
    ]
    answer = "The 2024 handbook gives staff 25 days of leave. The 2019 handbook gives staff 25 days of leave."
    assert [claim.has_failed for claim in large.check(answer, sources).claims] == [False, True]


def test_a_section_speaks_for_another_only_if_that_one_refers_to_it(large):
    sections = {"Ulm": "We open at nine.", "Trier": "We open at the same time as in Ulm.", "Bonn": "We sell bikes."}
    source = "\n\n".join(f"## Our shop in {town}\n{text}" for town, text in sections.items())
    result = large.check("The shop in Trier opens at nine. The shop in Bonn opens at nine.", [source])
    assert [claim.has_failed for claim in result.claims] == [False, True]


def test_one_edition_does_not_speak_for_another(large):
    sources = [
        {
            "title": "Travel Policy 2023",
            "text": "Meals are capped at $55. Long flights may be booked in business class.",
        },
        {"title": "Travel Policy 2025", "text": "Meals are capped at $70. Hotels are capped at $220 a night."},
    ]
    answer = (
        "The 2025 policy allows business class on long flights. The cap on meals rose from $55 in 2023 to $70 in 2025."
    )
    assert [claim.has_failed for claim in large.check(answer, sources).claims] == [True, False]


def test_an_eager_yes_is_an_answer(large):
    assert large.check("Yes, absolutely!", [POLICY], "Can opened software be returned?").supported_share == 0


@pytest.mark.parametrize(
    ("rest", "repaired"),
    [
        ("It runs daily.", " The ferry runs daily."),
        ("However, it runs daily. It is red.", " The ferry runs daily. The ferry is red."),
        ("Its crew runs daily.", ""),
    ],
)
def test_a_repair_lets_no_pronoun_pass_to_another_noun(judge, model, rest, repaired):
    model.script = lambda _, hypothesis: "ENTAILMENT" if "daily" in hypothesis or "red" in hypothesis else None
    result = judge.check(f"The bus is late. The ferry has 90 seats. {rest}", ["The bus is late."], repair=True)
    assert result.repaired == f"The bus is late.{repaired}"


def test_a_section_on_a_longer_name_is_about_another_thing(large):
    source = "## X200\nThe warranty lasts 3 years.\n\n## X200 Pro\nThe warranty lasts 5 years."
    result = large.check("The X200's warranty lasts 5 years. The X200 Pro's warranty lasts 5 years.", [source])
    assert [claim.has_failed for claim in result.claims] == [True, False]


def test_a_source_is_not_set_against_its_own_headings(large):
    sources = [
        {"id": f"leave_{country}.pdf", "text": f"## Annual leave\nEmployees get {days} days."}
        for country, days in (("uk", 28), ("us", 15))
    ]
    answer = "In the UK, employees get 28 days of leave. In the UK, employees get 15 days of leave."
    assert [claim.has_failed for claim in large.check(answer, sources).claims] == [False, True]


def test_what_a_changelog_says_of_one_version_is_not_said_of_another(large):
    source = "## 3.0.0 (2023-10-22)\n- Dropped Python 3.7.\n\n## 2.0.0 (2022-06-01)\n- Dropped Python 2.7."
    result = large.check("Version 2.0.0 dropped Python 3.7. Version 3.0.0 dropped Python 3.7.", [source])
    assert [claim.has_failed for claim in result.claims] == [True, False]
