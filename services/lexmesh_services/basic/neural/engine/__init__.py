"""Natural language inference models on ONNX Runtime. Nothing heavy is imported until one is loaded."""

from lexmesh_services.basic.neural.engine.loading import load_model
from lexmesh_services.basic.neural.engine.onnx.engine import NliModel
from lexmesh_services.basic.neural.engine.presets import PRESETS
from lexmesh_services.basic.neural.engine.scores import IMPOSSIBLE, Scores

__all__ = ["IMPOSSIBLE", "PRESETS", "NliModel", "Scores", "load_model"]
