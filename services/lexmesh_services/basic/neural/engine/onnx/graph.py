"""Writes an ONNX graph node by node. Weights go to disk as they come, so they are never all in memory."""

from collections.abc import Callable, Mapping
from itertools import count, islice
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array: TypeAlias = NDArray[Any]
Value: TypeAlias = str  # The name of an edge of the graph.
Operand: TypeAlias = Value | Array | np.generic | list[int]

INPUT: Value = "input_ids"  # One row of token ids.
OPSETS = {"": 17, "com.microsoft": 1}
IR_VERSION = 8  # Fixed, because a new onnx writes by default a version that ONNX Runtime cannot read yet.
ALIGNMENT_BYTES = 4096  # Tensors that start on a page can be mapped instead of read.


class GraphBuilder:
    """A graph under construction, to be saved at `path`. Its large constants go to a file beside it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._weights = path.with_name(f"{path.name}_data").open("wb")
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = (f"v{number}" for number in count())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._weights.close()

    def op(self, kind: str, /, *operands: Operand, **attributes: Any) -> Value:
        """Add a node and return its output. Operands that are not edges become constants."""
        return self.op_with_outputs(1, kind, *operands, **attributes)[0]

    def op_with_outputs(self, number: int, kind: str, /, *operands: Operand, **attributes: Any) -> list[Value]:
        """Add a node that has `number` outputs, and return them."""
        domain, _, operator = kind.rpartition(".")
        inputs = [operand if isinstance(operand, str) else self._constant(np.asarray(operand)) for operand in operands]
        outputs = list(islice(self._names, number))
        self._nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **attributes))
        return outputs

    def scan(self, body: Callable[..., Value], *inputs: Value) -> Value:
        """Add a loop over the first axis of `inputs`, and return the stacked outputs of `body`.

        `body` is called once, to add the nodes that turn one item of each input into one of the output.
        """
        items = [next(self._names) for _ in inputs]
        outer, self._nodes = self._nodes, []
        output = body(*items)
        untyped = helper.make_empty_tensor_value_info
        graph = helper.make_graph(self._nodes, output, list(map(untyped, items)), [untyped(output)])
        self._nodes = outer
        return self.op("Scan", *inputs, body=graph, num_scan_inputs=len(inputs))

    def save(self, outputs: Mapping[str, Value]) -> None:
        """Write the graph, with `outputs` under the given names."""
        renamings = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        graph = helper.make_graph(
            [*self._nodes, *renamings],
            self._path.stem,
            [helper.make_tensor_value_info(INPUT, TensorProto.INT64, [1, "length"])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid(*opset) for opset in OPSETS.items()]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION), self._path)

    def _constant(self, array: Array) -> Value:
        name = next(self._names)
        small = array.nbytes <= ALIGNMENT_BYTES
        self._constants.append(numpy_helper.from_array(array, name) if small else self._write_external(array, name))
        return name

    def _write_external(self, array: Array, name: str) -> TensorProto:
        self._weights.write(bytes(-self._weights.tell() % ALIGNMENT_BYTES))
        tensor = TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        tensor.external_data.add(key="location", value=Path(self._weights.name).name)
        tensor.external_data.add(key="offset", value=str(self._weights.tell()))
        tensor.external_data.add(key="length", value=str(array.nbytes))
        self._weights.write(np.ascontiguousarray(array).data)
        return tensor
