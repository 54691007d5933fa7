"""DeBERTa's disentangled attention, in which tokens are also compared with their distance from each other.

In shapes, n counts the tokens, and a group is the heads that are computed together.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lexmesh_services.basic.neural.engine.onnx.graph import Array, GraphBuilder, Value
from lexmesh_services.basic.neural.engine.onnx.quantise import PAIR_LIMIT, quantise, rotate, step_for

QUERY, KEY, VALUE = range(3)
KEY_LEVELS = (PAIR_LIMIT + 1) // 2  # Keys take the place of weights in their product with the queries.

# A group's scores are passed over about ten times, which is much faster while they stay in the processor's cache.
MAX_GROUP_SCORES = 131_072


def position_rows(distances: Array, buckets: int, longest: int) -> Array:
    """Return the row of the position table for each distance: exact nearby, logarithmic further away."""
    near = buckets // 2
    size = np.maximum(np.abs(distances), near)
    far = np.ceil(np.log(size / near) / np.log((longest - 1) / near) * (near - 1)) + near
    bucket = np.where(np.abs(distances) <= near, distances, far * np.sign(distances))
    rows: Array = np.clip(bucket.astype(np.int64) + buckets, 0, 2 * buckets - 1)
    return rows


def group_sizes(heads: int, limit: int) -> Array:
    """Return, for each number of tokens up to `limit`, how many heads make a group."""
    divisors = [size for size in range(1, heads + 1) if heads % size == 0]
    fitting = ([size for size in divisors if size * length**2 <= MAX_GROUP_SCORES] for length in range(limit + 1))
    return np.array([max(sizes, default=1) for sizes in fitting])


class Attention:
    """Adds layers of attention over `length` tokens to `graph`, in float32.

    A layer takes `joint`, the tokens' projections as n × heads × (query, key, value) × size, and `positions`, the
    rows of the position table as rows × heads × (key, query) × size. So each meets its counterpart at the same index.
    """

    def __init__(self, graph: GraphBuilder, length: Value, config: Mapping[str, Any]) -> None:
        self._graph, self._op, self._length = graph, graph.op, length
        op = graph.op
        heads, limit = config["num_attention_heads"], config["max_position_embeddings"]
        longest = config.get("max_relative_positions", -1)
        size = config["hidden_size"] // heads

        # The table's row for each offset of a key from its query, and for each offset of a query from its key.
        offsets = np.arange(-limit, limit + 1)
        self._rows = [
            position_rows(sign * offsets, config["position_buckets"], longest if longest > 0 else limit)
            for sign in (-1, 1)
        ]
        self._middle = limit
        # A pair of n tokens needs only the offsets from -n to n.
        self._window = op("Sub", [limit], length), op("Add", [limit + 1], length)

        self._group = op("Gather", group_sizes(heads, limit), length)
        self._twice, self._next = op("Add", length, length), op("Add", length, [1])
        self._width = op("Add", self._twice, [1])
        by_group = op("Reshape", np.arange(3 * heads), op("Concat", [-1], self._group, [3], axis=0))
        self._columns = [op("Gather", by_group, np.array(parts), axis=2) for parts in ([QUERY, KEY], VALUE)]
        self._skewed_shape = op("Concat", [0], self._width, self._twice, axis=0)
        self._context_shape = op("Concat", [heads], length, [size], axis=0)
        self._upper = op("Concat", [0], length, axis=0), op("Concat", length, self._twice, axis=0)
        self._lower = op("Concat", self._next, [0], axis=0), op("Concat", self._width, length, axis=0)

    @staticmethod
    def in_basis(channels: Array) -> Array:
        """Return queries or keys in the basis that suits the arithmetic. Any orthonormal one gives the same scores."""
        return channels

    def of_every_token(self, joint: Value, positions: Array) -> Value:
        """Add a layer, and return the context of each token."""
        op = self._op
        columns = op("Reshape", joint, [0, -1, positions.shape[-1]])

        def attend(token_columns: Value, value_columns: Value, *table: Value) -> Value:
            tokens, values = (op("Gather", columns, wanted, axis=1) for wanted in (token_columns, value_columns))
            weights = op("Softmax", self._scores(tokens, *table))
            return op("com.microsoft.FusedMatMul", weights, values, transBatchB=1)

        context = self._graph.scan(attend, *self._columns, *self._table(positions))
        return op("Reshape", op("Transpose", op("Reshape", context, self._context_shape), perm=[1, 0, 2]), [0, -1])

    def of_first_token(self, joint: Value, positions: Array) -> Value:
        """Add a layer, and return the context of the first token alone."""
        op = self._op
        queries, keys, values = (op("Gather", joint, np.int64(part), axis=2) for part in (QUERY, KEY, VALUE))
        query = op("Slice", queries, [0], [1])
        rows = op("Slice", self._rows[0][self._middle :], [0], self._length)
        position_keys, position_queries = (op("Gather", positions[:, :, part], rows) for part in range(2))
        products = op("Add", op("Mul", keys, op("Add", position_queries, query)), op("Mul", position_keys, query))
        weights = op("Softmax", op("ReduceSum", products, [2]), axis=0)  # n × heads × 1
        return op("Reshape", op("ReduceSum", op("Mul", values, weights), [0]), [1, -1])

    def _by_position(self, by_offset: Value) -> Value:
        """Sum the queries' and the keys' scores, group × 2 × n × (2n + 1), into group × n × n."""
        op = self._op
        # Read as rows one shorter, each row starts a place further left, which turns offsets into positions.
        # The queries' scores then fill the upper right quarter, and the keys' the lower left.
        skewed = op("Reshape", by_offset, self._skewed_shape)
        of_queries, of_keys = (op("Slice", skewed, *quarter, [1, 2]) for quarter in (self._upper, self._lower))
        return op("Add", op("Transpose", of_keys, perm=[0, 2, 1]), of_queries)

    def _table(self, positions: Array) -> list[Value]:
        """Return the operands that `_scores` needs for the pair's offsets, each with one item for a group."""
        op = self._op
        count, heads, _, size = positions.shape
        rows = op("Slice", np.stack([self._rows[0], self._rows[1] + count]), *self._window, [1])
        nearby = op("Gather", positions.transpose(1, 2, 0, 3).reshape(heads, -1, size), rows, axis=1)
        return [op("Reshape", nearby, op("Concat", [-1], self._group, [2], self._width, [size], axis=0))]

    def _scores(self, tokens: Value, *table: Value) -> Value:
        """Return a group's scores, given its `tokens` as n × group × (query, key) × size."""
        op = self._op
        tokens = op("Transpose", tokens, perm=[1, 2, 0, 3])
        by_position = self._by_position(op("com.microsoft.FusedMatMul", tokens, *table, transB=1))
        queries, keys = (op("Gather", tokens, np.int64(part), axis=1) for part in (QUERY, KEY))
        return op("Add", by_position, op("com.microsoft.FusedMatMul", queries, keys, transB=1))


