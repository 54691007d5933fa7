"""Seeded tables of 5 to 500 rows in three formats, with true and false claims of each operation in varied wording."""

import csv
import io
import itertools
import json
import random
import statistics
from typing import NamedTuple

SYLLABLES = ["Al", "Bren", "Cor", "Dun", "El", "Far", "Glen", "Har", "Kes", "Lor", "Mar", "Nor", "Os", "Pen", "Ross"]
NAMES = [
    "".join(parts)
    for parts in itertools.product(
        SYLLABLES, ["", "a", "ing", "er"], ["by", "ton", "wick", "ford", "mouth", "dale", "ham", "field", "stead"]
    )
]


class Measure(NamedTuple):
    field: str
    noun: str  # As a claim calls it.
    has: str  # A record has this much of it.
    low: int
    high: int
    unit: str = "{}"


class Domain(NamedTuple):
    key: str
    things: str
    group: str
    groups: list[str]
    measures: list[Measure]


DOMAINS = [
    Domain("store", "stores", "region", ["North", "South", "East"], [
        Measure("revenue_usd", "revenue", "{} made {} in revenue", 2_000, 90_000, "${}"),
        Measure("staff", "headcount", "{} employs {} people", 3, 900),
        Measure("units_sold", "number of units sold", "{} sold {} units", 100, 9_000),
    ]),
    Domain("school", "schools", "type", ["public", "private"], [
        Measure("pupils", "number of pupils", "{} has {} pupils", 80, 1_400),
        Measure("annual_fee_eur", "annual fee", "{} charges {} a year", 2_200, 19_000, "€{}"),
    ]),
    Domain("trail", "trails", "difficulty", ["easy", "moderate", "hard"], [
        Measure("length_km", "length", "{} is {} long", 3, 950, "{} km"),
        Measure("visitors", "number of visitors", "{} drew {} visitors", 2_500, 80_000),
    ]),
]  # fmt: skip


def as_csv(rows):
    file = io.StringIO()
    csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    return file.getvalue()


