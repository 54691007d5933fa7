"""A tokenizer that loses nothing, and that takes whatever a user writes as plain text."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeAlias

from tokenizers import Encoding, Regex, Tokenizer, pre_tokenizers

from lexmesh_core.errors import InputError

PairTokenizer: TypeAlias = Callable[[tuple[str, str]], Encoding]


def load_tokenizer(path: Path) -> PairTokenizer:
    """Read a tokenizer.json, leaving out the truncation and padding that it may ask for."""
    try:
        source = path.read_text(encoding="utf-8")
        tokenizer = Tokenizer.from_str(source)
        _break_up(tokenizer, _control_pieces(source))
        return partial(tokenizer.compile().encode, encode_special_tokens=True, truncation=None, padding=None)
    except ValueError as error:
        raise InputError(f"its {path.name} cannot be read: {error}.") from error


def _control_pieces(source: str) -> list[str]:
    """A unigram vocabulary lists "[SEP]" as a piece like any other, which text would then match."""
    settings = json.loads(source)
    if settings["model"].get("type") != "Unigram":
        return []
    return [token["content"] for token in settings.get("added_tokens", ()) if token.get("special")]


def _break_up(tokenizer: Tokenizer, pieces: list[str]) -> None:
    """Cut each of `pieces` after its first character, since no token spans a cut."""
    if pieces:
        starts = "|".join(f"{re.escape(piece[0])}(?={re.escape(piece[1:])})" for piece in pieces)
        cut = pre_tokenizers.Split(Regex(starts), "merged_with_previous")
        usual = tokenizer.pre_tokenizer
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([usual, cut]) if usual else cut
