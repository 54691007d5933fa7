"""The path rules and acronyms that come with a language pack, mined beforehand."""

from collections.abc import Iterator

from lexmesh_dbs.dirt import table
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry


def entries(pack: Pack) -> Iterator[Entry]:
    """Return the entries of the pack's dirt.tsv."""
    return table.entries(table.read_table(pack.folder / "dirt.tsv"))
