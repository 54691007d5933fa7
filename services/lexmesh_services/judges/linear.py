"""Applying a linear classifier. `fitting` makes them, and is kept apart because it imports scikit-learn."""

import math
from collections.abc import Mapping


def log_odds(weights: Mapping[str, float], bias: float, features: Mapping[str, float]) -> float:
    """Score `features`. One that has no weight counts for nothing."""
    return bias + sum(weights.get(name, 0) * value for name, value in features.items())


def logistic(odds: float) -> float:
    """Turn log odds into a probability, without overflow."""
    return (1 + math.tanh(odds / 2)) / 2
