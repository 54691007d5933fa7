"""A tokenizer that loses nothing, and that takes whatever a user writes as plain text."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import ijson
from tokenizers import Encoding, Regex, Tokenizer, pre_tokenizers

from lexmesh_core.errors import InputError

PairTokenizer: TypeAlias = Callable[[tuple[str, str]], Encoding]


def load_tokenizer(path: Path) -> PairTokenizer:
    """Read a tokenizer.json, leaving out the truncation and padding that it may ask for."""
    try:
        tokenizer = Tokenizer.from_file(str(path))
        _break_up(tokenizer, _control_pieces(path))
        return _pair_encoder(tokenizer)
    except Exception as error:  # Before version 1, the library raises nothing narrower.
        raise InputError(f"its {path.name} cannot be read: {error}.") from error


def _pair_encoder(tokenizer: Any) -> PairTokenizer:
    """Bind the options of `encode`. transformers needs tokenizers below version 1, which sets them otherwise."""
    if hasattr(tokenizer, "compile"):
        return partial(tokenizer.compile().encode, encode_special_tokens=True, truncation=None, padding=None)
    tokenizer.encode_special_tokens = True
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda pair: tokenizer.encode(*pair)


def _control_pieces(path: Path) -> list[str]:
    """List the control tokens that text could match. A unigram vocabulary has "[SEP]" as a piece like any other."""
    if _setting(path, "model.type") != "Unigram":
        return []
    return [token["content"] for token in _setting(path, "added_tokens") or () if token.get("special")]


def _setting(path: Path, key: str) -> Any:
    """Read no further than `key`, since megabytes of vocabulary come last."""
    with path.open("rb") as file:
        return next(ijson.items(file, key), None)


def _break_up(tokenizer: Tokenizer, pieces: list[str]) -> None:
    """Cut each of `pieces` after its first character, since no token spans a cut."""
    if pieces:
        starts = "|".join(f"{re.escape(piece[0])}(?={re.escape(piece[1:])})" for piece in pieces)
        cut = pre_tokenizers.Split(Regex(starts), "merged_with_previous")
        usual = tokenizer.pre_tokenizer
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([usual, cut]) if usual else cut
