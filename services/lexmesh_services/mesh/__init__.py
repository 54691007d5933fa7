"""Serving, membership, discovery and calls between nodes."""

import os

# gRPC's core reads this once, on import. It would print a line for every handshake with a stranger.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
