"""Where a job's results go. A file appears only when it is whole, and until then the job can be resumed."""

import json
import os
import re
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from lexmesh.io.formats import ERROR, Chunk
from lexmesh_core.disk import temporary_file, writing
from lexmesh_core.errors import InputError
from lexmesh_dbs.tables import STDIN, Source

STDOUT = "-"
FORMAT_VERSION = 1
PAGE_HEAD_BYTES = 2_000
_OWN_PAGE = re.compile(
    r'(?s)\s*<!doctype html>.* · lexmesh</title>\s*<meta http-equiv="Content-Security-Policy"'.encode()
)
_RESULTS, _STATE, _NEXT_STATE, _LOCK, _CONVERTED = _PARTS = ("results", "state.json", "state.next", "lock", "converted")

Identity = dict[str, str]  # What two runs must share to be one job. A value is empty if it is not known.
Convert = Callable[[IO[bytes], IO[bytes]], None]  # From all the results to a format that cannot be appended to.


class Output:
    """A stream, which takes results as they come."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.counts: Counter[str] = Counter()  # Of the rows written, those of an earlier run included.

    def write(self, chunk: Chunk) -> None:
        """Write and flush `chunk`, and add up its counts."""
        self.file.write(chunk.data)
        self.file.flush()
        self.counts += chunk.counts


class _Resumable(Output):
    """Results, and a record of how many of their bytes are whole and safely on disk."""

    def __init__(self, file: IO[bytes], folder: Path, job: Identity, replaces: str, *, overwrite: bool) -> None:
        super().__init__(file)
        self._folder, self._job, self._replaces = folder, job, replaces
        size, self.counts = (0, Counter()) if overwrite else self._earlier_run()
        if not size:
            (folder / _STATE).unlink(missing_ok=True)
        file.truncate(size)

    def write(self, chunk: Chunk) -> None:
        super().write(chunk)
        os.fsync(self.file.fileno())
        state = {"format": FORMAT_VERSION, "job": self._job, "bytes": self._size(), "counts": self.counts}
        state["replaces"] = self._replaces
        with (self._folder / _NEXT_STATE).open("w", encoding="utf-8") as file:
            json.dump(state, file)
            file.flush()
            os.fsync(file.fileno())
        (self._folder / _NEXT_STATE).replace(self._folder / _STATE)

    def _size(self) -> int:
        return os.fstat(self.file.fileno()).st_size

    def _earlier_run(self) -> tuple[int, Counter[str]]:
        """Return the bytes and counts that an earlier run of this job wrote. Raise if its state cannot be used."""
        remedy = "Pass another file to -o, or add --overwrite to start again."
        try:
            state = json.loads((self._folder / _STATE).read_bytes())
            size, counts, job = int(state["bytes"]), Counter(state["counts"]), dict(state["job"])
            if state["format"] != FORMAT_VERSION or size > self._size():
                raise ValueError
        except FileNotFoundError:
            return 0, Counter()
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{self._folder} is damaged, or from another version of lexmesh. {remedy}") from None
        differences = [name for name, value in self._job.items() if value and job.get(name) not in ("", value)]
        if differences and counts:
            raise InputError(f"{self._folder} holds an unfinished job with other {differences[0]}. {remedy}")
        return size if counts else 0, counts


def check_output(source: Source, output: Source, *, overwrite: bool) -> None:
    """Raise if `output` is a folder or the input itself, or has content and `overwrite` is false."""
    path = Path(output)
    if output == STDOUT or not path.exists():
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Pass a file to -o.")
    if _is_stream(path):
        return
    check_not_input(path, [source], "-o")
    if not overwrite and path.stat().st_size and _stamp(path) != _being_replaced(path):
        raise InputError(f"{path} exists. Pass another file to -o, or add --overwrite.")


def check_not_input(output: Path, inputs: Iterable[Source | None], option: str) -> None:
    """Raise if `output` is one of `inputs` by any name, or is the file that "-" among them is redirected from."""
    for source in filter(None, inputs) if output.exists() else ():
        if source == STDIN or Path(source).exists():
            status = os.fstat(sys.stdin.fileno()) if source == STDIN else Path(source).stat()
            if os.path.samestat(status, output.stat()):
                raise InputError(f"{output} is the input. Pass another file to {option}.")


def check_page(page: Path | None, inputs: Iterable[Source | None], *, overwrite: bool) -> None:
    """Raise if the `page` of --html is an input, or is a file that lexmesh did not write and `overwrite` is false."""
    if page and page.is_file():
        check_not_input(page, inputs, "--html")
        with page.open("rb") as file:
            head = file.read(PAGE_HEAD_BYTES)
        if head and not overwrite and not _OWN_PAGE.match(head):
            raise InputError(f"{page} is not a page that lexmesh wrote. Pass another to --html, or add --overwrite.")


def _stamp(path: Path) -> str:
    """Return what tells this state of a file from any other, or "" if it is missing or empty."""
    status = path.stat() if path.exists() else None
    return f"{status.st_size} {status.st_mtime_ns}" if status and status.st_size else ""


def _being_replaced(path: Path) -> str:
    """Return the stamp of the file that an unfinished job was allowed to overwrite, so that it can resume."""
    try:
        return str(json.loads((_partial_folder(path) / _STATE).read_bytes())["replaces"])
    except (OSError, ValueError, KeyError, TypeError):
        return ""


def _partial_folder(path: Path) -> Path:
    path = path.resolve() if path.is_symlink() else path
    return path.with_name(f"{path.name}.partial")


@contextmanager
def open_output(
    output: Source, job: Identity | None, *, overwrite: bool, convert: Convert | None = None
) -> Iterator[Output]:
    """Open stdout, a stream or a file for results, resuming an earlier run of `job` unless `overwrite` is set.

    With no `job`, an interrupted run leaves nothing to resume. A run without one good row never replaces a file.
    """
    with ExitStack() as stack:
        if output != STDOUT and not _is_stream(Path(output)):
            stack.enter_context(writing(output))
            yield stack.enter_context(_file_output(Path(output), job, convert, overwrite=overwrite))
            return
        place = "standard output" if output == STDOUT else output
        stack.enter_context(writing(place))
        stream = sys.stdout.buffer if output == STDOUT else stack.enter_context(Path(output).open("ab"))
        if not convert:
            yield Output(stream)
            return
        results, converted = (stack.enter_context(temporary_file()) for _ in range(2))
        yield Output(results)
        results.seek(0)
        convert(results, converted)  # A zip writer seeks back, which a stream in append mode ignores.
        converted.seek(0)
        with writing(place):
            shutil.copyfileobj(converted, stream)
            stream.flush()


def _is_stream(path: Path) -> bool:
    return (path.exists() and not path.is_file()) or path.as_posix().startswith(("/dev/std", "/dev/fd/"))


@contextmanager
def _file_output(path: Path, job: Identity | None, convert: Convert | None, *, overwrite: bool) -> Iterator[Output]:
    path = path.resolve() if path.is_symlink() else path
    folder = _partial_folder(path)
    if folder.exists() and not (folder.is_dir() and {part.name for part in folder.iterdir()} <= set(_PARTS)):
        raise InputError(f"{folder} is in the way of the unfinished results. Move it, or pass another file to -o.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another job is writing {path}. Wait for it, or pass another file to -o.") from None
    with lock:
        replaces = _stamp(path) if overwrite else _being_replaced(path)
        try:
            if job is None and (folder / _STATE).exists():
                raise InputError(f"{folder} holds an unfinished batch. Delete it, or pass another file to -o.")
            with (folder / _RESULTS).open("wb" if job is None else "ab") as file:
                out = Output(file) if job is None else _Resumable(file, folder, job, replaces, overwrite=overwrite)
                yield out
            if _stamp(path) and out.counts.total() == out.counts[ERROR]:
                (folder / _STATE).unlink(missing_ok=True)
                raise InputError(f"No row could be judged, so {path} was kept as it is. To see why, leave out -o.")
        except BaseException:
            if not (folder / _STATE).exists():
                shutil.rmtree(folder, ignore_errors=True)
            raise
        finished = folder / (_CONVERTED if convert else _RESULTS)
        if convert:
            with (folder / _RESULTS).open("rb") as results, finished.open("wb") as converted:
                convert(results, converted)
                converted.flush()
                os.fsync(converted.fileno())
        if path.exists():
            if not overwrite and _stamp(path) not in ("", replaces):
                raise InputError(f"{path} appeared while the job ran. Move it and run again, or add --overwrite.")
            shutil.copymode(path, finished)
        finished.replace(path)
        (folder / _STATE).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
