"""A model of transformers, which scores the pairs of all callers in shared batches."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from tokenizers import Encoding

from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_services.basic.neural.engine import layout
from lexmesh_services.basic.neural.engine.cores import core_count
from lexmesh_services.basic.neural.engine.protocol import PreparedModel
from lexmesh_services.basic.neural.engine.scores import Scores
from lexmesh_services.basic.neural.engine.tokens import load_tokenizer
from lexmesh_services.basic.neural.engine.transformers.batching import Batcher
from lexmesh_services.basic.neural.engine.transformers.weights import first_sentence, load_network
from lexmesh_services.service import CPU

GPU_BATCH_TOKENS = 16_384  # 32 of the longest pairs that a preset reads.


class TransformersEngine:
    """An `Engine`. On the CPU each pair runs alone, so its scores never depend on the others."""

    def __init__(self, model: PreparedModel, batch_tokens: int | None = None) -> None:
        """`batch_tokens` is the most that one batch may hold with its padding, if not what suits the device."""
        config, checker = layout.read_json(model.folder / layout.CONFIG), model.checker
        self.identity = model.identity
        self.max_tokens = layout.max_tokens(model.folder, checker.max_tokens)
        self._labels, self._label_tokens = layout.labels(config, checker), list(checker.label_tokens)
        self._has_states = layout.is_deberta_v3(config) and not checker.template
        self._tokenizer = load_tokenizer(model.folder / layout.TOKENIZER, checker.template)
        self._device, self._network = model.backend.device, load_network(model)
        self._check_outputs()
        if self._device == CPU:
            torch.set_num_threads(core_count())
        if batch_tokens is None:
            batch_tokens = 0 if self._device == CPU else GPU_BATCH_TOKENS
        self._batcher = Batcher(self._forward, batch_tokens)

    def score(self, pairs: Sequence[tuple[str, str]], check: Callable[[], None] = lambda: None) -> list[Scores | None]:
        encodings = list(map(self._tokenizer, pairs))
        scores = iter(self._batcher.run([each for each in encodings if len(each) <= self.max_tokens], check))
        return [next(scores) if len(each) <= self.max_tokens else None for each in encodings]

    def anticipating(self, pairs: Sequence[tuple[str, str]]) -> AbstractContextManager[None]:
        return nullcontext()

    def _check_outputs(self) -> None:
        config = self._network.config
        if not self._label_tokens and config.num_labels != len(self._labels):
            raise InputError(f"it has {config.num_labels} outputs, and its description {len(self._labels)} labels.")
        if self._label_tokens and max(self._label_tokens) >= config.vocab_size:
            raise InputError(f"its label_tokens are not all among its {config.vocab_size:,} tokens.")

    def _forward(self, encodings: Sequence[Encoding]) -> list[Scores]:
        try:
            with torch.inference_mode():
                logits, states = self._outputs(self._padded(encodings))
        except torch.OutOfMemoryError as error:
            raise MemoryError from error
        except (RuntimeError, ValueError, IndexError) as error:
            raise LexmeshError(
                f"The model {self.identity.name!r} failed on {self._device} ({first_sentence(error)}). "
                "Check the device, and that the model's tokenizer and config belong to its weights."
            ) from error
        if not (np.isfinite(logits).all() and np.isfinite(states).all()):
            raise LexmeshError(
                f"The model {self.identity.name!r} gave numbers that are not finite on {self._device}. "
                "If it overflows in half precision, leave out --device."
            )
        return [self._labels.scores(row.tolist(), pooled.tobytes()) for row, pooled in zip(logits, states, strict=True)]

    def _padded(self, encodings: Sequence[Encoding]) -> dict[str, Any]:
        """Return the network's inputs, with each sequence padded on its right."""
        config = self._network.config
        ids, mask, type_ids = arrays = np.zeros((3, len(encodings), max(map(len, encodings))), np.int64)
        ids[:] = getattr(config, "pad_token_id", None) or 0
        for row, encoding in enumerate(encodings):
            ids[row, : len(encoding)], type_ids[row, : len(encoding)] = encoding.ids, encoding.type_ids
            mask[row, : len(encoding)] = 1
        names = ["input_ids", "attention_mask", *["token_type_ids"] * (getattr(config, "type_vocab_size", 0) > 1)]
        return dict(zip(names, torch.from_numpy(arrays).to(self._device), strict=False))

    def _outputs(self, inputs: dict[str, Any]) -> tuple[Any, Any]:
        """Return the logits of the labels, and the pooled states in float16, with a row for each sequence."""
        ids = inputs["input_ids"]
        if self._label_tokens:
            start = torch.full_like(ids[:, :1], getattr(self._network.config, "decoder_start_token_id", None) or 0)
            logits = self._network(**inputs, decoder_input_ids=start).logits[:, 0, self._label_tokens]
        else:
            outputs = self._network(**inputs, output_hidden_states=self._has_states)
            logits = outputs.logits
        states = _pooled(outputs.hidden_states, ids, inputs["attention_mask"]) if self._has_states else logits[:, :0]
        return logits.float().cpu().numpy(), states.half().cpu().numpy().astype("<f2")


def _pooled(hidden_states: Sequence[Any], ids: Any, mask: Any) -> Any:
    """Return what the converted DeBERTa gives as its states. The first of `hidden_states` is the embeddings."""
    is_separator = ids == ids.gather(1, mask.sum(1, keepdim=True) - 1)  # That is the token which also ends the pair.
    is_hypothesis = (is_separator.cumsum(1) > is_separator.long()) & mask.bool()
    outside, parts = ~is_hypothesis[..., None], []
    for layer in layout.pooled_layers(len(hidden_states) - 1):
        hidden = hidden_states[layer].float()
        parts += [
            hidden[:, 0],
            hidden.masked_fill(outside, 0).sum(1) / is_hypothesis.sum(1, keepdim=True),
            hidden.masked_fill(outside, -math.inf).amax(1),
            hidden.masked_fill(outside, math.inf).amin(1),
        ]
    return torch.cat([*parts, hidden_states[-1][:, 0].float()], 1)
