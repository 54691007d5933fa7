import datetime
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmesh_core.contracts import PARSER
from lexmesh_dbs.packs import load_pack
from lexmesh_protos.v1.parser_pb2 import ParseRequest
from lexmesh_services.basic.parser.cleaning import MAX_PIECE_CHARACTERS, pieces
from lexmesh_services.basic.parser.quantities.reader import QuantityReader
from lexmesh_services.nlp.tree import Tree

READER = QuantityReader(load_pack("en").quantities)


def parse(node, text):
    return Tree.read(node.call(PARSER, ParseRequest(texts=[text])).trees[0])


def relations(tree):
    return {(word.lemma, word.relation, tree.words[word.head].lemma) for word in tree.words}


def day(*fields):
    return datetime.date(*fields).toordinal()


def test_function_words_hang_under_content_words(node):
    tree = parse(node, "The depot is in Oslo. It was built by Ann. The gate is open.")
    assert relations(tree) >= {
        ("in", "case", "Oslo"),
        ("be", "cop", "Oslo"),
        ("depot", "nsubj", "Oslo"),
        ("Ann", "obl:agent", "build"),
        ("gate", "nsubj", "open"),
    }


def test_wrapping_and_typography_do_not_change_the_parse(node):
    messy = "\ufeffThe  dean didn’t\r\n  re\u00adsign\u00a0today.\n"
    tree = parse(node, messy)
    assert relations(tree) == relations(parse(node, "The dean didn't resign today."))
    assert [word.form for word in tree.words][3:5] == ["n’t", "re\u00adsign"]


@given(st.text(min_size=1).filter(lambda text: any(c.isalnum() for c in text)))
def test_any_text_gives_a_tree_whose_tokens_are_in_order(node, text):
    words = parse(node, text).words
    assert words
    assert all(0 <= word.start < word.end <= len(text) for word in words)
    assert [word.start for word in words] == sorted(word.start for word in words)


def test_a_ruler_is_one_mark():
    (piece,) = pieces(f"Title {'=-' * 500} End")
    assert (piece.text, piece.ends[6], piece.starts[8]) == ("Title = End", 1006, 1007)


def test_a_long_paragraph_is_cut_between_sentences():
    cut = [piece.text for piece in pieces("The ferry left the harbour at dawn. " * 500)]
    assert all(len(piece) <= MAX_PIECE_CHARACTERS and piece.strip().endswith("dawn.") for piece in cut)
    assert "".join(cut).count("ferry") == 500


@pytest.mark.parametrize(
    ("written", "dimension", "low", "high"),
    [
        ("1,250", "count", 1250, 1250),
        ("two hundred and five", "count", 205, 205),
        ("forty-two thousand", "count", 42_000, 42_000),
        ("a million dollars", "money:USD", 1e6, 1e6),
        ("US$9.4 billion", "money:USD", 9.4e9, 9.4e9),
        ("£8m", "money:GBP", 8e6, 8e6),
        ("8m", "[length]", 8, 8),
        ("0.3 km", "[length]", 300, 300),
        ("-3 °C", "[temperature]", 270.15, 270.15),
        ("at least 80 per cent", "percent", 80, math.inf),
        ("no more than 5", "count", -math.inf, 5),
        ("between 5 and 10 million euros", "money:EUR", 5e6, 1e7),
        ("3rd", "ordinal", 3, 3),
        ("March 4th, 1998", "date", day(1998, 3, 4), day(1998, 3, 4)),
        ("February 2000", "date", day(2000, 2, 1), day(2000, 2, 29)),
        ("1970s", "date", day(1970, 1, 1), day(1979, 12, 31)),
        ("between 1990 and 1995", "date", day(1990, 1, 1), day(1995, 12, 31)),
        ("11 September", "day-of-year", 911, 911),
        ("8:30 pm", "clock", 1230, 1230),
    ],
)
def test_a_quantity_is_read_as_an_interval(written, dimension, low, high):
    (found,) = READER.read(written)
    reading = found.readings[0]
    assert (found.start, found.end, reading.dimension, reading.low, reading.high) == (
        0,
        len(written),
        dimension,
        low,
        high,
    )


@pytest.mark.parametrize("text", ["He may march.", "One of them left.", "The A380 landed.", "It is version 1.2.3."])
def test_what_only_looks_like_a_quantity_is_none(node, text):
    assert not parse(node, text).quantities


@given(
    st.lists(
        st.sampled_from([*"0123456789,.-$% ", "million", "May", " to ", "over ", "km", "0th century"]), max_size=12
    )
)
def test_quantities_never_overlap_or_run_backwards(parts):
    end = 0
    for found in READER.read("".join(parts)):
        assert end <= found.start < found.end
        assert all(reading.low <= reading.high for reading in found.readings)
        end = found.end
