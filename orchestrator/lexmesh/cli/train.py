"""`lexmesh train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lexmesh.cli.options import CALL_OPTIONS, MODEL_OPTIONS, Overrides, with_settings
from lexmesh.cli.output import print_table
from lexmesh.cli.read_options import LABELLED_OPTIONS, with_read_options
from lexmesh.client import Client
from lexmesh.io.fields import ReadOptions

if TYPE_CHECKING:
    from lexmesh_services.judges.hybrid.adaptation import Validation


@with_settings(*CALL_OPTIONS, "judge", *MODEL_OPTIONS, "only_imports", "without_imports")
@with_read_options(*LABELLED_OPTIONS)
def train(
    overrides: Overrides,
    read_options: ReadOptions,
    files: Annotated[
        list[str], typer.Argument(help="Labelled answers or pairs, - for stdin, or any of rte1-dev to rte3-test.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the model here, and do not use it."),
    ] = None,
) -> None:
    """Fit a judge to labelled answers or pairs, and use the result on this machine from now on.

    The default judge is cross-validated, and is changed only if it gets better. A run that was stopped resumes from
    the cache.

    \b
    Examples:
      lexmesh train our-answers.jsonl
      lexmesh train our-pairs.jsonl rte3-dev --judge rules
    """
    with Client(**overrides) as client:
        path = client.train(*files, output=output, reading=read_options, on_validated=_print_validation)
    if path is None:
        print("The judge is left as it was, since training did not make it better. More labels may.")
    else:
        print(f"Wrote {path}" + ("" if output else ". Delete it to go back to the shipped model."))


def _print_validation(validation: "Validation") -> None:
    print(f"Cross-validated on {validation.cases:,} labels, split by their {validation.sources:,} sources\n")
    print_table(
        ["Judge", "Balanced accuracy>", "Accuracy>", "Log loss>"],
        (
            (name, f"{figures.balanced_accuracy:.1%}", f"{figures.accuracy:.1%}", f"{figures.log_loss:.3f}")
            for name, figures in (("Before", validation.before), ("After", validation.after))
        ),
    )
    print()
