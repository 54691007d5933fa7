"""Sessions of ONNX Runtime, with the settings that every user of it here needs."""

from pathlib import Path

import onnxruntime

from lexmesh_core.errors import InputError

onnxruntime.disable_telemetry_events()

FATAL_ONLY = 4  # Errors reach us as exceptions, and would otherwise be printed as well.


def open_session(graph: Path, helpers: int = 0) -> onnxruntime.InferenceSession:
    """Load `graph` to run on the thread that calls it, with so many `helpers` to share each large operation."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 + helpers
    # Helpers that spin between operations double the CPU time on a machine that has other work.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = FATAL_ONLY
    options.enable_mem_pattern = False  # It would keep a plan for every length of pair.
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors have no narrower base.
        raise InputError(f"ONNX Runtime cannot load {graph}: {str(error).strip()}") from error
