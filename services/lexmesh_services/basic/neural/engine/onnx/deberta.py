"""DeBERTa-v3 as an ONNX graph, written straight from a safetensors checkpoint.

The graph takes one pair with no padding, so it has neither a batch nor an attention mask.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto

from lexmesh_core.progress import track
from lexmesh_services.basic.neural.engine.layout import LOGITS, STATES, pooled_layers
from lexmesh_services.basic.neural.engine.onnx.attention import Attention, Int8Attention
from lexmesh_services.basic.neural.engine.onnx.checkpoint import Checkpoint
from lexmesh_services.basic.neural.engine.onnx.dense import Dense, FloatDense, Linear
from lexmesh_services.basic.neural.engine.onnx.graph import Array, GraphBuilder, Value
from lexmesh_services.basic.neural.engine.onnx.network import Network


class Deberta(Network):
    """Adds the model to `graph`, with `dense` for its large products. In shapes, n counts the tokens."""

    _default_epsilon = 1e-7

    def __init__(self, graph: GraphBuilder, dense: Dense, checkpoint: Checkpoint, config: Mapping[str, Any]) -> None:
        super().__init__(graph, dense, checkpoint, config)
        self._attention = Attention if isinstance(dense, FloatDense) else Int8Attention
        self._heads: int = config["num_attention_heads"]
        self._head_size: int = config["hidden_size"] // self._heads

    def outputs(self, token_ids: Value, activity: str) -> dict[str, Value]:
        """Add the model and return its outputs for one row of token ids. `activity` labels the progress bar.

        Beside the logits there are the states, which sum up two upper layers for a head to be fitted on.
        """
        ids = self._op("Squeeze", token_ids, [0])
        attention = self._attention(self._graph, self._op("Shape", ids), self._config)
        positions = self._position_table()
        hidden = self._embed(ids)
        depth = self._config["num_hidden_layers"]
        hypothesis_start, states = self._hypothesis_start(ids), list[Value]()
        for layer in track(range(depth), activity, total=depth, unit="layers"):
            name = f"deberta.encoder.layer.{layer}"
            projections = self._project(hidden, f"{name}.attention.self", positions)
            if layer < depth - 1:
                context = attention.of_every_token(*projections)
            else:  # The classifier reads only the first token.
                context, hidden = attention.of_first_token(*projections), self._op("Slice", hidden, [0], [1])
            attended = self._dense.linear(self._linear(f"{name}.attention.output.dense"), context)
            hidden = self._add_and_norm(f"{name}.attention.output", hidden, attended)
            up, down = (self._linear(f"{name}.{part}.dense") for part in ("intermediate", "output"))
            hidden = self._add_and_norm(f"{name}.output", hidden, self._dense.feed_forward(up, down, hidden))
            if layer + 1 in pooled_layers(depth):
                states += self._pool(hidden, hypothesis_start)
        logits = FloatDense(self._graph).feed_forward(self._linear("pooler.dense"), self._linear("classifier"), hidden)
        return {LOGITS: logits, STATES: self._op("Concat", *states, hidden, axis=1)}

    def _hypothesis_start(self, ids: Value) -> Value:
        """Return the index after the first separator. That is the token which also ends the pair."""
        is_separator = self._op("Equal", ids, self._op("Gather", ids, [-1]))
        return self._op("Add", self._op("ArgMax", self._op("Cast", is_separator, to=TensorProto.INT32)), [1])

    def _pool(self, hidden: Value, hypothesis_start: Value) -> list[Value]:
        """Return the first token's state, and the mean, the maximum and the minimum over the hypothesis."""
        hypothesis = self._op("Slice", hidden, hypothesis_start, [np.iinfo(np.int64).max])
        pools = (self._op(pool, hypothesis, axes=[0]) for pool in ("ReduceMean", "ReduceMax", "ReduceMin"))
        return [self._op("Slice", hidden, [0], [1]), *pools]

    def _embed(self, ids: Value) -> Value:
        # The table keeps its width and is mapped from disk, so only the rows in use take memory.
        table = self._checkpoint.tensor("deberta.embeddings.word_embeddings.weight")
        if table.dtype != np.float16:
            table = table.astype(np.float32, copy=False)
        rows = self._op("Cast", self._op("Gather", table, ids), to=TensorProto.FLOAT)
        return self._norm(rows, "deberta.embeddings.LayerNorm")

    def _position_table(self) -> Array:
        table = self._checkpoint.tensor("deberta.encoder.rel_embeddings.weight").astype(np.float32)
        gain, bias = self._parameters("deberta.encoder.LayerNorm")
        spread = np.sqrt(table.var(axis=1, keepdims=True) + self._epsilon)
        normalised: Array = (table - table.mean(axis=1, keepdims=True)) / spread * gain + bias
        return normalised

    def _project(self, hidden: Value, name: str, table: Array) -> tuple[Value, Array]:
        """Return the projections of the tokens and of the position table, laid out for `Attention`."""
        query, key, value = (self._parameters(f"{name}.{part}_proj") for part in ("query", "key", "value"))
        # Each term of a score has one query and one key. They share its scale, so that they can share a step too.
        scale = (3 * self._head_size) ** -0.25
        in_basis = self._attention.in_basis
        query, key = ((in_basis(weight.T).T * scale, in_basis(bias) * scale) for weight, bias in (query, key))
        weight, bias = (self._by_head(*parts) for parts in zip(query, key, value, strict=True))
        joint = self._dense.linear(Linear(name, weight.reshape(bias.size, -1).T, bias.ravel()), hidden)
        # The positions do not depend on the input, so they are projected here, once.
        positions = self._by_head(*((table @ weight.T + bias).T for weight, bias in (key, query)))
        return self._op("Reshape", joint, [0, -1, 3, self._head_size]), positions.transpose(3, 0, 1, 2)

    def _by_head(self, *parts: Array) -> Array:
        """Join arrays whose rows run over all heads into one of heads × parts × size × columns."""
        return np.stack([part.reshape(self._heads, self._head_size, -1) for part in parts], axis=1)
