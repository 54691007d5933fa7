"""Finding or downloading a spaCy model."""

import importlib.util
from pathlib import Path

from lexmesh_core.errors import InputError
from lexmesh_core.paths import cache_dir, make_once
from lexmesh_dbs.downloads.conda import downloaded
from lexmesh_dbs.packs.schema import CondaPackage


def spacy_model_folder(name: str, package: CondaPackage | None) -> Path:
    """Return where the model `name` is installed, or else where its download goes."""
    spec = importlib.util.find_spec(name)
    if spec and spec.origin:
        return Path(spec.origin).parent
    return cache_dir() / "spacy" / (f"{name}-{package.sha256[:8]}" if package else name)


def spacy_model(name: str, package: CondaPackage | None) -> str | Path:
    """Return what to pass to `spacy.load` for the model `name`, which is downloaded if need be."""
    if importlib.util.find_spec(name):
        return name
    if package is None:
        raise InputError(f"The spaCy model {name} is not installed. Install it, or give parser.package in pack.toml.")

    def unpack(target: Path) -> None:
        from rattler.package_streaming import extract

        contents = target.with_name("contents")
        with downloaded(package, target.parent) as archive:
            extract(archive, contents)
        if not (model := next(contents.glob(f"site-packages/{name}/{name}-*"), None)):
            raise InputError(f"{package.path} does not hold {name}. Check parser.model in pack.toml.")
        model.rename(target)

    return make_once(spacy_model_folder(name, package), unpack)
