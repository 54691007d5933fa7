"""What the routes work with: the server's node, and a bounded way to run work on it."""

import asyncio
import dataclasses
import threading
import time
from collections.abc import Callable
from typing import Annotated, TypeVar

import anyio
from fastapi import Depends, Request

from lexmesh.client import Client
from lexmesh.io.remedies import reworded
from lexmesh.settings import Settings
from lexmesh.web.bodies import Choice
from lexmesh.web.metrics import Metrics
from lexmesh.web.monitor import MeshMonitor
from lexmesh_core import contracts
from lexmesh_core.contracts import Contract
from lexmesh_core.deadlines import seconds_left
from lexmesh_core.errors import InputError, UnavailableError
from lexmesh_core.languages import language_name
from lexmesh_core.lookups import ImportChoice
from lexmesh_services.judges import JUDGES, uses_model
from lexmesh_services.mesh.resources.choices import check_choice
from lexmesh_services.mesh.server import Server
from lexmesh_services.runtime.load import MAX_RUNNING
from lexmesh_services.runtime.registry import CONTRACTS

T = TypeVar("T")


class Backend:
    """The state that the routes share: the server's node, a monitor of its mesh, and metrics."""

    def __init__(self, server: Server, settings: Settings) -> None:
        self.node, self.monitor = server.node, MeshMonitor(server)
        self.metrics = Metrics(self.monitor)
        self.language, self.judge = self.node.config.language, self.node.config.judge
        self._server, self._settings = server, settings
        self._limiter = anyio.CapacityLimiter(MAX_RUNNING)

    def client(self, language: str | None, judge: str | None = None, imports: Choice = (None, None)) -> Client:
        """Return a client for a caller's language, judge and imports, which must be among what the mesh already runs.

        What it has never run is refused at once, since no retry could help. What it has lost fails as unavailable.
        """
        is_named, language = bool(language), language or self.language
        if language != self.language and not self.monitor.has_seen(None, language):
            served = ", ".join(self.monitor.languages())
            raise InputError(f"No server of this mesh has the language {language!r}. Choose from: {served}.")
        if judge and judge != self.judge and not self._can_judge(judge, language):
            mesh = self.monitor.peers.membership.mesh
            raise InputError(
                f"The {judge} judge needs a neural service, and this mesh has none for {language!r}. "
                f"Choose another judge, or run `lexmesh serve neural --lang {language} --mesh {mesh}`."
            )
        settings = dataclasses.replace(self._settings, lang=language, judge=judge or self._settings.judge, model="")
        client = Client.of_node(self.node, settings.replacing(detect_language=not is_named)).choosing(*imports)
        if any(imports):
            check_choice(ImportChoice(*(names or () for names in imports)), self.monitor.peers)
        return client

    def judges(self) -> dict[str, list[str]]:
        """Return the judges that the mesh can run, each with the languages in which it can."""
        offers = [offer for server in self.monitor.servers() for offer in server.node.services]
        # A service with a note and no resources has nothing in its language, as VerbNet has no Romanian.
        served = {(offer.name, offer.language) for offer in offers if offer.resources or not offer.note}
        runnable: dict[str, list[str]] = {}
        for judge in (judge for offer in offers if offer.name == contracts.ENTAILMENT.name for judge in offer.judges):
            basic = [name for name in judge.needs if name in CONTRACTS and CONTRACTS[name].is_basic]
            languages = [code for code in self.monitor.languages() if all((name, code) in served for name in basic)]
            if languages and judge.name in JUDGES:
                runnable[judge.name] = languages
        return runnable or {self.judge: self.monitor.languages()}  # Trying that one will say what is missing.

    def for_console(self, message: str) -> str:
        """Return `message` with remedies that someone at the console can follow."""

        def choose(language: str) -> str:
            if language in self.monitor.languages():
                return f"Choose {language_name(language)} under Language."
            return f"This server has no {language_name(language)}. Ask whoever runs it to add that language."

        return reworded(message, choose)

    def _can_judge(self, judge: str, language: str) -> bool:
        return not uses_model(judge) or self.monitor.has_seen(contracts.NEURAL.name, language)

    def call_at(
        self, address: str, contract: Contract[contracts.Request, contracts.Response], request: contracts.Request
    ) -> contracts.Response:
        """Call one particular server. `address` only picks among those of the mesh, and is never dialled."""
        if address == self._server.address:
            return self.node.handle(contract, request)
        for peer in self.monitor.peers.all():
            if peer.address == address and peer.link:
                return peer.link.call(contract, request, seconds_left())
        raise UnavailableError(f"No server of the mesh answers at {address!r}. Try a healthy one.")

    async def run(self, request: Request, work: Callable[[], T]) -> T:
        """Do `work` in a thread when its turn comes. It stops at the deadline, on a hang-up, or with the server."""
        disconnected, due = threading.Event(), time.monotonic() + self._settings.timeout

        async def wait_for_disconnect() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            disconnected.set()

        def work_with_deadline() -> T:
            with self._server.working(due - time.monotonic(), lambda: not disconnected.is_set()):
                return work()

        listener = asyncio.create_task(wait_for_disconnect())
        try:
            return await anyio.to_thread.run_sync(work_with_deadline, limiter=self._limiter)
        finally:
            listener.cancel()
            disconnected.set()  # If it is the server that gave up, while stopping.


async def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


BackendDependency = Annotated[Backend, Depends(_backend)]
