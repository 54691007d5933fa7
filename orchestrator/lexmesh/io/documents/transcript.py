"""What a reader of any format writes down: the document's blocks, and what it could not read."""

from collections.abc import Iterable
from typing import NamedTuple

from lexmesh_core.deadlines import check_deadline
from lexmesh_core.errors import InputError

MAX_DOCUMENT_CHARACTERS = 20_000_000  # A document is held in memory. `check` has a lower limit.
MAX_MARKUP_BYTES = 50 * 10**6  # Of a web page, or of an Office file's XML. Its tree takes many times that in memory.
MAX_ELEMENTS = 1_000_000  # In that markup. Even an empty one takes time and memory.
MIN_PICTURE_AREA = 20_000  # In square points, about 5 by 5 cm. A smaller picture is an icon or a logo.
MAX_PLACES_NAMED = 10

PICTURES = "pictures"
UNKNOWN_CHARACTERS = "characters of a font that does not say what they are"


class Reading(NamedTuple):
    """A document as it was read."""

    text: str
    unread: tuple[str, ...] = ()  # What it shows and `text` lacks, such as "pictures (page 2)".


class Transcript:
    """Collects the Markdown blocks of one document, and refuses it as soon as they pass the limit."""

    def __init__(self, max_characters: int) -> None:
        self.max_characters = max_characters
        self._blocks: list[str] = []
        self._size = 0
        self._unread: dict[str, dict[str, None]] = {}  # The places of each kind of thing, in order.

    def write(self, blocks: Iterable[str]) -> None:
        for block in filter(None, blocks):
            self.check_room(len(block))
            self._blocks.append(block)
            self._size += len(block) + 2

    def check_room(self, characters: int) -> None:
        """Raise `InputError` unless so many more characters fit, or `DeadlineError` if nobody waits for them."""
        check_deadline()
        if self._size + characters > self.max_characters:
            raise InputError(f"has over {self.max_characters:,} characters. Shorten it, or split it.")

    def omit(self, what: str, place: str = "") -> None:
        """Note that `what`, a plural such as "pictures", could not be read at a `place` such as "page 2"."""
        self._unread.setdefault(what, {})[place] = None

    def finished(self) -> Reading:
        if not (text := "\n\n".join(self._blocks)).strip():
            raise InputError("has no text, only pictures, links or scripts. Save what it shows as a PDF or as text.")
        return Reading(text, tuple(_named(what, list(filter(None, at))) for what, at in self._unread.items()))


def check_elements(markup: Iterable[bytes]) -> None:
    """Raise `InputError` if the HTML or XML of one document opens over `MAX_ELEMENTS` elements."""
    if sum(part.count(b"<") - part.count(b"</") for part in markup) > MAX_ELEMENTS:
        raise InputError(f"has over {MAX_ELEMENTS:,} elements of markup. Split it.")


def missing_from(name: object, unread: Iterable[str]) -> list[str]:
    """Return what was not read of a document as the entries of a result's `degraded`."""
    return [f"{what} of {name}" for what in unread]


def _named(what: str, places: list[str]) -> str:
    more = f" and {len(places) - MAX_PLACES_NAMED:,} more" if len(places) > MAX_PLACES_NAMED else ""
    return f"{what} ({', '.join(places[:MAX_PLACES_NAMED])}{more})" if places else what
