"""Finding columns by their headings."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from lexmesh_core.errors import InputError
from lexmesh_dbs.normalize import fold


class Column(NamedTuple):
    """A column to read from a table, and the headings that identify it."""

    name: str
    headings: Collection[str] = ()  # What a header may call it, besides `name`.
    required: bool = True
    exact: str = ""  # The one heading that counts, if the user chose it.
    fallbacks: Collection[str] = ()  # Headings that often mean something else, so count only if no other is there.

    def wanted(self, present: Collection[str]) -> list[str]:
        """Return the normalised headings that match this column among those `present`, the preferred first."""
        if self.exact:
            return [_normalised(self.exact)]
        usual = [_normalised(heading) for heading in (self.name, *self.headings)]
        return usual if any(heading in present for heading in usual) else list(map(_normalised, self.fallbacks))

    def has_usual_heading(self, headings: Sequence[str]) -> bool:
        """Return True if one of `headings` names this column without its fallbacks."""
        return bool(find_columns(headings, [self._replace(fallbacks=())]))


def find_columns(cells: Sequence[str], columns: Sequence[Column]) -> dict[str, int]:
    """Return each column's index if `cells` is a header, or an empty dict if a required column is missing."""
    unclaimed = dict(enumerate(map(_normalised, cells)))
    positions = {}
    for column in columns:
        wanted = column.wanted(unclaimed.values())
        at = next((at for heading in wanted for at, cell in unclaimed.items() if cell == heading), None)
        if at is not None:
            positions[column.name] = at
            del unclaimed[at]
        elif column.required:
            return {}
    return positions


def check_unambiguous(name: str, headings: Sequence[str], columns: Sequence[Column]) -> None:
    """Raise `InputError` if two headings could be the same required column."""
    claimed, present = find_columns(headings, columns).values(), list(map(_normalised, headings))
    for column in columns:
        wanted = column.wanted(present)
        rivals = {at: cell for at, cell in enumerate(headings) if present[at] in wanted}
        if column.required and len(rivals) > 1 and rivals.keys() - claimed:
            raise InputError(
                f"In {name}, {' or '.join(map(repr, rivals.values()))} could be the {column.name}. "
                "Rename one, or choose the column with an option."
            )


def _normalised(heading: str) -> str:
    return _letters_and_digits(heading[:100])


@lru_cache(maxsize=1_000)
def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))
