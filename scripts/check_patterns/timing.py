"""Running the attacks on a pattern."""

import math
import signal
import time
from collections import deque

from attacks import Attack, attacks
from uses import SCAN, Use

# On the longest text, most linear patterns take a hundredth of this, and a quadratic one takes a minute or more.
MAX_CPU_S = 5.0
SHORT, LONG = 1_500, 12_000  # The lengths at which attacks are tried first.
SUSPECTS = 3  # Of one pattern's attacks, the slowest on the short text.


def slow_attack(use: Use, length: int) -> Attack | None:
    """Return an attack that keeps the pattern busy for `MAX_CPU_S` with a text of `length` characters, if any does."""
    source = use.pattern.pattern
    times = {}
    for attack in attacks(source if isinstance(source, str) else source.decode(), use.pattern.flags):
        times[attack] = _seconds(use, attack, min(SHORT, length))
        if times[attack] == math.inf:
            return attack
    for attack in sorted(times, key=times.__getitem__)[-SUSPECTS:]:
        long = _seconds(use, attack, min(LONG, length))
        is_linear = long < 2 * times[attack] * LONG / SHORT and long * length / LONG < MAX_CPU_S / 2
        # Only this last step accuses, and by so wide a margin that a busy machine does not sway it.
        if not is_linear and _seconds(use, attack, length) == math.inf:
            return attack
    return None


def _seconds(use: Use, attack: Attack, length: int) -> float:
    """Return the time that `attack` takes, or infinity if that is past `MAX_CPU_S`."""
    text = attack.text(length)
    subject = text if isinstance(use.pattern.pattern, str) else text.encode()
    signal.signal(signal.SIGPROF, _overrun)  # A signal is all that interrupts `re`.
    signal.setitimer(signal.ITIMER_PROF, MAX_CPU_S)
    try:
        started = time.thread_time()
        found = getattr(use.pattern, use.method)(subject)
        deque(found if use.method == SCAN else (), maxlen=0)
        return time.thread_time() - started
    except TimeoutError:
        return math.inf
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _overrun(*_: object) -> None:
    raise TimeoutError
