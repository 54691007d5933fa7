"""The services of lexmesh, and the mesh that connects them."""
