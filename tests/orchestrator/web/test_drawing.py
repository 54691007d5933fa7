import itertools

from hypothesis import given
from hypothesis import strategies as st

from lexmesh.evaluation.metrics import Ablation
from lexmesh.io.explanation import links
from lexmesh.results import Span
from lexmesh.web.drawing.charts import ablation_bars
from lexmesh.web.drawing.trees import MAX_WORDS, alignment_figures
from lexmesh.web.explanation import MAX_FIGURES, excerpt, explain

VOCABULARY = "Mira the dog beagle owns , . and not in Romania 12 🐕 United Nations UN \n"
WORDS = st.sampled_from(VOCABULARY.split(" "))
SENTENCES = st.lists(WORDS, max_size=30).map(lambda words: " ".join(["Ana", *words]))


@given(st.text("ab \n", max_size=200), st.lists(st.tuples(st.integers(0, 200), st.integers(1, 30)), max_size=4))
def test_an_excerpt_accounts_for_every_character_and_marks_exactly_the_evidence(text, places):
    evidence = [Span(start, min(start + length, len(text)), "") for start, length in places if start < len(text)]
    at, marked = 0, set()
    for piece in excerpt(text, evidence, context=8):
        assert text.startswith(piece.text, at)
        marked |= set(range(at, at + len(piece.text) * piece.is_marked))
        at += len(piece.text) + piece.skipped
    assert at == len(text)
    assert marked == {place for span in evidence for place in range(span.start, span.end)}


@given(SENTENCES, SENTENCES)
def test_words_never_overlap_and_everything_lies_within_its_figure(client, text, hypothesis):
    verdict = client.entail(text, hypothesis)
    for figure in alignment_figures(*client.trees(text, hypothesis), links(verdict.alignment), verdict.evidence):
        for row, x, y in figure.rows:
            edges = [x + word.x + side * word.width / 2 for word in row.words for side in (-1, 1)]
            assert all(left < right for left, right in itertools.pairwise([0, *edges, figure.width]))
            assert 0 <= y + row.direction * row.height <= figure.height


def test_a_page_stays_small_however_long_the_sentences_and_the_hypothesis(client):
    text, hypothesis = "Mira owns " + "a cat and " * 300 + "a beagle", "Mira owns a dog. " * 20
    (alignment,) = explain(client, text, hypothesis, [client.entail(text, hypothesis)]).alignments
    assert (len(alignment.figures), alignment.is_drawn_whole) == (MAX_FIGURES, False)
    assert max(len(row.words) for figure in alignment.figures for row, _, _ in figure.rows) <= MAX_WORDS


def test_a_long_text_is_drawn_as_if_all_of_it_had_been_parsed(client):
    filler = "\n\n".join(f"The ferry left at {hour} with the post." for hour in range(40))
    text, hypothesis = f"{filler}\n\nMira owns\na beagle.\r\n\r\n{filler}", "Mira owns a dog."
    verdict = client.entail(text, hypothesis)
    (whole,) = alignment_figures(*client.trees(text, hypothesis), links(verdict.alignment), verdict.evidence)
    (alignment,) = explain(client, text, hypothesis, [verdict]).alignments
    (figure,) = alignment.figures
    assert (figure.width, figure.connectors, figure.is_partial) == (whole.width, whole.connectors, True)


def test_a_component_that_does_harm_has_its_bar_left_of_zero():
    helps, harms = ablation_bars([Ablation("harms", 0.71, -0.01, 0), Ablation("helps", 0.67, 0.03, 0)])
    assert (harms.start, harms.length, helps.zero, helps.start, helps.length) == (0, 25, 25, 25, 75)
