"""Serving, discovery and calls between nodes."""
