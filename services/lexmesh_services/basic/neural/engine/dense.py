"""The matrix products that take most of a model's time, in float32 or in eight bits."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Protocol

import numpy as np

from lexmesh_services.basic.neural.engine.graph import Array, GraphBuilder, Value
from lexmesh_services.basic.neural.engine.presets import Precautions
from lexmesh_services.basic.neural.engine.quantise import quantise, smoothing

GELU_DEPTH = 0.17  # GELU never falls further below zero.
GELU_ZERO = 32  # So it needs few of the 256 levels for its negative side.
SIGNED_ZERO = 128
FINEST_STEP = 1e-6  # Keeps a row of zeros from dividing by zero.


class Origin(Enum):
    """What made the inputs of a product, which decides how they are best rounded."""

    NORM = auto()
    ATTENTION = auto()
    GELU = auto()


class Dense(Protocol):
    """Adds dense layers to a graph, at some precision."""

    def __call__(self, name: str, inputs: Value, origin: Origin, weight: Array, bias: Array) -> Value:
        """Add `inputs @ weight + bias` to the graph, and return its output."""

    def gelu(self, inputs: Value) -> Value:
        """Add the GELU activation to the graph, and return its output."""


class FloatDense:
    """Exact products. `inputs` remembers what each was given, for calibration to look at."""

    def __init__(self, graph: GraphBuilder) -> None:
        self._op = graph.op
        self.inputs: dict[str, Value] = {}

    def __call__(self, name: str, inputs: Value, origin: Origin, weight: Array, bias: Array) -> Value:
        self.inputs[name] = inputs
        return self._op("Add", self._op("MatMul", inputs, weight), bias)

    def gelu(self, inputs: Value) -> Value:
        return self._op("com.microsoft.Gelu", inputs)


class Int8Dense:
    """Products in eight bits. `samples` holds typical inputs of each, one token to a row."""

    def __init__(self, graph: GraphBuilder, samples: Mapping[str, Array], precautions: Precautions) -> None:
        self._op = graph.op
        self._samples = samples
        self._precautions = precautions
        self._float_dense = FloatDense(graph)

    def __call__(self, name: str, inputs: Value, origin: Origin, weight: Array, bias: Array) -> Value:
        if name in self._precautions.float_layers:
            return self._float_dense(name, inputs, origin, weight, bias)
        sample = self._samples[name]
        # Normalised tokens are alike in size and can share a step, which saves passes over the outputs.
        # Elsewhere some are a hundred times the rest, and would leave them hardly any levels.
        by_token = origin is not Origin.NORM or self._precautions.step_by_token
        factors = smoothing(sample, by_token=by_token)
        inputs, weight = self._op("Mul", inputs, 1 / factors), weight * factors[:, None]
        integers, scales = quantise(weight)
        # Rounding shifts the mean output, and the bias can shift it back at no cost.
        bias = bias + (sample.mean(axis=0) / factors) @ (weight - integers * scales)
        if by_token:
            return self._op("Add", self._product_by_token(inputs, origin, integers, scales), bias)
        no_zero_point = ""
        return self._op("com.microsoft.DynamicQuantizeMatMul", inputs, integers, scales, no_zero_point, bias)

    def gelu(self, inputs: Value) -> Value:
        # The tanh form is quicker, and errs by less than a tenth of the finest step that follows it.
        return self._op("com.microsoft.FastGelu", inputs)

    def _product_by_token(self, inputs: Value, origin: Origin, integers: Array, scales: Array) -> Value:
        op = self._op
        if origin is Origin.GELU:  # Smoothing only ever shrinks, so the bound on its depth still holds.
            sizes, zero, finest = inputs, GELU_ZERO, GELU_DEPTH / GELU_ZERO
        else:
            sizes, zero, finest = op("Abs", inputs), SIGNED_ZERO, FINEST_STEP
        steps = op("Div", op("ReduceMax", sizes, axes=[1], keepdims=0), np.float32(255 - zero))
        steps = op("Max", steps, np.float32(finest))
        levels = op("QuantizeLinear", inputs, steps, op("Expand", np.uint8(zero), op("Shape", steps)), axis=0)
        product = op("com.microsoft.MatMulIntegerToFloat", levels, integers, np.float32(1), scales, np.uint8(zero))
        return op("Mul", product, op("Unsqueeze", steps, [1]))
