"""Batch jobs: a file of pairs in, a file of verdicts out, in this process or on workers."""
