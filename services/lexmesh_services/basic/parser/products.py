"""spaCy's matrix products, which take a third of its time, on ONNX Runtime.

Its own library falls back to plain C on processors that it does not know, and is then five times slower. NumPy is no
remedy: it rounds a row differently by the rows around it, so a parse could depend on its batch.
"""

from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from thinc.api import NumpyOps

from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_core.paths import derived
from lexmesh_services.basic.sessions import open_session

_GRAPH = """
<ir_version: 8, opset_import: ["": 17]>
product (float[rows, inputs] x, float[outputs, inputs] weight) => (float[rows, outputs] y) {
    y = Gemm<transB = 1>(x, weight)
}
"""


class OnnxOps(NumpyOps):  # type: ignore[misc]
    """Thinc's operations on the CPU, but for the product of a dense layer."""

    def __init__(self) -> None:
        super().__init__()
        with derived("product", _GRAPH, _write_graph) as graph:
            try:
                self._session = open_session(graph)
            except InputError as error:
                raise LexmeshError(f"A file in the cache is damaged. Delete {graph} to have it made again.") from error

    def gemm(self, x: Any, y: Any, out: Any = None, trans1: bool = False, trans2: bool = False) -> Any:
        if trans1 or not trans2 or not len(x):
            return super().gemm(x, y, out=out, trans1=trans1, trans2=trans2)
        rows = x.repeat(2, axis=0) if len(x) == 1 else x  # A single row would be rounded by another kernel.
        product = self._session.run(None, {"x": rows, "weight": y})[0][: len(x)]
        if out is None:
            return product
        out[:] = product
        return out


def use_onnx_runtime(nlp: Language) -> None:
    """Make the layers of `nlp` multiply on ONNX Runtime."""
    ops = OnnxOps()
    for _, component in nlp.pipeline:
        for layer in component.model.walk() if isinstance(component, TrainablePipe) else ():
            if type(layer.ops) is NumpyOps:
                layer.ops = ops


def _write_graph(path: Path) -> None:
    import onnx.parser  # That takes half a second, which is why the file is kept.

    path.write_bytes(onnx.parser.parse_model(_GRAPH).SerializeToString())
