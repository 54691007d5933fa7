"""Reading a text into segments, and finding an excerpt's words in their source again."""

import json
import re
import textwrap

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_services.nlp.document import Excerpt, Place, read_document
from lexmesh_services.nlp.document.sentences import MAX_SENTENCE_TOKENS
from lexmesh_services.nlp.offsets import Rewording

PIECES = [
    "ferry",
    "Oslo",
    "40",
    " ",
    " ",
    ". ",
    "\n",
    "\n\n",
    "# ",
    "- ",
    "**",
    "_",
    "|",
    "\n|---|---|\n",
    ": ",
    "```",
    "渡轮。",
]
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
)


def wordings(text):
    return [" ".join(segment.text.split()) for segment in read_document(text).segments]


def excerpt_of(text, *wanted):
    """The excerpt of the segments that hold any of the `wanted` words, with their leads. By default, of all."""
    document = read_document(text)
    found = [n for n, segment in enumerate(document.segments) if not wanted or any(w in segment.text for w in wanted)]
    return Excerpt([document], {Place(0, each) for n in found for each in (n, *document.leads(n))})


@pytest.mark.parametrize(
    ("text", "segments"),
    [
        ("Dr. Okafor left at 5.30. She was late!", ["Dr. Okafor left at 5.30.", "She was late!"]),
        ("Es wiegt 7 kg u. wird geliefert. Gut so.", ["Es wiegt 7 kg u. wird geliefert.", "Gut so."]),
        ("it sank. we swam.", ["it sank.", "we swam."]),
        ("It floats. [1] It **sinks.** Why?", ["It floats. [1]", "It sinks.", "Why?"]),
        ("渡轮有40个座位。它很快。", ["渡轮有40个座位。", "它很快。"]),
        ("| Ferry | Seats |\n|---|---|\n| Aurora | 40 |\n| Vega | |", ["Ferry: Aurora; Seats: 40", "Ferry: Vega"]),
        ("| Only | a header |\n|---|---|", ["Only; a header"]),
        ("Name: Aurora\nSeats: 40", ["Name: Aurora; Seats: 40"]),
        ("2.0\n~~~~\nIt is new.\n\n1.0\n~~~~\nIt is *old*.", ["2.0", "It is new.", "1.0", "It is old."]),
        ("rw   1   a\nrw   2   b\nrw   3   c", ["rw 1 a rw 2 b rw 3 c"]),
        ("Price: $5\nThe ferry has a bar. It is shut.", ["Price: $5", "The ferry has a bar.", "It is shut."]),
        ('{"kg": 2.125, "m": 0.125, "id": "2.125"}', ["kg: 2.1250; m: 0.125; id: 2.125"]),
        ("- Name: Aurora\n- Bar: ☑\n- Pool: □", ["Name: Aurora; Bar? ✓; Pool? ✗"]),
        (
            'ferry;port\r\nAurora;"Oslo; east"\r\nVega;Kiel',
            ["ferry: Aurora; port: Oslo; east", "ferry: Vega; port: Kiel"],
        ),
        ("id,a,b,c\n1,2,3\n4,5,6", ["id: 1; a: 2; b: 3", "id: 4; a: 5; b: 6"]),
        (
            "POD   UP    AGE\napi   1/1   3d\ndb    0/1   5h",
            ["POD: api; UP: 1/1; AGE: 3d", "POD: db; UP: 0/1; AGE: 5h"],
        ),
        ("<table><tr><th>Ferry<th>Crew<tr><td>Ann &amp; Bo<td>4</table>", ["Ferry: Ann & Bo; Crew: 4"]),
        ('{"at": "2025-06-12T15:55:00Z"}', ["at: 2025-06-12 15:55 (UTC)"]),
        ("It has ~~50~~ 40 seats.<!-- Or 60. -->\n\n[//]: # (Or 70.)", ["It has 40 seats."]),
        ("- [ ] Minibar\n- [x] Balcony", ["Minibar? ✗.", "Balcony? ✓."]),
        (
            "00:03.1 --> 00:09.4\n<v Ann Lee>I left. It was late.</v>",
            ["Ann Lee: I left.", "Ann Lee: It was late."],
        ),
        (
            "$ df -h\nDisk    Size  Used Use% Mounted on\ntmpfs    12G     0   0% /dev\nvda     252G   54G  53% /",
            [
                "$ df -h",
                "Disk: tmpfs; Size: 12G; Used: 0; Use%: 0%; Mounted on: /dev",
                "Disk: vda; Size: 252G; Used: 54G; Use%: 53%; Mounted on: /",
            ],
        ),
        ("Ann: I left. It was late.\nBo: I stayed.", ["Ann: I left.", "Ann: It was late.", "Bo: I stayed."]),
        (
            '[{"ferryName": "Aur\\u00f3ra", "has_bar": false, "crew": null}]',
            ["ferry Name: Auróra; has bar? ✗; crew: ∅"],
        ),
        (
            '[{"id": 1, "by": {"name": "Ann"}}, {"id": 2, "by": {"name": "Bo"}}]',
            ["id: 1; by name: Ann", "id: 2; by name: Bo"],
        ),
        ('{"route": {"stops": ["Oslo", "Kiel"]}, "id": 7}', ["id: 7", "route", "stops", "Oslo; Kiel"]),
    ],
)
def test_a_text_is_cut_into_sentences_and_records(text, segments):
    assert wordings(text) == segments


