import itertools

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmesh_core.contracts import PARSER
from lexmesh_dbs.downloads.spacy_models import spacy_model
from lexmesh_dbs.packs import load_pack
from lexmesh_protos.v1.parser_pb2 import ParseRequest
from lexmesh_services.basic.parser.cleaning import MAX_PIECE_CHARACTERS
from lexmesh_services.basic.parser.loading import load_pipeline
from lexmesh_services.basic.parser.matching import RuleMatcher
from lexmesh_services.basic.parser.products import OnnxOps
from lexmesh_services.nlp.claims import claims, stated_claims
from lexmesh_services.nlp.tree import Tree


def parse(node, text):
    return Tree.read(node.call(PARSER, ParseRequest(texts=[text])).trees[0])


def relations(tree):
    return {(word.lemma, word.relation, tree.words[word.head].lemma) for word in tree.words}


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
    assert [(word.form, messy[word.start : word.end]) for word in tree.words][3:5] == [
        ("n’t", "n’t"),
        ("resign", "re\u00adsign"),
    ]


@given(st.text(min_size=1).filter(lambda text: any(c.isalnum() for c in text)))
def test_any_text_gives_a_tree_whose_tokens_are_in_order(node, text):
    words = parse(node, text).words
    assert words
    assert all(0 <= word.start < word.end <= len(text) for word in words)
    assert [word.start for word in words] == sorted(word.start for word in words)


@pytest.mark.parametrize("marks", ["=-", "=：", "\u200b="], ids=ascii)
def test_a_ruler_is_one_mark(node, marks):
    words = parse(node, f"Title {marks * 500} End").words
    assert [(word.form, word.start, word.end) for word in words] == [
        ("Title", 0, 5),
        ("=", 6, 1006),
        ("End", 1007, 1010),
    ]


def test_a_long_paragraph_is_cut_between_sentences(node):
    sentence = "The ferry left the harbour at dawn."
    count = 2 * MAX_PIECE_CHARACTERS // len(sentence)
    tree = parse(node, f"{sentence} " * count)
    assert [tree.quote(tokens) for tokens in tree.sentences] == [sentence] * count


@pytest.mark.parametrize("text", ["He may march.", "One of them left.", "The A380 landed."])
def test_what_only_looks_like_a_quantity_is_none(node, text):
    assert not parse(node, text).quantities


@pytest.mark.parametrize(
    ("broken", "word"), [("in-\neffective", "ineffective"), ("well-\nknown", "well-known"), ("non-toxic", "non-toxic")]
)
def test_a_word_keeps_its_first_half_across_a_hyphen(node, broken, word):
    tree = parse(node, f"The paint is {broken}.")
    assert tree.wording(range(len(tree.words))) == f"The paint is {word}."


@pytest.mark.parametrize(
    ("markdown", "statements"),
    [
        ("# Fares\n\nA ticket costs **$12** [1][2].", ["A ticket costs $12."]),
        ("The kit contains:\n\n1. A torch\n2. A whistle", ["The kit contains: A torch", "The kit contains: A whistle"]),
        (
            "- The pool is heated.\n- Dogs are [allowed](https://example.org/a_(b)).",
            ["The pool is heated.", "Dogs are allowed."],
        ),
        ("Plans:\n- Basic\n  - 5 GB", ["Plans: Basic: 5 GB"]),
        ("| Plan | Cost |\n|--|--|\n| Basic | $5 |", ["Basic, Cost: $5"]),
        ("Run it.\n\n```\nmake all\n```\n\nDid it work?", ["Run it.", "make all"]),
        ("The war ended in\n1945. Trade resumed.", ["The war ended in 1945.", "Trade resumed."]),
        ("It computes 2*3*4 and returns [1, 2].", ["It computes 2*3*4 and returns [1, 2]."]),
    ],
)
def test_markdown_gives_claims_without_its_marks(node, markdown, statements):
    tree = parse(node, markdown)
    assert [claim.wording(tree) for claim in stated_claims(tree)] == statements


@given(
    st.lists(
        st.sampled_from(["ferry", "Oslo", "40", *"*_`#>|-[]().:!\\", " ", " ", "\n", "\n\n", "\r\n", "1. ", "|--|\n"])
    )
)
@settings(max_examples=300)
def test_offsets_in_any_markdown_are_those_of_the_text_as_given(node, parts):
    text = "".join(parts) + " end"
    tree = parse(node, text)
    assert all(before.end <= after.start for before, after in itertools.pairwise(tree.words))
    assert all(text[word.start : word.end] == word.form for word in tree.words if word.form in ("ferry", "Oslo"))
    assert all(claim.tokens.stop <= len(tree.words) for claim in claims(tree))


def test_a_text_gets_the_same_vectors_to_the_last_bit_alone_and_in_a_batch():
    nlp = load_pipeline(load_pack("en").parser)
    texts = ["Yes", "It rains.", "The ferry, which was full, left the harbour at dawn. " * 9, "Who flew to Oslo?"]
    assert isinstance(nlp.get_pipe("tok2vec").model.ops, OnnxOps)
    assert [doc.tensor.tobytes() for doc in nlp.pipe(texts)] == [nlp(text).tensor.tobytes() for text in texts]


def test_the_tuned_pipeline_annotates_as_spacys_own_does():
    settings = load_pack("en").parser
    light, whole = load_pipeline(settings), spacy.load(spacy_model(settings))
    assert isinstance(light.get_pipe("attribute_ruler").matcher, RuleMatcher)
    assert len(light.vocab.strings) < len(whole.vocab.strings) / 10
    for text in (
        "The geese weren't sold to NNP Ltd. for $3 in May.",
        "Who did she say had flown to Oslo?",
        "Y'all ain't gonna see nothin'  if there's it, so let's gon",
    ) * 2:
        with light.memory_zone():
            assert light(text).to_json() == whole(text).to_json()
