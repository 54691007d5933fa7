"""Version 1 of the contracts (protobuf package `lexmesh.v1`). Regenerate with `make protos`."""
