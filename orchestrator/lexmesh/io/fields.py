"""What the columns of a file of pairs may be called, and how a row's values become a pair."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lexmesh.pairs import Pair
from lexmesh.results import Failure
from lexmesh_core.errors import InputError
from lexmesh_dbs.tables import Column

# Case, spaces and punctuation do not count. Of two headings for an optional column, the earlier is read.
_COLUMNS = (
    Column(
        "text",
        ("premise", "sentence1", "sentence_a", "sent1", "text1", "text_a", "t"),
        fallbacks=("context", "evidence", "document", "doc"),
    ),
    Column(
        "hypothesis",
        ("sentence2", "sentence_b", "sent2", "text2", "text_b", "hyp", "h"),
        fallbacks=("claim", "statement"),
    ),
    Column("id", ("pair_id", "uid", "guid", "idx", "index"), required=False),
    Column(
        "label",
        ("gold_label", "gold", "entailment", "entailment_label", "entailment_judgment", "expected"),
        required=False,
    ),
    Column("lang", ("language",), required=False),
)


@dataclass(frozen=True)
class ReadOptions:
    """What a file does not say about itself. Each field is also an option of the commands that read pairs."""

    text_column: str = ""
    hypothesis_column: str = ""
    id_column: str = ""
    label_column: str = ""
    lang_column: str = ""
    sheet: str = ""
    encoding: str = ""  # Empty for UTF-8.
    labels: str = ""  # "two-way" or "three-way". Empty to tell from the labels that occur.
    label_map: Mapping[str, str] = field(default_factory=dict)  # The meaning of labels such as "0".

    def columns(self) -> list[Column]:
        """Return the columns to look for, with the headings that the user chose."""
        chosen = {column.name: getattr(self, f"{column.name}_column") for column in _COLUMNS}
        columns = [
            column._replace(exact=chosen[column.name], required=column.required or bool(chosen[column.name]))
            for column in _COLUMNS
        ]
        return sorted(columns, key=lambda column: not column.exact)  # What the user chose is claimed first.

    def missing_columns_error(self, name: str) -> InputError:
        """Return the error for the file `name`, which lacks the required columns."""
        wanted = ", ".join(repr(column.exact or column.name) for column in self.columns() if column.required)
        return InputError(
            f"{name} has no header or keys that name the columns {wanted}. "
            "Add them, or give the file's own names with --text-column and --hypothesis-column."
        )


class InputRow(NamedTuple):
    """One row of any format."""

    place: str  # Such as "Line 7".
    values: Mapping[str, Any]  # By the names of the columns.
    problem: str
    cells: Mapping[str, Any]  # The whole row, by the file's own names.


def to_pair(row: InputRow, number: int) -> Pair | Failure:
    """Return `row` as a `Pair`, or a `Failure` if it is invalid. A row with no id gets `number`."""
    values = {name: value for name, value in row.values.items() if value is not None and value != ""}
    id = values.get("id", number)
    if row.problem:
        return Failure(id, f"{row.place}: {row.problem}")
    for name in ("text", "hypothesis"):
        if name not in values:
            return Failure(id, f"{row.place}: It has no {name}. Each row needs: text, hypothesis.")
        if not isinstance(values[name], str):
            return Failure(id, f"{row.place}: Its {name} is not a string. Put it in quotes.")
    label, lang = (str(values[name]).strip() if name in values else None for name in ("label", "lang"))
    return Pair(values["text"], values["hypothesis"], id, label, lang)
