"""A call that holds the GIL cannot keep a process from ending."""

import signal
import subprocess
import sys
from contextlib import contextmanager

PROGRAM = """
import re, signal, sys, threading
from concurrent.futures import ThreadPoolExecutor
from lexmesh_services.runtime.watchdog import watchdog

def backtrack():
    re.match("(a+)+b", "a" * int(sys.argv[1]))

stop = threading.Event()
signal.signal(signal.SIGTERM, lambda *_: stop.set())
with watchdog(float(sys.argv[2]), float(sys.argv[3])):
    print(flush=True)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(backtrack)
        while not stop.wait(0.01):
            pass
"""


@contextmanager
def program(*, letters, stop_s=600, frozen_cpu_s=600):
    command = [sys.executable, "-c", PROGRAM, *map(str, (letters, stop_s, frozen_cpu_s))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.stdout.readline()
            yield process
        finally:
            process.kill()


def test_sigterm_ends_a_process_that_is_stuck_in_a_pattern_and_says_where():
    with program(letters=100, stop_s=0.5) as process:
        process.terminate()
        said = process.communicate(timeout=60)[1]
    assert process.returncode == -signal.SIGVTALRM
    assert "still running" in said and "in backtrack" in said


def test_a_frozen_process_ends_by_itself():
    with program(letters=100, frozen_cpu_s=0.3) as process:
        assert "in backtrack" in process.communicate(timeout=60)[1]


def test_a_process_that_stops_in_time_is_left_alone():
    with program(letters=1) as process:
        process.terminate()
        assert process.communicate(timeout=60)[1] == ""
    assert process.returncode == 0
