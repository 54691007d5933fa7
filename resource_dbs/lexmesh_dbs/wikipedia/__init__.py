"""Reading Wikipedia. All that depends on the language is in the pack's wikipedia.toml."""

LICENCE = "CC BY-SA 4.0"
AMBIGUOUS_SCORE = 0.3  # Shown by `lookup`, and too low to decide a verdict.

_CITED_AS = "Wikipedia: "


def source_of(article: str) -> str:
    """Return the source to cite for the entries taken from `article`."""
    return _CITED_AS + article


def article_of(source: str) -> str:
    """Return the title of the article that an entry or a chain starts from, or "" if it starts elsewhere."""
    return source.removeprefix(_CITED_AS).partition(" + ")[0] if source.startswith(_CITED_AS) else ""
