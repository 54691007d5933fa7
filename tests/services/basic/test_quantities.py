import datetime
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmesh_dbs.packs import load_pack
from lexmesh_services.basic.parser.quantities.parser import QuantityParser
from lexmesh_services.nlp.intervals import OPAQUE

READERS = {language: QuantityParser(load_pack(language).quantities) for language in ("en", "ro", "zh")}
READER = READERS["en"]

SMALL = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen
""".split()  # noqa: SIM905
TENS = dict(enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2))
HAN = "零一二三四五六七八九"


def day(*fields):
    return datetime.date(*fields).toordinal()


def english(number):
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            high, rest = divmod(number, size)
            return f"{english(high)} {name}" + (f"{' and ' if rest < 100 else ' '}{english(rest)}" if rest else "")
    return SMALL[number] if number < 20 else TENS[number // 10] + (f"-{SMALL[number % 10]}" if number % 10 else "")


def chinese(number):
    for size, name in ((10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if number >= size:
            high, rest = divmod(number, size)
            return chinese(high) + name + ("零" * (rest < size // 10) + chinese(rest) if rest else "")
    return HAN[number]


def indian(number):
    head, tail = str(number)[:-3], str(number)[-3:]
    return ",".join([*reversed([head[max(end - 2, 0) : end] for end in range(len(head), 0, -2)]), tail])


def spellings(n, d):
    """Ways to write values made of a number `n` and a digit `d`, each with its value in its base unit."""
    return [
        *(("en", f"{n:,}".replace(",", gap) + " tonnes", n * 1000) for gap in (",", "", " ", "'")),
        ("en", f"₹{indian(n)}", n),
        *(("en", f"{sign}${n:,}.{d}0", -n - d / 10) for sign in ("-", "minus ")),
        ("en", f"{english(n)} dollars", n),
        ("en", f"{english(n % 99 + 1)} point {english(d)} metres", n % 99 + 1 + d / 10),
        ("en", f"{english(n % 99 + 1)} and a half million", (n % 99 + 1.5) * 1e6),
        ("en", f"{n % 99 + 1}½ hours", (n % 99 + 1.5) * 3600),
        ("en", f"{d} hours {n % 59 + 1} minutes", d * 3600 + (n % 59 + 1) * 60),
        ("en", f"{n % 99 + 1} dollars and {d}5 cents", n % 99 + 1 + (10 * d + 5) / 100),
        *(("en", power.format(n=n % 9 + 1, d=d), (n % 9 + 1) * 10**d) for power in ("{n} × 10^{d}", "{n}e{d}")),
        *(("en", f"{n} {unit}", n * watts) for unit, watts in (("mW", 1e-3), ("MW", 1e6))),
        ("en", f"{n % 99 + 1} °C below zero", 273.15 - (n % 99 + 1)),
        ("ro", f"{n:,}".replace(",", ".") + f",{d} lei", n + d / 10),
        ("ro", f"{d} ore și jumătate", (d + 0.5) * 3600),
        ("zh", f"{chinese(n)}元", n),
        ("zh", f"{chinese(d)}万{chinese(n % 9 + 1)}", d * 1e4 + (n % 9 + 1) * 1e3),
        ("zh", f"{chinese(d)}个半小时", (d + 0.5) * 3600),
        ("zh", f"千分之{chinese(n % 999 + 1)}", (n % 999 + 1) / 10),
    ]


@given(st.integers(1, 99_999_999) | st.integers(1, 9_999), st.integers(1, 9))
@settings(max_examples=300)
def test_a_value_reads_as_itself_or_as_opaque_and_never_as_another(number, digit):
    for language, written, value in spellings(number, digit):
        (found,) = READERS[language].read(written)
        values = [reading.low for reading in found.readings if reading.low == reading.high]
        assert found.readings[0].dimension == OPAQUE or pytest.approx(value) in values, written


def test_the_usual_spellings_are_read_and_not_left_opaque():
    read = {written: READERS[language].read(written) for language, written, _ in spellings(41_250, 3)}
    assert [written for written, (found,) in read.items() if found.readings[0].dimension == OPAQUE] == []


@pytest.mark.parametrize(
    ("written", "dimension"),
    [("version 3.10", "version"), ("1.2.3", "version"), ("code 0451", "code"), ("5 ± 2", OPAQUE), ("3-1", OPAQUE)],
)
def test_versions_codes_and_scores_are_no_amounts(written, dimension):
    assert {(found.otherwise or found.readings[0]).dimension for found in READER.read(written)} == {dimension}


@pytest.mark.parametrize(
    ("written", "dimension", "low", "high"),
    [
        ("1,250", "count", 1250, 1250),
        ("two hundred and five", "count", 205, 205),
        ("forty-two thousand", "count", 42_000, 42_000),
        ("a million dollars", "money:USD", 1e6, 1e6),
        ("US$9.4 billion", "money:USD", 9.4e9, 9.4e9),
        ("£8m", "money:GBP", 8e6, 8e6),
        ("8m", "[length]", 8, 8),
        ("0.3 km", "[length]", 300, 300),
        ("-3 °C", "[temperature]", 270.15, 270.15),
        ("at least 80 per cent", "percent", 80, math.inf),
        ("no more than 5", "count", -math.inf, 5),
        ("between 5 and 10 million euros", "money:EUR", 5e6, 1e7),
        ("3rd", "ordinal", 3, 3),
        ("March 4th, 1998", "date", day(1998, 3, 4), day(1998, 3, 4)),
        ("February 2000", "date", day(2000, 2, 1), day(2000, 2, 29)),
        ("1970s", "date", day(1970, 1, 1), day(1979, 12, 31)),
        ("between 1990 and 1995", "date", day(1990, 1, 1), day(1995, 12, 31)),
        ("11 September", "day-of-year", 911, 911),
        ("8:30 pm", "clock", 1230, 1230),
    ],
)
def test_a_quantity_is_read_as_an_interval(written, dimension, low, high):
    (found,) = READER.read(written)
    reading = found.readings[0]
    assert (found.start, found.end, reading.dimension, reading.low, reading.high) == (
        0,
        len(written),
        dimension,
        low,
        high,
    )


@given(
    st.lists(
        st.sampled_from([*"0123456789,.-$% ", "million", "May", " to ", "over ", "km", "0th century"]), max_size=12
    )
)
def test_quantities_never_overlap_or_run_backwards(parts):
    end = 0
    for found in READER.read("".join(parts)):
        assert end <= found.start < found.end
        assert all(reading.low <= reading.high for reading in found.readings)
        end = found.end
