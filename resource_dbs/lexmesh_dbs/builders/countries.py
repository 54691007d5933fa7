"""The codes and the formal names of countries, from ISO 3166."""

import itertools
from collections.abc import Iterator

import pycountry

from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation, both_ways

CODE_SCORE = 0.8  # Most codes stand for other things too.


def entries(pack: Pack) -> Iterator[Entry]:
    """Yield each country's codes as acronyms, and links between its names."""
    for country in pycountry.countries:
        spellings = (getattr(country, field, None) for field in ("common_name", "name", "official_name"))
        names = [name for name in dict.fromkeys(spellings) if name and "," not in name]
        for code, name in itertools.product((country.alpha_2, country.alpha_3), names):
            yield from both_ways(Entry("acronyms", code, Relation.STANDS_FOR, name, CODE_SCORE))
        for name, alias in itertools.permutations(names, 2):
            yield Entry("background", name, Relation.IS, alias)
