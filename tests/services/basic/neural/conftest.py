"""Real model folders, made from the smallest preset, and a tiny one of its kind."""

import json
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file, save_file

from lexmesh_services.basic.neural.engine import PRESETS, Engine, load_model
from lexmesh_services.service import ENGINES, TRANSFORMERS, Backend


@pytest.fixture(scope="session", params=ENGINES)
def backend(request: pytest.FixtureRequest) -> Backend:
    if request.param == TRANSFORMERS and not find_spec("torch"):
        pytest.skip("`make test-transformers` runs it")
    return Backend(request.param)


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


@pytest.fixture
def tiny(published: Path, tmp_path: Path, cache: Path) -> Path:
    """A DeBERTa-v3 with random weights, two unnamed labels and positions for 32 tokens."""
    size, folder, random = 16, tmp_path / "tiny", np.random.default_rng(0)
    config = json.loads((published / "config.json").read_text()) | {
        **dict.fromkeys(("hidden_size", "intermediate_size", "pooler_hidden_size"), size),
        **{"num_hidden_layers": 3, "num_attention_heads": 2, "attention_head_size": size // 2},
        **{"max_position_embeddings": 32, "position_buckets": 8},
        **{"id2label": {"0": "LABEL_0", "1": "LABEL_1"}, "label2id": None},
    }
    layers = [f"deberta.encoder.layer.{layer}" for layer in range(3)]
    dense = [f"attention.self.{part}_proj" for part in ("query", "key", "value")]
    dense += ["attention.output.dense", "intermediate.dense", "output.dense"]
    normalised = ["deberta.embeddings", "deberta.encoder"]
    normalised += [f"{layer}.{part}" for layer in layers for part in ("attention.output", "output")]
    shapes = {
        **{f"{layer}.{part}": (size, size) for layer in layers for part in dense},
        **{f"{part}.LayerNorm": (size,) for part in normalised},
        **{"pooler.dense": (size, size), "classifier": (2, size)},
    }
    tensors = {f"{name}.weight": random.normal(0, 0.4, shape) + (len(shape) == 1) for name, shape in shapes.items()}
    tensors |= {f"{name}.bias": random.normal(0, 0.1, shape[0]) for name, shape in shapes.items()}
    tensors["deberta.embeddings.word_embeddings.weight"] = random.normal(size=(config["vocab_size"], size))
    tensors["deberta.encoder.rel_embeddings.weight"] = random.normal(size=(16, size))
    folder.mkdir()
    save_file({name: tensor.astype(np.float32) for name, tensor in tensors.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").symlink_to(published / "tokenizer.json")
    return folder


@pytest.fixture
def describe(tmp_path: Path) -> Callable[..., str]:
    """Writes a checker's description. By default it is of `tiny`."""

    def write(**keys: Any) -> str:
        keys = {"model": "tiny", "labels": ["unsupported", "supported"]} | keys
        (tmp_path / "checker.toml").write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items()))
        return str(tmp_path / "checker.toml")

    return write
