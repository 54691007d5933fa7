"""The steps before a verdict, each on its own: parsing, hypothesis transformation and fitness."""
