"""Fetches a model from the Hugging Face hub: only data files, and only those that it takes to run it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub
from huggingface_hub import constants, errors

from lexmesh_core.errors import InputError, UnavailableError
from lexmesh_core.progress import say
from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.presets import PRESETS, Preset

TIMEOUT_S = 30
MODEL_CARD = "README.md"
PRESET_FILES = (layout.CONFIG, layout.TOKENIZER, layout.TOKENIZER_CONFIG, layout.CHECKPOINT)


@dataclass(frozen=True)
class Download:
    """A model's files on this machine, by their names in its repository."""

    revision: str
    licence: str
    files: dict[str, Path]


def fetch(repository: str, preset: Preset | None, scratch: Path) -> Download:
    """Download into `scratch` whatever the user's own Hugging Face cache does not already hold."""
    with _plain_errors():
        if preset:
            revision, licence, available = preset.revision, preset.licence, list(preset.files or PRESET_FILES)
        elif constants.HF_HUB_OFFLINE:
            revision, licence, available = _cached_snapshot(repository)
        else:
            info = huggingface_hub.model_info(repository, timeout=TIMEOUT_S)
            revision = str(info.sha)
            licence = str(getattr(info.card_data, "license", None) or "unknown")
            available = [file.rfilename for file in info.siblings or ()]
        snapshot = _Snapshot(repository, revision, scratch)
        # The config comes first, so that a model of the wrong kind is refused before its weights are fetched.
        names = available if preset else layout.needed_files(available, layout.read_json(snapshot.get(layout.CONFIG)))
        if size := sum(map(snapshot.bytes_to_fetch, names)):
            say(f"Downloading {repository} ({size / 1e6:,.0f} MB, licence {licence}), once")
        if preset and preset.non_commercial_data:
            say(
                f"This model was trained partly on {preset.non_commercial_data}, whose terms are non-commercial. "
                "The README's licence section names the alternatives."
            )
        return Download(revision, licence, {name: snapshot.get(name) for name in names})


def _cached_snapshot(repository: str) -> tuple[str, str, list[str]]:
    """Return the revision, the licence and the files of a model in the user's Hugging Face cache."""
    config = huggingface_hub.try_to_load_from_cache(repository, layout.CONFIG)
    if not isinstance(config, str):
        raise UnavailableError("it is not in your Hugging Face cache, and HF_HUB_OFFLINE is set. Unset that once.")
    folder = Path(config).parent
    files = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    card = huggingface_hub.metadata_load(folder / MODEL_CARD) if MODEL_CARD in files else None
    return folder.name, str((card or {}).get("license", "unknown")), files


@dataclass(frozen=True)
class _Snapshot:
    repository: str
    revision: str
    scratch: Path

    def get(self, name: str) -> Path:
        return self._cached(name) or Path(
            huggingface_hub.hf_hub_download(self.repository, name, revision=self.revision, local_dir=self.scratch)
        )

    def bytes_to_fetch(self, name: str) -> int:
        if self._cached(name):
            return 0
        url = huggingface_hub.hf_hub_url(self.repository, name, revision=self.revision)
        return huggingface_hub.get_hf_file_metadata(url, timeout=TIMEOUT_S).size or 0

    def _cached(self, name: str) -> Path | None:
        found = huggingface_hub.try_to_load_from_cache(self.repository, name, revision=self.revision)
        return Path(found) if isinstance(found, str) else None


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError as error:
        raise InputError("it is gated. Accept its terms on huggingface.co, then set HF_TOKEN.") from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise InputError(
            f"it is neither a folder nor a model on huggingface.co. Check the name, set HF_TOKEN if the "
            f"model is private, or choose one of {', '.join(PRESETS)}."
        ) from error
    except errors.RemoteEntryNotFoundError as error:
        raise InputError(f"its repository has no {Path(error.response.url.path).name}.") from error
    # HTTPError is the base error of the hub client's HTTP library, which gives ValueError for a malformed proxy.
    except (errors.HTTPError, OSError, ValueError) as error:  # type: ignore[attr-defined]
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise UnavailableError(
            f"the download failed ({cause}). Check the name and the connection and run the command again, "
            "set HF_ENDPOINT to a mirror, or name a folder that holds the model."
        ) from error
