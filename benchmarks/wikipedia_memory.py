"""Peak memory and CPU time of importing a dump, and one ten times its size.

Usage: python benchmarks/wikipedia_memory.py SMALL_DUMP.xml.bz2
"""

import bz2
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

MAX_GROWTH = 1.2


def enlarged(source: str, times: int, path: Path) -> Path:
    """The pages `times` over. Each copy has titles of its own, so that it adds entries."""
    dump = bz2.decompress(Path(source).read_bytes()).decode()
    start, end = dump.index("<page>"), dump.rindex("</mediawiki>")
    with bz2.open(path, "wt", encoding="utf-8") as file:
        file.write(dump[:start])
        for copy in range(times):
            file.write(re.sub(r'<title>|<redirect title="', rf"\g<0>C{copy} ", dump[start:end]))
        file.write(dump[end:])
    return path


def measure(dump: Path) -> tuple[int, float]:
    """Peak resident memory in kilobytes (on Linux), and CPU seconds."""
    command = [sys.executable, "-m", "lexmesh", "resources", "import", "wikipedia", str(dump)]
    process = subprocess.Popen(command, env={**os.environ, "LEXMESH_HOME": str(dump.parent)})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The import failed.")
    return usage.ru_maxrss, usage.ru_utime + usage.ru_stime


def main(source: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak includes its parent's, so the dumps are written by a process of their own.
        with ProcessPoolExecutor(1) as pool:
            dumps = [pool.submit(enlarged, source, times, Path(folder, f"{times}.xml.bz2")) for times in (1, 10)]
        (small, small_s), (large, large_s) = (measure(dump.result()) for dump in dumps)
    print(f"Peak memory: {small / 1000:.0f} MB, then {large / 1000:.0f} MB, {large / small:.2f} times")
    print(f"CPU time: {small_s:.1f} s, then {large_s:.1f} s, {large_s / small_s:.1f} times")
    sys.exit(large / small > MAX_GROWTH)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
