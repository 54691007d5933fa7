"""Fail if a regular expression of the code or the packs takes more than linear time.

    python scripts/check_patterns [PART_OF_A_PLACE]

It runs the real engine, since the static checkers know neither possessive repeats nor the cost of a failing scan.
"""

import sys
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

from timing import slow_attack
from uses import uses

from lexmesh_core import limits

# The most characters that a pattern is given at once, where the code around it sets a limit.
MAX_CHARACTERS: dict[str, int] = tomllib.loads(Path(__file__).with_name("limits.toml").read_text(encoding="utf-8"))


def main(wanted: str = "") -> int:
    found = [use for use in dict.fromkeys(uses()) if wanted in use.place]
    slow = 0
    for use in found:
        bounds = (length for place, length in MAX_CHARACTERS.items() if fnmatchcase(use.place, place))
        if attack := slow_attack(use, next(bounds, limits.TEXT_CHARACTERS)):
            slow += 1
            print(f"{use.place}: {use.method} is slow on {attack}\n    {use.pattern.pattern!r:.150}", flush=True)
    print(f"Of {len(found)} patterns, {slow} are slow.")
    if slow:
        print("Make a repeat possessive, bound it, or let it start only at the edge of a run, as in (?<!\\s)\\s++$.")
    return bool(slow)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
