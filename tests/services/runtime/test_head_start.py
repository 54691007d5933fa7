"""The model's work on a lone pair, beside the parser's."""

import pytest

from lexmesh import Client
from lexmesh_services.basic.neural.engine.runtime import Network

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


def test_a_pair_that_was_anticipated_is_read_once(client, monkeypatch):
    read, logits = [], Network.logits
    monkeypatch.setattr(Network, "logits", lambda self, encoding: read.append(encoding) or logits(self, encoding))
    client.entail(*PAIRS[0])
    assert len(read) == 1
