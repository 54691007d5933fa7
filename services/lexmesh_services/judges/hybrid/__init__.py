"""The hybrid judge: a neural model that reads the passages and the facts which the alignment finds."""
