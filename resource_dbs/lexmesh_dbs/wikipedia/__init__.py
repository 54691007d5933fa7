"""Reading Wikipedia. All that depends on the language is in the pack's wikipedia.toml."""

LICENCE = "CC BY-SA 4.0"
