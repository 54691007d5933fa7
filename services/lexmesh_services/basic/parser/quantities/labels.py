"""Numbers that are no amounts: versions, codes, and whatever was not read whole."""

import re

from lexmesh_dbs.packs.schema import QuantitySettings
from lexmesh_protos.v1.parser_pb2 import Interval
from lexmesh_services.basic.parser.quantities.phrases import END, START, any_of
from lexmesh_services.nlp.intervals import CODE, OPAQUE, VERSION

MARKER_REACH_CHARACTERS = 50
VERSION_PARTS, PART_LIMIT = 3, 1000

_VERSION = re.compile(r"\d{1,3}(?:\.(?:0|[1-9]\d{0,2})){0,2}")
_GROUPED = re.compile(r"\d+(?:\.\d{3})+")


def opaque(written: str) -> Interval:
    """Return the reading that equals only the same spelling."""
    return Interval(dimension=OPAQUE, spelling="".join(written.split()))


def code(written: str) -> Interval:
    """Return the reading of digits that name something, so that a leading zero counts."""
    return Interval(dimension=CODE, unit=CODE, spelling=written)


def version(written: str) -> Interval | None:
    """Return the releases that `written` stands for, if it can be a version: 3.10 is 3.10.0 to 3.10.999."""
    if not _VERSION.fullmatch(written) or _GROUPED.fullmatch(written):
        return None
    parts = list(map(int, written.split(".")))
    low = sum(part * PART_LIMIT ** (VERSION_PARTS - place) for place, part in enumerate(parts, 1))
    return Interval(dimension=VERSION, unit=VERSION, low=low, high=low + PART_LIMIT ** (VERSION_PARTS - len(parts)) - 1)


class LabelParser:
    """Tells a version or a code by a word before it: "the version is higher than 3.9"."""

    def __init__(self, settings: QuantitySettings) -> None:
        def marker(words: str, max_words_between: int) -> re.Pattern[str]:
            between = rf"(?::? ?[^\W\d]+){{0,{max_words_between}}}+"
            return re.compile(rf"{START}{any_of(words)}{END}{between}:? ?$", re.IGNORECASE)

        self._near_version, self._at_version = marker(settings.versions, 4), marker(settings.versions, 0)
        self._near_code = marker(settings.codes, 1)

    def read(self, text: str, start: int, end: int) -> Interval | None:
        """Return the number from `start` to `end` as a version or a code, if it is marked as one."""
        written, reach = text[start:end], max(0, start - MARKER_REACH_CHARACTERS)
        if written.isdecimal() and (
            (len(written) > 1 and written[0] == "0") or self._near_code.search(text, reach, start)
        ):
            return code(written)
        marker = self._near_version if "." in written else self._at_version
        return version(written) if written.count(".") > 1 or marker.search(text, reach, start) else None
