"""Natural logic: proofs made of small edits to a clause of the text."""
