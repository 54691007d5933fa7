"""What a job's verdicts rest on, which must not change between its first row and its last."""

import hashlib
from collections.abc import Collection, Iterable
from contextlib import suppress

from lexmesh.entailment import EntailmentClient
from lexmesh.io.outputs import Identity
from lexmesh.pairs import Pair
from lexmesh_core.contracts import AnyContract
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_core.paths import home_dir
from lexmesh_dbs.store_set import OpenImports, imports_dir
from lexmesh_services.judges import DEFAULT_JUDGE
from lexmesh_services.runtime.registry import CONTRACTS
from lexmesh_services.runtime.traits import training_of


class Grounds:
    """The resources, models and code behind a job, here and on its mesh."""

    def __init__(
        self, client: EntailmentClient, contract: AnyContract, pairs: Iterable[Pair], *, is_on_cluster: bool
    ) -> None:
        """Download and build what `pairs` need, or find their servers. A cluster's workers do that for themselves."""
        from lexmesh_services.mesh.resources.client_remote import ClientRemote

        self._client, self._contract, self._is_on_cluster = client, contract, is_on_cluster
        self._remote = client.node.remote if isinstance(client.node.remote, ClientRemote) else None
        self.languages = client.languages_of(pairs)
        self._imports = {language: OpenImports() for language in self.languages}
        if not client.node.runs(self._contract):
            # A call with no rows waits for a server as any call does. Only the workers of a cluster need reach one.
            with suppress(*([LexmeshError] if is_on_cluster else [])):
                client.node.call(
                    self._contract, contract.request(options=client.settings.options(), judge=client.settings.judge)
                )
        self.identity = self._read(ask_mesh=True)

    def check_unchanged(self, *, ask_mesh: bool = False) -> None:
        """Raise if verdicts now rest on something else. With `ask_mesh`, wait for the news of every server."""
        if self._read(ask_mesh=ask_mesh) != self.identity:
            raise LexmeshError(
                "The resources or models changed while the job ran, so it stopped rather than mix verdicts. "
                "Add --overwrite to start again, or undo the change and run the same command to resume."
            )

    def _read(self, *, ask_mesh: bool) -> Identity:
        if ask_mesh and self._remote:
            self._remote.peers.sync(thorough=False)
        parts = [[self._account_files(language), self._on_mesh(language)] for language in self.languages]
        return {
            "resources or models": hashlib.sha256(repr(parts).encode()).hexdigest(),
            "resources, models or code": self._embedded_version(),
        }

    def _account_files(self, language: str) -> object:
        """Return the versions of this account's imports and training, if services here or on a cluster read them."""
        if not self._client.node.local:
            return None
        stores = self._imports[language].read(imports_dir(language))
        training = training_of(self._client.settings.judge or DEFAULT_JUDGE, language, home_dir())
        return [(store.path.name, store.resource.version) for store in stores], training

    def _embedded_version(self) -> str:
        """Return the version of all that judges in this process, or "" if that is unknown or elsewhere."""
        node, versions = self._client.node, []
        for language in self.languages if node.runs(self._contract) and not self._is_on_cluster else ():
            with suppress(InputError):  # A language that is not there, which judging will report.
                versions.append(node.versions.of(self._contract, language) or "")
        return " ".join(versions) if all(versions) else ""

    def _on_mesh(self, language: str) -> Collection[str]:
        from lexmesh_services.mesh.discovery.replicas import Wanted

        if not self._remote:
            return ()
        settings = self._client.settings
        called = [CONTRACTS[name] for name in sorted(settings.use)] + (
            [] if self._client.node.local else [self._contract]
        )
        wanted = Wanted(language, settings.judge, settings.model)
        return [self._remote.version_of(contract, wanted) for contract in called]
