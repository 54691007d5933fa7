"""How much room words take, as near as can be told without knowing the reader's font."""

from rich.cells import cell_len

_CELL_EM = 0.58
_CAPITAL_EXTRA_EM = 0.14


def width_of(text: str, font_px: float) -> int:
    return round((cell_len(text) * _CELL_EM + sum(map(str.isupper, text)) * _CAPITAL_EXTRA_EM) * font_px)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
