"""Remembering verdicts, parses, lookups and model scores, by their input and the versions of all that made them."""
