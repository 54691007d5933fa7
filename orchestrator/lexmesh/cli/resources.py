"""`lexmesh resources`."""

from typing import Annotated, Any

import typer

from lexmesh.cli.options import Given, Json, with_settings
from lexmesh.cli.output import print_json, print_table
from lexmesh.settings import Settings
from lexmesh_dbs import builders
from lexmesh_dbs.downloads import spacy_model
from lexmesh_dbs.packs import Pack, load_pack
from lexmesh_dbs.progress import say
from lexmesh_dbs.store import Store

app = typer.Typer(no_args_is_help=True, help="List, build and import the data behind the basic services.")


def _built_in(pack: Pack) -> list[str]:
    return list(dict.fromkeys(name for names in pack.resources.values() for name in names))


@app.command("list")
@with_settings("lang")
def list_(given: Given, json: Json = False) -> None:
    """List a language's resources, with their sizes and licences."""
    pack = load_pack(Settings.load(**given).lang)
    rows: list[dict[str, Any]] = []
    for name in _built_in(pack):
        resource = builders.describe(pack, name)
        path = builders.store_path(resource)
        store = Store(path) if path.exists() else None
        rows.append(
            {
                **vars(resource),
                "services": [service for service, names in pack.resources.items() if name in names],
                "entries": sum(store.counts.values()) if store else None,
                "size_bytes": store.size_bytes if store else None,
            }
        )
    if json:
        print_json(rows)
        return
    print_table(
        ["Name", "Services", "Entries>", "MB>", "Licence"],
        (
            (
                row["name"],
                ", ".join(row["services"]),
                "not built" if row["entries"] is None else f"{row['entries']:,}",
                "" if row["size_bytes"] is None else f"{row['size_bytes'] / 1e6:.1f}",
                row["licence"],
            )
            for row in rows
        ),
    )


@app.command()
@with_settings("lang")
def build(
    given: Given,
    force: Annotated[bool, typer.Option("--force", help="Rebuild what is already built.")] = False,
) -> None:
    """Download and build a language's resources now, so that everything works offline afterwards."""
    pack = load_pack(Settings.load(**given).lang)
    spacy_model(pack.parser["model"], pack.model_package)
    for name in _built_in(pack):
        builders.built_store(pack, name, again=force)
    say(f"The {pack.name} resources are ready.")
