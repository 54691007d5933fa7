"""Batch jobs: a file of pairs or answers in, a file of results out, in this process or on workers."""
