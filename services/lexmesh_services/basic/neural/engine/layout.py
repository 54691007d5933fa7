"""The files of a model, and what they say about how to run it."""

import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from lexmesh_core.errors import InputError
from lexmesh_services.basic.neural.engine.checkers import Checker
from lexmesh_services.basic.neural.engine.scores import Labels

CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
TOKENIZER_CONFIG = "tokenizer_config.json"
VOCABULARY, MERGES = "vocab.json", "merges.txt"  # Older RoBERTa models have these in place of TOKENIZER.
CHECKPOINT = "model.safetensors"
PICKLE = "pytorch_model.bin"
INDEX = "{}.index.json"  # It lists the shards of either.
GRAPH = "model.onnx"
GRAPHS = (GRAPH, f"onnx/{GRAPH}")
LOGITS, STATES = "logits", "pooled_states"  # A graph's outputs. Only a converted DeBERTa has the second.

USUAL_MAX_TOKENS = 512
# These number their positions from after the padding token's id, so two are never used.
ROBERTA_FAMILY = {"camembert", "longformer", "mpnet", "roberta", "xlm-roberta", "xlm-roberta-xl"}

# Each setting that the converter relies on: what it must be, and what transformers takes it for if absent.
DEBERTA_V3 = {
    "model_type": ("deberta-v2", None),
    "relative_attention": (True, False),
    "share_att_key": (True, False),
    "position_biased_input": (False, True),
    "norm_rel_ebd": ("layer_norm", "none"),
    "type_vocab_size": (0, 0),
    "conv_kernel_size": (0, 0),
    "hidden_act": ("gelu", "gelu"),
    "pooler_hidden_act": ("gelu", "gelu"),
}


class UnconvertibleError(InputError):
    """The ONNX engine cannot run a model, though transformers may. The message gives only the cause."""


class MissingFileError(InputError):
    """A model lacks a file that it takes to run it."""


def read_json(path: Path) -> dict[str, Any]:
    """Return the object in one of a model's JSON files."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"its {path.name} cannot be read: {error}.") from error
    if not isinstance(content, dict):
        raise InputError(f"its {path.name} does not hold a JSON object.")
    return content


def labels(config: Mapping[str, Any], checker: Checker) -> Labels:
    """Return the classes of a model, from its description or else from its config."""
    return Labels.read(dict(enumerate(checker.labels)) if checker.labels else config.get("id2label") or {})


def onnx_files(available: Collection[str], config: Mapping[str, Any], checker: Checker) -> list[str]:
    """Return those of the `available` files that the ONNX engine needs, or raise `InputError` if it cannot run."""
    common = _common_files(available, config, checker)
    if checker.label_tokens:
        raise UnconvertibleError("it writes its answer as a token, which the ONNX engine cannot read.")
    if is_deberta_v3(config) and (shards := _shards(available, CHECKPOINT)):
        return [*common, *shards]
    for graph in GRAPHS:
        if graph in available:  # Large weights lie beside it, as model.onnx_data or the like.
            return [*common, *sorted(name for name in available if name.startswith(graph))]
    transformers_files(available, config, checker)  # If neither engine can run it, say that.
    if is_deberta_v3(config):
        raise UnconvertibleError("its weights are a pickle, which the ONNX engine never reads.")
    raise UnconvertibleError(
        f"its architecture ({config.get('model_type', 'not named')}) is not DeBERTa-v3, and it has no {GRAPH}."
    )


def transformers_files(available: Collection[str], config: Mapping[str, Any], checker: Checker) -> list[str]:
    """Return those of the `available` files that transformers needs, or raise `InputError` if it cannot run."""
    common = _common_files(available, config, checker)
    for whole in (CHECKPOINT, PICKLE):
        if shards := _shards(available, whole):
            return [*common, *shards, *([] if whole in shards else [INDEX.format(whole)])]
    if any(graph in available for graph in GRAPHS):
        raise InputError(f"it has only {GRAPH}, which transformers cannot run. Leave out --engine and --device.")
    raise MissingFileError(f"it has no weights: none of {CHECKPOINT}, {PICKLE} and {GRAPH}.")


def is_checkpoint(name: str) -> bool:
    """Tell whether the file `name` holds weights that are to be converted."""
    return name.endswith(".safetensors")


def _common_files(available: Collection[str], config: Mapping[str, Any], checker: Checker) -> list[str]:
    labels(config, checker)
    if TOKENIZER not in available:
        raise MissingFileError(f"it has no {TOKENIZER}. Save its fast tokenizer beside {CONFIG}.")
    return [name for name in (CONFIG, TOKENIZER, TOKENIZER_CONFIG) if name in available]


def _shards(available: Collection[str], whole: str) -> list[str]:
    """Return the file `whole`, or else all the shards that it was cut into, even if only some are available."""
    if whole in available:
        return [whole]
    stem, extension = whole.split(".")
    shard = re.compile(rf"{stem}-\d+-of-(\d{{5}})\.{extension}")
    count = max((int(found[1]) for found in map(shard.fullmatch, available) if found), default=0)
    return [f"{stem}-{number:05}-of-{count:05}.{extension}" for number in range(1, count + 1)]


def graph_in(folder: Path) -> Path:
    """Return the ONNX file of a model that is ready to run."""
    return next(folder / graph for graph in GRAPHS if (folder / graph).is_file())


def max_tokens(folder: Path, described: int = 0) -> int:
    """Return the length of the longest pair that a model reads, counting its control tokens.

    That is `described`, if its description gives one and its positions reach so far.
    """
    config = read_json(folder / CONFIG)
    limit: int = config.get("max_position_embeddings") or described or USUAL_MAX_TOKENS
    if config.get("model_type") in ROBERTA_FAMILY:
        limit -= 2
    if described > limit and config.get("position_biased_input", True):  # DeBERTa's positions are only relative.
        raise InputError(f"its description has max_tokens = {described}, and it has positions for only {limit}.")
    if (folder / TOKENIZER_CONFIG).is_file():
        limit = min(limit, int(read_json(folder / TOKENIZER_CONFIG).get("model_max_length") or limit))
    return described or limit


def lengthened(config: Mapping[str, Any], tokens: int) -> dict[str, Any]:
    """Return the config of a DeBERTa that reads so many `tokens`, with each distance in the bucket that it had."""
    longest = max(config.get("max_relative_positions", 0), 0) or config["max_position_embeddings"]
    return {**config, "max_relative_positions": longest, "max_position_embeddings": tokens}


def pooled_layers(depth: int) -> list[int]:
    """Return the layers, counted from 1, whose states a head reads. Lower ones add nothing to it."""
    return sorted({depth * 5 // 6, depth - 1} - {0})


def is_deberta_v3(config: Mapping[str, Any]) -> bool:
    """Tell whether `config` is of the architecture that the converter writes, and that heads are fitted on."""
    terms = config.get("pos_att_type") or []
    return (
        all(config.get(key, default) == wanted for key, (wanted, default) in DEBERTA_V3.items())
        and set(terms.split("|") if isinstance(terms, str) else terms) == {"c2p", "p2c"}
        and config.get("position_buckets", 0) > 0
        and config.get("embedding_size") in (None, config.get("hidden_size"))
    )
