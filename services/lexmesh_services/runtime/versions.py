"""The version of a service's answers, found without loading the service.

Asking also downloads and builds what the service will need, since only what is there has a version.
"""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import lexmesh_core
import lexmesh_dbs
import lexmesh_protos
import lexmesh_services
from lexmesh_core.contracts import (
    ANTONYMS,
    BACKGROUND,
    ENTAILMENT,
    LOOKUPS,
    NEURAL,
    PARAPHRASES,
    PARSER,
    SYNONYMS,
    AnyContract,
    reachable,
)
from lexmesh_core.distribution import DISTRIBUTION
from lexmesh_dbs.downloads.spacy_models import installed_model
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.store import Store
from lexmesh_dbs.store_set import StoreProvider, StoreSet
from lexmesh_services.judges import BUILT_IN_JUDGES, judge_class
from lexmesh_services.service import TRANSFORMERS, ServiceConfig

# Kinds span synonyms and background, and antonyms filter paraphrases.
_ALSO_READ: dict[AnyContract, tuple[AnyContract, ...]] = {
    SYNONYMS: (BACKGROUND,),
    BACKGROUND: (SYNONYMS,),
    PARAPHRASES: (ANTONYMS,),
}


@cache
def source_version() -> str:
    """Return a hash of the services' source files and shipped judges, which a checkout edits under one version."""
    digest = hashlib.sha256()
    for package in (lexmesh_protos, lexmesh_core, lexmesh_dbs, lexmesh_services):
        folder = Path(package.__path__[0])
        for path in sorted(path for suffix in ("py", "json", "safetensors") for path in folder.rglob(f"*.{suffix}")):
            with suppress(FileNotFoundError):  # An editor's lock.
                digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def library_versions() -> dict[str, str]:
    """Return the version of each installed library that lexmesh requires, by its name."""
    versions = {}
    for requirement in metadata.requires(DISTRIBUTION) or ():
        if "extra ==" not in requirement or TRANSFORMERS in requirement:  # No other extra decides an answer.
            with suppress(metadata.PackageNotFoundError):
                name = re.split(r"[^\w.-]", requirement)[0]
                versions[name] = metadata.version(name)
    return versions


def code_version() -> str:
    """Return a hash of the source files and of the libraries' versions."""
    return hashlib.sha256("".join([source_version(), *library_versions().values()]).encode()).hexdigest()


class ServiceVersions:
    """The versions of one node. What depends on another process has none, since that may change unannounced."""

    def __init__(self, config: ServiceConfig, is_local: Callable[[AnyContract, str], bool]) -> None:
        self._config, self._is_local = config, is_local
        self._code = code_version()  # Now, while the files are still those that were imported.
        # A node loads each of these once, and keeps it.
        self._pack = cache(load_pack)
        self._parser = cache(_parser_version)
        self._model = cache(self._model_version)
        self._stores = cache(self._open_stores)

    def of(self, contract: AnyContract, language: str, judge: str = "") -> str | None:
        """Return a hash of all that the answers of `contract` depend on, or None if that cannot be told."""
        judge = judge or self._config.judge
        if judge not in BUILT_IN_JUDGES:  # A plug-in's code is no part of the version.
            return None
        needed = _dependencies(contract, judge)
        if not all(self._is_local(dependency, language) for dependency in needed):
            return None
        parts = [self._service_version(dependency, language, judge) for dependency in needed]
        if None in parts:
            return None
        return hashlib.sha256(repr([self._code, self._pack(language).version, parts]).encode()).hexdigest()

    def _service_version(self, contract: AnyContract, language: str, judge: str) -> object:
        """Return what one service's answers depend on besides the services that it calls, or None if unknown."""
        if contract is PARSER:
            return self._parser(language)
        if contract is NEURAL:
            return self._model(language)
        if contract is ENTAILMENT:
            from lexmesh_services.judges.models import model_path

            llm = self._config.llm and (self._config.llm.url, self._config.llm.model, self._config.llm.share)
            return judge, llm, path.read_bytes() if (path := model_path(judge, language)).exists() else b""
        if contract in LOOKUPS:
            read = (contract, *_ALSO_READ.get(contract, ()))
            stores = [store for lookup in read for store in self._stores(lookup.name, language).stores()]
            local_versions = [(store.resource, store.size_bytes) for store in stores if isinstance(store, Store)]
            is_live = contract is BACKGROUND and all(self._config.wikipedia)
            return None if is_live or len(local_versions) < len(stores) else local_versions
        return ""

    def _model_version(self, language: str) -> tuple[str, str]:
        from lexmesh_services.basic.neural.engine.loading import prepared_model
        from lexmesh_services.basic.neural.engine.presets import model_for

        name = model_for(language, self._config.model)
        return name, prepared_model(name, self._config.backend).identity.fingerprint

    def _open_stores(self, service: str, language: str) -> StoreProvider:
        return self._config.federate(StoreSet(load_pack(language), service, self._config.with_private))


@cache
def _dependencies(contract: AnyContract, judge: str) -> list[AnyContract]:
    return sorted(reachable([contract], judge_class(judge).needs), key=lambda dependency: dependency.name)


def _parser_version(language: str) -> str:
    folder = installed_model(load_pack(language).parser)
    return hashlib.sha256((folder / "meta.json").read_bytes()).hexdigest() if folder else ""
