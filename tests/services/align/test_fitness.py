import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmesh import InputError
from lexmesh_core.contracts import FITNESS
from lexmesh_protos.v1 import fitness_pb2
from lexmesh_protos.v1.parser_pb2 import Interval, Token, Tree
from lexmesh_protos.v1.transformation_pb2 import Hypothesis, Pair
from lexmesh_services.align.fitness import global_fitness, negation_value, total_fitness
from lexmesh_services.nlp.intervals import compare


def measure(node, text, hypothesis):
    return node.call(FITNESS, fitness_pb2.FitnessRequest(pairs=[Pair(text=text, hypothesis=hypothesis)])).results[0]


def test_the_dog_and_tiger_pair_of_table_22_scores_one(node):
    text = (
        "A miniature Pinscher dog in Germany has adopted a baby tiger. The tiger, named Siera, was born at the end "
        "of December in a circus based in the town of Wülfrath. But her mother couldn't give her any milk so she "
        "had to be hand fed from a baby bottle."
    )
    fitness = measure(node, text, "A dog has adopted a tiger.")
    assert [mapping.extended_local_fitness for mapping in fitness.mappings] == [1, 1, 1]
    assert (fitness.total_fitness, fitness.negation_value, fitness.global_fitness) == (1, 1, 1)


@pytest.mark.parametrize(
    ("extended", "expected"),
    [([0.515, 0.812, 0.761, 0.501, 0.501, -0.5], 0.4317), ([-0.5, -0.5, -0.5, 0.325], -0.2938)],
    ids=["table 23", "table 25"],
)
def test_the_worked_figures_of_the_thesis(extended, expected):
    assert global_fitness(total_fitness(extended), negation_value([True])) == pytest.approx(expected, abs=6e-5)


@pytest.mark.parametrize(
    ("text", "hypothesis", "expected"),
    [
        ("The firm has not received the notice.", "The firm has not received the notice.", 1),
        ("The firm has not received the notice.", "The firm has received the notice.", -1),
        ("The committee approved the budget.", "Penguins do not fly.", -0.5),
        ("Heavy rain fell.", "Heavy rain.", 1),
    ],
)
def test_polarity_is_compared_with_the_text(node, text, hypothesis, expected):
    assert measure(node, text, hypothesis).global_fitness == expected


def test_of_two_places_for_a_word_the_one_whose_edges_fit_is_taken(node):
    text = "The cat watched the bird while the dog watched the gate."
    mappings = measure(node, text, "The dog watched the gate.").mappings
    assert mappings[1].text.start == text.rindex("watched")


@given(st.floats(-1, 1), st.floats(0, 1))
def test_global_fitness_stays_in_range_and_negation_never_raises_it(total, negation):
    assert -1 - 1e-9 <= global_fitness(total, negation) <= total + 1e-9


@given(*[st.lists(st.integers(0, 20), min_size=2, max_size=2).map(sorted)] * 2)
def test_quantities_entail_by_containment_and_contradict_when_apart(stated, claimed):
    match = compare(*([Interval(dimension="count", low=low, high=high)] for low, high in (stated, claimed)))
    values, allowed = (set(range(low, high + 1)) for low, high in (stated, claimed))
    assert (match in (fitness_pb2.MATCH_SAME, fitness_pb2.MATCH_IMPLIES)) == (values <= allowed)
    assert (match == fitness_pb2.MATCH_OPPOSITE) == values.isdisjoint(allowed)


def test_a_tree_with_a_cycle_is_refused(node):
    tree = Tree(text="a b", tokens=[Token(end=1, head=1), Token(start=2, end=3, head=0)], sentence_starts=[0])
    with pytest.raises(InputError, match="indices"):
        node.call(FITNESS, fitness_pb2.FitnessRequest(texts=[tree], hypotheses=[Hypothesis(tree=tree)]))
