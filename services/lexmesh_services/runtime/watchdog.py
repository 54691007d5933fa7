"""Ending a server that a call will not let go.

No thread can be stopped from outside, and one that is inside `re` or another extension holds the GIL, so that not even
a signal handler runs. Neither way of ending needs it. The file also runs as a script, so it imports no package.
"""

import faulthandler
import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

# The processor time that a process may use while one thread keeps the GIL. Unlike the clock, it stands still while the
# process is suspended. It grows with the cores, since a model's threads go on without the GIL.
FROZEN_CPU_S = 60.0 + 5.0 * (os.cpu_count() or 1)
BEAT_S = 0.2


@contextmanager
def watchdog(stop_s: float, frozen_cpu_s: float = FROZEN_CPU_S) -> Iterator[None]:
    """End this process `stop_s` after SIGTERM or Ctrl-C, or once it is frozen, and print where its threads were."""
    if os.name != "posix":
        yield
        return
    with ExitStack() as stack:
        faulthandler.register(signal.SIGVTALRM, chain=True)  # Then that signal's default action ends the process.
        stack.callback(faulthandler.unregister, signal.SIGVTALRM)
        stack.enter_context(_heartbeat(frozen_cpu_s))
        command = [sys.executable, "-I", "-S", __file__, str(os.getpid()), str(stop_s)]
        timer = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True))
        assert timer.stdin
        os.set_blocking(timer.stdin.fileno(), False)
        stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(timer.stdin.fileno()))
        yield


@contextmanager
def _heartbeat(frozen_cpu_s: float) -> Iterator[None]:
    """Keep putting off the kernel's SIGVTALRM, from a thread that needs the GIL to do so."""
    over = threading.Event()

    def beat() -> None:
        while not over.wait(BEAT_S):
            signal.setitimer(signal.ITIMER_VIRTUAL, frozen_cpu_s)

    signal.setitimer(signal.ITIMER_VIRTUAL, frozen_cpu_s)
    thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _end_parent(pid: int, stop_s: float) -> None:
    """Read the parent's signals from standard input, and end it unless it closes that within `stop_s` of the first."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # systemd sends it to every process of a unit.
    while number := os.read(0, 1):
        if number[0] in (signal.SIGTERM, signal.SIGINT):
            hangup = select.poll()
            hangup.register(0, select.POLLHUP)
            if not hangup.poll(stop_s * 1000):
                print(f"lexmesh: A call was still running {stop_s:g} s after the signal to stop.", file=sys.stderr)
                os.kill(pid, signal.SIGVTALRM)
            return


if __name__ == "__main__":
    _end_parent(int(sys.argv[1]), float(sys.argv[2]))
