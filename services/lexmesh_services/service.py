"""The base class of every service, and what a service is given when it starts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol
from urllib.parse import urlsplit

from google.protobuf.message import Message

from lexmesh_core.contracts import Caller
from lexmesh_protos.v1.node_pb2 import ResourceDescription

if TYPE_CHECKING:
    from lexmesh_dbs.store_set import StoreProvider, StoreSet

Federate = Callable[["StoreSet"], "StoreProvider"]  # Adds the resources of other labs to this machine's.

CPU = "cpu"
ONNX, TRANSFORMERS = ENGINES = ("onnx", "transformers")
LLM = "llm"  # The second opinion's name in `Options.without`.
LLM_PREFIX = f"{LLM}:"  # The name of its findings is this and the model's.


class Backend(NamedTuple):
    """What runs the neural service's model."""

    engine: str = ""  # Empty for ONNX Runtime if it can run the model, and otherwise transformers.
    device: str = CPU


DEFAULT_BACKEND = Backend()


class Llm(NamedTuple):
    """The LLM that the entailment service asks for a second opinion. Its key is no setting, so none can show it."""

    url: str
    model: str
    share: float
    concurrency: int
    timeout_s: float

    @property
    def host(self) -> str:
        """As much of the address as is shown to others, since a path may hold a secret."""
        return urlsplit(self.url).netloc


class CacheStore(Protocol):
    """A key-value store that is bounded, thread-safe, and free to evict anything."""

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]: ...

    def put(self, entries: Mapping[bytes, bytes]) -> None: ...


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
    llm: Llm | None = None
    cache: CacheStore | None = None  # For what a service learns from outside the mesh.


class Service:
    """The base of every service."""

    def __init__(self, config: ServiceConfig) -> None:
        self.config = config

    def handle(self, request: Any) -> Message:
        """Answer one request of the service's contract. It may run in many threads at once."""
        raise NotImplementedError

    def prepare(self) -> None:
        """Download what it would otherwise fetch on first need. A server does, so that no request can make it."""

    def resources(self) -> Sequence[ResourceDescription]:
        """Describe the data that the answers come from."""
        return ()

    def lexicon(self) -> ResourceDescription | None:
        """Describe the wordnet from which it gives senses, if it has one."""
        return None

    def note(self) -> str:
        """Say what the service lacks in its language, or where else it sends text, if anything."""
        return ""
