"""The services of lexmesh, and the mesh that connects them."""

import os

# Libraries read these as they are imported. They are set here, before gRPC has threads, because one
# that reads the environment while a variable is being added crashes the process.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # It would print a line for every handshake with a stranger.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime's own switch comes too late for the first event.
