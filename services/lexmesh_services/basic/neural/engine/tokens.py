"""A tokenizer that loses nothing, and that takes whatever a user writes as plain text."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import ijson
from tokenizers import Encoding, Regex, Tokenizer, pre_tokenizers

from lexmesh_core.errors import InputError
from lexmesh_services.basic.neural.engine.checkers import PLACEHOLDER

PairTokenizer: TypeAlias = Callable[[tuple[str, str]], Encoding]
_Encoder: TypeAlias = Callable[[str | tuple[str, str]], Encoding]


def load_tokenizer(path: Path, template: str = "") -> PairTokenizer:
    """Read a tokenizer.json, leaving out the truncation and padding that it may ask for.

    With a `template`, a pair is filled into that and read as one text.
    """
    try:
        tokenizer = Tokenizer.from_file(str(path))
        if _setting(path, "model.type") == "Unigram":  # Its vocabulary has "[SEP]" as a piece like any other.
            _break_up(tokenizer, _control_tokens(path))
        encode = _encoder(tokenizer, reads_control_tokens=bool(template))
    except Exception as error:  # Before version 1, the library raises nothing narrower.
        raise InputError(f"its {path.name} cannot be read: {error}.") from error
    if not template:
        return encode
    ids, marks = list(encode(PLACEHOLDER.sub("a", template)).ids), set(encode("").ids)
    if any(outer == inner and outer in marks for outer, inner in (ids[:2], ids[-2:])):
        raise InputError("its tokenizer adds the control token that its template starts or ends with. Take that out.")
    return partial(_encode_filled, encode, template, _control_tokens(path))


def _encoder(tokenizer: Any, *, reads_control_tokens: bool) -> _Encoder:
    """Bind the options of `encode`. transformers needs tokenizers below version 1, which sets them otherwise."""
    as_text = not reads_control_tokens
    if hasattr(tokenizer, "compile"):
        return partial(tokenizer.compile().encode, encode_special_tokens=as_text, truncation=None, padding=None)
    tokenizer.encode_special_tokens = as_text
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda texts: tokenizer.encode(texts) if isinstance(texts, str) else tokenizer.encode(*texts)


def _encode_filled(encode: _Encoder, template: str, control_tokens: list[str], pair: tuple[str, str]) -> Encoding:
    """Encode the template's control tokens as such. Those that the pair spells get a space, and so stay text."""
    sides = dict(zip(("text", "hypothesis"), pair, strict=True))
    if control_tokens:
        sides = {name: re.sub(_starts(control_tokens), r"\g<0> ", side) for name, side in sides.items()}
    return encode(PLACEHOLDER.sub(lambda found: sides[found[1]], template))


def _control_tokens(path: Path) -> list[str]:
    return [token["content"] for token in _setting(path, "added_tokens") or () if token.get("special")]


def _starts(pieces: list[str]) -> str:
    """Return a pattern for the first character of each of `pieces`."""
    return "|".join(f"{re.escape(piece[0])}(?={re.escape(piece[1:])})" for piece in pieces)


def _setting(path: Path, key: str) -> Any:
    """Read no further than `key`, since megabytes of vocabulary come last."""
    with path.open("rb") as file:
        return next(ijson.items(file, key), None)


def _break_up(tokenizer: Tokenizer, pieces: list[str]) -> None:
    """Cut each of `pieces` after its first character, since no token spans a cut."""
    if pieces:
        cut = pre_tokenizers.Split(Regex(_starts(pieces)), "merged_with_previous")
        usual = tokenizer.pre_tokenizer
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([usual, cut]) if usual else cut
