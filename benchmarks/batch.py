"""How `lexmesh batch` gains from workers and from the cache, and how it grows with its input.

python benchmarks/batch.py workers|cache|growth [--pairs 8000] [--judge rules] [--model NAME]

Each run is the whole command, start-up included, with a cache of its own that starts empty.
"""

import argparse
import filecmp
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from lexmesh.io.datasets import read_whole

GROWTH = 10


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: Path


def write_pairs(path: Path, count: int) -> Path:
    """RTE pairs, over and over. A number added to each text and hypothesis leaves the cache nothing to reuse."""
    pairs = [pair for year in (1, 2, 3) for pair in read_whole(f"rte{year}-dev")]
    random.Random(0).shuffle(pairs)
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            pair = pairs[number % len(pairs)]
            text, hypothesis = (f"{one.rstrip('. ')} (report {number})." for one in (pair.text, pair.hypothesis))
            print(json.dumps({"id": number, "text": text, "hypothesis": hypothesis}), file=file)
    return path


def run(title: str, source: Path, options: list[str], cache: str) -> Run:
    output = source.with_name(f"{title}.jsonl")
    command = [sys.executable, "-m", "lexmesh", "batch", str(source), "-o", str(output), *options]
    started = time.perf_counter()
    child = subprocess.Popen(command, env=os.environ | {"LEXMESH_RESULTS": str(source.with_name(cache))})
    _, status, usage = os.wait4(child.pid, 0)
    seconds, megabytes = time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    if status:
        sys.exit(f"The run {title!r} failed.")
    print(f"{title:<12} {seconds:7.1f} s {usage.ru_utime + usage.ru_stime:7.1f} CPU s {megabytes:6.0f} MB", flush=True)
    return Run(seconds, megabytes, output)


def compare(slow: Run, fast: Run, target: float) -> None:
    is_same = filecmp.cmp(slow.output, fast.output, shallow=False)
    print(f"{slow.seconds / fast.seconds:.2f} times as fast (target {target}), {'same' if is_same else 'OTHER'} output")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("workers", "cache", "growth"))
    parser.add_argument("--pairs", type=int, default=8_000, help=f"`growth` also runs {GROWTH} times as many")
    parser.add_argument("--judge", default="rules")
    parser.add_argument("--model", default="")
    given = parser.parse_args()
    options = ["--judge", given.judge, "--model", given.model]
    with tempfile.TemporaryDirectory() as folder:
        source = write_pairs(Path(folder, "pairs"), given.pairs)
        first = run("first", source, options, "cache")
        if given.measure == "workers":
            compare(first, run("two workers", source, [*options, "--workers", "2"], "other cache"), 1.7)
        elif given.measure == "cache":
            compare(first, run("second", source, options, "cache"), 5 if given.judge == "rules" else 10)
        else:
            large = run("larger", write_pairs(source, given.pairs * GROWTH), options, "other cache")
            print(f"{large.seconds / first.seconds:.2f} times the time (target at most 11)")
            print(f"{large.megabytes / first.megabytes:.2f} times the memory (target at most 1.3)")


if __name__ == "__main__":
    main()
