"""`lexmesh languages`."""

from typing import Annotated

import typer

from lexmesh.cli.options import Json
from lexmesh.cli.output import print_json, print_table, printable
from lexmesh_core.distribution import require_full_install
from lexmesh_core.languages import READABLE
from lexmesh_core.limits import check_language
from lexmesh_dbs import packs
from lexmesh_dbs.packs.features import FEATURES

Code = Annotated[str, typer.Argument(metavar="CODE", help="The language's code, such as sv.")]

app = typer.Typer()


@app.callback(invoke_without_command=True)
def languages(context: typer.Context, json: Json = False) -> None:
    """List the languages and what each has, or start a pack for one.

    Example: lexmesh languages
    """
    if context.invoked_subcommand:
        return
    require_full_install("Listing the languages of this machine")
    with_packs = packs.languages()
    rows = [_summary(code) for code in (*with_packs, *sorted(READABLE.difference(with_packs)))]
    if json:
        print_json(rows)
    else:
        print_table([name.title() for name in rows[0]], (list(row.values()) for row in rows))


@app.command()
def new(code: Code) -> None:
    """Write a pack from the parser, the wordnet and the locale data that exist for a language.

    Example: lexmesh languages new sv
    """
    require_full_install("Writing a language pack")
    from lexmesh_dbs.scaffolding import new_pack

    print(printable(f"Wrote {new_pack(code)}"))
    check(code)


@app.command()
def check(code: Code, json: Json = False) -> None:
    """Check a language's pack, and say what it lacks and what that turns off.

    Example: lexmesh languages check ro
    """
    check_language(code, "to `languages check`")
    pack = packs.load_pack(code)
    from lexmesh_dbs.builders import resources_by_service
    from lexmesh_services.basic.parser.words import WordClasses

    WordClasses(pack), resources_by_service(pack)  # These find the names that the schema cannot.
    missing = [(feature.name, feature.place, feature.turns_off) for feature in FEATURES if not feature.is_in(pack)]
    if json:
        print_json([dict(zip(("missing", "place", "turns_off"), row, strict=True)) for row in missing])
    elif missing:
        print_table(["Missing", "Where it goes", "What that turns off"], missing)
    else:
        print(printable(f"The {pack.name} pack lacks nothing."))


def _summary(code: str) -> dict[str, str]:
    from lexmesh_services.basic.neural.engine.presets import model_for

    pack = packs.load_pack(code)
    origin = {packs.BUILT_IN: "built in"}.get(pack.folder.parent, "yours") if pack.folder.exists() else ""
    return {
        "code": code,
        "name": pack.name,
        "pack": origin,
        "parser": pack.parser.model,
        "licence": pack.parser.licence,
        "wordnet": ", ".join(pack.resources.get("synonyms", ())),
        "lemmatizer": ", ".join(pack.resources.get("lemmatizer", ())),
        "model": model_for(code),
    }
