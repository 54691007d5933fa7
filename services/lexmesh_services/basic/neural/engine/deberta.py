"""DeBERTa-v3 as an ONNX graph, written straight from a safetensors checkpoint.

The graph takes one pair with no padding, so it has neither a batch nor an attention mask.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from lexmesh_core.progress import track
from lexmesh_services.basic.neural.engine.dense import Dense, FloatDense, Origin
from lexmesh_services.basic.neural.engine.graph import Array, GraphBuilder, Value

# Multiplies each row of one rows × heads × size tensor by each row of another, head by head, with no copy.
ROW_BY_ROW = {"transBatchA": 1, "transBatchB": 1, "transB": 1}


def position_rows(distances: Array, buckets: int, longest: int) -> Array:
    """Return the row of the position table for each distance: exact nearby, logarithmic further away."""
    near = buckets // 2
    size = np.maximum(np.abs(distances), near)
    far = np.ceil(np.log(size / near) / np.log((longest - 1) / near) * (near - 1)) + near
    bucket = np.where(np.abs(distances) <= near, distances, far * np.sign(distances))
    rows: Array = np.clip(bucket.astype(np.int64) + buckets, 0, 2 * buckets - 1)
    return rows


class Deberta:
    """Adds the model to `graph`, with `dense` for its large products. In shapes, n counts the tokens."""

    def __init__(self, graph: GraphBuilder, dense: Dense, checkpoint: Path, config: Mapping[str, Any]) -> None:
        self._graph = graph
        self._op = graph.op
        self._dense = dense
        self._float_dense = FloatDense(graph)
        self._checkpoint = checkpoint
        self._config = config
        self._heads: int = config["num_attention_heads"]
        self._head_size: int = config["hidden_size"] // self._heads
        self._epsilon = float(config.get("layer_norm_eps", 1e-7))

    def logits(self, token_ids: Value, activity: str) -> Value:
        """Add the model and return its output for one row of token ids. `activity` labels the progress bar."""
        ids = self._op("Squeeze", token_ids, [0])
        positions = _Positions(self._graph, self._op("Shape", ids), self._position_table(), self._config)
        hidden = self._embed(ids)
        depth = self._config["num_hidden_layers"]
        for layer in track(range(depth), activity, total=depth, unit="layers"):
            name = f"deberta.encoder.layer.{layer}"
            context = self._attend(hidden, f"{name}.attention.self", positions)
            if layer == depth - 1:  # The classifier reads only the first token.
                hidden, context = (self._op("Slice", tensor, [0], [1], [0]) for tensor in (hidden, context))
            hidden = self._add_and_norm(f"{name}.attention.output", hidden, context, Origin.ATTENTION)
            inner = self._dense.gelu(self._linear(self._dense, f"{name}.intermediate.dense", hidden))
            hidden = self._add_and_norm(f"{name}.output", hidden, inner, Origin.GELU)
        pooled = self._float_dense.gelu(self._linear(self._float_dense, "pooler.dense", hidden))
        return self._linear(self._float_dense, "classifier", pooled, Origin.GELU)

    def _embed(self, ids: Value) -> Value:
        # The table keeps its width and is mapped from disk, so only the rows in use take memory.
        table = self._stored("deberta.embeddings.word_embeddings.weight")
        if table.dtype != np.float16:
            table = table.astype(np.float32, copy=False)
        rows = self._op("Cast", self._op("Gather", table, ids), to=TensorProto.FLOAT)
        return self._norm(rows, "deberta.embeddings.LayerNorm")

    def _position_table(self) -> Array:
        table = self._stored("deberta.encoder.rel_embeddings.weight").astype(np.float32)
        gain, bias = self._parameters("deberta.encoder.LayerNorm")
        spread = np.sqrt(table.var(axis=1, keepdims=True) + self._epsilon)
        normalised: Array = (table - table.mean(axis=1, keepdims=True)) / spread * gain + bias
        return normalised

    def _attend(self, hidden: Value, name: str, positions: "_Positions") -> Value:
        op, heads = self._op, self._heads
        query, key, value = (self._parameters(f"{name}.{part}_proj") for part in ("query", "key", "value"))
        # Each of the three terms of a score has one query in it, so the queries carry the scale for all.
        scale = 1 / math.sqrt(3 * self._head_size)
        query = (query[0] * scale, query[1] * scale)
        weight, bias = (np.concatenate(parts) for parts in zip(query, key, value, strict=True))

        joint = self._dense(name, hidden, Origin.NORM, weight.T, bias)
        joint = op("Reshape", joint, [0, 3 * heads, self._head_size])
        queries, keys, values = (op("Slice", joint, [i * heads], [(i + 1) * heads], [1]) for i in range(3))

        scores = op("com.microsoft.FusedMatMul", queries, keys, **ROW_BY_ROW)  # heads × n × n
        scores = op("Add", scores, positions.content_to_position(queries, *key))
        scores = op("Add", scores, positions.position_to_content(keys, *query))
        context = op("com.microsoft.FusedMatMul", op("Softmax", scores), values, transBatchB=1)
        return op("Reshape", op("Transpose", context, perm=[1, 0, 2]), [0, -1])

    def _add_and_norm(self, name: str, residual: Value, inputs: Value, origin: Origin) -> Value:
        outputs = self._linear(self._dense, f"{name}.dense", inputs, origin)
        return self._norm(self._op("Add", outputs, residual), f"{name}.LayerNorm")

    def _linear(self, dense: Dense, name: str, inputs: Value, origin: Origin = Origin.NORM) -> Value:
        weight, bias = self._parameters(name)
        return dense(name, inputs, origin, weight.T, bias)

    def _norm(self, inputs: Value, name: str) -> Value:
        return self._op("LayerNormalization", inputs, *self._parameters(name), epsilon=self._epsilon)

    def _parameters(self, name: str) -> tuple[Array, Array]:
        weight, bias = (self._stored(f"{name}.{part}").astype(np.float32) for part in ("weight", "bias"))
        return weight, bias

    def _stored(self, name: str) -> Array:
        # Opened for each tensor, because every page read stays resident for as long as the file is open.
        with safe_open(self._checkpoint, framework="numpy") as file:
            tensor: Array = file.get_tensor(name)
        return tensor


class _Positions:
    """The two terms of attention that compare a token with its distance from another."""

    def __init__(self, graph: GraphBuilder, length: Value, table: Array, config: Mapping[str, Any]) -> None:
        self._op = op = graph.op
        self._table = table
        self._heads: int = config["num_attention_heads"]
        limit = config["max_position_embeddings"]
        longest = config.get("max_relative_positions", -1)
        buckets = (config["position_buckets"], longest if longest > 0 else limit)

        # A pair of n tokens needs only the offsets from 1 - n to n.
        offsets = np.arange(1 - limit, limit + 1)
        window = op("Sub", [limit], length), op("Add", [limit], length)
        self._query_rows = op("Slice", position_rows(-offsets, *buckets), *window)
        self._key_rows = op("Slice", position_rows(offsets, *buckets), *window)
        self._length = length
        self._skip = op("Sub", length, [1])
        self._skewed_shape = op("Concat", [self._heads], length, [-1], axis=0)

    def content_to_position(self, queries: Value, weight: Array, bias: Array) -> Value:
        """Return the content-to-position scores, given the projection that makes keys."""
        return self._compare(queries, self._query_rows, weight, bias)

    def position_to_content(self, keys: Value, weight: Array, bias: Array) -> Value:
        """Return the position-to-content scores, given the projection that makes queries."""
        return self._op("Transpose", self._compare(keys, self._key_rows, weight, bias), perm=[0, 2, 1])

    def _compare(self, tokens: Value, rows: Value, weight: Array, bias: Array) -> Value:
        op = self._op
        # The projection does not depend on the input, so it is done here, once.
        projected = (self._table @ weight.T + bias).reshape(len(self._table), self._heads, -1)
        nearby = op("Gather", projected, rows)
        by_offset = op("com.microsoft.FusedMatMul", tokens, nearby, **ROW_BY_ROW)  # heads × n × 2n
        # Read as rows one shorter, each row starts a place further left, which turns offsets into
        # positions by block copies alone.
        flat = op("Slice", op("Reshape", by_offset, [0, -1]), self._skip, [-1], [1])
        return op("Slice", op("Reshape", flat, self._skewed_shape), [0], self._length, [2])
