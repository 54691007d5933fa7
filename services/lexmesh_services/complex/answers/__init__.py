"""Entailment applied to question answering: Iftene's chapter 5, and Wang's chapter VI."""
