import pytest

from lexmesh_core.contracts import HYPOTHESIS_TRANSFORMATION, TEXT_TRANSFORMATION
from lexmesh_protos.v1.transformation_pb2 import HypothesisRequest, Options, Pair, TextRequest
from lexmesh_services.align.pipeline import analyse
from lexmesh_services.nlp.tree import Tree


def transform(node, text):
    return Tree.read(node.call(TEXT_TRANSFORMATION, TextRequest(texts=[text])).trees[0])


def expand(node, hypothesis, text=""):
    request = HypothesisRequest(pairs=[Pair(text=text, hypothesis=hypothesis)])
    return node.call(HYPOTHESIS_TRANSFORMATION, request).hypotheses[0]


@pytest.mark.parametrize(
    ("text", "edge"),
    [
        ("The minister was attacked by protesters.", ("attack", "subj", "protester")),
        ("The minister was attacked by protesters.", ("attack", "obj", "minister")),
        ("We met the woman who founded the firm.", ("found", "subj", "woman")),
        ("They sold a mill built in 1900.", ("build", "obj", "mill")),
        ("The mayor, Ann Lee, resigned.", ("resign", "subj", "lee")),
        ("Ann bought apples and pears.", ("buy", "obj", "pear")),
        ("Ann Lee arrived late. She signed the treaty.", ("sign", "subj", "lee")),
        ("The dean managed to escape.", ("escape", "subj", "dean")),
        ("The depot is in Oslo.", ("depot", "in", "oslo")),
    ],
)
def test_roles_do_not_depend_on_the_grammar_that_expressed_them(node, text, edge):
    tree = transform(node, text)
    assert edge in {(tree.words[head].key, role, tree.words[dependent].key) for head, role, dependent in tree.edges}


@pytest.mark.parametrize(
    ("text", "negated", "uncertain"),
    [
        ("The dean resigned.", False, False),
        ("No dean resigned.", True, False),
        ("The dean refused to resign.", True, False),
        ("The dean did not manage to resign.", True, False),
        ("The dean managed to resign.", False, False),
        ("The dean plans to resign.", False, True),
        ("The dean did not refuse to resign.", False, True),
        ("The dean could not resign.", True, False),
        ("If the dean resigns, we will leave.", False, True),
        ("The dean not only resigned but left.", False, False),
        ("The dean, who did not speak, resigned.", False, False),
    ],
)
def test_the_polarity_of_resigning(node, text, negated, uncertain):
    (word,) = (word for word in transform(node, text).words if word.key == "resign")
    assert (word.negated, word.uncertain) == (negated, uncertain)


def test_without_a_text_every_expansion_is_given(node):
    facts = {(one.service, one.fact.value) for one in expand(node, "The EU bought a car in Oslo.").expansions}
    assert facts >= {
        ("acronyms", "European Union"),
        ("antonyms", "sell"),
        ("synonyms", "auto"),
        ("background", "Norway"),
    }


def test_with_a_text_the_hypothesis_is_rewritten_in_its_words(node):
    result = expand(node, "The European Union banned the automobile.", "The EU banned the car.")
    assert result.rewritten == "The EU banned the car."
    assert {one.fact.value for one in result.expansions} - {"European Union"} == {"EU", "car"}


def test_calls_grow_with_batches_and_not_with_words(node, monkeypatch):
    calls = []
    call = node.call
    monkeypatch.setattr(node, "call", lambda contract, request: calls.append(contract) or call(contract, request))

    def count(number):
        calls.clear()
        pairs = [Pair(text=f"Dogs barked in Oslo {n} times.", hypothesis=f"Animals ran {n} km.") for n in range(number)]
        list(analyse(node, Options(), pairs))
        return len(calls)

    assert count(2) == count(50)
