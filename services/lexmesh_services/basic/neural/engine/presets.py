"""The models that have a short name. docs/models.md has the measurements behind these choices."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexmesh_core.languages import DEFAULT_LANGUAGE
from lexmesh_dbs.packs import load_pack


@dataclass(frozen=True)
class Precautions:
    """What a model needs, beyond the usual, to keep its labels in int8. Each costs some speed."""

    step_by_token: bool = False  # For the inputs of every product, where tokens differ much in size.
    rotate_activations: bool = False  # Those after GELU too, as the inputs of the other products always are.
    float_layers: Sequence[str] = ()  # Those of attention that stay in float32, by their names in the checkpoint.


@dataclass(frozen=True)
class Preset:
    """One revision of a model on the Hugging Face hub."""

    repository: str
    revision: str
    licence: str
    int8: bool  # Only where the labels were measured to agree with float32 on 98% of pairs.
    english_only: bool = True
    non_commercial_data: str = ""  # What it was trained on that has non-commercial terms.
    precautions: Precautions = Precautions()
    files: tuple[str, ...] = ()  # What to download, if not the usual files.

    def reads(self, language: str) -> bool:
        return not self.english_only or language.partition("-")[0] == DEFAULT_LANGUAGE


PRESETS = {
    "large": Preset(
        "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
        "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
        "MIT",
        int8=True,
        non_commercial_data="ANLI",
    ),
    "large-permissive": Preset(
        "cross-encoder/nli-deberta-v3-large",
        "bab4bc7178836f731dcfd18c06ca9def0a137712",
        "Apache-2.0",
        int8=True,
    ),
    "base": Preset(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        "MIT",
        int8=False,
        non_commercial_data="ANLI",
    ),
    "xsmall": Preset(
        "cross-encoder/nli-deberta-v3-xsmall",
        "a150876415327c80daeff35ca6f68f5ed8cf5c24",
        "Apache-2.0",
        int8=True,
    ),
    "multilingual": Preset(
        "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
        "MIT",
        int8=True,
        english_only=False,
        non_commercial_data="XNLI and translations of ANLI",
        precautions=Precautions(
            step_by_token=True,
            rotate_activations=True,
            float_layers=tuple(f"deberta.encoder.layer.{layer}.attention.self" for layer in range(4, 12)),
        ),
    ),
}


def model_for(language: str, chosen: str = "") -> str:
    """Name the model that reads `language`: the one chosen, that of its pack, or the first preset that reads it.

    A preset that does not read the language is passed over.
    """

    def reads(name: str) -> bool:
        return name not in PRESETS or PRESETS[name].reads(language)

    return chosen if chosen and reads(chosen) else load_pack(language).model or next(filter(reads, PRESETS))
