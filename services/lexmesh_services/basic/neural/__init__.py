"""The neural service, and the engine that runs its model."""
