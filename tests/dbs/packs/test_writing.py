"""Romanian and Chinese as they are typed."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmesh_core.contracts import PARSER
from lexmesh_protos.v1.parser_pb2 import ParseRequest


def parse(node, lang, text):
    return node.call(PARSER, ParseRequest(language=lang, texts=[text])).trees[0]


def grammar(tree):
    return [(token.lemma, token.pos, token.head, token.relation) for token in tree.tokens]


ROMANIAN = "Președintele și miniștrii au refuzat să semneze hotărârea în Brașov."
CHINESE = "这家医院在2020年聘请了30名医生，他们为什么开着门？"


@pytest.mark.parametrize(
    ("lang", "plain", "typed"),
    [
        ("ro", ROMANIAN, ROMANIAN.replace("ș", "ş")),
        ("ro", ROMANIAN, unicodedata.normalize("NFD", ROMANIAN)),
        ("ro", ROMANIAN, "Presedintele si ministrii au refuzat sa semneze hotararea in Brasov."),
        ("zh", CHINESE, "這家醫院在2020年聘請了30名醫生，他們為什麼開著門？"),
        ("zh", CHINESE, "这家医院在２０２０年聘请了３０名医生，他们为什么开着门？"),
        ("zh", CHINESE, "这家医\n院在 2020 年聘请了 30 名医生， 他们为什么开着门？"),
    ],
)
def test_every_way_of_typing_gives_the_same_parse(node, lang, plain, typed):
    assert grammar(parse(node, lang, typed)) == grammar(parse(node, lang, plain))


@pytest.mark.parametrize(
    ("lang", "before", "sentence", "hypothesis"),
    [
        ("ro", "Afara\u0306 ploua\u0306 tare.  ", "Preţul pâinii a crescut.", "Pretul painii a crescut."),
        ("zh", "今天下雨了。\n\n", "這家醫院聘請了２名醫生。", "医院聘请了两名医生。"),
    ],
)
def test_evidence_is_the_text_as_given(client, lang, before, sentence, hypothesis):
    verdict = client.entail(before + sentence, hypothesis, lang=lang)
    assert verdict.label == "ENTAILMENT"
    assert [(span.start, span.text) for span in verdict.evidence] == [(len(before), sentence)]


@given(st.sampled_from(["ro", "zh"]), st.text("aăşț 1.,-\n一二十万零点多第年月個國Ａ３。", min_size=1, max_size=40))
def test_tokens_stay_in_order_inside_any_text(node, lang, text):
    tree = parse(node, lang, f"x{text}")
    edges = [edge for token in tree.tokens for edge in (token.start, token.end)]
    assert edges == sorted(edges)
    assert edges[-1] <= len(tree.text)


@pytest.mark.parametrize(
    ("lang", "text", "dimension", "value"),
    [
        ("ro", "Are 1.500 de locuri.", "count", 1500),
        ("ro", "Are 1 500 de locuri.", "count", 1500),
        ("ro", "Cântărește 2,5 kilograme.", "[mass]", 2.5),
        ("ro", "Costă douăzeci și unu de milioane de lei.", "money:RON", 21e6),
        ("ro", "Costa o suta saizeci si doua de mii de euro.", "money:EUR", 162e3),
        ("ro", "A crescut cu trei virgulă cinci la sută.", "percent", 3.5),
        ("zh", "他有一百零五本书。", "count", 105),
        ("zh", "他有一千零十本书。", "count", 1010),
        ("zh", "花了一万五。", "count", 15_000),
        ("zh", "花了两亿三千万元。", "money:CNY", 2.3e8),
        ("zh", "花了3万5千元。", "money:CNY", 35_000),
        ("zh", "花了三点五万美元。", "money:USD", 35_000),
        ("zh", "花了３０，０００元。", "money:CNY", 30_000),
        ("zh", "它重5千克。", "[mass]", 5),
        ("zh", "增长了百分之十二点五。", "percent", 12.5),
        ("zh", "他得了第二十三名。", "ordinal", 23),
    ],
)
def test_numbers_are_read(node, lang, text, dimension, value):
    (quantity,) = parse(node, lang, text).quantities
    assert (quantity.readings[0].dimension, quantity.readings[0].low) == (dimension, value)


@pytest.mark.parametrize(
    ("lang", "text"),
    [("ro", "Ana are o mașină nouă."), ("ro", "Nu mai plouă."), ("zh", "张三十分高兴。"), ("zh", "我们一起统一意见。")],
)
def test_a_word_that_only_looks_like_a_number_is_none(node, lang, text):
    assert not parse(node, lang, text).quantities
