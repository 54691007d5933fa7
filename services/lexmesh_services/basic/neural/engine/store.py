"""Turns a model's name into a folder that is ready to run, downloading and converting it once."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_core.paths import cache_dir, make_once
from lexmesh_core.progress import say
from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.presets import PRESETS, Precautions, Preset

CONVERSION = 4  # Raise it with any change to what the converter writes. Caches are made again, and so must heads be.
MANIFEST = "lexmesh.json"
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class Prepared:
    """A folder with an ONNX graph, its tokenizer and its config."""

    folder: Path
    version: str
    licence: str
    size_bytes: int


def is_converted_preset(name: str) -> bool:
    """Tell whether `name` is a preset that needs no download and no conversion."""
    return name in PRESETS and _hub_folder(PRESETS[name].repository, PRESETS[name]).exists()


def prepare(name: str) -> Prepared:
    """Make ready the model `name`: a preset, a folder or a repository on the hub, in that order."""
    if preset := PRESETS.get(name):
        return from_hub(preset.repository, preset)
    if name and (folder := Path(name).expanduser()).is_dir():
        return _from_folder(folder.resolve())
    if HUB_NAME.fullmatch(name):
        return from_hub(name, next((preset for preset in PRESETS.values() if preset.repository == name), None))
    raise InputError(
        f"there is no such folder or preset. Choose one of {', '.join(PRESETS)}, a folder, "
        "or a name on huggingface.co in the form owner/model."
    )


def from_hub(repository: str, preset: Preset | None) -> Prepared:
    """Make ready a repository on the hub. A preset pins its revision, and vouches for its kind."""

    def make(target: Path) -> None:
        from lexmesh_services.basic.neural.engine.hub import fetch

        # The download lies in scratch space, so a checkpoint is gone as soon as it has been converted.
        download = fetch(repository, preset, target.with_name("download"))
        _install(download.files, target, download.revision[:12], download.licence, preset)

    current = _hub_folder(repository, preset)
    earlier = [folder for folder in current.parent.glob(f"{current.name.partition('-')[0]}-*") if folder != current]
    if earlier and not preset and not current.exists():  # With no pin, a second download might bring other weights.
        return _read(earlier[0])
    make_once(current, make)
    for folder in earlier:
        shutil.rmtree(folder, ignore_errors=True)
    return _read(current)


def _hub_folder(repository: str, preset: Preset | None) -> Path:
    edition = _edition(preset.revision[:12], int8=preset.int8) if preset else _edition("main", int8=False)
    return cache_dir() / "models" / repository.replace("/", "--") / edition


def _from_folder(folder: Path) -> Prepared:
    available = {path.relative_to(folder).as_posix() for path in (*folder.glob("*"), *folder.glob("onnx/*"))}
    names = layout.needed_files(available, layout.read_json(folder / layout.CONFIG))
    files = {name: folder / name for name in names}
    # Hashing the weights would add seconds to every start, so their sizes and times stand for them.
    stats = {name: path.stat() for name, path in files.items()}
    revision = _digest([(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()])
    if layout.CHECKPOINT not in files:
        return Prepared(folder, f"{revision}-onnx", "unknown", sum(stat.st_size for stat in stats.values()))

    editions = cache_dir() / "models" / f"folder-{_digest(str(folder))}"

    def make(target: Path) -> None:
        _install(files, target, revision, "unknown", None)
        # A folder that is trained again and again must not fill the disk with its past.
        for outdated in editions.glob("[!.]*"):
            shutil.rmtree(outdated, ignore_errors=True)

    return _read(make_once(editions / _edition(revision, int8=False), make))


def _install(files: Mapping[str, Path], target: Path, revision: str, licence: str, preset: Preset | None) -> None:
    int8 = preset is not None and preset.int8
    for name, path in files.items():
        if name != layout.CHECKPOINT:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / name)
    version = f"{revision}-onnx"
    if layout.CHECKPOINT in files:
        _convert(files[layout.CHECKPOINT], target, preset.precautions if preset else Precautions(), int8=int8)
        version = _edition(revision, int8=int8)
    (target / MANIFEST).write_text(json.dumps({"version": version, "licence": licence}), encoding="utf-8")


def _convert(checkpoint: Path, target: Path, precautions: Precautions, *, int8: bool) -> None:
    """Convert in a process of its own, so that all the memory it takes goes back to the system."""
    precision = "int8" if int8 else "float32"
    say(f"Converting the model to ONNX in {precision}, once")
    # With -P, no file in the working directory can stand in for a module.
    arguments = [str(checkpoint), str(target), precision, json.dumps(asdict(precautions))]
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
            f"{layout.CONFIG}, and that there is memory and disk to spare."
        )


def _read(folder: Path) -> Prepared:
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    try:
        manifest = layout.read_json(folder / MANIFEST)
    except InputError as error:
        raise LexmeshError(f"its cached copy is damaged. Delete {folder} to have it made again.") from error
    return Prepared(folder, manifest["version"], manifest["licence"], size)


def _edition(revision: str, *, int8: bool) -> str:
    return f"{revision}-{'int8' if int8 else 'float32'}-v{CONVERSION}"


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]
