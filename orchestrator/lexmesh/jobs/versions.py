"""What verdicts depend on and the machines of a cluster may not share."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from lexmesh.settings import Settings
from lexmesh_core.contracts import AnyContract, reachable
from lexmesh_core.distribution import VERSION
from lexmesh_core.errors import InputError
from lexmesh_core.paths import home_dir
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.store import Store
from lexmesh_services.judges import DEFAULT_JUDGE, judge_class
from lexmesh_services.runtime.node import Node
from lexmesh_services.runtime.traits import HASH_CHARACTERS
from lexmesh_services.runtime.versions import library_versions, source_version

Versions = dict[str, str]  # By what each is the version of, worded for a message.


def installed_versions(settings: Settings, languages: Sequence[str]) -> Versions:
    """Return the versions that a machine can tell without a download. A mesh keeps its own servers alike."""
    versions = {"lexmesh": VERSION}
    if settings.mesh or settings.peer:
        return versions
    versions["the code of lexmesh"] = _hash((source_version() + _client_code()).encode())
    for language in languages:
        with suppress(InputError):  # A language that is not there, which judging will report.
            versions[f"the language pack {language}"] = load_pack(language).version
    for path in home_dir().glob("imports/*/*.db"):
        versions[f"the import {path.stem} ({path.parent.name})"] = Store(path).resource.version
    for path in home_dir().glob("judges/*.json"):
        versions[f"the trained judge {path.stem}"] = _hash(path.read_bytes())
    return versions


def loaded_versions(node: Node, contract: AnyContract, settings: Settings, languages: Sequence[str]) -> Versions:
    """Return the versions of the libraries, models and built-in resources with which `node` runs `contract`."""
    libraries = library_versions() if node.runs(contract) else {}
    versions = {f"the library {name}": version for name, version in libraries.items()}
    for needed in filter(node.runs, reachable([contract], judge_class(settings.judge or DEFAULT_JUDGE).needs)):
        for language in languages if needed.is_basic else ():
            with suppress(InputError):
                resources = node.service(needed, language).resources()
                described = (f"{each.name} {each.version[:HASH_CHARACTERS]}" for each in resources if not each.imported)
                versions[f"the {needed.name} service ({language})"] = ", ".join(described)
    return versions


def first_difference(found: Versions, expected: Versions) -> str:
    """Describe one way in which `found` is not what was `expected`, or return "" if there is none."""
    for name in sorted(found.keys() | expected.keys()):
        if found.get(name) != expected.get(name):
            return f"{name} is {found.get(name) or 'missing'} instead of {expected.get(name) or 'missing'}"
    return ""


@cache
def _client_code() -> str:
    """Return a hash of this package, which reads the rows and words the results."""
    return _hash(b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("[!.]*.py"))))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:HASH_CHARACTERS]
