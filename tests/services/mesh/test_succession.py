"""A server that starts stands for one that has ended, and the others stay listed."""

import pytest

from labs import crash
from lexmesh_protos.v1.node_pb2 import DescribeResponse
from lexmesh_services.mesh.discovery.succession import Succession
from lexmesh_services.mesh.discovery.view import View


def server(number, *services, port=None, code="old", **fields):
    """Servers start, and are last heard of, in the order of their numbers."""
    offers = [{"name": name, "since": number, "traits": {"code": code}} for name in services or ["parser"]]
    where = {"host": "north", "addresses": [f"127.0.0.1:{port or number}"]}
    return DescribeResponse(id=str(number), services=offers, started_at=number, described_at=number, **where | fields)


def view_of(*servers):
    view = View()
    for node in servers:
        view.learn(node, node.addresses, first_hand=True)
    return view


@pytest.mark.parametrize(
    ("ended", "started", "left"),
    [
        ([server(1), server(2)], server(3), ["2"]),
        ([server(1), server(2)], server(3, port=2), ["1"]),
        ([server(1, host="south"), server(2)], server(3), ["1"]),
        ([server(1), server(2)], server(3, code="new"), ["2"]),
        ([server(1), server(2, stopped=True)], server(3), ["1"]),
        ([server(1, stopped=True), server(2)], server(3), []),
        ([server(1, "parser"), server(2, "synonyms")], server(3, "parser", "synonyms"), []),
    ],
    ids=["alike", "on its port", "on its host", "upgraded", "stopped since", "stopped long ago", "two in one"],
)
def test_each_service_takes_the_place_of_one_dead_server(ended, started, left):
    view = view_of(*ended)
    succession = Succession(view, started)
    for is_starting in (True, False):
        succession.take_over(started, list(view.nodes.values()), is_starting=is_starting)
    assert list(view.nodes) == left


def test_two_servers_that_restart_at_once_do_not_stand_for_the_same_one():
    first, second = server(3), server(4)
    views = [view_of(server(1), server(2)) for _ in range(2)]
    successions = [Succession(view, node) for view, node in zip(views, (first, second), strict=True)]
    for is_starting in (True, False):
        for view, succession, node in zip(views, successions, (first, second), strict=True):
            succession.take_over(node, [view.nodes[id] for id in "12" if id in view.nodes], is_starting=is_starting)
        for view, other in zip(views, (second, first), strict=True):
            view.learn(other, other.addresses, first_hand=True)
    assert [list(view.gone) for view in views] == [["1"], ["1", "2"]]


def test_of_two_killed_replicas_the_one_that_is_not_restarted_stays_dead(north):
    with north.serve("antonyms") as seed, north.client(seed) as client:

        def health():
            return sorted(status.healthy for status in client.services() if status.service == "acronyms")

        with north.serve("acronyms", peer=seed) as first, north.serve("acronyms", peer=seed) as second:
            crash(first)
            crash(second)
        with north.serve("acronyms", peer=seed):
            assert health() == [False, True]
            with north.serve("acronyms", peer=seed):
                assert health() == [True, True]
