"""Opening a user's file or pipe, compressed or not, so that it can be read more than once."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import IO, Any, NamedTuple

from lexmesh_core.disk import temporary_file
from lexmesh_core.errors import DiskFullError, InputError

STDIN = "-"
ZIP = b"PK\x03\x04"  # How an xlsx file starts.
HEAD_BYTES = 100  # Enough for every signature below.
MAX_UNPACKED_IN_MEMORY_BYTES = 64 * 2**20
MAX_LINE_CHARACTERS = 20_000_000  # Room for the largest row, with every character escaped.

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_SAVE_AS = "Save a table as xlsx or CSV, and a document as docx, pptx or PDF"
_UNREADABLE = {
    rb"\x28\xb5\x2f\xfd": "is compressed with Zstandard. Unpack it, or pipe it in and pass -.",
    rb"\xd0\xcf\x11\xe0": f"is an old or password-protected Office file. {_SAVE_AS}, with no password.",
    rb"(?s)PK.{28}mimetypeapplication/vnd\.oasis": f"is an OpenDocument file. {_SAVE_AS}.",
    rb"PAR1\x15": "is a Parquet file. Export it as JSON Lines or CSV.",
}

Source = str | PathLike[str]


@dataclass(frozen=True)
class InMemoryFile:
    """A `Source` that came as bytes. Its name is only a label, and nothing of it is written to disk."""

    name: str
    content: bytes = field(repr=False)

    def __str__(self) -> str:
        return self.name

    def __fspath__(self) -> str:
        """Return the null device, so that code which takes it for a path cannot reach a file by its name."""
        return os.devnull


def name_of(source: Source) -> str:
    """Return the name by which messages refer to `source`."""
    return "standard input" if source == STDIN else str(source)


class _BoundedLines(io.TextIOWrapper):
    """Text that refuses a line too long to hold, of which a small compressed file can have any number."""

    def __init__(self, file: "Input", encoding: str, errors: str) -> None:
        super().__init__(file.rewound(), encoding, errors, newline="")
        self._name = file.name

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        line = super().readline(MAX_LINE_CHARACTERS + 1 if size < 0 else size)
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{self._name} has a line of over {MAX_LINE_CHARACTERS:,} characters. Shorten or split it."
            )
        return line


class Input(NamedTuple):
    """An open file that can be read again from its start, even if it came through a pipe."""

    name: str
    file: IO[bytes]
    encoding: str

    @property
    def suffix(self) -> str:
        """The ending that names the file's format: ".tsv" for both a.TSV and a.tsv.gz."""
        return Path(re.sub(r"\.(gz|bz2|xz)$", "", self.name.lower())).suffix

    def rewound(self) -> IO[bytes]:
        """Return the binary file, positioned at its start."""
        self.file.seek(0)
        return self.file

    def read_text(self, max_characters: int) -> str:
        """Return the whole text with its line ends as they are, or raise `InputError` if it is too long."""
        with self.text() as stream:
            text = stream.read(max_characters + 1)
        if len(text) > max_characters:
            raise InputError(f"{self.name} has over {max_characters:,} characters. Shorten it, or split it.")
        return text

    @contextmanager
    def text(self, errors: str = "strict") -> Iterator[IO[str]]:
        """Yield the file as text from its start. A decoding error in the block becomes an `InputError`."""
        is_utf8 = codecs.lookup(self.encoding).name == "utf-8"
        text = _BoundedLines(self, "utf-8-sig" if is_utf8 else self.encoding, errors)
        try:
            yield text
        except UnicodeError as error:
            raise InputError(
                f"{self.name} is not {self.encoding} text. "
                'Save it as UTF-8 (in Excel, "CSV UTF-8" or xlsx), or name its encoding with --encoding.'
            ) from error
        finally:
            if not text.closed:
                text.detach()


@contextmanager
def opened(source: Source, encoding: str = "") -> Iterator[Input]:
    """Open a file, or "-" for standard input, and unpack it if it is gzip, bzip2 or xz.

    With no `encoding`, text is UTF-8, or UTF-16 if it starts with that encoding's byte-order mark.
    """
    name = name_of(source)
    try:
        "a".encode(encoding or "UTF-8")
    except LookupError:
        raise InputError(f"There is no encoding called {encoding!r}. Pass one such as cp1252 or utf-16.") from None
    with ExitStack() as stack:
        file: IO[bytes]
        if isinstance(source, InMemoryFile):
            file = io.BytesIO(source.content)
        elif source == STDIN:
            file = stack.enter_context(open(sys.stdin.fileno(), "rb", closefd=False))
        elif Path(source).exists() and not Path(source).is_dir():
            file = stack.enter_context(Path(source).open("rb"))
        else:
            raise InputError(f"There is no file {name}. Check the path, or pass - for standard input.")
        if not file.seekable() or file.tell():
            file = stack.enter_context(_copy_of(file))
        for signature, decompress in _DECOMPRESSORS.items():
            if re.match(signature, _head(file)):
                try:
                    stream = decompress(file)
                    copy = _in_memory(stream, name) if isinstance(source, InMemoryFile) else _copy_of(stream)
                    file = stack.enter_context(copy)
                except DiskFullError:
                    raise
                except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                    raise InputError(
                        f"{name} is compressed, and cannot be unpacked ({error}). Copy or download it again."
                    ) from error
        head = _head(file)
        for signature, complaint in _UNREADABLE.items():
            if re.match(signature, head):
                raise InputError(f"{name} {complaint}")
        is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and head[:4] != codecs.BOM_UTF32_LE
        yield Input(name, file, encoding or ("UTF-16" if is_utf16 else "UTF-8"))


@contextmanager
def _copy_of(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with temporary_file() as copy:
        shutil.copyfileobj(stream, copy)
        yield copy


def _in_memory(stream: IO[bytes], name: str) -> IO[bytes]:
    if len(content := stream.read(MAX_UNPACKED_IN_MEMORY_BYTES + 1)) > MAX_UNPACKED_IN_MEMORY_BYTES:
        raise InputError(
            f"{name} unpacks to over {MAX_UNPACKED_IN_MEMORY_BYTES // 2**20} MiB. Shorten it, or split it."
        )
    return io.BytesIO(content)


def _head(file: IO[bytes]) -> bytes:
    """Return the first bytes of `file`, and leave it at its start."""
    file.seek(0)
    head = file.read(HEAD_BYTES)
    file.seek(0)
    return head
