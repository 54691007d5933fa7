"""Every kind of model that a name can stand for, and every way that it can be wrong."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import onnx
import pytest

from lexmesh import Client
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_services.basic.neural.engine import IMPOSSIBLE, Engine, load_model
from lexmesh_services.service import Backend

Checkpoint = Callable[..., str]

TEXT = "The ferry left the harbour at dawn."
# The second is long enough to reach the logarithmic position buckets.
PAIRS = [(TEXT, "A boat departed."), (TEXT + " Gulls circled over the grey water." * 50, "The ferry left at night.")]
TRANSFORMERS_SCORES = [(-0.0088, -7.6096, -4.7918), (-0.7044, -2.1044, -0.958)]


def assert_scores_as_transformers(model: Engine) -> None:
    assert [scores[:3] for scores in model.score(PAIRS)] == [
        pytest.approx(scores, abs=1e-3) for scores in TRANSFORMERS_SCORES
    ]


def run_python(code: str, **environment: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", f"import sys; from lexmesh_services.basic.neural.engine import load_model; {code}"]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


def test_importing_the_package_loads_nothing_heavy() -> None:
    code = "print({'numpy', 'onnx', 'onnxruntime', 'tokenizers', 'huggingface_hub', 'torch'} & set(sys.modules))"
    assert run_python(code).stdout == "set()\n"


@pytest.mark.usefixtures("xsmall")
def test_a_converted_model_loads_without_the_hub_the_converter_or_pytorch() -> None:
    code = "load_model('xsmall'); print({'onnx', 'huggingface_hub', 'torch'} & set(sys.modules))"
    assert run_python(code).stdout == "set()\n"


def test_concurrent_callers_share_one_model(checkpoint: Checkpoint) -> None:
    with ThreadPoolExecutor(4) as callers:
        (model,) = set(callers.map(load_model, [checkpoint()] * 4))
    assert_scores_as_transformers(model)


def test_label_ids_in_another_order_and_case_give_the_same_scores(checkpoint: Checkpoint) -> None:
    id2label = {"0": "NEUTRAL", "1": "Contradiction", "2": "ENTAILMENT"}
    assert_scores_as_transformers(load_model(checkpoint(classes=[2, 0, 1], id2label=id2label)))


def test_a_model_of_two_classes_never_contradicts(checkpoint: Checkpoint) -> None:
    folder = checkpoint(classes=[1, 2], id2label={"0": "entailment", "1": "not_entailment"})
    (scores,) = load_model(folder).score(PAIRS[:1])
    assert scores
    assert scores.entailment > scores.unknown > scores.contradiction == IMPOSSIBLE


def test_a_changed_folder_is_converted_again(checkpoint: Checkpoint, cache: Path) -> None:
    before = load_model(checkpoint())
    after = load_model(checkpoint(classes=[2, 0, 1]))
    assert after.identity.fingerprint != before.identity.fingerprint
    assert after.score(PAIRS[:1]) != before.score(PAIRS[:1])
    assert len(list(cache.rglob("model.onnx"))) == 1


@pytest.mark.parametrize(
    ("place", "more_inputs"), [(".", ["attention_mask"]), ("onnx", ["attention_mask", "token_type_ids"])]
)
def test_an_onnx_folder_is_fed_what_its_graph_takes(
    checkpoint: Checkpoint, cache: Path, place: str, more_inputs: list[str]
) -> None:
    load_model(checkpoint())
    graph = onnx.load(next(cache.rglob("model.onnx")))
    for name in more_inputs:
        graph.graph.input.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.INT64, [1, "n"]))
    folder = Path(checkpoint("exported", model_type="bert"))
    (folder / place).mkdir(exist_ok=True)
    onnx.save(graph, folder / place / "model.onnx")
    assert_scores_as_transformers(load_model(str(folder)))


@pytest.mark.parametrize("name", ["huge", "", "./no/such/folder"])
def test_an_unknown_name_is_refused_with_the_choices(name: str) -> None:
    with pytest.raises(InputError, match="large, large-permissive, base, xsmall, multilingual"):
        load_model(name)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"id2label": {"0": "negative", "1": "neutral", "2": "positive"}}, "not those of an NLI model"),
        ({"id2label": {"0": "entailment", "1": "neutral", "2": "other"}}, "not those of an NLI model"),
        ({"id2label": None}, "not those of an NLI model"),
        ({"id2label": {"0": "entailment", "1": "neutral"}}, "one score for each of its 2 labels"),
        ({"model_type": "bart"}, r"architecture \(bart\)"),
        ({"conv_kernel_size": 3}, "not DeBERTa-v3"),
    ],
)
def test_a_model_of_the_wrong_kind_is_refused(checkpoint: Checkpoint, settings: dict[str, Any], cause: str) -> None:
    with pytest.raises(InputError, match=cause):
        load_model(checkpoint(**settings), Backend("onnx"))


def test_the_onnx_engine_refuses_pickled_weights(checkpoint: Checkpoint) -> None:
    folder = Path(checkpoint())
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="a pickle, which the ONNX engine never reads"):
        load_model(str(folder), Backend("onnx"))


@pytest.mark.parametrize(
    ("settings", "chosen", "cause"),
    [({"model_type": "bart"}, Backend(), r"architecture \(bart\)"), ({}, Backend("transformers", "cuda"), "on cuda")],
)
def test_what_needs_the_extra_names_it_and_never_falls_back(
    checkpoint: Checkpoint, monkeypatch: pytest.MonkeyPatch, settings: dict[str, Any], chosen: Backend, cause: str
) -> None:
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=rf"{cause}.*pip install '.\[transformers\]'"):
        load_model(checkpoint(**settings), chosen)


@pytest.mark.parametrize(
    "settings",
    [{"device": "gpu"}, {"engine": "jax"}, {"engine": "onnx", "device": "cuda"}, {"device": "cuda", "mesh": "lab"}],
)
def test_a_device_or_an_engine_that_cannot_be_used_is_refused(settings: dict[str, str]) -> None:
    with pytest.raises(InputError, match=r"--(device|engine)"):
        Client(**settings)


def test_a_damaged_checkpoint_leaves_nothing_in_the_cache(checkpoint: Checkpoint, cache: Path) -> None:
    weights = Path(checkpoint(), "model.safetensors")
    weights.unlink()
    weights.write_bytes(b"cut short")
    with pytest.raises(LexmeshError, match="conversion failed"):
        load_model(str(weights.parent))
    assert not list(cache.rglob("*.json"))


def test_a_first_start_without_the_network_says_so(cache: Path) -> None:
    result = run_python("load_model('xsmall')", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(cache / "hub"))
    assert "UnavailableError: Cannot use the model 'xsmall': the download failed" in result.stderr


def test_any_model_in_the_hugging_face_cache_loads_offline(published: Path, cache: Path) -> None:
    repository = cache / "hub" / "models--lab--nli"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs" / "main").write_text("a" * 40)
    (repository / "snapshots").mkdir()
    shutil.copytree(published, repository / "snapshots" / ("a" * 40))
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(cache / "hub")}
    assert run_python("print(load_model('lab/nli').identity.fingerprint)", **offline).stdout.startswith("a" * 12)
    assert "not in your Hugging Face cache" in run_python("load_model('lab/other')", **offline).stderr


def test_an_earlier_conversion_is_replaced_and_kept_until_it_can_be(published: Path, cache: Path) -> None:
    code = "print(load_model('xsmall').identity.fingerprint)"
    current = run_python(code).stdout.strip()
    (folder,) = cache.glob(f"models/*/{current}")
    earlier = folder.rename(folder.with_name(current.rpartition("-")[0] + "-v0"))

    offline = run_python(code, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(cache / "hub"))
    assert ("the download failed" in offline.stderr, earlier.exists()) == (True, True)
    assert (run_python(code).stdout.strip(), earlier.exists()) == (current, False)
