"""Checking generated answers against their sources: the rows, the calls and the results."""
