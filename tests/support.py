"""Helpers for tests that run the command as a user would."""

import re
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA, EXAMPLES = ROOT / "tests" / "data", ROOT / "examples"
COMMAND = [sys.executable, "-m", "lexmesh"]


def lexmesh(*arguments, within=(), **options):
    command = [*within, *COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, check=False, **options)


def assert_refused(result, status, *words):
    """One message that holds `words`, and no traceback."""
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    assert result.stdout == ""
    message = result.stderr.strip().splitlines()[-1]
    assert all(word in message for word in words), message


def mesh_name():
    return f"test-{secrets.token_hex(4)}"


def wait_until(condition, seconds=30):
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "the condition never held"
        time.sleep(0.05)
    return value


@contextmanager
def server_process(*arguments, within=(), env=None, log=subprocess.DEVNULL):
    """A `lexmesh serve` that is starting. `address_of` waits until it serves."""
    command = [*within, *COMMAND, "serve", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=log, stderr=subprocess.PIPE, text=True, env=env)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def address_of(process):
    said = ""
    for line in process.stderr:
        if match := re.match(r"Serving .* at (\S+:\d+)", line):
            return match[1]
        said += line
    raise AssertionError(f"the server did not start: {said}")
