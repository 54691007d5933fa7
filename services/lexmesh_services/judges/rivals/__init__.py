"""Other published systems, run over the same services. docs/rivals.md has each one's departures from its paper."""
