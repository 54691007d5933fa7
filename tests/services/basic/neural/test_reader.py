import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmesh_protos.v1.neural_pb2 import ReadingTask
from lexmesh_services.basic.neural.reading import read

FILLER = "Rain is expected in the hills later this week. "
FOUNDER = "Who founded the observatory?"


def spans(question, passage):
    return read("en", [ReadingTask(question=question, passage=passage)])[0].spans


@pytest.mark.parametrize("before", ["", "🐕 北京 </s> Iași.\r\n\t", FILLER * 49, FILLER * 120], ids=len)
def test_the_answer_is_found_at_its_own_characters_wherever_it_stands(before):
    passage = f"{before}The observatory was founded by Ștefan\nMărin in 1921. {FILLER * 3}"
    best = spans(FOUNDER, passage)[0]
    assert (passage[best.start : best.end], best.margin > 0) == ("Ștefan\nMărin", True)


def test_a_passage_without_the_answer_scores_below_no_answer():
    assert all(span.margin < 0 for span in spans(FOUNDER, FILLER))


def test_a_language_without_a_reader_gets_no_answers():
    assert read("ro", [ReadingTask(question="Cine?", passage="Ion.")]) == []


@settings(max_examples=25)
@given(st.text(max_size=40))
def test_spans_lie_inside_any_passage_and_never_overlap(text):
    passage = f"{text}a{text}"
    found = sorted((span.start, span.end) for span in spans(FOUNDER, passage))
    edges = [0, *(edge for span in found for edge in span), len(passage)]
    assert edges == sorted(edges)
    assert all(passage[start:end] == passage[start:end].strip() != "" for start, end in found)
