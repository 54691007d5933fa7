"""Reading one amount: a number with its sign and its units or currency."""

import re

from lexmesh_dbs.packs.schema import QuantitySettings
from lexmesh_services.basic.parser.quantities.numbers import VULGAR_FRACTIONS, Amount, NumberParser
from lexmesh_services.basic.parser.quantities.phrases import END, LETTER, Phrases, any_of, listed
from lexmesh_services.basic.parser.quantities.units import MONEY, ORDINAL, PERCENT, UnitParser, conversion

CENTS_IN_A_UNIT = 100
MAX_UNITS = 4  # In one amount: "1 day, 2 hours 3 minutes and 4 seconds".

_WORD_END = re.compile(END)
_ELIDED = re.compile(" [a-z]'[aeiouhy]", re.IGNORECASE)  # "En 2005 l'usine" has no litres.


class AmountParser:
    """Reads the amounts of one language."""

    def __init__(self, settings: QuantitySettings) -> None:
        self._units = UnitParser(settings)
        self.numbers = numbers = NumberParser(settings, self._units)
        self.ordinals = Phrases(settings.ordinals)
        # A dash after a word or a number joins the two, and is no sign.
        sign = rf"(?<!{LETTER})(?<![)%°-])(?<!\d )[-+]|{any_of(settings.minus)} ?"
        self._sign = re.compile(rf"(?:{sign})(?=[^\s-])", re.IGNORECASE)
        self._below_zero, self._cents = listed(settings.below_zero), listed(settings.cents)
        self._fraction_bar, self._elliptic_units = listed(settings.fraction_bar), listed(settings.elliptic_units)
        self._prefixes: Phrases[str] = Phrases(dict(settings.prefixes))
        self._money_scales, self._shares = Phrases(settings.money_scales), Phrases(settings.shares)
        self._glued_scales = Phrases(settings.money_scales, glued=True)  # "2,4 M€", "450 TEUR"
        self._vague, self._fractions = Phrases(settings.vague), Phrases(settings.fractions)
        self._ordinal_suffix = re.compile(any_of(settings.ordinal_suffixes) + END, re.IGNORECASE)
        words = (
            numbers.words,
            numbers.scales,
            numbers.parts,
            self._vague,
            self._fractions,
            self.ordinals,
            self._prefixes,
        )
        # Where an amount can start, so that `read` need not be tried at every word.
        self.starts = "|".join(
            [
                rf"(?<!\d){re.escape(settings.decimal)}?\d|[{VULGAR_FRACTIONS}]",
                self._sign.pattern,
                rf"{numbers.articles.pattern} \w+ {numbers.added_parts.pattern}{END}",
                *(phrases.pattern + ("" if settings.glued else END) for phrases in words),
            ]
        )

    def read(self, text: str, start: int) -> Amount | None:
        """Return the amount whose number or sign starts at `start`."""
        options = (self._signed(text, start), self._fixed_phrase(text, start))
        return max(filter(None, reversed(options)), key=lambda amount: amount.end, default=None)

    def _fixed_phrase(self, text: str, start: int) -> Amount | None:
        if fraction := self._fractions.after(text, start):
            return Amount(start, fraction.edge, fraction.meaning, fraction.meaning, units=(PERCENT,))
        if ordinal := self.ordinals.after(text, start):
            return Amount(start, ordinal.edge, ordinal.meaning, ordinal.meaning, units=(ORDINAL,))
        if vague := self._vague.after(text, start):
            return self._with_unit(text, Amount(start, vague.edge, vague.meaning[0], vague.meaning[1]))
        if (prefix := self._prefixes.after(text, start)) and (number := self.numbers.read(text, prefix.edge)):
            return number._replace(start=start, units=(prefix.meaning,))
        return None

    def _signed(self, text: str, start: int) -> Amount | None:
        sign = self._sign.match(text, start)
        position = sign.end() if sign else start
        if sign and (currency := self._units.currencies.after(text, position)):  # "-$400"
            position = currency.edge + text.startswith(" ", currency.edge)
        if not (amount := self._unsigned(text, position, currency_ends=start if position == start + 1 else position)):
            return None
        below_zero = self._below_zero.after(text, amount.end)
        if below_zero or (sign and sign[0] != "+"):
            amount = amount._replace(low=-amount.high, high=-amount.low)
        return amount._replace(start=min(start, amount.start), end=below_zero.edge if below_zero else amount.end)

    def _unsigned(self, text: str, start: int, *, currency_ends: int) -> Amount | None:
        amount = self.numbers.read(text, start) or self._article_as_one(text, start)
        if amount is None:
            return None
        if suffix := self._ordinal_suffix.match(text, amount.end):
            return amount._replace(end=suffix.end(), units=(ORDINAL,))
        if share := self._as_share(text, amount):
            return share
        currencies = self._units.currencies
        if currency := currencies.before(text, amount.start) or currencies.before(text, currency_ends):
            scale, end = self._money_scales.after(text, amount.end) or (1, amount.end)
            amount = amount._replace(start=currency.edge, end=end, scale=amount.scale * scale, units=currency.meaning)
        elif (size := self._glued_scales.after(text, amount.end)) and (currency := currencies.after(text, size.edge)):
            amount = amount._replace(end=currency.edge, scale=amount.scale * size.meaning, units=currency.meaning)
        amount = self._with_smaller_units(text, self._with_unit(text, amount))
        if not _WORD_END.match(text, amount.end):
            return None
        return amount._replace(is_opaque=amount.is_opaque or (amount.needs_unit and not amount.units))

    def _article_as_one(self, text: str, start: int) -> Amount | None:
        """Read the "an" of "an hour and a half". Elsewhere an article counts nothing."""
        article = self.numbers.articles.after(text, start)
        unit = article and self._units.after(text, article.edge)
        is_number = article and unit and self.numbers.added_parts.after(text, unit.edge)
        return Amount(start, article.edge, 1, 1) if article and is_number else None

    def _as_share(self, text: str, amount: Amount) -> Amount | None:
        """Read 千分之三 (three in a thousand) or 七成五 (seven and a half tenths) as a percentage."""
        if (bar := self._fraction_bar.after(text, amount.end)) and (over := self.numbers.read(text, bar.edge)):
            if not (under := amount.high * amount.scale):
                return None
            scale = over.scale * 100 / under
            return over._replace(start=amount.start, scale=scale, step=min(over.step, 1 / scale), units=(PERCENT,))
        if (share := self._shares.after(text, amount.end)) and amount.high * amount.scale * share.meaning <= 100:
            amount = amount._replace(end=share.edge, scale=amount.scale * share.meaning, units=(PERCENT,))
            return self._with_decimals(text, amount, may_go_on=True)
        return None

    def _with_unit(self, text: str, amount: Amount) -> Amount:
        position = self.numbers.past_link(text, amount.end)
        unit = self._units.after(text, position)
        is_next_currency = unit and amount.units and text[unit.edge : unit.edge + 1].isdecimal()  # "$5-$10"
        if unit is None or amount.units not in ((), unit.meaning) or is_next_currency:
            return amount
        if self._is_another_word(text, amount, unit.edge):
            return amount
        amount = amount._replace(end=unit.edge, units=unit.meaning, is_opaque=amount.is_opaque or not unit.meaning)
        if part := self.numbers.added_parts.after(text, amount.end):  # "Two hours and a half"
            following = self.numbers.words.end_of_any(text, amount.end) == part.edge and self._units.after(
                text, part.edge
            )
            return amount if following else amount.plus(part.meaning / amount.scale, part.edge, step=0.1)
        return self._with_decimals(text, amount) if self._elliptic_units.after(text, position) else amount

    def _is_another_word(self, text: str, amount: Amount, end: int) -> bool:
        """Tell whether what is spelt as a unit, from `amount` up to `end`, is none."""
        is_glued = text[amount.end - 1].isalpha() and not _WORD_END.match(text, amount.end)  # "Einst" is no tonne.
        article = self.numbers.articles.after(text, amount.start)
        is_ordinal = article and self.ordinals.end_of_any(text, article.edge) == end  # "Un segundo intento"
        return bool(is_glued or is_ordinal or _ELIDED.match(text, max(end - 2, 0)))

    def _with_decimals(self, text: str, amount: Amount, *, may_go_on: bool = False) -> Amount:
        """Read the digits after the unit in 一米八. Where a word follows, they may count that: 十元三个."""
        digits = self.numbers.spelt_digits(text, amount.end)
        if not digits.meaning or (text[digits.edge : digits.edge + 1].isalpha() and not may_go_on):
            return amount
        step = 10.0 ** -len(digits.meaning) / (1 if may_go_on else amount.scale)
        return amount.plus(int(digits.meaning) * step, digits.edge, step)

    def _with_smaller_units(self, text: str, amount: Amount) -> Amount:
        """Add the minutes of "2 hours and 30 minutes", or the cents of "4 dollars 50 cents"."""
        room = 1.0  # Each part is less than one of the unit before it.
        for _ in range(MAX_UNITS - 1 if amount.units and amount.low == amount.high else 0):
            joiner = self.numbers.joiners.after(text, amount.end)
            position = joiner.edge if joiner else amount.end + text.startswith(", ", amount.end)
            if not (part := self.numbers.read(text, position + text.startswith(" ", position))):
                break
            unit, size, end = self._smaller_unit(text, amount, self.numbers.past_link(text, part.end))
            if not unit or part.low != part.high or size >= room or part.high * part.scale * size >= room:
                break
            size_in_scale = size / amount.scale
            amount = amount.plus(part.high * part.scale * size_in_scale, end, part.step * size_in_scale)
            amount, room = amount._replace(units=(unit,)), size
        return amount

    def _smaller_unit(self, text: str, amount: Amount, position: int) -> tuple[str, float, int]:
        """Return the unit of `amount` that fits the one at `position`, the size of that one in it, and its end."""
        following, cents = self._units.after(text, position), self._cents.after(text, position)
        for unit in amount.units:
            if cents and unit.startswith(MONEY):
                return unit, 1 / CENTS_IN_A_UNIT, cents.edge
            for smaller in map(conversion, following.meaning if following else ()):
                if following and smaller.dimension == conversion(unit).dimension and not smaller.offset:
                    return unit, smaller.factor / conversion(unit).factor, following.edge
        return "", 0, position
