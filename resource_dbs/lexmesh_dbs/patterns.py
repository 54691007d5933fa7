"""The notation of dependency paths, in which DIRT rules are stored and shown.

A path joins two nouns, X and Y, through a predicate: "subj:X find obj:solution to:Y". It reads
from left to right: the role of the first slot, the predicate, perhaps one word that depends on
the predicate, and the role of the second slot. The last role hangs on that word if there is one.
"""

import re
from typing import NamedTuple

OBJECT = "obj"
IS = "is"  # The role of what a noun or an adjective is said of.

_WRITTEN = re.compile(r"[^ ]+:([XY]) [^ ]+(?: [^ :]+:[^ ]*)? [^ ]+:(?!\1)[XY]")


class Pattern(NamedTuple):
    """A dependency path between two slots. `via` is the optional word that depends on the predicate."""

    left: str  # The role of the first slot.
    predicate: str
    via_role: str
    via: str
    right: str  # The role of the second slot.

    @property
    def head(self) -> str:
        """The word that carries the meaning, which in "X finds a solution to Y" is "solution"."""
        return self.via or self.predicate

    @property
    def is_verbal(self) -> bool:
        """Return True if the head is a verb."""
        return not self.via and IS not in (self.left, self.right)

    def write(self, *, swapped: bool = False) -> str:
        """Return the path in its written notation. With `swapped`, Y comes first."""
        first, second = "YX" if swapped else "XY"
        via = [f"{self.via_role}:{self.via}"] if self.via else []
        words = (f"{self.left}:{first}", self.predicate, *via, f"{self.right}:{second}")
        return " ".join(word.replace(" ", "_") for word in words)


def read_pattern(written: str) -> tuple[Pattern, bool]:
    """Parse a written path, and return it with whether Y comes first in it."""
    first, predicate, *via, second = (word.replace("_", " ") for word in written.split(" "))
    left, _, slot = first.rpartition(":")
    via_role, _, via_word = via[0].partition(":") if via else ("", "", "")
    return Pattern(left, predicate, via_role, via_word, second.rpartition(":")[0]), slot == "Y"


def is_rule(pattern: str, rewrite: str) -> bool:
    """Return True if both are paths in this notation."""
    return all(map(_WRITTEN.fullmatch, (pattern, rewrite)))


def swaps_arguments(pattern: str, rewrite: str) -> bool:
    """Return True if the rule's first slot becomes its second, as from "X sells to Y" to "Y buys from X"."""
    return pattern[-1:] != rewrite[-1:]
