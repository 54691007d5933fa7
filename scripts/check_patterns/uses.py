"""Finding the project's regular expressions, and how each is applied."""

import ast
import importlib
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import BuiltinMethodType, ModuleType
from typing import Any, NamedTuple

import regex

from lexmesh_dbs.packs import BUILT_IN, Pack, read_pack
from lexmesh_dbs.wikipedia.claims import ClaimExtractor
from lexmesh_services.basic.parser.cleaning import Cleaner
from lexmesh_services.basic.parser.quantities.cells import HeaderParser
from lexmesh_services.basic.parser.quantities.parser import QuantityParser
from lexmesh_services.basic.parser.quantities.units import UnitParser
from lexmesh_services.basic.parser.trees import TreeBuilder
from lexmesh_services.complex.check.citations import Citations
from lexmesh_services.complex.check.sources import SourceNames

ROOT = Path(__file__).parents[2]
SCAN = "finditer"  # It stands for every method that tries one start after another.
ANCHORED = {"match", "fullmatch"}
METHODS = {*ANCHORED, SCAN, "search", "findall", "split", "sub", "subn"}
STAND_IN = "L"  # For a part of a pattern that is known only at run time.


class Use(NamedTuple):
    place: str  # A module with the name that holds the pattern or the function that applies it, or a pack's key.
    pattern: re.Pattern[Any] | regex.Pattern[Any]
    method: str


def uses() -> Iterator[Use]:
    """Yield the patterns that modules hold, that functions write, that packs give, and that are composed from packs."""
    for module in _modules():
        for name, value in vars(module).items():
            if name in _assigned(module):
                yield from _held(module, name, value)
        yield from _written(module)
    for folder in sorted(BUILT_IN.iterdir()):
        composed = [use for user in _users_of(read_pack(folder, is_trusted=True)) for use in _attributes(user)]
        yield from composed
        for path in sorted(folder.glob("*.toml")):
            for use in _given(f"{folder.name}/{path.stem}", tomllib.loads(path.read_text(encoding="utf-8"))):
                yield from () if any(use.pattern.pattern in each.pattern.pattern for each in composed) else [use]


@cache
def _modules() -> list[ModuleType]:
    modules = []
    for path in sorted(ROOT.glob("*/lexmesh*/**/*.py")):
        if re.search(r"^import (re|regex)$", path.read_text(encoding="utf-8"), re.MULTILINE):
            name = ".".join(path.relative_to(ROOT).with_suffix("").parts[1:]).removesuffix(".__init__")
            try:
                modules.append(importlib.import_module(name))
            except ModuleNotFoundError as error:  # An extra's, such as PyTorch.
                print(f"Skipped {name}, since {error.name} is not installed.")
    return modules


def _users_of(pack: Pack) -> Iterator[object]:
    """Yield the objects that compose patterns from `pack`."""
    quantities = QuantityParser(pack.quantities)
    yield TreeBuilder(pack, quantities)
    yield HeaderParser(pack.quantities, UnitParser(pack.quantities))
    yield Cleaner(pack.words, bool)
    yield Citations("", SourceNames([]), pack.phrasebook.citations)
    yield from [ClaimExtractor(pack)] if pack.wikipedia else ()


def _held(module: ModuleType, name: str, value: object) -> Iterator[Use]:
    place = f"{module.__name__}:{name}"
    if isinstance(value, re.Pattern | regex.Pattern):
        source = _source(module) + "".join(each for each in map(_source, _modules()) if module.__name__ in each)
        yield from (Use(place, value, method) for method in _methods(re.findall(rf"(?<!\w){name}\.(\w+)", source)))
    elif isinstance(value, BuiltinMethodType) and isinstance(value.__self__, re.Pattern):
        yield from (Use(place, value.__self__, method) for method in _methods([value.__name__]))
    elif isinstance(value, dict | list | tuple):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _held(module, name, each)
    elif type(value).__module__.startswith(("lexmesh_services.basic.parser", "lexmesh_dbs.wikipedia")):
        yield from _attributes(value)


def _attributes(holder: object) -> Iterator[Use]:
    lazy = [name for name, member in vars(type(holder)).items() if isinstance(member, cached_property)]
    for name in dict.fromkeys([*getattr(holder, "__dict__", ()), *lazy]):
        yield from _held(importlib.import_module(type(holder).__module__), name, getattr(holder, name))


def _written(module: ModuleType) -> Iterator[Use]:
    """Yield the patterns that are written in a function's body, unless an object keeps them."""
    for function in (node for node in ast.walk(_tree(module)) if isinstance(node, ast.FunctionDef | ast.Lambda)):
        name = getattr(function, "name", "lambda")
        for node in ast.walk(function):
            match node:
                case ast.Call(ast.Attribute(ast.Name("re" | "regex" as engine), method), [pattern, *others]) if (
                    engine in vars(module) and (method in METHODS or (method == "compile" and name != "__init__"))
                ):
                    named = re.findall(r"\bre\.([A-Z]+)", " ".join(map(ast.unparse, [*others, *node.keywords])))
                    flags = sum(re.RegexFlag[flag] for flag in named)
                    compiled = vars(module)[engine].compile(_evaluated(pattern, module), flags)
                    called = [method] if method in METHODS else re.findall(r"\.(\w+)", ast.unparse(function))
                    yield from (Use(f"{module.__name__}:{name}", compiled, each) for each in _methods(called))


def _evaluated(node: ast.expr, module: ModuleType) -> Any:
    if isinstance(node, ast.JoinedStr):
        return "".join(
            str(_evaluated(part.value if isinstance(part, ast.FormattedValue) else part, module))
            for part in node.values
        )
    try:
        return eval(ast.unparse(node), vars(module) | {"__builtins__": {}})
    except (NameError, SyntaxError):
        return STAND_IN


def _given(place: str, value: object) -> Iterator[Use]:
    """Yield every string of a pack's file that reads as a pattern, so that a new key needs no entry here."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from (*_given(place, key), *_given(f"{place}.{key}", each))
    elif isinstance(value, list):
        for each in value:
            yield from _given(place, each)
    elif isinstance(value, str) and re.search(r"[*+]|\{\d*,", value):
        with suppress(re.error):
            yield Use(place, re.compile(value, re.VERBOSE if "\n" in value else 0), SCAN)


def _methods(called: Iterable[str]) -> set[str]:
    """Return how to try a pattern, given the attributes that the code takes of it. In doubt, it is scanned."""
    return {name if name in ANCHORED else SCAN for name in METHODS.intersection(called)} or {SCAN}


@cache
def _source(module: ModuleType) -> str:
    return Path(module.__file__ or "").read_text(encoding="utf-8")


@cache
def _tree(module: ModuleType) -> ast.Module:
    return ast.parse(_source(module))


@cache
def _assigned(module: ModuleType) -> set[str]:
    names = (node for node in ast.walk(_tree(module)) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
