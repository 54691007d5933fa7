"""The matrix products that take most of a model's time, in float32 or in eight bits."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, Self

import numpy as np

from lexmesh_services.basic.neural.engine.onnx.graph import Array, GraphBuilder, Value
from lexmesh_services.basic.neural.engine.onnx.quantise import (
    HADAMARD,
    massive_and_ordinary,
    quantise,
    rotate,
    smoothing,
    step_for,
)
from lexmesh_services.basic.neural.engine.presets import Precautions

TOP_LEVEL, SIGNED_ZERO = 255, 128
GELU_DEPTH = 0.17  # GELU never falls further below zero.
GELU_ZERO = 20  # So it needs few of the levels for its negative side.
GELU_LEVELS, FINEST_GELU_STEP = np.float32(TOP_LEVEL - GELU_ZERO), np.float32(GELU_DEPTH / GELU_ZERO)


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
    """Products in eight bits. `samples` holds typical inputs of each, one token to a row.

    Rounding shifts the mean output of a product. A correction is what its bias must gain to shift that back.
    """

    def __init__(self, graph: GraphBuilder, samples: Mapping[str, Array], precautions: Precautions) -> None:
        self._graph, self._op = graph, graph.op
        self._samples = samples
        self._precautions = precautions
        self._float = FloatDense(graph)

    def linear(self, layer: Linear, inputs: Value) -> Value:
        if layer.name in self._precautions.float_layers:
            return self._float.linear(layer, inputs)
        op, sample = self._op, self._samples[layer.name]
        factors = smoothing(sample)
        inputs, weight, sample = op("Mul", inputs, 1 / factors), layer.weight * factors[:, None], sample / factors
        if self._precautions.step_by_token:
            product, correction = self._rotated_product(inputs, weight, sample)
            return op("Add", product, layer.bias + correction)
        # Tokens that are alike in size can share a step, which saves passes over the outputs.
        rotated, integers, scales, correction = self._rotated_operands(inputs, weight, sample)
        no_zero_point, bias = "", layer.bias + correction
        return op("com.microsoft.DynamicQuantizeMatMul", rotated, integers, scales, no_zero_point, bias)

    def feed_forward(self, up: Linear, down: Linear, inputs: Value) -> Value:
        """Add the layers as a sum of two: the few massive neurons in float32, and the others in eight bits."""
        sample = self._samples[down.name]
        massive, ordinary = massive_and_ordinary(sample)
        activations = self._op("com.microsoft.Gelu", self.linear(up.of_outputs(ordinary), inputs))
        multiply = self._rotated_product if self._precautions.rotate_activations else self._one_sided_product
        product, correction = multiply(activations, down.weight[ordinary], sample[:, ordinary])
        rest = Linear(down.name, down.weight[massive], down.bias + correction)
        return self._op("Add", product, self._float.feed_forward(up.of_outputs(massive), rest, inputs))

    def _rotated_operands(self, inputs: Value, weight: Array, sample: Array) -> tuple[Value, Array, Array, Array]:
        """Return the rotated inputs, the integers and scales of the weights that suit them, and the correction."""
        op, weight = self._op, rotate(weight.T).T
        integers, scales = quantise(weight)
        rotated = op("Reshape", op("MatMul", op("Reshape", inputs, [-1, len(HADAMARD)]), HADAMARD), [-1, len(weight)])
        return rotated, integers, scales, rotate(sample.mean(axis=0)) @ (weight - integers * scales)

    def _rotated_product(self, inputs: Value, weight: Array, sample: Array) -> tuple[Value, Array]:
        """Return the product with a step for each token, and the correction."""
        rotated, integers, scales, correction = self._rotated_operands(inputs, weight, sample)
        steps = step_for(self._graph, rotated, TOP_LEVEL - SIGNED_ZERO, axes=[1])
        return self._product(rotated, steps, SIGNED_ZERO, integers, scales), correction

    def _one_sided_product(self, activations: Value, weight: Array, sample: Array) -> tuple[Value, Array]:
        """The same for outputs of GELU as they are. Most lie just below zero and round up, which is corrected too."""
        op, (integers, scales) = self._op, quantise(weight)
        steps = op("Max", op("Div", op("ReduceMax", activations, axes=[1], keepdims=0), GELU_LEVELS), FINEST_GELU_STEP)
        sample_steps = np.maximum(sample.max(axis=1, keepdims=True) / GELU_LEVELS, FINEST_GELU_STEP)
        rounded = np.rint(sample / sample_steps) * sample_steps
        correction = sample.mean(axis=0) @ weight - rounded.mean(axis=0) @ (integers * scales)
        return self._product(activations, steps, GELU_ZERO, integers, scales), correction

    def _product(self, inputs: Value, steps: Value, zero: int, integers: Array, scales: Array) -> Value:
        op = self._op
        levels = op("QuantizeLinear", inputs, steps, op("Expand", np.uint8(zero), op("Shape", steps)), axis=0)
        product = op("com.microsoft.MatMulIntegerToFloat", levels, integers, np.float32(1), scales, np.uint8(zero))
        return op("Mul", product, op("Unsqueeze", steps, [1]))
