"""Serving, membership, discovery and calls between nodes."""
