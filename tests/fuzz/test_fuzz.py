"""No text or file makes a parser crash, hang, swell or misplace a word.

The quick form has a fixed seed. With FUZZ_MINUTES, as `make fuzz` sets it, the tests share that much processor time,
draw new texts at each run, and stretch them to the limits.
"""

import io
import os
import resource
import signal
import time
import traceback
from contextlib import contextmanager, suppress

import psutil
import pytest
from hypothesis import HealthCheck, Phase, given, note, settings
from hypothesis import strategies as st

from damaged_files import WRITERS, damaged, sound
from fuzz_targets import TARGETS
from hostile_texts import runs, texts
from lexmesh import InputError
from lexmesh.io.documents import read_file
from lexmesh_core.limits import SOURCES_CHARACTERS
from lexmesh_dbs.tables.inputs import InMemoryFile
from lexmesh_dbs.tables.workbooks import sheet_rows

MINUTES = float(os.environ.get("FUZZ_MINUTES", 0))
MAX_CPU_S = 10
MAX_BYTES = 600 * 2**20
LOADING_CPU_S = 60  # The first text of its kind may have a dictionary loaded.
SHORT = 2_000  # Characters of a run that is tried before it is stretched.


class Overrun(BaseException):
    """No `except Exception` of a parser's can catch it."""


@contextmanager
def capped(cpu_s):
    def overrun(*_):
        raise Overrun

    handler, memory = signal.signal(signal.SIGPROF, overrun), resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + MAX_BYTES, memory[1]))
    signal.setitimer(signal.ITIMER_PROF, cpu_s, 1)  # It repeats, since a finaliser would swallow what is raised in it.
    try:
        yield
    except Overrun as error:
        raise AssertionError(f"It was still at work after {cpu_s} s.") from error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
        resource.setrlimit(resource.RLIMIT_DATA, memory)


def seconds(target, text, cpu_s=LOADING_CPU_S):
    note(f"{text!a:.2000}")
    started = time.thread_time()
    with capped(cpu_s), suppress(InputError):
        target.check(text)
    return time.thread_time() - started


def fuzz(strategy, test, examples, **options):
    options |= {"max_examples": examples, "derandomize": not MINUTES, "suppress_health_check": list(HealthCheck)}
    end = time.process_time() + MINUTES * 60 / (2 * len(TARGETS) + len(WRITERS))
    while True:
        settings(**options)(given(strategy)(lambda example: test(example)))()
        if time.process_time() >= end:
            return


pytestmark = pytest.mark.skipif(not psutil.LINUX, reason="The cap on memory is Linux's.")


@pytest.fixture(params=TARGETS.values(), ids=TARGETS)
def target(request):
    request.param.check("The ferry has 40 seats.")  # Models are loaded outside the cap.
    return request.param


def test_a_jumble_of_marks_is_read_or_refused(target):
    def read(text):
        seconds(target, text)

    fuzz(texts(target.kinds), read, target.examples)


def test_a_long_run_of_marks_is_read_or_refused(target):
    def read(run):
        short = seconds(target, run.text(min(SHORT, target.length // 10)))
        if MINUTES and short * (target.length / SHORT) ** 2 > MAX_CPU_S:  # Otherwise even its square would be in time.
            seconds(target, run.text(target.length), MAX_CPU_S)

    fuzz(runs(target.kinds), read, target.examples // 5, phases=[Phase.generate])


@pytest.mark.parametrize("format", WRITERS)
def test_a_damaged_file_is_read_or_refused_by_name(format):
    def text_of(content):
        return read_file(InMemoryFile(f"a.{format}", content), "en", SOURCES_CHARACTERS).text

    def read(seed):
        content = damaged(format, seed)
        try:
            with capped(MAX_CPU_S):
                if format == "xlsx":  # It has a second reader, for rows.
                    with suppress(InputError):
                        list(sheet_rows(io.BytesIO(content), "a.xlsx", ""))
                assert text_of(content).encode().strip()
        except InputError as error:
            assert f"a.{format}" in str(error)
            assert "MemoryError" not in "".join(traceback.format_exception(error))  # It would pass for damage.

    assert "Aurora" in text_of(sound(format))
    fuzz(st.integers(0, 2**32), read, 30, phases=[Phase.generate])
