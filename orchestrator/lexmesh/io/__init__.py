"""Reading files of pairs, and writing results."""
