"""Fail if a regular expression of the code or the packs takes more than linear time.

    python scripts/check_patterns [PART_OF_A_PLACE]

It runs the real engine, since the static checkers know neither possessive repeats nor the cost of a failing scan.
"""

import signal
import sys
import time
import tomllib
from collections import deque
from fnmatch import fnmatchcase
from pathlib import Path

from attacks import Attack, attacks
from uses import SCAN, Use, uses

from lexmesh_core import limits

# On the longest text, most linear patterns take a hundredth of this, and a quadratic one takes a minute or more.
MAX_CPU_S = 5.0
SHORT, LONG = 1_500, 12_000  # The lengths at which attacks are tried first.
SUSPECTS = 3  # Of one pattern's attacks, the slowest on the short text.

# The most characters that a pattern is given at once, where the code around it sets a limit.
MAX_CHARACTERS: dict[str, int] = tomllib.loads(Path(__file__).with_name("limits.toml").read_text(encoding="utf-8"))


def slow_attack(use: Use, length: int = limits.TEXT_CHARACTERS) -> Attack | None:
    """Return an attack that keeps the pattern busy for `MAX_CPU_S` with a text of `length` characters, if any does."""
    source = use.pattern.pattern
    times = {}
    for attack in attacks(source if isinstance(source, str) else source.decode(), use.pattern.flags):
        times[attack] = _seconds(use, attack, min(SHORT, length))
        if times[attack] == float("inf"):
            return attack
    for attack in sorted(times, key=times.__getitem__)[-SUSPECTS:]:
        long = _seconds(use, attack, min(LONG, length))
        is_linear = long < 2 * times[attack] * LONG / SHORT and long * length / LONG < MAX_CPU_S / 2
        # Only this last step accuses, and by so wide a margin that a busy machine does not sway it.
        if not is_linear and _seconds(use, attack, length) == float("inf"):
            return attack
    return None


def _seconds(use: Use, attack: Attack, length: int) -> float:
    """Return the time that `attack` takes, or infinity if that is past `MAX_CPU_S`."""
    text = attack.text(length)
    subject = text if isinstance(use.pattern.pattern, str) else text.encode()
    signal.setitimer(signal.ITIMER_PROF, MAX_CPU_S)
    try:
        started = time.thread_time()
        found = getattr(use.pattern, use.method)(subject)
        deque(found if use.method == SCAN else (), maxlen=0)
        return time.thread_time() - started
    except KeyboardInterrupt:
        if signal.getitimer(signal.ITIMER_PROF)[0]:
            raise
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def main(wanted: str = "") -> int:
    signal.signal(signal.SIGPROF, signal.default_int_handler)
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
