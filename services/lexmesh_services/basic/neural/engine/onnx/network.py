"""The layers that every architecture writes from its checkpoint in the same way."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lexmesh_services.basic.neural.engine.onnx.checkpoint import Checkpoint
from lexmesh_services.basic.neural.engine.onnx.dense import Dense, Linear
from lexmesh_services.basic.neural.engine.onnx.graph import Array, GraphBuilder, Value


class Network:
    """The graph that a model is added to, and the checkpoint that its weights come from."""

    _default_epsilon: float  # Of its layer norms, where the config names none.

    def __init__(self, graph: GraphBuilder, dense: Dense, checkpoint: Checkpoint, config: Mapping[str, Any]) -> None:
        self._graph, self._op, self._dense = graph, graph.op, dense
        self._checkpoint, self._config = checkpoint, config
        self._epsilon = float(config.get("layer_norm_eps", self._default_epsilon))

    def _add_and_norm(self, name: str, residual: Value, outputs: Value) -> Value:
        return self._norm(self._op("Add", outputs, residual), f"{name}.LayerNorm")

    def _linear(self, name: str) -> Linear:
        weight, bias = self._parameters(name)
        return Linear(name, weight.T, bias)

    def _norm(self, inputs: Value, name: str) -> Value:
        return self._op("LayerNormalization", inputs, *self._parameters(name), epsilon=self._epsilon)

    def _parameters(self, name: str) -> tuple[Array, Array]:
        return self._stored(f"{name}.weight"), self._stored(f"{name}.bias")

    def _stored(self, name: str) -> Array:
        return self._checkpoint.tensor(name).astype(np.float32, copy=False)
