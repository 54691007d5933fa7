"""Converts a checkpoint to ONNX. The store runs this as a program: FOLDER PRECISION PRECAUTIONS SHARD…"""

import json
import os
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.onnx.bert import Bert, Roberta, write_tokenizer
from lexmesh_services.basic.neural.engine.onnx.calibration_data import sample_outputs
from lexmesh_services.basic.neural.engine.onnx.checkpoint import Checkpoint
from lexmesh_services.basic.neural.engine.onnx.deberta import Deberta
from lexmesh_services.basic.neural.engine.onnx.dense import Dense, FloatDense, Int8Dense
from lexmesh_services.basic.neural.engine.onnx.graph import INPUT, Array, GraphBuilder
from lexmesh_services.basic.neural.engine.presets import Precautions
from lexmesh_services.basic.neural.engine.tokens import load_tokenizer

_ARCHITECTURES: dict[str, type[Deberta | Bert]] = {"bert": Bert, "roberta": Roberta}


def convert(checkpoint: Checkpoint, folder: Path, *, int8: bool, precautions: Precautions | None = None) -> None:
    """Write the graph into `folder`, which already holds the model's config and tokenizer."""
    if not (folder / layout.TOKENIZER).exists():
        write_tokenizer(folder)
    samples = _calibrate(checkpoint, folder) if int8 else None
    with GraphBuilder(folder / layout.GRAPH) as graph:
        dense = Int8Dense(graph, samples, precautions or Precautions()) if samples else FloatDense(graph)
        model = _model(graph, dense, checkpoint, folder)
        graph.save(model.outputs(INPUT, "Converting"))


def _model(graph: GraphBuilder, dense: Dense, checkpoint: Checkpoint, folder: Path) -> Deberta | Bert:
    config = layout.read_json(folder / layout.CONFIG)
    return _ARCHITECTURES.get(config["model_type"], Deberta)(graph, dense, checkpoint, config)


def _calibrate(checkpoint: Checkpoint, folder: Path) -> Mapping[str, Array]:
    """Run the model in float32, and return sample inputs of each of its dense layers."""
    with TemporaryDirectory(dir=folder) as scratch:
        path = Path(scratch, layout.GRAPH)
        with GraphBuilder(path) as graph:
            dense = FloatDense(graph)
            model = _model(graph, dense, checkpoint, folder)
            model.outputs(INPUT, "Calibrating")
            graph.save(dense.inputs)
        return sample_outputs(path, load_tokenizer(folder / layout.TOKENIZER))


def _exit_with_parent() -> None:
    """Wait for standard input to close. An orphan would write into the scratch folder of the next attempt."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    folder_path, precision, fields, *shards = sys.argv[1:]
    try:
        convert(
            Checkpoint(map(Path, shards)),
            Path(folder_path),
            int8=precision == "int8",
            precautions=Precautions(**json.loads(fields)),
        )
    except KeyboardInterrupt:  # The parent was interrupted too, and speaks for both.
        sys.exit(1)
    except Exception as error:  # The parent makes one message of it.
        print(f"{type(error).__name__}: {error}")
        sys.exit(1)
