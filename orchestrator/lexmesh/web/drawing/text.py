"""How much room words take, as near as can be told without knowing the reader's font."""

from rich.cells import cell_len

_CELL_EM = 0.58
_CAPITAL_EXTRA_EM = 0.14


def width_of(text: str, font_px: float) -> int:
    """Estimate the width of `text` in pixels."""
    return round((cell_len(text) * _CELL_EM + sum(map(str.isupper, text)) * _CAPITAL_EXTRA_EM) * font_px)


def clipped(text: str, max_length: int) -> str:
    """Return `text`, cut to `max_length` characters with an ellipsis if it is longer."""
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"
