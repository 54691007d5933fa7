"""The neural service, and the engines that run its model."""
