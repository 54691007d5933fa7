"""Runs a graph on ONNX Runtime."""

import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Encoding

from lexmesh_core.errors import InputError
from lexmesh_services.basic.neural.engine.cores import core_count
from lexmesh_services.basic.neural.engine.layout import LOGITS, STATES
from lexmesh_services.basic.sessions import open_session

MAX_HELPERS = 3  # Operations are cut into a part for each even under load, and a pair's are too small for many.
INPUT_FIELDS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
INPUT_TYPES = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}


class Network:
    """A classifier of token sequences, for up to `cores` threads to run at once.

    Idle helper threads speed up whichever sequences are running. Once those are enough to fill the cores, the helpers
    are given whole sequences instead, since a core to each is faster in all. An operation is cut into the same parts
    whoever computes them, so the load never changes a result.
    """

    def __init__(self, graph: Path, classes: int, *, with_states: bool = True) -> None:
        self.cores = core_count()
        helpers = min(self.cores - 1, MAX_HELPERS)
        self._session = open_session(graph, helpers)
        self._has_helpers = helpers > 0
        self._cores_for_callers = threading.Semaphore(self.cores - helpers)
        self._inputs = self._session.get_inputs()
        outputs = self._session.get_outputs()
        logits = next((output for output in outputs if output.name == LOGITS), outputs[0])
        self._outputs = [logits.name, *(output.name for output in outputs if with_states and output.name == STATES)]

        for graph_input in self._inputs:
            if graph_input.name not in INPUT_FIELDS or graph_input.type not in INPUT_TYPES:
                raise InputError(
                    f"its graph takes {graph_input.name}, a {graph_input.type}, and can be given only "
                    f"{', '.join(INPUT_FIELDS)} as integers. Export it for text classification."
                )
            if isinstance(graph_input.shape[-1], int):
                raise InputError("its graph takes pairs of one length only. Export it with dynamic axes.")
        widths = [width for width in logits.shape[1:] if isinstance(width, int)]
        if len(logits.shape) > 2 or widths not in ([], [classes]):
            raise InputError(
                f"its graph does not give one score for each of its {classes} labels. "
                "Export it for text classification."
            )

    def classify(self, encoding: Encoding) -> tuple[list[float], bytes]:
        """Return the raw score of each class, and the pooled states in float16 if the graph has them."""
        feed = {
            graph_input.name: np.array(
                [getattr(encoding, INPUT_FIELDS[graph_input.name])], INPUT_TYPES[graph_input.type]
            )
            for graph_input in self._inputs
        }
        logits, *states = self._run(feed)
        return logits[0].tolist(), states[0].astype("<f2").tobytes() if states else b""

    def _run(self, feed: dict[str, Any]) -> Any:
        if self._cores_for_callers.acquire(blocking=not self._has_helpers):
            try:
                return self._session.run(self._outputs, feed)
            finally:
                self._cores_for_callers.release()
        outputs: Future[Any] = Future()
        self._session.run_async(self._outputs, feed, _deliver, outputs)
        return outputs.result()


def _deliver(results: Any, outputs: Future[Any], error: str) -> None:
    if error:
        outputs.set_exception(RuntimeError(error))
    else:
        outputs.set_result(results)
