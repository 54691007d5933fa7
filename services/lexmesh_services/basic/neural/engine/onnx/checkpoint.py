"""Reading tensors from a safetensors checkpoint."""

from collections.abc import Iterable
from pathlib import Path

from safetensors import safe_open

from lexmesh_services.basic.neural.engine.onnx.graph import Array


class Checkpoint:
    """A model's weights, in one file or in several shards."""

    def __init__(self, shards: Iterable[Path]) -> None:
        self._shard_of: dict[str, Path] = {}
        for shard in shards:
            with safe_open(shard, framework="numpy") as file:
                self._shard_of |= dict.fromkeys(file.keys(), shard)

    def tensor(self, name: str) -> Array:
        # Opened for each tensor, because every page read stays resident for as long as the file is open.
        with safe_open(self._shard_of[name], framework="numpy") as file:
            tensor: Array = file.get_tensor(name)
        return tensor