class Int8Attention(Attention):
    """Attention that computes its scores in eight bits. That is five sixths of its arithmetic."""

    @staticmethod
    def in_basis(channels: Array) -> Array:
        return rotate(channels)  # No block spans two heads, which have 64 channels in every preset.

    def _table(self, positions: Array) -> list[Value]:
        op = self._op
        _, heads, _, size = positions.shape
        # A head has one scale, so that its scores stay integers until they have been summed.
        integers, scales = quantise(positions.transpose(0, 2, 3, 1).reshape(-1, heads))
        by_row = integers.reshape(-1, 2, size, heads).transpose(3, 1, 2, 0)
        by_offset = np.stack([by_row[:, part][..., rows] for part, rows in enumerate(self._rows)], axis=1)
        nearby = op("Slice", by_offset, *self._window, [-1])
        return [
            op("Reshape", nearby, op("Concat", [-1], self._group, [2, size], self._width, axis=0)),
            op("Reshape", scales, op("Concat", [-1], self._group, axis=0)),
        ]

    def _scores(self, tokens: Value, *table: Value) -> Value:
        op, (integers, scales) = self._op, table
        levels, step, zero = self._graph.op_with_outputs(3, "DynamicQuantizeLinear", tokens)
        levels = op("Transpose", levels, perm=[1, 2, 0, 3])
        by_position = self._by_position(op("MatMulInteger", levels, integers, zero))
        by_position = op("DequantizeLinear", by_position, op("Mul", scales, step), axis=0)

        keys = op("Gather", tokens, np.int64(KEY), axis=2)
        key_step = step_for(self._graph, keys, KEY_LEVELS)
        keys = op("Transpose", op("QuantizeLinear", keys, key_step, np.int8(0)), perm=[1, 2, 0])
        queries = op("Gather", levels, np.int64(QUERY), axis=1)
        return op("Add", by_position, op("com.microsoft.MatMulIntegerToFloat", queries, keys, step, key_step, zero))
