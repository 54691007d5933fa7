"""Aligning a hypothesis with a text and scoring the alignment (Iftene, chapter 3)."""
