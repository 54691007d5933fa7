"""Which of the two distributions is installed: `lexmesh`, or `lexmesh-client`, which can only call a mesh."""

from importlib import metadata

from lexmesh_core.errors import InputError

IS_CLIENT_ONLY = not any(metadata.distributions(name="lexmesh"))
DISTRIBUTION = "lexmesh-client" if IS_CLIENT_ONLY else "lexmesh"
VERSION = metadata.version(DISTRIBUTION)


def require_full_install(task: str, alternative: str = "") -> None:
    """Raise if only lexmesh-client is installed. `task` is the subject of the message, such as "Training"."""
    if IS_CLIENT_ONLY:
        raise InputError(
            f"{task} needs the full lexmesh package, and only lexmesh-client is installed. "
            f"Run `pip install .` in the root of lexmesh's repository{alternative and f', or {alternative}'}."
        )
