"""Descriptions of checkers: how a model's makers feed it and read it, where its config.json does not say.

The TOML files beside this one are the shipped descriptions. docs/models.md has their format.
"""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from lexmesh_core.errors import InputError
from lexmesh_services.basic.neural.engine.scores import Labels

SUFFIX = ".toml"
PLACEHOLDER = re.compile(r"\{(text|hypothesis)\}")
MAX_TOKENS = 32_768  # Attention takes memory by the square of the length.


@dataclass(frozen=True)
class Checker:
    """One description. What it leaves out is as for any NLI model, so `Checker()` describes those."""

    model: str = ""  # A folder, or a name on the hub.
    template: str = ""  # The model's input, between its tokenizer's marks. Without one, its tokenizer joins the pair.
    labels: tuple[str, ...] = ()  # In the order of its outputs.
    label_tokens: tuple[int, ...] = ()  # Of an encoder-decoder that writes its answer: the id that begins each label.
    max_tokens: int = 0


def _is_list_of(kind: type, value: object) -> bool:
    return isinstance(value, list) and all(type(item) is kind for item in value)


# For each key, a test of its value, and what the test asks for.
_KEYS: dict[str, tuple[Callable[[Any], object], str]] = {
    "model": (lambda value: isinstance(value, str) and value, "a folder, or a hub name in the form owner/model"),
    "template": (
        lambda value: isinstance(value, str) and set(re.findall(r"\{(\w{1,40})\}", value)) == {"text", "hypothesis"},
        "a string with both {text} and {hypothesis} in it, and no other placeholder",
    ),
    "labels": (lambda value: _is_list_of(str, value), "a list of names"),
    "label_tokens": (lambda value: _is_list_of(int, value) and min(value, default=0) >= 0, "a list of token ids"),
    "max_tokens": (lambda value: type(value) is int and 0 < value <= MAX_TOKENS, f"a number up to {MAX_TOKENS:,}"),
}


def checker_for(name: str) -> Checker:
    """Return the description in the file `name`, or the one that ships for the model `name`, or an empty one.

    A folder that is named as one of those models is taken for a copy of it.
    """
    path = Path(name).expanduser()
    if name.endswith(SUFFIX):
        return _read(path)
    copied = (each for hub_name, each in shipped_checkers().items() if Path(hub_name).name == path.name.casefold())
    if path.is_dir() and (checker := next(copied, None)):
        return replace(checker, model=name)
    return shipped_checkers().get(name.casefold(), Checker())


@cache
def shipped_checkers() -> dict[str, Checker]:
    """Return the descriptions that come with lexmesh, by their models' names in lower case, as the hub ignores case."""
    return {checker.model.casefold(): checker for checker in map(_read, Path(__file__).parent.glob(f"*{SUFFIX}"))}


def _read(path: Path) -> Checker:
    try:
        table = {"model": ""} | tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"its description cannot be read: {error}.") from error
    for key, value in reversed(table.items()):
        if key not in _KEYS:
            raise InputError(f"its description sets {key!r}, which is no key. The keys are: {', '.join(_KEYS)}.")
        if not _KEYS[key][0](value):
            raise InputError(f"in its description, {key} must be {_KEYS[key][1]}.")
    if (folder := path.parent / Path(table["model"]).expanduser()).is_dir():
        table["model"] = str(folder.resolve())
    checker = Checker(**{key: tuple(value) if isinstance(value, list) else value for key, value in table.items()})  # type: ignore[arg-type]
    if checker.labels:
        Labels.read(dict(enumerate(checker.labels)), "In its description, give them those names, in the same order.")
    if checker.label_tokens and not len(set(checker.label_tokens)) == len(checker.label_tokens) == len(checker.labels):
        raise InputError("in its description, label_tokens must have one id for each of its labels, and none twice.")
    return checker
