"""What an engine is, and what it is given to run."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

from lexmesh_services.basic.neural.engine.checkers import Checker
from lexmesh_services.basic.neural.engine.scores import Scores
from lexmesh_services.service import Backend


class Identity(NamedTuple):
    """Which model answers, and how it is run."""

    name: str
    # Caches and replicas compare it. It changes with the weights, the description, the engine and the precision.
    fingerprint: str
    licence: str
    size_bytes: int  # On disk, ready to run.
    head_fingerprint: str = ""  # That of the same weights on the engine for which their heads were fitted, if another.


class PreparedModel(NamedTuple):
    """A model whose files are ready for one engine."""

    identity: Identity
    folder: Path
    checker: Checker
    backend: Backend


class Engine(Protocol):
    """A loaded model. Get one from `load_model`. It is safe to use from many threads."""

    identity: Identity
    max_tokens: int  # For text, hypothesis and control tokens together.

    def score(self, pairs: Sequence[tuple[str, str]], check: Callable[[], None] = ...) -> list[Scores | None]:
        """Score each (text, hypothesis). A pair over `max_tokens` gives None: nothing is truncated.

        `check` is called between pieces of the work, in the caller's context. What it raises ends the call.
        """

    def anticipating(self, pairs: Sequence[tuple[str, str]]) -> AbstractContextManager[None]:
        """Return a context in which the engine may start on `pairs`, for a `score` that is likely to ask for them."""
