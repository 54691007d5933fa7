"""What decides a service's answers on this machine, as a server announces it to those who choose among replicas."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from lexmesh_core.contracts import BACKGROUND, ENTAILMENT, AnyContract
from lexmesh_core.errors import LexmeshError
from lexmesh_core.plugins import JUDGE_GROUP, plugins
from lexmesh_dbs.packs import load_pack
from lexmesh_protos.v1.node_pb2 import JudgeDescription
from lexmesh_services.judges import BUILT_IN_JUDGES, JUDGES, judge_class
from lexmesh_services.runtime.versions import source_version
from lexmesh_services.service import ServiceConfig

HASH_CHARACTERS = 12


def traits_of(contract: AnyContract, config: ServiceConfig) -> dict[str, str]:
    """Return what the answers of a service depend on, besides its resources, its judges and what it calls."""
    traits = {"code": source_version()[:HASH_CHARACTERS]}
    if contract.is_basic:
        traits["language pack"] = load_pack(config.language).version
    if contract is BACKGROUND and all(config.wikipedia):
        traits["Wikipedia"] = _hash(config.wikipedia[0].encode())  # The URL may hold a key.
    if contract is ENTAILMENT and (llm := config.llm):
        traits["second opinion"] = f"{llm.model} at {llm.host} for {llm.share:g}"
    return traits


def describe_judges(home: Path) -> list[JudgeDescription]:
    """Describe every judge that can be loaded, with the training that it has in `home` now."""
    models = _trained_models(home)
    return [
        JudgeDescription(name=name, version=version, needs=needs, trained=_training(name, models))
        for name, version, needs in _installed_judges()
    ]


def training_of(judge: str, language: str, home: Path) -> str:
    """Return a hash of the model in `home` that `judge` reads in `language`, or "" if it reads the shipped one."""
    return _training(judge, _trained_models(home)).get(language, "")


def _training(judge: str, models: dict[tuple[str, str], str]) -> dict[str, str]:
    return {language: digest for (trained, language), digest in models.items() if trained == judge}


def _trained_models(home: Path) -> dict[tuple[str, str], str]:
    """Return the hash of each trained model, by judge and language."""
    models = {}
    for path in (home / "judges").glob("*-*.json"):
        with suppress(FileNotFoundError):
            status, (judge, _, language) = path.stat(), path.stem.rpartition("-")
            models[judge, language] = _file_hash(path, status.st_ino, status.st_mtime_ns)
    return models


@cache
def _file_hash(path: Path, inode: int, modified_ns: int) -> str:
    return _hash(path.read_bytes())


@cache
def _installed_judges() -> list[tuple[str, str, list[str]]]:
    judges = []
    for name in JUDGES:
        with suppress(LexmeshError):  # A broken plug-in fails only the calls that name it.
            package = None if name in BUILT_IN_JUDGES else plugins(JUDGE_GROUP)[name].dist
            needs = [contract.name for contract in judge_class(name).needs]
            judges.append((name, package.version if package else "", needs))
    return judges


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:HASH_CHARACTERS]