def as_markdown(rows):
    header = [name.replace("_", " ").capitalize() for name in rows[0]]
    lines = [
        header,
        ["---"] * len(header),
        *([f"{v:,}" if isinstance(v, int) and k != "year" else str(v) for k, v in r.items()] for r in rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


FORMATS = {"json": json.dumps, "csv": as_csv, "markdown": as_markdown}


class Claims:
    """One table, and a claim of any operation that is true or false as asked."""

    def __init__(self, seed, is_true):
        self.chance = chance = random.Random(seed)
        self.is_true, self.domain = is_true, chance.choice(DOMAINS)
        size, domain = chance.choice([5, 8, 20, 60, 500]), self.domain
        columns = {each.field: chance.sample(range(each.low, each.high), size) for each in domain.measures}
        self.rows = [
            {domain.key: name, domain.group: domain.groups[n % len(domain.groups)]}
            | {f: c[n] for f, c in columns.items()}
            for n, name in enumerate(chance.sample(NAMES, size))
        ]
        self.measure = chance.choice(domain.measures)
        self.values = {row[domain.key]: row[self.measure.field] for row in self.rows}
        self.order = sorted(self.values, key=self.values.get, reverse=True)
        self.high, self.low = sorted(chance.sample(self.order, 2), key=self.order.index)

    def say(self, *wordings, **slots):
        claim = self.chance.choice(wordings).format(noun=self.measure.noun, things=self.domain.things, **slots)
        return claim[0].upper() + claim[1:]

    def off(self, number):
        step = max(1, round(number * self.chance.uniform(0.04, 0.3)))
        return number if self.is_true else number + self.chance.choice([-step, step] if number > step else [step])

    def amount(self, number):
        return self.measure.unit.format(f"{number:,}")

    def lookup(self):
        figure = self.amount(self.values[self.high if self.is_true else self.low])
        has = self.measure.has.format(self.high, figure)
        return self.say(
            f"{has}.",
            "The {noun} of {a} is {x}.",
            "At {a}, the {noun} stands at {x}.",
            "{a}'s {noun} is {x}.",
            a=self.high,
            x=figure,
        )

    def lookup_of_a_word(self):
        row, domain = self.chance.choice(self.rows), self.domain
        value = (
            row[domain.group]
            if self.is_true
            else self.chance.choice([g for g in domain.groups if g != row[domain.group]])
        )
        return self.say(
            "The {f} of {a} is {x}.", "{a} is listed with {x} as its {f}.", a=row[domain.key], f=domain.group, x=value
        )

    def difference(self):
        gap = self.amount(self.off(self.values[self.high] - self.values[self.low]))
        wordings = (
            "The {noun} of {a} exceeds that of {b} by {x}.",
            "{b} trails {a} by {x} in {noun}.",
            "The gap in {noun} between {a} and {b} is {x}.",
            "{b}'s {noun} is {x} lower than {a}'s.",
        )
        return self.say(*wordings, a=self.high, b=self.low, x=gap)

    def total(self):
        if self.chance.random() < 0.3:
            both = self.amount(self.off(self.values[self.high] + self.values[self.low]))
            return self.say(
                "{a} and {b} have a combined {noun} of {x}.",
                "Together, the {noun} of {a} and {b} comes to {x}.",
                a=self.high,
                b=self.low,
                x=both,
            )
        wordings = (
            "The total {noun} is {x}.",
            "Across all {things}, the {noun} adds up to {x}.",
            "The {things} have a combined {noun} of {x}.",
        )
        return self.say(*wordings, x=self.amount(self.off(sum(self.values.values()))))

    def average(self):
        group = self.chance.choice([None, self.domain.groups[0]])
        mean = statistics.fmean(row[self.measure.field] for row in self.rows if group in (None, row[self.domain.group]))
        wordings = (
            "The average {noun} of the {g}{things} is {x}.",
            "On average, {g}{things} have a {noun} of {x}.",
            "The mean {noun} across {g}{things} comes to {x}.",
        )
        return self.say(*wordings, g=f"{group} " if group else "", x=self.amount(self.off(round(mean))))

    def share(self):
        share = 100 * self.values[self.high] / sum(self.values.values())
        figure = f"{share if self.is_true else share * 1.3 + 0.2:.1f}%"
        return self.say(
            "{a} accounts for {x} of the total {noun}.",
            "{a} makes up {x} of the overall {noun}.",
            "{a}'s share of the {noun} is {x}.",
            a=self.high,
            x=figure,
        )

    def growth(self):
        growth = round(100 * (self.values[self.high] / self.values[self.low] - 1))
        wordings = (
            "The {noun} of {a} is {x}% higher than that of {b}.",
            "Compared with {b}, {a} has a {x}% greater {noun}.",
        )
        return self.say(*wordings, a=self.high, b=self.low, x=f"{self.off(growth):,}")

    def rank(self):
        place, wordings = self.chance.choice([
            (0, ["{a} has the highest {noun}.", "{a} leads all {things} in {noun}.",
                 "No other has a greater {noun} than {a}."]),
            (-1, ["{a} has the lowest {noun}.", "The smallest {noun} belongs to {a}."]),
            (1, ["{a} has the second highest {noun}.", "{a} ranks second by {noun}."]),
        ])  # fmt: skip
        return self.say(*wordings, a=self.order[place if self.is_true else 2])

    def count(self):
        group, bound = self.domain.groups[0], self.values[self.order[len(self.order) // 2]]
        number, wordings = self.chance.choice([
            (len(self.rows), ["There are {n} {things} in total.", "The list has {n} {things}."]),
            (sum(row[self.domain.group] == group for row in self.rows),
             ["There are {n} {g} {things}.", "{n} {things} have {g} as their {f}."]),
            (len(self.order) // 2,
             ["{n} {things} have a {noun} above {x}.", "The {noun} is more than {x} at {n} {things}."]),
        ])  # fmt: skip
        return self.say(*wordings, n=self.off(number), g=group, f=self.domain.group, x=self.amount(bound))

    def comparison(self):
        a, b = (self.high, self.low) if self.is_true else (self.low, self.high)
        return self.say(
            "{a} has a higher {noun} than {b}.",
            "The {noun} of {b} is below that of {a}.",
            "{a} tops {b} in {noun}.",
            a=a,
            b=b,
        )

    def trend(self):
        field, is_rising = self.measure.field, self.chance.random() < 0.5
        series = sorted(list(self.values.values())[:20], reverse=not is_rising)
        self.rows = [{"year": 2001 + n, field: value} for n, value in enumerate(series)]
        is_about_every_step = self.chance.random() < 0.5
        if is_about_every_step and not self.is_true:
            self.rows[1][field], self.rows[2][field] = series[2], series[1]
        verb = self.chance.choice(
            ["rose", "grew", "increased"]
            if is_rising == (self.is_true or is_about_every_step)
            else ["fell", "declined", "dropped"]
        )
        wordings = (
            ["The {noun} {v} every year.", "The {noun} {v} year after year."]
            if is_about_every_step
            else ["The {noun} {v} from 2001 to 2004.", "Between 2002 and 2005, the {noun} {v}."]
        )
        return self.say(*wordings, v=verb)


LOOKUPS = [Claims.lookup, Claims.lookup_of_a_word]
ARITHMETIC = [
    Claims.difference,
    Claims.total,
    Claims.average,
    Claims.share,
    Claims.growth,
    Claims.rank,
    Claims.count,
    Claims.comparison,
    Claims.trend,
]


class Case(NamedTuple):
    operation: str
    format: str
    source: str
    claim: str
    is_true: bool


def cases(operations, rounds, seed=0, formats_each=3):
    """A true and a false claim of each operation in `formats_each` formats, `rounds` times over."""
    for number, (_, operation, name, is_true) in enumerate(
        itertools.product(range(rounds), operations, FORMATS, [True, False])
    ):
        if (list(FORMATS).index(name) + operations.index(operation)) % len(FORMATS) >= formats_each:
            continue
        claims = Claims(f"{seed} {number} {operation.__name__}", is_true)
        claim = operation(claims)
        yield Case(operation.__name__, name, FORMATS[name](claims.rows), claim, is_true)
