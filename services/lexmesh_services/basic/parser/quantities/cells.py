"""Reading a table's cell as a quantity, in the unit and the scale that its header or its caption gives."""

import itertools
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lexmesh_dbs.packs.schema import QuantitySettings
from lexmesh_protos.v1.parser_pb2 import CellText, CellValue
from lexmesh_services.basic.parser.quantities.numbers import Amount
from lexmesh_services.basic.parser.quantities.parser import QuantityParser
from lexmesh_services.basic.parser.quantities.phrases import END, START, any_of
from lexmesh_services.basic.parser.quantities.units import COUNT, ORDINAL, PERCENT, UnitParser, Units, conversion
from lexmesh_services.nlp.intervals import OPAQUE, TIMES

MAX_CELL_CHARACTERS = 80
MAX_WORDS_AFTER = 2

_BRACKETED = re.compile(r"(?P<currency>\W{0,2}?)\( ?(?P<amount>\W?\d[^()]*?) ?\) ?(?P<percent>%?)")
_AFTERTHOUGHT = re.compile(r" ?(?:\([^()]*\)|\[[^\[\]]*\]|[*†‡]+)$")
# A timestamp counts as its day.
_TOO_FINE = re.compile(r"(?<=\d{4}-\d\d-\d\d) \d\d:\d\d.*| (?=,)")
_WITH_DECIMALS = re.compile(r"-?\d[\d.,]{0,20}[.,](?:\d\d?|\d{4,20})")
_OTHER_SEPARATORS = str.maketrans(".,", ",.")
_ENDING = re.compile(r"(?<=\w) ?(?:[(\[（][^()]*[)\]）]|, [^,]*| \S+)$")
_UNIT_PLACE = re.compile(r"(?<=[(\[（,/])|(?:^|(?<= ))(?=\S+$)|(?=[$€£¥%])")


class Header(NamedTuple):
    """What a header or a caption says of the numbers under it."""

    scale: float = 1
    units: Units = ()
    name: str = ""  # What is left of the header without them.


class HeaderParser:
    """Finds the scale and the unit in the headers and captions of one language."""

    def __init__(self, settings: QuantitySettings, units: UnitParser) -> None:
        self._units = units
        self._scales = {word.casefold(): scale for word, scale in (settings.money_scales | settings.scales).items()}
        words = any_of(word for word, scale in settings.scales.items() if scale >= 1_000)
        currency = units.currencies.pattern
        self._scale = re.compile(
            rf"(?<!\d)(?<!\d ){START}(?:(?P<word>{words})(?:s|e|en)?|(?P<zeros>['’]?000s?)"
            rf"|(?<=[(\s$€£¥])(?P<letter>{any_of(settings.money_scales)})(?=\W*$|\)| ?{currency})){END}",
            re.IGNORECASE,
        )
        self.read = lru_cache(maxsize=256)(self._read)

    def _read(self, name: str, caption: str) -> Header:
        own, shared = self._in(name), self._in(caption)
        shared = shared if shared.scale > 1 or caption.rstrip(".: ").endswith(")") else Header()
        is_share = own.units == (PERCENT,)
        ending = _ENDING.search(name[-MAX_CELL_CHARACTERS:])
        bare = (
            name.removesuffix(ending[0])
            if ending and own != Header() == self._in(name.removesuffix(ending[0]))
            else name
        )
        return (
            own._replace(name=bare)
            if own.scale > 1 or is_share
            else Header(shared.scale, own.units or shared.units, bare)
        )

    def _in(self, label: str) -> Header:
        scale, places = 1.0, [place.start() for place in _UNIT_PLACE.finditer(label)]
        if found := self._scale.search(label):
            currency = self._units.currencies.before(label, found.start())
            currency = currency or self._units.currencies.after(label, found.end())
            if currency or not found["letter"]:  # Without a currency, "m" is a length.
                scale = 1_000 if found["zeros"] else self._scales[(found["word"] or found["letter"]).casefold()]
                places[:0] = [found.end(), label.find(" ", found.end() + 1)]  # "thousands of tonnes"
            if currency:
                return Header(scale, currency.meaning)
        units = (self._units.after(label, place) for place in places if place >= 0)
        return Header(scale, next((unit.meaning for unit in units if unit), ()))


class CellParser:
    """Reads the cells of one language."""

    def __init__(self, settings: QuantitySettings, quantities: QuantityParser) -> None:
        self._quantities, self._headers = quantities, HeaderParser(settings, UnitParser(settings))
        self._exception = re.compile(rf"{START}{any_of(settings.exceptions)}{END}([^)]*)", re.IGNORECASE)

    def read(self, cell: CellText) -> CellValue:
        """Return the value of `cell`. A note in brackets or a word or two after its number is passed over."""
        text = _TOO_FINE.sub("", cell.text.replace("−", "-").replace("\xa0", " "))
        bracketed = _BRACKETED.fullmatch(text) if len(text) <= MAX_CELL_CHARACTERS else None
        text = "".join(bracketed.groups()) if bracketed else _AFTERTHOUGHT.sub("", text[: MAX_CELL_CHARACTERS + 1])
        header, scale = self._headers.read(cell.name, "" if self._is_excepted(cell) else cell.caption), 1.0

        def labelled(amount: Amount) -> Amount:
            nonlocal scale
            scale = header.scale if amount.scale == 1 and not {PERCENT, ORDINAL} & {*amount.units} else 1
            return amount._replace(scale=amount.scale * scale, units=amount.units or header.units)

        found = self._quantities.read_one(text, labelled) if len(text) <= MAX_CELL_CHARACTERS else None
        is_unread = not found or found.readings[0].dimension == OPAQUE or found.end < len(text)
        if is_unread and _WITH_DECIMALS.fullmatch(text):  # A spreadsheet writes in its own locale: "1.204,50".
            found = self._quantities.read_one(text.translate(_OTHER_SEPARATORS), labelled)
        if not found or text[: found.start].strip(" +") or len(text[found.end :].split()) > MAX_WORDS_AFTER:
            return CellValue()
        unit = next((reading.unit for reading in found.readings if reading.dimension not in TIMES), "")
        _, size, zero = conversion(unit or COUNT)
        return CellValue(
            readings=found.readings,
            unit_size=size,
            unit_zero=zero,
            scale=scale,
            bracketed=bool(bracketed),
            name=header.name,
        )

    def _is_excepted(self, cell: CellText) -> bool:
        """Tell whether the caption leaves the cell out of its scale. One word would not do: "share-based pay"."""
        excepted = {pair for clause in self._exception.findall(cell.caption) for pair in _bigrams(clause)}
        return not excepted.isdisjoint(_bigrams(f"{cell.row} {cell.name}"))


def _bigrams(wording: str) -> Iterator[tuple[str, str]]:
    return itertools.pairwise(re.findall(r"\w+", wording.lower()))
