"""BERT as a sentence encoder, and RoBERTa with a question-answering head, as ONNX graphs written from a checkpoint.

A graph takes one input with no padding, so it has neither a batch nor an attention mask.
"""

import json
import math
from pathlib import Path

import numpy as np
from onnx import TensorProto

from lexmesh_core.progress import track
from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.onnx.dense import FloatDense, Linear
from lexmesh_services.basic.neural.engine.onnx.graph import Value
from lexmesh_services.basic.neural.engine.onnx.network import Network


class Bert(Network):
    """Adds the model to `graph`, with `dense` for its large products. In shapes, n counts the tokens."""

    _default_epsilon = 1e-12
    _prefix = ""  # Of the names in the checkpoint.
    _table_type: type[np.floating] = np.float16  # A multilingual vocabulary is most of the weights.

    def outputs(self, token_ids: Value, activity: str) -> dict[str, Value]:
        """Add the model, and return each token's state."""
        return {"states": self._encode(token_ids, activity)}

    def _encode(self, token_ids: Value, activity: str) -> Value:
        hidden = self._embed(self._op("Squeeze", token_ids, [0]))
        depth = self._config["num_hidden_layers"]
        for layer in track(range(depth), activity, total=depth, unit="layers"):
            name = f"{self._prefix}encoder.layer.{layer}"
            context = self._attend(hidden, f"{name}.attention.self")
            attended = self._dense.linear(self._linear(f"{name}.attention.output.dense"), context)
            hidden = self._add_and_norm(f"{name}.attention.output", hidden, attended)
            up, down = (self._linear(f"{name}.{part}.dense") for part in ("intermediate", "output"))
            hidden = self._add_and_norm(f"{name}.output", hidden, self._dense.feed_forward(up, down, hidden))
        return hidden

    def _first_position(self) -> int:
        return 0

    def _embed(self, ids: Value) -> Value:
        words, positions, types = (
            self._stored(f"{self._prefix}embeddings.{kind}_embeddings.weight")
            for kind in ("word", "position", "token_type")
        )
        by_position = positions[self._first_position() :] + types[0]  # Every token is of the first type.
        in_use = self._op("Slice", by_position, [0], self._op("Shape", ids))
        rows = self._op("Cast", self._op("Gather", words.astype(self._table_type), ids), to=TensorProto.FLOAT)
        return self._norm(self._op("Add", rows, in_use), f"{self._prefix}embeddings.LayerNorm")

    def _attend(self, hidden: Value, name: str) -> Value:
        op, heads = self._op, self._config["num_attention_heads"]
        head_size = self._config["hidden_size"] // heads
        projections = (self._parameters(f"{name}.{part}") for part in ("query", "key", "value"))
        weight, bias = map(np.concatenate, zip(*projections, strict=True))
        joint = op("Reshape", self._dense.linear(Linear(name, weight.T, bias), hidden), [0, 3, heads, head_size])
        by_head = op("Transpose", joint, perm=[1, 2, 0, 3])
        queries, keys, values = (op("Gather", by_head, np.int64(part)) for part in range(3))  # heads × n × size
        scores = op("com.microsoft.FusedMatMul", queries, keys, transB=1, alpha=1 / math.sqrt(head_size))
        context = op("MatMul", op("Softmax", scores), values)
        return op("Reshape", op("Transpose", context, perm=[1, 0, 2]), [0, -1])


class Roberta(Bert):
    """The same network under other names, with a head that finds an answer."""

    _prefix, _table_type = "roberta.", np.float32

    def outputs(self, token_ids: Value, activity: str) -> dict[str, Value]:
        """Add the model, and return each token's scores as the start and as the end of the answer: n × 2."""
        hidden = self._encode(token_ids, activity)
        return {layout.LOGITS: FloatDense(self._graph).linear(self._linear("qa_outputs"), hidden)}

    def _first_position(self) -> int:
        return int(self._config["pad_token_id"]) + 1


def write_tokenizer(folder: Path) -> None:
    """Write the tokenizer.json that the vocabulary and the merges in `folder` stand for: byte-level BPE."""
    vocabulary = layout.read_json(folder / layout.VOCABULARY)
    merges = (folder / layout.MERGES).read_text(encoding="utf-8").splitlines()[1:]  # After a line with the version.
    spacing = {"add_prefix_space": False, "trim_offsets": True}
    opening, closing = ([piece, vocabulary[piece]] for piece in ("<s>", "</s>"))
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "ByteLevel", **spacing},
        "post_processor": {"type": "RobertaProcessing", "cls": opening, "sep": closing, **spacing},
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges},
    }
    (folder / layout.TOKENIZER).write_text(json.dumps(tokenizer), encoding="utf-8")
