"""The `lexmesh` command."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from lexmesh.cli.commands import LazyGroup
from lexmesh.cli.output import printable
from lexmesh.cli.tracing import traced
from lexmesh_core.disk import writing
from lexmesh_core.distribution import VERSION
from lexmesh_core.errors import InputError, LexmeshError
from lexmesh_core.garbage import collect_rarely

INTERRUPTED = 130  # What shells expect after Ctrl-C.

app = typer.Typer(
    cls=LazyGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 120},
)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"lexmesh {VERSION}")
        raise typer.Exit


@app.callback()
def _lexmesh(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Decide whether a text entails a hypothesis, or sources support a generated answer, and show why.

    Exit status: 0 for any verdict, 2 for bad usage or input, 1 for any other failure.
    """


def main() -> None:
    collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A legacy encoding lacks some of what users' texts hold.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with traced(sys.argv[1:]), _writing_stdout():
            app(prog_name="lexmesh")
    except LexmeshError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        _fail(
            f"{error.filename or 'A file'}: {error.strerror or error}. Check the path, its permissions and the disk.",
            1,
        )
    except SystemExit as exit:
        if exit.code == INTERRUPTED:
            _fail("Interrupted. Nothing is damaged, and the same command can be run again.", INTERRUPTED)
        raise


@contextmanager
def _writing_stdout() -> Iterator[None]:
    """Flush what was printed while a full disk can still be reported. At exit, Python would ignore it."""
    with writing("standard output"):
        try:
            yield
        finally:
            try:
                print(end="", flush=True)
            except OSError as error:
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                if not isinstance(error, BrokenPipeError):
                    raise


def _fail(message: str, status: int) -> None:
    print(f"lexmesh: {printable(message)}", file=sys.stderr)
    sys.exit(status)
