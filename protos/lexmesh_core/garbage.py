"""Python's garbage collector, in the processes that are lexmesh's own. A program that imports it keeps its settings."""

import atexit
import gc

# Starting makes a million objects that live to the end. At Python's 700, going through them again and again takes a
# tenth of the time of a start, and a fifteenth of that of the rules judge.
ALLOCATIONS_PER_COLLECTION = 50_000


def collect_rarely() -> None:
    """Look for garbage less often, and not at exit, where the system frees memory faster."""
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
