"""How much faster this checkout is than an earlier release, where users wait.

    git worktree add ../lexmesh-old 800a160
    python -m venv ../venv-old && ../venv-old/bin/pip install ../lexmesh-old
    python benchmarks/release.py dev.xml "env LEXMESH_CACHE=../cache-old ../venv-old/bin/python"

The two take turns on the same pairs, so that a machine that slows down slows both. A figure is the median of its
rounds. Each side runs this same file as a worker, so the workers use only what both versions have.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import processor

Pair: TypeAlias = tuple[str, str]
WORKER_FLAG = "--as-worker"
ROUNDS = 11
CALLERS = 4
CLAIMS, SOURCE_CHARACTERS = 5, 50_000
MORE_FILES = ("rte2-dev", "rte2-test", "rte1-dev", "rte1-test")


class Time(NamedTuple):
    seconds: float
    cpu_seconds: float


Side: TypeAlias = Callable[..., Time]  # Does a task with some arguments, in one version of lexmesh.


def timed(work: Callable[[], object]) -> Time:
    def cpu_seconds() -> float:
        return time.process_time() + os.times().children_user + os.times().children_system

    wall, cpu = time.perf_counter(), cpu_seconds()
    work()
    return Time(time.perf_counter() - wall, cpu_seconds() - cpu)


@cache
def client() -> Any:
    from lexmesh import Client

    return Client()


def one_by_one(pairs: Sequence[Pair]) -> None:
    for pair in pairs:
        client().entail(*pair)


def by_many_callers(pairs: Sequence[Pair]) -> None:
    with ThreadPoolExecutor(CALLERS) as callers:
        list(callers.map(lambda pair: client().entail(*pair), pairs))


def in_a_batch(pairs: Sequence[Pair]) -> None:
    list(client().batch(map(tuple, pairs)))


def by_check(pairs: Sequence[Pair]) -> None:
    """Check the first few hypotheses, as one answer, against all the texts."""
    client().check("\n\n".join(hypothesis for _, hypothesis in pairs[:CLAIMS]), sorted(text for text, _ in pairs))


def by_command(pairs: Sequence[Pair], judge: str) -> None:
    for pair in pairs:
        command = [sys.executable, "-m", "lexmesh", "entail", "--judge", judge, "--", *pair]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def serve() -> None:
    for line in sys.stdin:
        task, *arguments = json.loads(line)
        print(json.dumps(timed(partial(globals()[task], *arguments))), flush=True)


@contextmanager
def side(python: Sequence[str], **environment: str) -> Iterator[Side]:
    """Start a worker. Its cache of results is empty, so it pays for filling that and gains nothing from it."""
    with (
        tempfile.TemporaryDirectory() as results,
        subprocess.Popen(
            [*python, __file__, WORKER_FLAG],
            env=os.environ | environment | {"LEXMESH_RESULTS": results},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as worker,
    ):

        def do(task: Callable[..., None], *arguments: object) -> Time:
            print(json.dumps([task.__name__, *arguments]), file=worker.stdin, flush=True)
            return Time(*json.loads(worker.stdout.readline() or sys.exit(f"{shlex.join(python)} failed.")))

        yield do


def compare(
    name: str, sides: Sequence[Side], task: Callable[..., None], rounds: Sequence[Sequence[Pair]], *arguments: str
) -> None:
    """Print a row of the table. The first of `rounds` only warms up."""
    times = [[do(task, pairs, *arguments) for do in sides] for pairs in rounds][1:]
    milliseconds = (
        1e3 * statistics.median(each.seconds for each in own) / (1 if task is by_check else len(rounds[1]))
        for own in zip(*times, strict=True)
    )
    ratios = (statistics.median(old[field] / new[field] for old, new in times) for field in range(2))
    cells = (name, *(f"{each:,.0f}" for each in milliseconds), *(f"{ratio:.2f}" for ratio in ratios))
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    from lexmesh.io.datasets import read_whole
    from lexmesh_core import limits

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path, help="at least 800 English pairs")
    parser.add_argument("python", type=shlex.split, help="the command that runs Python with the earlier release")
    options = parser.parse_args()

    pairs = [(pair.text, pair.hypothesis) for pair in read_whole(options.file)]
    unseen = (pair for start in range(ROUNDS * 8) for pair in pairs[start :: ROUNDS * 8])  # From all over the file.

    def rounds(size: int) -> list[list[Pair]]:
        return [list(islice(unseen, size)) for _ in range(1 + ROUNDS)]

    def both(**environment: str) -> list[Side]:
        return [stack.enter_context(side(python, **environment)) for python in (options.python, [sys.executable])]

    print(
        f"{processor.describe()}\n\n| What | Earlier, ms each | Now | Speed-up | By CPU time |\n|---|--:|--:|--:|--:|"
    )
    with ExitStack() as stack:
        sides = both()
        compare("A command's first verdict", sides, by_command, rounds(1), "hybrid")
        compare("The same by `rules`", sides, by_command, rounds(1), "rules")
        compare("One warm pair", sides, one_by_one, rounds(16))
        compare(f"Pairs from {CALLERS} callers", sides, by_many_callers, rounds(16))
        compare("A batch", sides, in_a_batch, rounds(24))
        # No text comes twice, since its parse would be cached.
        texts = {pair.text: pair.hypothesis for name in MORE_FILES for pair in read_whole(name)}
        answers = islice(limits.batches(texts.items(), lambda pair: len(pair[0]), SOURCE_CHARACTERS, len(texts)), 7)
        compare(f"{CLAIMS} claims against {SOURCE_CHARACTERS:,} characters", sides, by_check, list(answers))


if __name__ == "__main__":
    serve() if sys.argv[1:] == [WORKER_FLAG] else main()
