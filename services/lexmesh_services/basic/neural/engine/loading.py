"""Choosing the engine for a model, and loading models by name, with one shared instance of each."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple

from lexmesh_core.errors import LexmeshError
from lexmesh_services.basic.neural.engine import store
from lexmesh_services.basic.neural.engine.checkers import Checker, checker_for
from lexmesh_services.basic.neural.engine.layout import UnconvertibleError
from lexmesh_services.basic.neural.engine.protocol import Engine, Identity, PreparedModel
from lexmesh_services.basic.neural.engine.transformers import check_available, precision_on
from lexmesh_services.service import DEFAULT_BACKEND, ONNX, TRANSFORMERS, Backend

_registry_lock = threading.Lock()
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
_loaded: dict[tuple[str, Backend], tuple[PreparedModel, Engine]] = {}


def load_model(name: str, backend: Backend = DEFAULT_BACKEND) -> Engine:
    """Return the model `name`: a preset, a folder, a repository on the Hugging Face hub, or a checker's description.

    The first call ever downloads it. Later ones make no use of the network.
    """
    with _registry_lock:
        lock = _locks[name]  # One for each name, so that a download holds up no other model.
    with lock, _prefix_errors(name):
        model, key = _prepare(name, backend), (name, backend)
        if key not in _loaded or _loaded[key][0] != model:
            _loaded[key] = model, _open(model)
        return _loaded[key][1]


def prepared_model(name: str, backend: Backend = DEFAULT_BACKEND) -> PreparedModel:
    """Download and convert the model `name` if need be, and return its files without loading it."""
    with _prefix_errors(name):
        return _prepare(name, backend)


@contextmanager
def _prefix_errors(name: str) -> Iterator[None]:
    try:
        yield
    except LexmeshError as error:
        raise type(error)(f"Cannot use the model {name!r}: {error}") from error
    except OSError as error:
        raise LexmeshError(f"Cannot use the model {name!r}: {error}.") from error


def _prepare(name: str, backend: Backend) -> PreparedModel:
    """Make the model ready for the engine that was asked for, or else for ONNX Runtime if that can run it."""
    checker, cause = checker_for(name), f"PyTorch is to run it on {backend.device}."
    source = store.locate(name, checker)
    if backend.engine != TRANSFORMERS:
        try:
            files = store.for_onnx(source, checker)
        except UnconvertibleError as error:
            if backend.engine == ONNX:
                raise UnconvertibleError(f"{error} Leave out --engine, and transformers will run it.") from error
            cause = str(error)
        else:
            identity = Identity(name, _described(files.version, checker), files.licence, files.size_bytes)
            return PreparedModel(identity, files.folder, checker, Backend(ONNX))
    check_available(backend.device, cause)
    files = store.for_transformers(source, checker)
    fingerprint = _described(f"{files.version}-{precision_on(backend.device)}-{TRANSFORMERS}", checker)
    heads = store.preset_version(source.preset) if source.preset else ""
    identity = Identity(name, fingerprint, files.licence, files.size_bytes, heads)
    return PreparedModel(identity, files.folder, checker, Backend(TRANSFORMERS, backend.device))


def _described(version: str, checker: Checker) -> str:
    """Add to `version` what the description says, but not where it finds the model."""
    return f"{version}-{store.digest(astuple(checker)[1:])}" if checker.model else version


def _open(model: PreparedModel) -> Engine:
    if model.backend.engine == TRANSFORMERS:
        from lexmesh_services.basic.neural.engine.transformers.engine import TransformersEngine

        return TransformersEngine(model)
    from lexmesh_services.basic.neural.engine.onnx.engine import OnnxEngine

    return OnnxEngine(model)
