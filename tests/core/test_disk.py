"""A full disk is reported with its path, whatever was writing."""

import errno
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from lexmesh import DiskFullError, InputError
from lexmesh.io.formats import Chunk
from lexmesh.io.outputs import open_output
from lexmesh_core.disk import writing
from lexmesh_core.paths import make_once, replacing
from support import COMMAND

FULL = Path("/dev/full")
pytestmark = pytest.mark.skipif(not FULL.exists(), reason="It needs Linux's device that is always full.")


def write(path):
    FULL.write_text("a")


def insert(path):
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA max_page_count = 2; CREATE TABLE t AS SELECT zeroblob(100000)")


def blame_the_network(path):
    try:
        raise RuntimeError(f"I/O error: {os.strerror(errno.ENOSPC)} (os error 28)")
    except RuntimeError as error:
        raise InputError("Check the connection.") from error


@pytest.mark.parametrize("make", [write, insert, blame_the_network])
def test_a_download_or_a_store_that_does_not_fit_is_named_and_leaves_nothing(tmp_path, make):
    with pytest.raises(DiskFullError, match=f"Cannot write to {tmp_path / 'store'}: .*Free some space"):
        make_once(tmp_path / "store", make)
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".lock"] == []


def test_the_innermost_place_is_named(tmp_path):
    with (
        pytest.raises(DiskFullError, match=r"page\.html"),
        writing("elsewhere"),
        replacing(tmp_path / "page.html") as new,
    ):
        write(new)


def test_results_that_do_not_fit_name_their_file():
    with pytest.raises(DiskFullError, match="/dev/full"), open_output(FULL, None, overwrite=False) as output:
        output.write(Chunk(b"row\n", output.counts))


def test_an_error_that_only_quotes_the_words_stays_as_it_is():
    with pytest.raises(InputError), writing("here"):
        raise InputError(f"No column is named {os.strerror(errno.ENOSPC)!r}.")


def test_a_command_whose_output_does_not_fit_says_so_once():
    with FULL.open("w") as full:
        result = subprocess.run([*COMMAND, "--version"], stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    (message,) = result.stderr.splitlines()
    assert (result.returncode, "Cannot write to standard output" in message) == (1, True)
