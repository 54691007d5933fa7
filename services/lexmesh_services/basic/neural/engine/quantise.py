"""The arithmetic of rounding a model to eight bits."""

import numpy as np

from lexmesh_services.basic.neural.engine.graph import Array

# Without VNNI, x86 multiplies two neighbouring weights by activations of up to 255 and adds the products
# in 16 bits, which saturate: 255 × 127 fits, 255 × 254 does not. The usual remedy halves every weight's
# range. Bounding the sum of each two neighbours is just as safe, and leaves finer steps.
PAIR_LIMIT = 127  # Rounding may add one, and 255 × 128 still fits.

# The power of a channel's excess that moves into the weights. Inputs with one step for a whole pair need
# more relief than those with a step for each token.
SHARE_BY_PAIR = 0.8
SHARE_BY_TOKEN = 0.55


def quantise(matrix: Array) -> tuple[Array, Array]:
    """Return integers, and a scale for each column, whose product is near `matrix` (inputs by outputs)."""
    even, odd = matrix[0::2], matrix[1::2]
    reach = np.maximum(np.abs(matrix).max(axis=0), np.abs(even + odd).max(axis=0))
    scales = np.where(reach > 0, reach / PAIR_LIMIT, 1).astype(np.float32)
    return np.rint(matrix / scales).astype(np.int8), scales


def smoothing(sample: Array, *, by_token: bool) -> Array:
    """Return factors, none below 1, to divide each input channel by and to multiply its weights by.

    A few channels are tens of times larger than the rest, and would set the step for all of them. Moving
    part of that size into the weights leaves the product as it was (SmoothQuant, Xiao et al. 2023).
    """
    sizes = np.abs(sample).astype(np.float64)
    if by_token:
        sizes /= sizes.max(axis=1, keepdims=True)
    # The fourth-power mean follows the peaks, yet is steadier than the maximum of a small sample.
    peaks = np.mean(sizes**4, axis=0) ** 0.25
    share = SHARE_BY_TOKEN if by_token else SHARE_BY_PAIR
    factors: Array = (np.maximum(peaks / np.median(peaks), 1) ** share).astype(np.float32)
    return factors
