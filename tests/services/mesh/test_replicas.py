"""Only servers that answer alike stand in for each other."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labs import crash
from lexmesh import UnavailableError
from lexmesh_core.contracts import ANSWERS, ENTAILMENT, NEURAL
from lexmesh_protos.v1.node_pb2 import DescribeResponse
from lexmesh_services.mesh.discovery import forgetting, state
from lexmesh_services.mesh.discovery.replicas import Replicas, Wanted
from lexmesh_services.mesh.discovery.view import Peer
from lexmesh_services.runtime.registry import CONTRACTS

PAIR = ("Mira owns a beagle.", "Mira owns a dog in the park.")
JUDGES = [{"name": "hybrid", "needs": ["neural"]}, {"name": "rules"}]
BENEATH = [name for name in CONTRACTS if name not in ("entailment", "answers", "check", "neural")]


def server(number, *judging, model=None, version="a"):
    services = [{"name": name, "judges": JUDGES, "default_judge": "hybrid", "since": number} for name in judging]
    if model:
        resources = [{"name": model, "version": version}]
        services.append({"name": "neural", "language": "en", "resources": resources, "since": number})
    return Peer(DescribeResponse(id=str(number), services=services), f"{model} {version}", None, None)


@given(st.lists(st.tuples(st.sampled_from(["large", "xsmall"]), st.sampled_from("ab")), min_size=1), st.randoms())
def test_replicas_of_a_model_share_one_name_and_version_whoever_asks(models, random):
    peers = [server(number, model=name, version=version) for number, (name, version) in enumerate(models)]
    first = peers[0].address
    random.shuffle(peers)
    assert Replicas(peers, Wanted("en")).of(NEURAL) == [peer for peer in peers if peer.address == first]
    assert Replicas(peers, Wanted("en", model=models[-1][0])).of(NEURAL)[0].address.startswith(models[-1][0])
    assert Replicas(peers, Wanted("zh")).of(NEURAL) == []


@pytest.mark.parametrize("contract", [ENTAILMENT, ANSWERS])
def test_a_complex_service_differs_by_the_model_that_its_judge_reaches(contract):
    judging = ("entailment", "answers")
    peers = [server(1, *judging, model="large"), server(2, *judging, model="xsmall"), server(3, *judging)]

    def chosen(**wanted):
        return [peer.node.id for peer in Replicas(peers, Wanted("en", **wanted)).of(contract)]

    assert chosen() == ["1", "3"]
    assert chosen(model="xsmall") == ["2", "3"]
    assert chosen(judge="rules") == ["1", "2", "3"]


def test_a_differently_trained_server_never_takes_over_until_the_first_is_forgotten(
    north, south, impatient, monkeypatch
):
    monkeypatch.setattr(state, "DEAD_TTL_S", 0)
    south.train_differently()
    with north.serve(*BENEATH) as rest, north.client(rest, cache=False) as client:

        def confidences(caller=client):
            return {caller.entail(*PAIR).confidence for _ in range(2)}

        with north.serve("entailment", peer=rest) as first:
            before = confidences()
            with south.serve_apart("entailment", peer=rest):
                assert confidences() == before
                differing = {status.member: status.differences for status in client.services() if status.differences}
                assert list(differing) == ["south"] and "training" in differing["south"][0]
                with south.client(rest, cache=False) as trainer:
                    trained = confidences(trainer)
                assert len(trained) == 1 and trained != before
                crash(first)
                with north.serve("entailment", peer=rest) as restarted:
                    assert confidences() == before
                with pytest.raises(UnavailableError, match=r"would answer differently \(training.*mesh forget"):
                    confidences()
                forgetting.forget(client._node.remote.peers, restarted.address)
                assert confidences() == trained