@pytest.mark.parametrize("width", [20, 35, 72])
def test_wrapping_changes_no_segment(width):
    text = (
        "The ferry was built by Nordvik Yard in Bergen, and has run since May. Ann Lee is its captain. It has 40 seats."
    )
    assert wordings(textwrap.fill(text, width)) == wordings(text)


def test_an_item_comes_with_its_lead_ins_and_headings_and_a_gap_is_marked():
    text = "# Boats\n\nWe open at nine.\n\n## Fees\n\nLate returns cost:\n- Canoes:\n  - 10 in summer\n  - 4 in winter"
    assert excerpt_of(text, "winter").text.split("\n\n") == [
        *("# Boats", "[…]", "# Fees", "# Late returns cost:", "- Canoes:", "  - 4 in winter")
    ]


@pytest.mark.parametrize("depth", [10, 19, 20, 300])
def test_nothing_is_lost_in_or_after_a_deep_list(depth):
    text = "".join(f"{'  ' * level}- Part {level}\n" for level in range(depth)) + "\n# Fees\n\nThe fee is $10."
    read = " ".join(wordings(text))
    assert f"Part {depth - 1}" in read and "The fee is $10." in read


def test_a_cell_of_a_wide_row_comes_with_the_first():
    names = [f"Column {number}" for number in range(40)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (names, ["---"] * 40, ["Aurora", *map(str, range(101, 140))]))
    assert excerpt_of(table, "137").text == "Column 0: Aurora; Column 37: 137; "


@pytest.mark.parametrize("text", ["word " * 5_000, "x" * 50_000, "渡" * 5_000, "." * 50_000, "(" * 5_000 + ")" * 5_000])
def test_no_segment_is_too_long_for_a_passage(text):
    segments = read_document(text).segments
    assert max(segment.tokens for segment in segments) <= MAX_SENTENCE_TOKENS
    assert "".join(segment.text for segment in segments).strip() == text.strip()


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_a_word_of_an_excerpt_is_found_in_its_source(text):
    excerpt = excerpt_of(text)
    assume("---" not in text)  # A table's header stands where its cell does.
    for word in re.finditer("ferry|Oslo|40", excerpt.text):
        (found,) = excerpt.locate(Span(start=word.start(), end=word.end()))
        assert text[found.start : found.end] == found.text == word[0]


def test_a_span_over_several_sources_is_found_in_each():
    documents = list(map(read_document, ["One. Two words. Three words. Four words.", "Five."]))
    excerpt = Excerpt(documents, [Place(0, 0), Place(0, 2), Place(1, 0)])
    found = excerpt.locate(Span(end=len(excerpt.text)))
    assert [(span.source, span.text.strip()) for span in found] == [
        (0, "One. Two words."),
        (0, "Four words."),
        (1, "Five."),
    ]


@given(JSON_VALUES)
def test_every_value_of_a_json_text_can_be_found(value):
    text = json.dumps({"before": value, "needle": "Aurora 40"})
    excerpt = excerpt_of(text)
    start = excerpt.text.index("needle: Aurora 40")
    assert next(excerpt.locate(Span(start=start, end=start + len("needle: Aurora 40")))).text == "Aurora 40"
    assert excerpt.text.encode()


def test_the_words_of_a_statement_are_found_in_its_claim_and_those_of_its_lead_in_are_not():
    statement = "Fees in winter: 4 pounds in winter"
    locate = Rewording(Span(start=100, text="**4** pounds in winter"), statement).locate
    assert locate(Span(start=8, end=14)) == []
    assert locate(Span(start=16, end=24)) == [Span(start=102, end=112, text="4** pounds")]
    assert locate(Span(start=28, end=34))[0].start == 116
