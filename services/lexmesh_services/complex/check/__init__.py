"""Checking a generated answer, claim by claim, against the sources that it was made from."""
