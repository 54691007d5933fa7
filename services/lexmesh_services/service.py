"""The base class of every service, and what a service is given when it starts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from google.protobuf.message import Message

from lexmesh_core.contracts import Caller
from lexmesh_protos.v1.node_pb2 import ResourceDescription

if TYPE_CHECKING:
    from lexmesh_dbs.store_set import StoreProvider, StoreSet

Federate = Callable[["StoreSet"], "StoreProvider"]  # Adds the resources of other labs to this machine's.

CPU = "cpu"
ONNX, TRANSFORMERS = ENGINES = ("onnx", "transformers")


class Backend(NamedTuple):
    """What runs the neural service's model."""

    engine: str = ""  # Empty for ONNX Runtime if it can run the model, and otherwise transformers.
    device: str = CPU


DEFAULT_BACKEND = Backend()


@dataclass(frozen=True)
class ServiceConfig:
    """The settings of one service, and its way to the others."""

    language: str
    mesh: Caller
    judge: str  # For requests that name none.
    model: str = ""  # Of the neural service. Empty for the language's default.
    wikipedia: tuple[str, str] = ("", "")  # The URL of the API that `background` may ask, and whom it may contact.
    federate: Federate = lambda stores: stores
    with_private: bool = True  # False where other accounts can call, so that private imports are not read.
    backend: Backend = DEFAULT_BACKEND


class Service:
    """The base of every service."""

    def __init__(self, config: ServiceConfig) -> None:
        self.config = config

    def handle(self, request: Any) -> Message:
        """Answer one request of the service's contract. It may run in many threads at once."""
        raise NotImplementedError

    def resources(self) -> Sequence[ResourceDescription]:
        """Describe the data that the answers come from."""
        return ()

    def lexicon(self) -> ResourceDescription | None:
        """Describe the wordnet from which it gives senses, if it has one."""
        return None

    def note(self) -> str:
        """Say what the service lacks in its language, if anything."""
        return ""
