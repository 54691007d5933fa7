"""The neural service's sentence encoder, by which passages are selected for their meaning."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from lexmesh_core import limits
from lexmesh_core.deadlines import check_deadline
from lexmesh_core.errors import LexmeshError
from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.presets import Preset
from lexmesh_services.basic.neural.engine.store import Prepared, from_hub

if TYPE_CHECKING:
    from lexmesh_services.basic.neural.engine.encoder import SentenceEncoder

# docs/results.md has the measurements behind the choice.
ENGLISH = Preset(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    "Apache-2.0",
    int8=True,
    files=(layout.CONFIG, layout.TOKENIZER, "onnx/model_quantized.onnx"),
)
MULTILINGUAL = Preset(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "Apache-2.0",
    int8=True,
    english_only=False,
)

_loading = threading.Lock()


def embed(language: str, texts: Sequence[str]) -> list[bytes]:
    """Return the embedding of each text. The multilingual encoder's can be compared across languages."""
    limits.check_count(len(texts), "texts to embed", limits.TERMS_PER_CALL)
    if not texts:
        return []
    prepared = prepared_encoder(language)
    with _loading:
        encoder = _load(prepared)
    return encoder.embed(texts, check_deadline)


def prepared_encoder(language: str) -> Prepared:
    """Download the language's encoder if need be, and return its files."""
    preset = next(preset for preset in (ENGLISH, MULTILINGUAL) if preset.reads(language))
    try:
        return from_hub(preset.repository, preset)
    except LexmeshError as error:
        raise type(error)(f"Cannot use the sentence encoder {preset.repository!r}: {error}") from error


@cache
def _load(prepared: Prepared) -> "SentenceEncoder":
    from lexmesh_services.basic.neural.engine.encoder import SentenceEncoder

    return SentenceEncoder(next(prepared.folder.rglob("*.onnx")), prepared.folder)
