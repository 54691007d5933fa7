"""The matrix products that take most of a model's time, in float32 or in eight bits."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, Self

import numpy as np

from lexmesh_services.basic.neural.engine.graph import Array, GraphBuilder, Value
from lexmesh_services.basic.neural.engine.presets import Precautions
from lexmesh_services.basic.neural.engine.quantise import (
    HADAMARD,
    massive_and_ordinary,
    quantise,
    rotate,
    smoothing,
    step_for,
)

ZERO_LEVEL = np.uint8(128)
LEVELS_A_SIDE = 127


class Linear(NamedTuple):
    """The layer `inputs @ weight + bias`."""

    name: str
    weight: Array
    bias: Array

    def of_outputs(self, channels: Array) -> Self:
        """Return the layer with only these outputs."""
        return self._replace(weight=self.weight[:, channels], bias=self.bias[channels])


class Dense(Protocol):
    """Adds dense layers to a graph, at some precision."""

    def linear(self, layer: Linear, inputs: Value) -> Value:
        """Add `layer`, and return its output."""

    def feed_forward(self, up: Linear, down: Linear, inputs: Value) -> Value:
        """Add two layers with GELU between them, and return their output."""


class FloatDense:
    """Exact products. `inputs` remembers what each was given, for calibration to look at."""

    def __init__(self, graph: GraphBuilder) -> None:
        self._op = graph.op
        self.inputs: dict[str, Value] = {}

    def linear(self, layer: Linear, inputs: Value) -> Value:
        self.inputs[layer.name] = inputs
        return self._op("Gemm", inputs, layer.weight, layer.bias)

    def feed_forward(self, up: Linear, down: Linear, inputs: Value) -> Value:
        return self.linear(down, self._op("com.microsoft.Gelu", self.linear(up, inputs)))


class Int8Dense:
    """Products in eight bits. `samples` holds typical inputs of each, one token to a row."""

    def __init__(self, graph: GraphBuilder, samples: Mapping[str, Array], precautions: Precautions) -> None:
        self._graph, self._op = graph, graph.op
        self._samples = samples
        self._precautions = precautions
        self._float = FloatDense(graph)

    def linear(self, layer: Linear, inputs: Value) -> Value:
        if layer.name in self._precautions.float_layers:
            return self._float.linear(layer, inputs)
        sample = self._samples[layer.name]
        factors = smoothing(sample)
        integers, scales, correction = _rotated_and_rounded(layer.weight * factors[:, None], sample / factors)
        inputs, bias = self._rotate(self._op("Mul", inputs, 1 / factors), len(integers)), layer.bias + correction
        if self._precautions.step_by_token:
            return self._op("Add", self._product_by_token(inputs, integers, scales), bias)
        # Tokens that are alike in size can share a step, which saves passes over the outputs.
        no_zero_point = ""
        return self._op("com.microsoft.DynamicQuantizeMatMul", inputs, integers, scales, no_zero_point, bias)

    def feed_forward(self, up: Linear, down: Linear, inputs: Value) -> Value:
        """Add the layers as a sum of two: the few massive neurons in float32, and the others in eight bits."""
        sample = self._samples[down.name]
        massive, ordinary = massive_and_ordinary(sample)
        integers, scales, correction = _rotated_and_rounded(down.weight[ordinary], sample[:, ordinary])
        activations = self._op("com.microsoft.Gelu", self.linear(up.of_outputs(ordinary), inputs))
        rounded = self._product_by_token(self._rotate(activations, len(integers)), integers, scales)
        rest = Linear(down.name, down.weight[massive], down.bias + correction)
        return self._op("Add", rounded, self._float.feed_forward(up.of_outputs(massive), rest, inputs))

    def _rotate(self, inputs: Value, width: int) -> Value:
        op = self._op
        return op("Reshape", op("MatMul", op("Reshape", inputs, [-1, len(HADAMARD)]), HADAMARD), [-1, width])

    def _product_by_token(self, inputs: Value, integers: Array, scales: Array) -> Value:
        op = self._op
        steps = step_for(self._graph, inputs, LEVELS_A_SIDE, axes=[1])
        levels = op("QuantizeLinear", inputs, steps, op("Expand", ZERO_LEVEL, op("Shape", steps)), axis=0)
        product = op("com.microsoft.MatMulIntegerToFloat", levels, integers, np.float32(1), scales, ZERO_LEVEL)
        return op("Mul", product, op("Unsqueeze", steps, [1]))


def _rotated_and_rounded(weight: Array, sample: Array) -> tuple[Array, Array, Array]:
    """Return integers and scales for rotated inputs, and what the bias must gain to keep the mean output."""
    rotated = rotate(weight.T).T
    integers, scales = quantise(rotated)
    return integers, scales, rotate(sample.mean(axis=0)) @ (rotated - integers * scales)
