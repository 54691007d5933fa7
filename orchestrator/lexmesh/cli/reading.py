"""The options of the commands that read files of pairs."""

import functools
from collections.abc import Callable
from typing import Annotated, Any

import typer

from lexmesh.cli.options import Command, Given, with_options
from lexmesh.io.fields import ReadOptions
from lexmesh_core.errors import InputError


def _option(metavar: str, help: str) -> Any:
    return Annotated[str | None, typer.Option(metavar=metavar, help=help)]


_OPTIONS = {
    "text_column": _option("NAME", "The column of texts, if it has an unusual name."),
    "hypothesis_column": _option("NAME", "The column of hypotheses."),
    "id_column": _option("NAME", "The column of ids."),
    "lang_column": _option("NAME", "The column that gives each pair's language."),
    "sheet": _option("NAME", "The sheet to read, if a workbook has several."),
    "encoding": _option("NAME", "Such as cp1252 or utf-16. Default: UTF-8."),
    "label_column": _option("NAME", "The column of gold labels."),
    "labels": _option("two-way|three-way", 'Whether NO means "not entailed" or "contradiction".'),
    "label_map": _option("LABEL=MEANING,…", "Such as 0=entailment,1=neutral,2=contradiction,-1=skip."),
}
LABELS = tuple(name for name in _OPTIONS if name.startswith("label"))
COLUMNS = tuple(name for name in _OPTIONS if name not in LABELS)


def with_reading(*names: str) -> Callable[[Command], Command]:
    """Give a command the options `names`, and pass it their values as `reading`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(given: Given, **arguments: Any) -> None:
            values = {name: value for name in names if (value := arguments.pop(name))}
            if "label_map" in values:
                values["label_map"] = _meanings(values["label_map"])
            command(given, reading=ReadOptions(**values), **arguments)

        return with_options(run, {name: _OPTIONS[name] for name in names}, instead_of="reading")

    return decorate


def _meanings(option: str) -> dict[str, str]:
    if not all("=" in part for part in option.split(",")):
        raise InputError("Write --label-map as LABEL=MEANING,…, such as 0=entailment,1=not_entailment.")
    return dict(part.rsplit("=", 1) for part in option.split(","))
