from collections.abc import Iterator
from functools import partial
from pathlib import Path

PASSAGE_CHARACTERS = 10_000

def _paragraphs(path: Path) -> Iterator[str]:
    """What stands between blank lines. A longer run is cut, at the end of a line if it has any."""
    passage = ""
    with path.open(encoding="utf-8-sig") as file:
        for line in iter(partial(file.readline, PASSAGE_CHARACTERS), ""):
            passage += line
            if line.isspace() or len(passage) >= PASSAGE_CHARACTERS:
                yield passage
                passage = ""
    yield passage
