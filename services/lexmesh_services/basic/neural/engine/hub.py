"""Fetches a model from the Hugging Face hub: only data files, and only those that it takes to run it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
from huggingface_hub import constants, errors

from lexmesh_core.errors import InputError, UnavailableError
from lexmesh_core.progress import say
from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.presets import PRESETS, Preset

TIMEOUT_S = 30
MODEL_CARD = "README.md"
PRESET_FILES = (layout.CONFIG, layout.TOKENIZER, layout.TOKENIZER_CONFIG, layout.CHECKPOINT)

Choose = Callable[[Collection[str], Mapping[str, Any]], list[str]]  # Picks from a model's files, given its config.


@dataclass(frozen=True)
class Download:
    """A model's files on this machine, by their names in its repository."""

    revision: str
    licence: str
    files: dict[str, Path]
    published: list[str]  # The names that they were chosen from.


class _Listing(NamedTuple):
    revision: str
    licence: str
    names: list[str]


def fetch(repository: str, preset: Preset | None, scratch: Path, choose: Choose) -> Download:
    """Download into `scratch` whatever the user's own Hugging Face cache does not already hold."""
    with _plain_errors():
        if preset:
            revision, licence, available = preset.revision, preset.licence, list(preset.files or PRESET_FILES)
        else:
            revision, licence, available = _listing(repository, choose)
        snapshot = _Snapshot(repository, revision, scratch)
        # The config comes first, so that a model of the wrong kind is refused before its weights are fetched.
        names = available if preset else choose(available, layout.read_json(snapshot.get(layout.CONFIG)))
        if size := sum(map(snapshot.bytes_to_fetch, names)):
            say(f"Downloading {repository} ({size / 1e6:,.0f} MB, licence {licence}), once")
        if preset and preset.non_commercial_data:
            say(
                f"This model was trained partly on {preset.non_commercial_data}, whose terms are non-commercial. "
                "The README's licence section names the alternatives."
            )
        return Download(revision, licence, {name: snapshot.get(name) for name in names}, available)


def _listing(repository: str, choose: Choose) -> _Listing:
    """Ask the hub what a repository holds. If it cannot say, a whole copy in the user's cache will do."""
    if constants.HF_HUB_OFFLINE:
        if cached := _cached_listing(repository, choose):
            return cached
        raise UnavailableError("it is not in your Hugging Face cache, and HF_HUB_OFFLINE is set. Unset that once.")
    try:
        info = huggingface_hub.model_info(repository, timeout=TIMEOUT_S)
    except errors.RepositoryNotFoundError:
        raise
    except errors.HTTPError:  # type: ignore[attr-defined]
        if not (cached := _cached_listing(repository, choose)):
            raise
        say(f"The hub does not answer, so {repository} is taken from your Hugging Face cache")
        return cached
    licence = str(getattr(info.card_data, "license", None) or "unknown")
    return _Listing(str(info.sha), licence, [file.rfilename for file in info.siblings or ()])


def _cached_listing(repository: str, choose: Choose) -> _Listing | None:
    """Return what the user's Hugging Face cache has of a model, if that is enough to run it."""
    config = huggingface_hub.try_to_load_from_cache(repository, layout.CONFIG)
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    files = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    try:
        if not set(choose(files, layout.read_json(Path(config)))) <= set(files):
            return None
    except layout.MissingFileError:
        return None
    card = huggingface_hub.metadata_load(folder / MODEL_CARD) if MODEL_CARD in files else None
    return _Listing(folder.name, str((card or {}).get("license", "unknown")), files)


@dataclass(frozen=True)
class _Snapshot:
    repository: str
    revision: str
    scratch: Path

    def get(self, name: str) -> Path:
        try:
            return self._cached(name) or Path(
                huggingface_hub.hf_hub_download(self.repository, name, revision=self.revision, local_dir=self.scratch)
            )
        except (RuntimeError, errors.XetDownloadError) as error:  # Xet's library raises nothing narrower.
            raise UnavailableError(
                f"the download through Xet failed ({_cause(error)}). Run the command again, or set "
                "HF_HUB_DISABLE_XET=1 to download over plain HTTPS."
            ) from error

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
        raise UnavailableError(
            f"the download failed ({_cause(error)}). Check the name and the connection and run the command again, "
            "set HF_ENDPOINT to a mirror, or name a folder that holds the model."
        ) from error


def _cause(error: Exception) -> str:
    return str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
