"""The parser service: spaCy, with its output made the same for every language."""
