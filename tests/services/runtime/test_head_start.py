"""The model's work on the first pairs of a call, beside the parser's."""

import pytest

from lexmesh import Client
from lexmesh_protos.v1.entailment_pb2 import EntailRequest
from lexmesh_protos.v1.transformation_pb2 import Pair
from lexmesh_services.basic.neural.engine.onnx.runtime import Network
from lexmesh_services.runtime.head_start import MAX_ANTICIPATED_PAIRS, pairs_to_anticipate

PAIRS = [
    ("The ferry left the harbour at dawn.", "A boat departed."),
    ("Mira lives in Lyon.", "Mira lives in France."),  # The model reads a fact too, so the head start is wasted.
    ("The ferry left at dawn. It was full.", "The ferry left. It was empty."),
]


@pytest.fixture
def client():
    with Client(model="xsmall", cache=False) as client:
        client.entail(*PAIRS[0])
        yield client


def test_a_lone_pair_gets_the_verdict_that_it_has_in_a_batch(client):
    assert [client.entail(*pair).to_json() for pair in PAIRS] == [result.to_json() for result in client.batch(PAIRS)]


@pytest.mark.parametrize("count", [1, 20])
def test_a_pair_that_was_anticipated_is_read_once(count, client, monkeypatch):
    pairs = [(f"The ferry left the harbour with {number} cars.", "A boat departed.") for number in range(count)]
    read, classify = [], Network.classify
    monkeypatch.setattr(Network, "classify", lambda self, encoding: read.append(encoding) or classify(self, encoding))
    list(client.batch([*pairs[:1], *pairs]))
    assert len(read) == count


def test_only_short_pairs_are_anticipated_and_few_of_them():
    short, long = Pair(text="It rains.", hypothesis="It is wet."), Pair(text="It rains. " * 100, hypothesis="It is.")
    assert pairs_to_anticipate(EntailRequest(pairs=[long])) == []
    assert pairs_to_anticipate(EntailRequest(pairs=[long, *[short] * 11])) == [short] * 2
    assert len(pairs_to_anticipate(EntailRequest(pairs=[short] * 1000))) == MAX_ANTICIPATED_PAIRS
