"""A client's way to its mesh, which never drops the client's own imports and trained judges in silence."""

import copy
import hashlib
import shlex
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from google.protobuf.message import Message

from lexmesh_core.contracts import LOOKUPS, AnyContract, Contract, Request, Response, language_holder
from lexmesh_core.errors import InputError
from lexmesh_core.lookups import ImportChoice
from lexmesh_dbs.store import Store
from lexmesh_dbs.store_set import OpenImports, import_names, imports_dir, privacy_mark
from lexmesh_services.mesh.discovery.catalogue import content_of, mesh_resources
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.discovery.replicas import JUDGE, TRAINING, Variant, Wanted, reached_by
from lexmesh_services.mesh.remote import Remote
from lexmesh_services.mesh.resources.choices import check_choice
from lexmesh_services.runtime.traits import training_of


class ClientRemote(Remote):
    """Refuses a call that would use something of this account's if it were embedded, and that no server has.

    If the call allows degrading, it lists that under `degraded` instead.
    """

    def __init__(self, peers: Peers, use: Mapping[str, str], timeout_s: float) -> None:
        super().__init__(peers, use, timeout_s)
        self._home = peers.membership.home
        self._imports: defaultdict[str, OpenImports] = defaultdict(OpenImports)
        self._confirmed: set[str] = set()  # What calls have already gone on without.

    def call(self, contract: Contract[Request, Response], request: Request) -> Response:
        is_known = bool(self.choose(contract, Wanted.of(request))[1])
        if any(choice := ImportChoice.of(language_holder(request))):
            check_choice(choice, self.peers, import_names(self._home))
        unserved = self._check_served(contract, request)
        response = super().call(contract, request)
        if not is_known:  # The server has turned up while the call waited.
            unserved = self._check_served(contract, request)
        for language in _languages_read(response) - {Wanted.of(request).language}:
            language_holder(request := copy.deepcopy(request)).language = language
            unserved += self._check_served(contract, request)
        if unserved:
            _add_degraded(response, unserved)
        return response

    def prefers(self, variant: Variant, wanted: Wanted) -> bool:
        return not self._unserved_judges(variant, wanted.language)

    def version_of(self, contract: AnyContract, wanted: Wanted) -> str:
        """Return a hash of all that decides the mesh's answers to such a call. Losing a server does not change it."""
        variant = self._variant(contract, wanted)
        resources = {
            (lookup.name, key.name, found.resource.version)
            for lookup in reached_by(variant)
            if lookup in LOOKUPS
            for key, found in mesh_resources(
                self.peers.all(), self.peers.holdings(), lookup.name, wanted.language
            ).items()
        }
        return hashlib.sha256(repr([sorted(variant.items()), sorted(resources)]).encode()).hexdigest()

    def _check_served(self, contract: AnyContract, request: Any) -> list[str]:
        """Return the names of what the call would miss. Raise if there is any, unless it allows degrading."""
        unserved = self._unserved(contract, request)
        if unserved.keys() - self._confirmed:
            self.peers.sync(thorough=False)  # A server here may have had it for a moment only.
            unserved = self._unserved(contract, request)
        if unserved and not getattr(language_holder(request), "allow_degraded", False):
            raise InputError(
                f"No server of the mesh {self.peers.membership.mesh} has {next(iter(unserved.values()))}. "
                "To go on without it, pass --allow-degraded."
            )
        self._confirmed |= unserved.keys()
        return list(unserved)

    def _variant(self, contract: AnyContract, wanted: Wanted) -> Variant:
        servers, chosen = self.choose(contract, wanted)
        return servers.variant(chosen[-1], contract) if chosen else {}

    def _unserved(self, contract: AnyContract, request: Any) -> dict[str, str]:
        """Return what the call would miss, as its name under `degraded` with a description and a remedy."""
        wanted = Wanted.of(request)
        stores = self._imports[wanted.language].read(imports_dir(wanted.language, self._home))
        if not stores and not (self._home / "judges").exists():
            return {}
        variant, left_out = self._variant(contract, wanted), getattr(language_holder(request), "without", ())
        choice, membership = ImportChoice.of(language_holder(request)), self.peers.membership
        missed = [
            (lookup.name, store)
            for lookup in reached_by(variant)
            for store in stores
            if lookup.name in store.counts
            and lookup.name not in left_out
            and choice.admits(store.name, [membership.me.name])
            and not self._is_served(store, lookup.name, wanted.language)
        ]
        remedy = self._remedy(" ".join(sorted({service for service, _ in missed})), wanted.language)
        unserved = {
            f"{service}/{store.name}": f"your import {store.name!r}. {remedy}"
            if membership.is_personal or not privacy_mark(store.path).exists()
            else f"your private import {store.name!r}. Judge on this machine without --mesh, or leave it out with "
            f"--without-imports {shlex.quote(store.name)}"
            for service, store in missed
        }
        return unserved | self._unserved_judges(variant, wanted.language)

    def _is_served(self, store: Store, service: str, language: str) -> bool:
        """Tell whether the mesh has the content of `store`, or a later version of it."""
        return any(
            content_of(resource) == content_of(store.resource)
            or (
                (resource.name, resource.id) == (store.resource.name, store.id)
                and resource.serial > store.resource.created
            )
            for resource, _, _ in mesh_resources(self.peers.all(), self.peers.holdings(), service, language).values()
        )

    def _unserved_judges(self, variant: Variant, language: str) -> dict[str, str]:
        unserved = {}
        for (service, trait), served in variant.items():
            if trait == TRAINING:
                judge = variant[service, JUDGE].split()[0]
                if training_of(judge, language, self._home) not in ("", served):
                    unserved[f"judges/{judge}"] = (
                        f"your training of the {judge} judge, in {self._home / 'judges'}. "
                        + self._remedy(service, language)
                    )
        return unserved

    def _remedy(self, service: str, language: str) -> str:
        membership = self.peers.membership
        host = "" if membership.is_personal else " --host 0.0.0.0"
        command = f"lexmesh serve {service} --lang {language} --mesh {membership.mesh}{host}"
        return f"Serve it from here with `{command}`, or remove it"


def _languages_read(response: Message) -> set[str]:
    """Return the languages that a server has found the pairs or the answers of a call to be in."""
    results = (*getattr(response, "verdicts", ()), *getattr(response, "results", ()))
    return {language for result in results for language in getattr(result, "languages", ())}


def _add_degraded(response: Message, names: list[str]) -> None:
    """Add `names` to the `degraded` field of `response` or, if it has none, to that of each result in it."""
    if (degraded := getattr(response, "degraded", None)) is not None:
        degraded.extend(name for name in names if name not in degraded)
        return
    for field, results in response.ListFields():
        if field.message_type and "degraded" in field.message_type.fields_by_name:
            for result in [results] if isinstance(results, Message) else results:
                _add_degraded(result, names)
