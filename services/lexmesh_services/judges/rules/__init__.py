"""The rules judge: Iftene's rules over the alignment, then two thresholds."""
