"""Every command by name. A command's module is imported only when it is run, or when help lists it."""

import itertools
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

# The module of each command, in the order of the help. It has a function of that name, or an `app` of subcommands.
# A class such as `CheckCommand` beside the function takes over the parsing of its arguments.
MODULES = {
    "check": "check",
    "read": "read",
    "entail": "entail",
    "batch": "batch",
    "evaluate": "evaluate",
    "train": "train",
    "validate": "answers",
    "index": "answers",
    "ask": "answers",
    "relations": "answers",
    "parse": "analysis",
    "transform": "analysis",
    "fitness": "analysis",
    "lookup": "lookup",
    "languages": "languages",
    "mcp": "mcp",
    "serve": "serve",
    "services": "services",
    "resources": "resources",
    "cache": "cache",
    "mesh": "mesh",
}
_VARIADIC = ("--only-imports", "--without-imports")


class LazyGroup(TyperGroup):
    """The group of all commands."""

    def __init__(self, **attributes: Any) -> None:
        super().__init__(**attributes)
        self.commands = _Commands()  # type: ignore[assignment]  # Nothing is ever added to it.

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        return name, command, _with_one_value_each(command, rest) if command else rest


def _with_one_value_each(command: Any, arguments: list[str]) -> list[str]:
    """Repeat each option of `_VARIADIC` before each of its values, which is the only form that Typer knows.

    Such an option takes the words after it, but for those that the command's own arguments still need.
    """
    takes_value = {name for param in command.params if not getattr(param, "is_flag", True) for name in param.opts}
    free, owners, option = [], {}, ""  # The places of the words that no option must take, and what stands before each.
    for place, argument in enumerate(itertools.takewhile("--".__ne__, arguments)):
        if place and arguments[place - 1] in takes_value:
            continue
        if argument.startswith("-") and argument != "-":
            option = argument.partition("=")[0]
        elif option in _VARIADIC:
            owners[place] = option
        else:
            free.append(place)
    needed = sum(param.required for param in command.params if param.param_type_name == "argument") - len(free)
    for place in list(owners)[::-1][: 0 if "--" in arguments else max(needed, 0)]:
        del owners[place]
    return [f"{owners[place]}={word}" if place in owners else word for place, word in enumerate(arguments)]


class _Commands(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        module = import_module(f"{__package__}.{MODULES[name]}")
        holder = typer.Typer(add_completion=False, rich_markup_mode=None)
        if hasattr(module, "app"):
            holder.add_typer(module.app, name=name)
        else:
            holder.command(cls=getattr(module, f"{name.title()}Command", None))(getattr(module, name))
        return typer.main.get_group(holder).commands[name]

    def __iter__(self) -> Iterator[str]:
        return iter(MODULES)

    def __len__(self) -> int:
        return len(MODULES)
