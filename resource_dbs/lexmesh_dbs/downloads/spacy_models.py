"""Finding or downloading a spaCy model."""

import importlib.util
import json
import re
from pathlib import Path
from typing import Any

from lexmesh_core.errors import InputError
from lexmesh_core.paths import cache_dir, make_once
from lexmesh_core.progress import say
from lexmesh_dbs.downloads.conda import downloaded
from lexmesh_dbs.packs.schema import ParserSettings

# Terms that bind whoever passes the model on, or forbid commercial use.
_COPYLEFT, _NON_COMMERCIAL = re.compile(r"GPL|[- ]SA\b"), re.compile(r"\bNC\b")


def spacy_model_folder(parser: ParserSettings) -> Path:
    """Return where the parser's model is installed, or else where its download goes."""
    name, package = parser.model, parser.package
    spec = importlib.util.find_spec(name)
    if spec and spec.origin:
        return Path(spec.origin).parent
    return cache_dir() / "spacy" / (f"{name}-{package.sha256[:8]}" if package else name)


def installed_model(parser: ParserSettings) -> Path | None:
    """Return the folder of the parser's model, which is downloaded if need be. Return None if there is no parser."""
    if not parser.model:
        return None
    spacy_model(parser)
    return spacy_model_folder(parser)


def spacy_model(parser: ParserSettings) -> str | Path:
    """Return what to pass to `spacy.load` for the parser's model, which is downloaded if need be."""
    name, package = parser.model, parser.package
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
        licence = read_meta(target)["license"]
        if _NON_COMMERCIAL.search(licence):
            say(f"The licence of {name} is {licence}, which forbids commercial use.")
        elif _COPYLEFT.search(licence):
            say(f"The licence of {name} is {licence}, which is copyleft: it binds whoever passes the model on.")

    return make_once(spacy_model_folder(parser), unpack)


def read_meta(folder: Path) -> dict[str, Any]:
    """Return what the model in `folder` says of itself. Its licence there may differ from its package's."""
    return dict(json.loads((folder / "meta.json").read_bytes()))
