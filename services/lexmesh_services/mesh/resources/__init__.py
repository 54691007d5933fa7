"""Using other members' resources: federated lookups, sharing and pulling."""
