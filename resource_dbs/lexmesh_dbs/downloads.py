"""spaCy models and NLTK corpora: the user's own copy if there is one, else a pinned download."""

import hashlib
import importlib.util
import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from filelock import FileLock

from lexmesh_core.errors import InputError, UnavailableError
from lexmesh_core.paths import cache_dir, make_once
from lexmesh_core.progress import bar, say
from lexmesh_dbs.packs.schema import CondaPackage

STALL_TIMEOUT_S = 120


NLTK_DATA = CondaPackage(
    path="linux-64/nltk_data-2022.05.27-ha770c72_0.tar.bz2",  # Data only, so good on any platform.
    sha256="d29646b53ef23631c7ce77058ef4523531b31b307e960c5225a4af2c0690ef3e",
    megabytes=496,
)
# The archive unpacks to 3 GB and takes a minute to read, so one pass keeps all that any language needs.
USUAL_CORPORA = frozenset({"wordnet", "lin_thesaurus", "rte", "omw-1.4", "extended_omw", "verbnet3"})


@contextmanager
def downloaded(package: CondaPackage, folder: Path) -> Iterator[Path]:
    """Fetch `package` into a temporary file under `folder`, and check its hash."""
    import httpx
    from rattler import Channel

    name = PurePosixPath(package.path).name
    url = Channel(os.environ.get("LEXMESH_CHANNEL") or "conda-forge").base_url + package.path
    say(f"Downloading {name} ({package.megabytes} MB), once")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        archive = Path(scratch, name)
        digest = hashlib.sha256()
        try:
            with (
                httpx.stream("GET", url, follow_redirects=True, timeout=STALL_TIMEOUT_S) as reply,
                archive.open("wb") as file,
                bar("Downloading", total=package.megabytes * 1e6) as progress,
            ):
                if reply.is_error:
                    raise httpx.HTTPError(f"HTTP status {reply.status_code}")
                for chunk in reply.iter_bytes():
                    digest.update(chunk)
                    progress.update(file.write(chunk))
                progress.total = progress.n
        except httpx.HTTPError as error:
            raise UnavailableError(
                f"Could not download {name}: {error}. Check the connection and run the command again, "
                "or set LEXMESH_CHANNEL to a mirror of conda-forge."
            ) from error
        if digest.hexdigest() != package.sha256:
            raise UnavailableError(
                f"The download of {name} was damaged (its SHA-256 is wrong) and has been discarded. "
                "Run the command again."
            )
        yield archive


def spacy_model_folder(name: str, package: CondaPackage | None) -> Path:
    """Where the model `name` is installed, or else where its download goes."""
    spec = importlib.util.find_spec(name)
    if spec and spec.origin:
        return Path(spec.origin).parent
    return cache_dir() / "spacy" / (f"{name}-{package.sha256[:8]}" if package else name)


def spacy_model(name: str, package: CondaPackage | None) -> str | Path:
    """What to pass to `spacy.load` for the model `name`."""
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


def nltk_corpus(name: str, *also: str) -> Path:
    """The folder of the NLTK corpus `name`. If that takes a download, keep the corpora `also` too."""
    import nltk.data

    corpora = cache_dir() / "nltk_data" / "corpora"
    for folder in (corpora, *(Path(root, "corpora") for root in nltk.data.path)):
        if (folder / name).is_dir():
            return folder / name

    def unpack(target: Path) -> None:
        for root in nltk.data.path:  # NLTK's own downloader leaves most corpora zipped.
            if (zipped := Path(root, "corpora", f"{name}.zip")).is_file():
                shutil.unpack_archive(zipped, target.parent)
                return
        wanted = {name, *also, *USUAL_CORPORA}
        with downloaded(NLTK_DATA, target.parent) as archive:
            _extract_corpora(archive, wanted, target.parent)
        for other in wanted - {name}:
            if not (corpora / other).exists():
                (target.parent / other).rename(corpora / other)

    with FileLock(corpora.with_name(".lock")):  # One download serves several corpora, so they share a lock.
        return make_once(corpora / name, unpack)


def _extract_corpora(archive: Path, names: set[str], folder: Path) -> None:
    """Copy out the files of the named corpora. NLTK refuses the links and modes that conda gives them."""
    with (
        archive.open("rb") as file,
        tarfile.open(fileobj=file, mode="r:bz2") as tar,
        bar("Unpacking", total=archive.stat().st_size) as progress,
    ):
        for member in tar:
            progress.update(file.tell() - progress.n)
            inside = PurePosixPath(member.name.partition("/corpora/")[2])
            if member.isfile() and inside.parts and inside.parts[0] in names and (source := tar.extractfile(member)):
                path = folder / inside
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o755)
                with path.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
                path.chmod(0o644)
