"""Importing terminologies: one reader for each format, and the concepts that they all give."""
