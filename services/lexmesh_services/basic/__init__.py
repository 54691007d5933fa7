"""Basic services: each knows one language and calls no other service."""
