"""Tick boxes. What stands beside an empty one is not asserted."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from lexmesh_services.nlp.document.segments import FALSE, TRUE

MARKS = {"☐": FALSE, "□": FALSE, "◻": FALSE, "[ ]": FALSE, "☑": TRUE, "☒": TRUE, "[x]": TRUE, "[X]": TRUE}

_BOX = re.compile(r"[☐□◻☑☒]|(?:^|(?<=[-*+.] ))\[[ xX]\](?= )", re.MULTILINE)
_LINE = re.compile(r".+\n*")


class Choice(NamedTuple):
    """A stretch of text, with the mark that must follow it if it is the label of a box."""

    characters: range
    mark: str = ""


def choices(text: str, stretch: range) -> Iterator[Choice]:
    """Cut `stretch` at its boxes, and leave those out. Where one of a line's is ticked, the others' labels go too."""
    if not _BOX.search(text, stretch.start, stretch.stop):
        yield Choice(stretch)
        return
    for line in _LINE.finditer(text, stretch.start, stretch.stop):
        boxes = list(_BOX.finditer(text, *line.span()))
        edges = [line.start(), *itertools.chain.from_iterable(box.span() for box in boxes), line.end()]
        labels, marks = list(map(range, edges[::2], edges[1::2])), [MARKS[box[0]] for box in boxes]
        if boxes and not text[edges[-2] : edges[-1]].strip():  # Each box comes after its label.
            yield from map(Choice, labels, marks)
            continue
        yield Choice(labels[0])
        ticked = [Choice(label) for label, mark in zip(labels[1:], marks, strict=True) if mark == TRUE]
        yield from ticked if ticked and len(boxes) > 1 else map(Choice, labels[1:], marks)
