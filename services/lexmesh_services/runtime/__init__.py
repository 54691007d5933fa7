"""Running services in one process: the node, the registry, load limits, logs and the cache."""
