"""Speed and agreement of lexmesh beside transformers, on the same model, pairs and cores.

    python -m venv ../venv-torch
    ../venv-torch/bin/pip install -r benchmarks/requirements-transformers.txt
    python benchmarks/neural.py dev.xml ../venv-torch/bin/python

transformers runs in float32, and in bfloat16 where the processor has that. Speed-ups are over its fastest setting,
and agreement is with float32. The other interpreter runs this same file, so each side imports its libraries late.
"""

import argparse
import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeAlias

import processor

Pair: TypeAlias = tuple[str, str]
Labeller: TypeAlias = Callable[[Sequence[Pair]], list[str]]

BASELINE_FLAG = "--as-baseline"
WARM_UP_PAIRS = 8
LABELS = {  # As RTE files and as models spell them.
    "yes": "ENTAILMENT",
    "entailment": "ENTAILMENT",
    "no": "CONTRADICTION",
    "contradiction": "CONTRADICTION",
}


@dataclass(frozen=True)
class Run:
    """What one system answered, and how long it took once loaded and warm."""

    labels: list[str]
    seconds: float
    cpu_seconds: float


def judge_labeller(judge: str, model: str) -> Labeller:
    from lexmesh import Client

    # An empty cache, so that the run pays for filling it and gains nothing from an earlier one.
    os.environ["LEXMESH_RESULTS"] = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, os.environ["LEXMESH_RESULTS"])
    client = Client(judge=judge, model=model)
    return lambda pairs: [result.to_json().get("label", "ERROR") for result in client.batch(pairs)]


def transformers_labeller(repository: str, revision: str, dtype: str, batch_size: int, cores: int) -> Labeller:
    """transformers at its best: batches sorted by length, so that little is padding."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.set_num_threads(cores)
    tokenizer = AutoTokenizer.from_pretrained(repository, revision=revision)
    model = AutoModelForSequenceClassification.from_pretrained(
        repository, revision=revision, dtype=getattr(torch, dtype), use_safetensors=True
    ).eval()

    def label(pairs: Sequence[Pair]) -> list[str]:
        encoded = [tokenizer(*pair) for pair in pairs]
        order = sorted(range(len(pairs)), key=lambda index: len(encoded[index]["input_ids"]))
        labels = [""] * len(pairs)
        for start in range(0, len(order), batch_size):
            batch = order[start : start + batch_size]
            with torch.inference_mode():
                logits = model(**tokenizer.pad([encoded[i] for i in batch], return_tensors="pt")).logits
            for index, best in zip(batch, logits.argmax(-1).tolist(), strict=True):
                labels[index] = canonical(model.config.id2label[best])
        return labels

    return label


def canonical(label: str) -> str:
    return LABELS.get(label.lower(), "UNKNOWN")


def measure(label: Labeller, pairs: Sequence[Pair]) -> Run:
    # Warmed up on pairs turned round, so that a system with a cache has seen none of the real ones.
    label([(hypothesis, text) for text, hypothesis in pairs[:WARM_UP_PAIRS]])
    wall, cpu = time.perf_counter(), time.process_time()
    labels = label(pairs)
    return Run(labels, time.perf_counter() - wall, time.process_time() - cpu)


def serve_baseline() -> None:
    job = json.load(sys.stdin)
    pairs = [(text, hypothesis) for text, hypothesis in job.pop("pairs")]
    print(json.dumps(asdict(measure(transformers_labeller(**job), pairs))))


def run_baseline(python: Path, model: str, pairs: Sequence[Pair], dtype: str, batch_size: int, cores: int) -> Run:
    from lexmesh_services.basic.neural.engine import PRESETS

    preset = PRESETS.get(model)
    job = {
        "repository": preset.repository if preset else model,
        "revision": preset.revision if preset else "main",
        "dtype": dtype,
        "batch_size": batch_size,
        "cores": cores,
        "pairs": pairs,
    }
    command = [str(python), __file__, BASELINE_FLAG]
    child = subprocess.run(command, input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True)
    return Run(**json.loads(child.stdout))


def read_rte(path: Path) -> tuple[list[Pair], list[str]]:
    from defusedxml.ElementTree import fromstring

    elements = fromstring(path.read_bytes()).findall("pair")
    pairs = [(each.findtext("t", "").strip(), each.findtext("h", "").strip()) for each in elements]
    return pairs, [canonical(each.get("entailment", "")) for each in elements]


def print_row(name: str, run: Run, fastest: Run, exact: Run, gold: Sequence[str]) -> None:
    def percent_same(others: Sequence[str], view: Callable[[str], object] = str) -> str:
        same = sum(view(ours) == view(theirs) for ours, theirs in zip(run.labels, others, strict=True))
        return f"{100 * same / len(others):.2f}"

    cells = (
        name,
        f"{len(gold) / run.seconds:.2f}",
        f"{fastest.seconds / run.seconds:.2f}",
        f"{fastest.cpu_seconds / run.cpu_seconds:.2f}",
        percent_same(exact.labels),
        percent_same(gold, lambda label: label == "ENTAILMENT"),
        percent_same(gold),
    )
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    from joblib import cpu_count

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path, help="pairs in RTE XML, with three-way labels")
    parser.add_argument("python", type=Path, help="the interpreter that has PyTorch and transformers")
    parser.add_argument("--model", default="large", help="as for lexmesh (default: %(default)s)")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth pair")
    parser.add_argument(
        "--batch-sizes", type=int, nargs="+", default=[16], metavar="N", help="for transformers (default: 16)"
    )
    options = parser.parse_args()

    pairs, gold = read_rte(options.file)
    pairs, gold = pairs[:: options.every], gold[:: options.every]
    dtypes = ["float32", "bfloat16"] if "bfloat16" in processor.features() else ["float32"]
    settings = [("float32", options.batch_sizes[0]), *((dtypes[-1], size) for size in options.batch_sizes)]
    baselines = {
        f"transformers, {dtype}, batches of {size}": run_baseline(
            options.python, options.model, pairs, dtype, size, cpu_count()
        )
        for dtype, size in dict.fromkeys(settings)
    }
    fastest, exact = min(baselines.values(), key=lambda run: run.seconds), next(iter(baselines.values()))
    print(f"{options.model}, {len(pairs)} pairs, {processor.describe()}\n")
    print("| System | Pairs/s | Speed-up | By CPU time | Agreement % | Two-way % | Three-way % |")
    print("|---|---|---|---|---|---|---|")
    for name, run in baselines.items():
        print_row(name, run, fastest, exact, gold)
    for judge in ("neural", "hybrid"):
        print_row(judge, measure(judge_labeller(judge, options.model), pairs), fastest, exact, gold)


if __name__ == "__main__":
    serve_baseline() if sys.argv[1:] == [BASELINE_FLAG] else main()
