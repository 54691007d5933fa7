"""How much of the processor an engine may take."""

import os

from joblib import cpu_count


def core_count() -> int:
    """Return how many cores the process may use."""
    share = os.environ.get("LEXMESH_CORES", "")  # For a process that has the machine in common with others.
    return max(int(share), 1) if share.isdecimal() else int(cpu_count())  # That heeds a container's quota.
