"""Loading a model into transformers' own classes, from data alone."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import CONFIG_MAPPING, AutoModelForSeq2SeqLM, AutoModelForSequenceClassification
from transformers.utils import logging

from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.protocol import PreparedModel
from lexmesh_services.basic.neural.engine.transformers import precision_on

# With these, a config.json can name code, kernels on the hub, or other files to load.
_UNSAFE_KEY = re.compile(r"auto_map|custom_pipelines|transformers_weights|.*(attn|experts)_implementation.*")


def load_network(model: PreparedModel) -> Any:
    """Return the model on its device. No code is taken from its files, and a pickle may hold only tensors."""
    settings = _without_code(layout.read_json(model.folder / layout.CONFIG))
    if (kind := str(settings.get("model_type"))) not in CONFIG_MAPPING:
        raise InputError(
            f"transformers does not know its architecture ({kind}), and no code from a model's repository is run. "
            "Upgrade transformers, or export the model to ONNX."
        )
    if settings.get("quantization_config"):
        raise InputError("its weights are quantised, which takes kernels from elsewhere. Name the unquantised model.")
    loader = AutoModelForSeq2SeqLM if model.checker.label_tokens else AutoModelForSequenceClassification
    try:
        with _quietly():
            network, report = loader.from_pretrained(
                model.folder,
                config=CONFIG_MAPPING[kind].from_dict(settings),
                dtype=getattr(torch, precision_on(model.backend.device)),
                trust_remote_code=False,
                weights_only=True,
                local_files_only=True,
                ignore_mismatched_sizes=True,  # So that they are in the report.
                output_loading_info=True,
            )
    except Exception as error:  # Each format and architecture has errors of its own.
        raise InputError(
            f"transformers cannot load it ({first_sentence(error)}). Check that its weights are whole and match "
            f"{layout.CONFIG}. A pickle is read only if it holds nothing but tensors."
        ) from error
    # transformers would go on with random numbers in their place.
    if unfilled := sorted({*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])}):
        raise InputError(
            f"its weights have no {unfilled[0]} of the shape that {layout.CONFIG} asks for. "
            "Name a model that was fine-tuned to classify pairs or, if it writes its answer, describe its label_tokens."
        )
    try:
        return network.to(model.backend.device).eval()
    except RuntimeError as error:
        raise LexmeshError(
            f"it cannot be put on {model.backend.device} ({first_sentence(error)}). Free some of the device's memory."
        ) from error


def first_sentence(error: Exception) -> str:
    """Return the start of one of PyTorch's or transformers' errors, which go on for paragraphs."""
    return re.split(r"\n|\.\s|\.$", str(error).strip())[0] or type(error).__name__


def _without_code(settings: dict[str, Any]) -> dict[str, Any]:
    kept = ((key, value) for key, value in settings.items() if not _UNSAFE_KEY.fullmatch(key))
    return {key: _without_code(value) if isinstance(value, dict) else value for key, value in kept}


@contextmanager
def _quietly() -> Iterator[None]:
    """Keep transformers' own report and progress bar off the terminal, and leave its settings as they were."""
    verbosity, has_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if has_bar:
            logging.enable_progress_bar()
