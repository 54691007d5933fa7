"""The arithmetic of rounding a model to eight bits."""

from functools import reduce

import numpy as np

from lexmesh_services.basic.neural.engine.onnx.graph import Array, GraphBuilder, Value

# Without VNNI, x86 multiplies two neighbouring weights by activations of up to 255 and adds the products
# in 16 bits, which saturate: 255 × 127 fits, 255 × 254 does not. The usual remedy halves every weight's
# range. Bounding the sum of each two neighbours is just as safe, and leaves finer steps.
PAIR_LIMIT = 127  # Rounding may add one, and 255 × 128 still fits.

FINEST_STEP = np.float32(1e-6)  # Keeps a row of zeros from dividing by zero.
SMOOTHING_SHARE = 0.5  # The power of a channel's excess that moves into the weights.
MASSIVE_NEURONS = 16  # Layers have ten at most. Taking a whole block leaves whole blocks to rotate.

# The orthonormal Hadamard matrix of order 16, which is its own inverse. A larger one costs more than it gains.
HADAMARD: Array = reduce(np.kron, [np.array([[1, 1], [1, -1]], np.float32)] * 4) / 4


def quantise(matrix: Array) -> tuple[Array, Array]:
    """Return integers, and a scale for each column, whose product is near `matrix` (inputs by outputs)."""
    even, odd = matrix[0::2], matrix[1::2]
    reach = np.maximum(np.abs(matrix).max(axis=0), np.abs(even + odd).max(axis=0))
    scales = np.where(reach > 0, reach / PAIR_LIMIT, 1).astype(np.float32)
    return np.rint(matrix / scales).astype(np.int8), scales


def step_for(graph: GraphBuilder, values: Value, levels: int, axes: list[int] | None = None) -> Value:
    """Add to `graph` the step that fits `values` into so many `levels` on each side of zero, over `axes` or all."""
    op = graph.op
    highest, lowest = (op(kind, values, axes=axes, keepdims=0) for kind in ("ReduceMax", "ReduceMin"))
    return op("Max", op("Div", highest, np.float32(levels)), op("Div", lowest, np.float32(-levels)), FINEST_STEP)


def smoothing(sample: Array) -> Array:
    """Return factors, none below 1, to divide each input channel by and to multiply its weights by.

    A few channels are tens of times larger than the rest, and would set the step for all of them. Moving
    part of that size into the weights leaves the product as it was (SmoothQuant, Xiao et al. 2023).
    """
    # The fourth-power mean follows the peaks, yet is steadier than the maximum of a small sample.
    peaks = np.mean(sample.astype(np.float64) ** 4, axis=0) ** 0.25
    factors: Array = (np.maximum(peaks / np.median(peaks), 1) ** SMOOTHING_SHARE).astype(np.float32)
    return factors


def rotate(rows: Array) -> Array:
    """Mix each block of channels, so that a peak in one becomes a quarter of it in sixteen.

    Doing so to both the inputs and the weights leaves their product as it was (QuaRot, Ashkboos et al. 2024).
    """
    rotated: Array = (rows.reshape(-1, len(HADAMARD)) @ HADAMARD).reshape(rows.shape)
    return rotated


def massive_and_ordinary(sample: Array) -> tuple[Array, Array]:
    """Return the neurons with the highest activations in `sample`, and the others.

    On the control tokens, a few reach fifty times the usual peak and would leave the rest hardly any levels
    (Sun et al. 2024). The first of those tokens is the one that a classifier reads.
    """
    by_peak = np.argsort(-sample.max(axis=0))
    return by_peak[:MASSIVE_NEURONS], np.sort(by_peak[MASSIVE_NEURONS:])
