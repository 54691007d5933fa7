"""Turns a model's name into a folder that an engine can run, downloading and converting it once."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_core.paths import cache_dir, make_once
from lexmesh_core.progress import say
from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.checkers import SUFFIX, Checker
from lexmesh_services.basic.neural.engine.presets import PRESETS, Precautions, Preset

CONVERSION = 4  # Raise it with any change to what the converter writes. Caches are made again, and so must heads be.
MANIFEST = "lexmesh.json"
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_UNDESCRIBED = Checker()


class Source(NamedTuple):
    """Where a model is published: in a folder, or else in a repository on the hub."""

    folder: Path | None = None
    repository: str = ""
    preset: Preset | None = None


@dataclass(frozen=True)
class Prepared:
    """A folder with a model's graph or weights, its tokenizer and its config."""

    folder: Path
    version: str
    licence: str
    size_bytes: int


def is_converted_preset(name: str) -> bool:
    """Tell whether `name` is a preset that needs no download and no conversion."""
    return name in PRESETS and (_hub_folder(PRESETS[name].repository) / preset_version(PRESETS[name])).exists()


def preset_version(preset: Preset) -> str:
    """Return the version of a preset's graph, for which its heads are fitted."""
    return _edition(preset.revision[:12], int8=preset.int8)


def locate(name: str, checker: Checker) -> Source:
    """Find the model `name`, or the one that `checker` describes: a preset, a folder or a repository, in that order."""
    presets = {} if checker.model else PRESETS  # Their heads and their int8 were measured on plain pairs.
    if preset := presets.get(name):
        return Source(None, preset.repository, preset)
    if (name := checker.model or name) and (folder := Path(name).expanduser()).is_dir():
        return Source(folder.resolve())
    if HUB_NAME.fullmatch(name):
        return Source(None, name, next((preset for preset in presets.values() if preset.repository == name), None))
    if checker.model:
        raise InputError(f"its description names {name!r}, which is neither a folder nor in the form owner/model.")
    raise InputError(
        f"there is no such folder or preset. Choose one of {', '.join(PRESETS)}, a folder, "
        f"a name on huggingface.co in the form owner/model, or a description in a {SUFFIX} file."
    )


def for_onnx(source: Source, checker: Checker) -> Prepared:
    """Return the model as an ONNX graph. Raise `UnconvertibleError` if only transformers can run it."""
    if source.folder:
        return _from_folder(source.folder, checker)
    if not source.preset and (checkpoint := _checkpoint_folder(source)).exists():  # Then no network is needed to tell.
        layout.onnx_files(_manifest(checkpoint)["published"], layout.read_json(checkpoint / layout.CONFIG), checker)
    return from_hub(source.repository, source.preset, checker)


def for_transformers(source: Source, checker: Checker) -> Prepared:
    """Return the model's own weights, as they were published."""
    if folder := source.folder:
        names = layout.transformers_files(_listing(folder), layout.read_json(folder / layout.CONFIG), checker)
        return _in_place(folder, names)

    def make(target: Path) -> None:
        from lexmesh_services.basic.neural.engine.hub import fetch

        def choose(available: Collection[str], config: Mapping[str, Any]) -> list[str]:
            return layout.transformers_files(available, config, checker)

        download = fetch(source.repository, source.preset, target.with_name("download"), choose)
        target.mkdir()
        for name, path in download.files.items():
            try:
                (target / name).hardlink_to(path.resolve())
            except OSError:  # The user's Hugging Face cache is on another disk.
                shutil.copyfile(path, target / name)
        _write_manifest(target, download.revision[:12], download.licence, published=download.published)

    return _read(make_once(_checkpoint_folder(source), make))


def from_hub(repository: str, preset: Preset | None, checker: Checker = _UNDESCRIBED) -> Prepared:
    """Make ready the graph of a repository on the hub. A preset pins its revision, and vouches for its kind."""

    def make(target: Path) -> None:
        from lexmesh_services.basic.neural.engine.hub import fetch

        def choose(available: Collection[str], config: Mapping[str, Any]) -> list[str]:
            return layout.onnx_files(available, config, checker)

        # The download lies in scratch space, so a checkpoint is gone as soon as it has been converted.
        download = fetch(repository, preset, target.with_name("download"), choose)
        _install(download.files, target, download.revision[:12], download.licence, preset, checker)

    branch = f"main.{checker.max_tokens}" if checker.max_tokens else "main"  # A graph is written for one length.
    current = _hub_folder(repository) / (preset_version(preset) if preset else _edition(branch, int8=False))
    earlier = [folder for folder in current.parent.glob(f"{current.name.partition('-')[0]}-*") if folder != current]
    if earlier and not preset and not current.exists():  # With no pin, a second download might bring other weights.
        return _read(earlier[0])
    make_once(current, make)
    for folder in earlier:
        shutil.rmtree(folder, ignore_errors=True)
    return _read(current)


