"""Progress reports. They go to stderr, so that stdout holds only results."""

import sys
from collections.abc import Iterable
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")

LOG_INTERVAL_S = 10.0  # Between updates when stderr is a log file, which keeps every one.


def printable(text: str) -> str:
    """Return `text` with control characters replaced, so that it is safe to print on a terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def say(message: str) -> None:
    """Print one line without tearing a bar that is being drawn."""
    tqdm.write(message, file=sys.stderr)


def bar(description: str, *, total: float | None = None, unit: str = "B", done: int = 0) -> "tqdm[Any]":
    """Return a progress bar to advance with `update`. Work that ends within a second shows none."""
    return tqdm(
        desc=description,
        total=total,
        initial=done,
        unit=unit if unit == "B" else f" {unit}",
        unit_scale=unit == "B",
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else LOG_INTERVAL_S,
        dynamic_ncols=True,
    )


def track(items: Iterable[T], description: str, *, unit: str, total: float | None = None) -> Iterable[T]:
    """Yield `items`, counting them on a bar."""
    with bar(description, total=total, unit=unit) as progress:
        for item in items:
            yield item
            progress.update()
