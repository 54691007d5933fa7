"""Every service in a process of its own, over mutual TLS, against the same services embedded.

Usage: python benchmarks/mesh.py     (Linux, since it reads the servers' CPU time from /proc)
"""

import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lexmesh import Client, Pair
from lexmesh.io.datasets import read_whole
from lexmesh_services.runtime.registry import CONTRACTS

MIN_RATIO = 0.7
ROUNDS = 3
WARM_UP_PAIRS = 100


@contextmanager
def server(service: str, mesh: str) -> Iterator[int]:
    command = [sys.executable, "-m", "lexmesh", "serve", service, "--mesh", mesh, "--judge", "rules"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            if not any(line.startswith("Serving") for line in process.stderr or ()):
                sys.exit(f"The {service} service did not start.")
            yield process.pid
        finally:
            process.kill()


def cpu_seconds(pids: Sequence[int]) -> float:
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return time.process_time() + sum(int(one[11]) + int(one[12]) for one in fields) / os.sysconf("SC_CLK_TCK")


def run(client: Client, pairs: Sequence[Pair], pids: Sequence[int]) -> tuple[list[object], float, float]:
    """The verdicts, and the wall and CPU time that they took."""
    wall, cpu = time.perf_counter(), cpu_seconds(pids)
    verdicts: list[object] = list(client.batch(pairs))
    return verdicts, time.perf_counter() - wall, cpu_seconds(pids) - cpu


def main() -> None:
    pairs, mesh = read_whole("rte3-test"), f"benchmark-{secrets.token_hex(4)}"
    with ExitStack() as stack:
        os.environ["LEXMESH_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        pids = [stack.enter_context(server(name, mesh)) for name in CONTRACTS if name != "neural"]
        embedded = stack.enter_context(Client(judge="rules", cache=False))
        meshed = stack.enter_context(Client(judge="rules", mesh=mesh, cache=False))
        for client in (embedded, meshed):
            run(client, read_whole("rte3-dev")[:WARM_UP_PAIRS], ())
        rounds = [(run(embedded, pairs, ()), run(meshed, pairs, pids)) for _ in range(ROUNDS)]
    equal = min(sum(a == b for a, b in zip(here[0], there[0], strict=True)) for here, there in rounds)
    by_wall, by_cpu = (statistics.median(here[clock] / there[clock] for here, there in rounds) for clock in (1, 2))
    print(f"{equal} of {len(pairs)} verdicts equal the embedded ones, with {len(pids)} servers")
    print(f"Speed against embedded: {by_wall:.2f} by wall time, {by_cpu:.2f} by the CPU time of all processes")
    sys.exit(equal < len(pairs) or by_wall < MIN_RATIO)


if __name__ == "__main__":
    main()
