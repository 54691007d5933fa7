"""The memory of a server with the default judge, while its parser is sent words that it has never seen.

python benchmarks/server_memory.py [REQUESTS]
"""

import random
import re
import secrets
import string
import subprocess
import sys
from pathlib import Path

from lexmesh import Client
from lexmesh.io.datasets import read_whole
from lexmesh.nodes import client_node
from lexmesh.settings import Settings
from lexmesh_core.contracts import PARSER
from lexmesh_protos.v1.parser_pb2 import ParseRequest

REPORTS = 10


def megabytes(pid: int, field: str) -> float:
    match = re.search(rf"{field}:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    assert match
    return int(match[1]) * 1024 / 1e6


def main() -> None:
    requests = int(sys.argv[1]) if sys.argv[1:] else 50_000
    mesh, letters = f"memory-{secrets.token_hex(3)}", random.Random(0)
    command = [sys.executable, "-m", "lexmesh", "serve", "--mesh", mesh]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stderr or () if line.startswith("Serving"))
            pairs = read_whole("rte3-dev")[:50]
            with Client(mesh=mesh) as client:
                list(client.batch([*pairs, (" ".join(pair.text for pair in pairs) * 8, pairs[0].hypothesis)]))
            baseline = megabytes(server.pid, "VmRSS")
            print(f"after judging     {baseline:6.0f} MB")
            with client_node(Settings(mesh=mesh)) as node:
                for number in range(1, requests + 1):
                    words = ("".join(letters.choices(string.ascii_lowercase, k=9)) for _ in range(4))
                    node.call(PARSER, ParseRequest(texts=[" ".join(words)]))
                    if number % (requests // REPORTS) == 0:
                        now = megabytes(server.pid, "VmRSS")
                        print(f"{number:>7,} requests  {now:6.0f} MB, {now / baseline:.3f} times that", flush=True)
            print(f"peak              {megabytes(server.pid, 'VmHWM'):6.0f} MB")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
