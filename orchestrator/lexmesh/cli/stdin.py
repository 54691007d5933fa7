"""Arguments that may be - for standard input."""

from lexmesh_dbs.tables import STDIN, opened


def or_stdin(argument: str, max_characters: int, encoding: str = "") -> str:
    """Return `argument`, or the text on standard input if it is "-"."""
    if argument != STDIN:
        return argument
    with opened(STDIN, encoding) as file:
        return file.read_text(max_characters)
