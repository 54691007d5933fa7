"""Real model folders, made from the smallest preset."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file, save_file

from lexmesh_services.basic.neural.engine import PRESETS, Engine, load_model


@pytest.fixture(scope="session")
def xsmall() -> Engine:
    return load_model("xsmall")


@pytest.fixture(scope="session")
def published() -> Path:
    """The folder of xsmall as it is published."""
    preset = PRESETS["xsmall"]
    names = ("tokenizer.json", "model.safetensors", "config.json")
    paths = [hf_hub_download(preset.repository, name, revision=preset.revision) for name in names]
    return Path(paths[0]).parent


@pytest.fixture
def cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """An empty cache, so that a test leaves no conversion behind in the user's."""
    monkeypatch.setenv("LEXMESH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def checkpoint(published: Path, tmp_path: Path, cache: Path) -> Callable[..., str]:
    """Writes a copy of xsmall with other settings, and with only the given rows of its classifier."""

    def write(name: str = "model", classes: list[int] | None = None, **settings: Any) -> str:
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        config = json.loads((published / "config.json").read_text()) | settings
        (folder / "config.json").write_text(json.dumps(config))
        for file in ("tokenizer.json", "model.safetensors"):
            (folder / file).unlink(missing_ok=True)
            (folder / file).symlink_to(published / file)
        if classes:
            tensors = load_file(published / "model.safetensors")
            for key in ("classifier.weight", "classifier.bias"):
                tensors[key] = tensors[key][classes]
            (folder / "model.safetensors").unlink()
            save_file(tensors, folder / "model.safetensors")
        return str(folder)

    return write
