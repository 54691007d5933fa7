"""Natural language inference models, and the engines that run them. Nothing heavy is imported until one is loaded."""

from lexmesh_services.basic.neural.engine.loading import load_model
from lexmesh_services.basic.neural.engine.presets import PRESETS
from lexmesh_services.basic.neural.engine.protocol import Engine, Identity
from lexmesh_services.basic.neural.engine.scores import IMPOSSIBLE, Scores

__all__ = ["IMPOSSIBLE", "PRESETS", "Engine", "Identity", "Scores", "load_model"]
