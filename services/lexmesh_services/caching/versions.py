"""The version of a service's answers, found without loading the service.

Asking also downloads and builds what the service will need, since only what is there has a version.
"""

import hashlib
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import lexmesh_dbs
import lexmesh_protos
import lexmesh_services
from lexmesh_dbs.downloads import spacy_model, spacy_model_folder
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.shelf import Shelf, Sources
from lexmesh_dbs.store import Store
from lexmesh_services.contracts import BACKGROUND, ENTAILMENT, LOOKUPS, NEURAL, PARSER, VERBNET, AnyContract, Setup
from lexmesh_services.judges import BUILT_IN_JUDGES, NEURAL_JUDGES


@cache
def code_version() -> str:
    """Of the sources themselves, which a checkout edits under one version number, and of the libraries."""
    digest = hashlib.sha256()
    for package in (lexmesh_protos, lexmesh_dbs, lexmesh_services):
        for path in sorted(Path(package.__path__[0]).rglob("*.py")):
            with suppress(FileNotFoundError):  # An editor's lock.
                digest.update(path.read_bytes())
    for requirement in metadata.requires("lexmesh") or ():
        if "extra ==" not in requirement:
            with suppress(metadata.PackageNotFoundError):
                digest.update(metadata.version(re.split(r"[^\w.-]", requirement)[0]).encode())
    return digest.hexdigest()


class Versions:
    """The versions of one node. What depends on another process has none, since that may change unannounced."""

    def __init__(self, setup: Setup, is_local: Callable[[AnyContract, str], bool]) -> None:
        self._setup, self._is_local = setup, is_local
        self._code = code_version()  # Now, while the files are still those that were imported.
        # A node loads each of these once, and keeps it.
        self._parser = cache(_parser_version)
        self._model = cache(self._model_version)
        self._shelf = cache(self._open_shelf)

    def of(self, contract: AnyContract, language: str, judge: str = "") -> str | None:
        judge = judge or self._setup.judge
        needed = _needs(contract, judge)
        # A plug-in's code is no part of the version.
        if judge not in BUILT_IN_JUDGES or not all(self._is_local(one, language) for one in needed):
            return None
        parts = [self._own(one, language, judge) for one in sorted(needed, key=lambda one: one.name)]
        if None in parts:
            return None
        return hashlib.sha256(repr([self._code, load_pack(language).version, parts]).encode()).hexdigest()

    def _own(self, contract: AnyContract, language: str, judge: str) -> object:
        if contract is PARSER:
            return self._parser(language)
        if contract is NEURAL:
            return self._model(language)
        if contract is ENTAILMENT:
            from lexmesh_services.judges.models import model_path

            # One judge may build on the training of the rules.
            return judge, [
                path.read_bytes() for name in (judge, "rules") if (path := model_path(name, language)).exists()
            ]
        if contract in LOOKUPS:
            stores = self._shelf(contract.name, language).stores()
            own = [(store.resource, store.size_bytes) for store in stores if isinstance(store, Store)]
            is_live = contract is BACKGROUND and all(self._setup.wikipedia)
            return None if is_live or len(own) < len(stores) else own
        return ""

    def _model_version(self, language: str) -> tuple[str, str]:
        from lexmesh_services.nli.loading import prepared_model
        from lexmesh_services.nli.presets import model_for

        name = model_for(language, self._setup.model)
        return name, prepared_model(name).version

    def _open_shelf(self, service: str, language: str) -> Sources:
        shelf: Sources = self._setup.pool(Shelf(load_pack(language), service))
        return shelf


def _parser_version(language: str) -> str:
    pack = load_pack(language)
    spacy_model(pack.parser["model"], pack.model_package)
    folder = spacy_model_folder(pack.parser["model"], pack.model_package)
    return hashlib.sha256((folder / "meta.json").read_bytes()).hexdigest()


def _needs(contract: AnyContract, judge: str) -> Collection[AnyContract]:
    """`contract`, and every service that its answer may come from."""
    calls = contract.calls
    if contract is ENTAILMENT and judge == "neural":
        calls = (NEURAL,)
    elif contract is ENTAILMENT:
        is_used = {NEURAL: judge in NEURAL_JUDGES, VERBNET: judge == "verbnet"}
        calls = tuple(called for called in calls if is_used.get(called, True))
    return {contract, *(needed for called in calls for needed in _needs(called, judge))}
