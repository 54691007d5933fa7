"""Sessions of ONNX Runtime, with the settings that every user of it here needs."""

from pathlib import Path

import onnxruntime

from lexmesh_core.errors import InputError

onnxruntime.disable_telemetry_events()

FATAL_ONLY = 4  # Errors reach us as exceptions, and would otherwise be printed as well.

# A helper waits for the next operation about as long as waking it would take. One that spins for longer takes a core
# from the parser or from other programs, and doubles the CPU time.
SPIN_US = 15
_CAN_LIMIT_SPINNING = tuple(map(int, onnxruntime.__version__.split(".")[:2])) >= (1, 26)


def open_session(graph: Path, helpers: int = 0) -> onnxruntime.InferenceSession:
    """Load `graph` to run on the thread that calls it, with so many `helpers` to share each large operation."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 + helpers
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(_CAN_LIMIT_SPINNING)))
    options.add_session_config_entry("session.intra_op.spin_duration_us", str(SPIN_US))
    # On Arm processors with SME, these kernels move logits by up to 0.05, and replicas must agree.
    options.add_session_config_entry("mlas.disable_kleidiai", "1")
    options.log_severity_level = FATAL_ONLY
    options.enable_mem_pattern = False  # It would keep a plan for every length of pair.
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors have no narrower base.
        raise InputError(f"ONNX Runtime cannot load {graph}: {str(error).strip()}") from error