def digest(value: object) -> str:
    """Return a short hash of a JSON value."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def _hub_folder(repository: str) -> Path:
    return cache_dir() / "models" / repository.replace("/", "--")


def _checkpoint_folder(source: Source) -> Path:
    return _hub_folder(source.repository) / f"checkpoint-{source.preset.revision[:12] if source.preset else 'main'}"


def _listing(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in (*folder.glob("*"), *folder.glob("onnx/*"))}


def _in_place(folder: Path, names: Iterable[str], suffix: str = "") -> Prepared:
    # Hashing the weights would add seconds to every start, so their sizes and times stand for them.
    stats = {name: (folder / name).stat() for name in names}
    revision = digest([(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()])
    return Prepared(folder, revision + suffix, "unknown", sum(stat.st_size for stat in stats.values()))


def _from_folder(folder: Path, checker: Checker) -> Prepared:
    names = layout.onnx_files(_listing(folder), layout.read_json(folder / layout.CONFIG), checker)
    if not any(map(layout.is_checkpoint, names)):
        return _in_place(folder, names, "-onnx")

    revision = _in_place(folder, names).version
    editions = cache_dir() / "models" / f"folder-{digest(str(folder) + str(checker.max_tokens or ''))}"

    def make(target: Path) -> None:
        _install({name: folder / name for name in names}, target, revision, "unknown", None, checker)
        # A folder that is trained again and again must not fill the disk with its past.
        for outdated in editions.glob("[!.]*"):
            shutil.rmtree(outdated, ignore_errors=True)

    return _read(make_once(editions / _edition(revision, int8=False), make))


def _install(
    files: Mapping[str, Path], target: Path, revision: str, licence: str, preset: Preset | None, checker: Checker
) -> None:
    int8 = preset is not None and preset.int8
    for name, path in files.items():
        if not layout.is_checkpoint(name):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / name)
    version = f"{revision}-onnx"
    if shards := [path for name, path in files.items() if layout.is_checkpoint(name)]:
        if checker.max_tokens:
            config = layout.lengthened(layout.read_json(target / layout.CONFIG), checker.max_tokens)
            (target / layout.CONFIG).write_text(json.dumps(config), encoding="utf-8")
        _convert(shards, target, preset.precautions if preset else Precautions(), int8=int8)
        version = _edition(revision, int8=int8)
    _write_manifest(target, version, licence)


def _convert(shards: Iterable[Path], target: Path, precautions: Precautions, *, int8: bool) -> None:
    """Convert in a process of its own, so that all the memory it takes goes back to the system."""
    precision = "int8" if int8 else "float32"
    say(f"Converting the model to ONNX in {precision}, once")
    # With -P, no file in the working directory can stand in for a module.
    arguments = [str(target), precision, json.dumps(asdict(precautions)), *map(str, shards)]
    command = [sys.executable, "-P", "-m", f"{__package__}.onnx.convert", *arguments]
    # Its products are small, and on a busy machine BLAS threads spend longer waiting than working.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    reading, writing = os.pipe()  # The child ends when this closes, however this process does.
    with os.fdopen(reading) as lifeline, os.fdopen(writing, "w"):
        child = subprocess.run(command, env=environment, stdin=lifeline, stdout=subprocess.PIPE, text=True, check=False)
    if child.returncode:
        cause = child.stdout.strip() or f"exit status {child.returncode}"
        raise LexmeshError(
            f"its conversion failed ({cause}). Check that {layout.CHECKPOINT} is whole and matches "
            f"{layout.CONFIG}, and that there is memory to spare."
        ) from ChildProcessError(cause)


def _write_manifest(folder: Path, version: str, licence: str, **more: object) -> None:
    (folder / MANIFEST).write_text(json.dumps({"version": version, "licence": licence, **more}), encoding="utf-8")


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        return layout.read_json(folder / MANIFEST)
    except InputError as error:
        raise LexmeshError(f"its cached copy is damaged. Delete {folder} to have it made again.") from error


def _read(folder: Path) -> Prepared:
    size, manifest = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()), _manifest(folder)
    return Prepared(folder, manifest["version"], manifest["licence"], size)


def _edition(revision: str, *, int8: bool) -> str:
    return f"{revision}-{'int8' if int8 else 'float32'}-v{CONVERSION}"
