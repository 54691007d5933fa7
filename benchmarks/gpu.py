"""Pairs a second of the transformers engine under several callers, beside plain loops over the same network.

    python benchmarks/gpu.py FILE [--model NAME] [--device cuda] [--callers 8] [--first N]

Each caller sends its share of the pairs in calls of 16. The loops take the pairs in their order, one at a time or in
padded batches, at the engine's precision. Only the engine also pools the hidden states. It needs `.[transformers]`.
"""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import torch
from transformers import AutoTokenizer

from lexmesh.io.datasets import read_whole
from lexmesh_services.basic.neural.engine import load_model
from lexmesh_services.basic.neural.engine.loading import prepared_model
from lexmesh_services.basic.neural.engine.transformers.weights import load_network
from lexmesh_services.service import TRANSFORMERS, Backend

CALL_PAIRS = 16

Pairs = list[tuple[str, str]]


def chunks(pairs: Pairs, size: int) -> list[Pairs]:
    return [pairs[start : start + size] for start in range(0, len(pairs), size)]


def rate(run: Callable[[Pairs], object], pairs: Pairs) -> float:
    run(pairs[:CALL_PAIRS])  # The first calls load kernels.
    started = time.perf_counter()
    run(pairs)
    return len(pairs) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="large")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--callers", type=int, default=8)
    parser.add_argument("--first", type=int, metavar="N", help="take only the first N pairs")
    options = parser.parse_args()

    backend = Backend(TRANSFORMERS, options.device)
    engine, model = load_model(options.model, backend), prepared_model(options.model, backend)
    network, tokenizer = load_network(model), AutoTokenizer.from_pretrained(model.folder)
    pairs = [(pair.text, pair.hypothesis) for pair in read_whole(options.file)[: options.first]]
    pairs = [pair for pair in pairs if len(tokenizer(*pair).input_ids) <= engine.max_tokens]

    @torch.inference_mode()
    def loop(size: int, pairs: Pairs) -> None:
        for batch in chunks(pairs, size):
            inputs = tokenizer(*map(list, zip(*batch, strict=True)), padding=True, return_tensors="pt")
            network(**inputs.to(options.device)).logits.cpu()

    def callers(pairs: Pairs) -> None:
        with ThreadPoolExecutor(options.callers) as pool:
            list(pool.map(engine.score, chunks(pairs, CALL_PAIRS)))

    ours = rate(callers, pairs)
    print(f"| {len(pairs)} pairs on {options.device} | Pairs/s | The engine's ratio |\n|---|--:|--:|")
    print(f"| The engine, {options.callers} callers | {ours:.1f} | |")
    for size in (1, CALL_PAIRS):
        theirs = rate(partial(loop, size), pairs)
        print(f"| A loop in batches of {size} | {theirs:.1f} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
