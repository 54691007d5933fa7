"""Disentangled attention, against its definition."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from lexmesh_services.basic.neural.engine.onnx.attention import Attention, Int8Attention, position_rows
from lexmesh_services.basic.neural.engine.onnx.graph import INPUT, GraphBuilder
from lexmesh_services.basic.sessions import open_session

HEADS, SIZE, LIMIT, BUCKETS = 6, 16, 300, 32
CONFIG = {
    "num_attention_heads": HEADS,
    "hidden_size": HEADS * SIZE,
    "max_position_embeddings": LIMIT,
    "position_buckets": BUCKETS,
}


def by_definition(joint, positions):
    queries, keys, values = joint.transpose(2, 0, 1, 3)
    places = np.arange(len(joint))
    relative = positions[position_rows(places[:, None] - places, BUCKETS, LIMIT)]
    scores = (
        np.einsum("ihd,jhd->hij", queries, keys)
        + np.einsum("ihd,ijhd->hij", queries, relative[..., 0, :])
        + np.einsum("jhd,ijhd->hij", keys, relative[..., 1, :])
    )
    return np.einsum("hij,jhd->ihd", softmax(scores, axis=2), values).reshape(len(joint), -1)


@pytest.mark.parametrize(("kind", "tolerance"), [(Attention, 1e-5), (Int8Attention, 0.1)])
def test_attention_follows_its_definition_at_every_size_of_group(kind, tolerance, tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    joint = random.normal(0, 0.6, (LIMIT, HEADS, 3, SIZE)).astype(np.float32)
    positions = random.normal(0, 0.6, (2 * BUCKETS, HEADS, 2, SIZE)).astype(np.float32)
    with GraphBuilder(tmp_path / "attention.onnx") as graph:
        ids = graph.op("Squeeze", INPUT, [0])
        attention, tokens = kind(graph, graph.op("Shape", ids), CONFIG), graph.op("Gather", joint, ids)
        graph.save(
            {"every": attention.of_every_token(tokens, positions), "first": attention.of_first_token(tokens, positions)}
        )
    session = open_session(tmp_path / "attention.onnx")
    for length in (1, 2, 17, 170, 230, LIMIT):
        every, first = session.run(None, {INPUT: np.arange(length)[None]})
        expected = by_definition(joint[:length], positions)
        np.testing.assert_allclose(every, expected, atol=tolerance)
        np.testing.assert_allclose(first, expected[:1], atol=1e-5)
