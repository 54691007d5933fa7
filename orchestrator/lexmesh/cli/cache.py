"""`lexmesh cache`."""

import typer

from lexmesh.cli.output import printable
from lexmesh_services.runtime.cache_stores import clear_disk, results_dir

app = typer.Typer(no_args_is_help=True, help="Manage the cache of verdicts, parses and model scores.")


@app.command()
def clear() -> None:
    """Delete your cached verdicts, parses, scores and Wikipedia's replies. Downloads, stores and imports stay.

    Example: lexmesh cache clear
    """
    print(f"Freed {clear_disk() / 1e6:,.1f} MB in {printable(str(results_dir()))}")
