"""The gRPC contracts of lexmesh and their generated messages."""
