"""Natural language inference models on ONNX Runtime. Nothing heavy is imported until one is loaded."""

from lexmesh_services.nli.loading import load_model
from lexmesh_services.nli.model import NliModel
from lexmesh_services.nli.presets import PRESETS
from lexmesh_services.nli.scores import IMPOSSIBLE, Scores

__all__ = ["IMPOSSIBLE", "PRESETS", "NliModel", "Scores", "load_model"]
