"""Complex services: they compose other services and know no language."""
