"""Loading models by name, with one shared instance of each."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from lexmesh_core.errors import LexmeshError
from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.onnx.engine import NliModel
from lexmesh_services.basic.neural.engine.store import Prepared, prepare

_registry_lock = threading.Lock()
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
_loaded: dict[str, tuple[Prepared, NliModel]] = {}


def load_model(name: str) -> NliModel:
    """Return the model `name`: a preset, a folder, or a repository on the Hugging Face hub.

    The first call ever downloads and converts it. Later ones make no use of the network.
    """
    with _registry_lock:
        lock = _locks[name]  # One for each name, so that a download holds up no other model.
    with lock, _prefix_errors(name):
        prepared = prepare(name)
        if name not in _loaded or _loaded[name][0] != prepared:
            _loaded[name] = prepared, _open(name, prepared)
        return _loaded[name][1]


def prepared_model(name: str) -> Prepared:
    """Download and convert the model `name` if need be, and return its files without loading it."""
    with _prefix_errors(name):
        return prepare(name)


@contextmanager
def _prefix_errors(name: str) -> Iterator[None]:
    try:
        yield
    except LexmeshError as error:
        raise type(error)(f"Cannot use the model {name!r}: {error}") from error
    except OSError as error:
        raise LexmeshError(f"Cannot use the model {name!r}: {error}.") from error


def _open(name: str, prepared: Prepared) -> NliModel:
    from lexmesh_services.basic.neural.engine.onnx.runtime import Network
    from lexmesh_services.basic.neural.engine.tokens import load_tokenizer

    folder = prepared.folder
    labels = layout.labels(layout.read_json(folder / layout.CONFIG))
    return NliModel(
        name=name,
        version=prepared.version,
        licence=prepared.licence,
        size_bytes=prepared.size_bytes,
        max_tokens=layout.max_tokens(folder),
        labels=labels,
        tokenizer=load_tokenizer(folder / layout.TOKENIZER),
        network=Network(layout.graph_in(folder), classes=len(labels)),
    )
