import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from openpyxl.utils.datetime import MAC_EPOCH

from lexmesh import InputError
from lexmesh_dbs.importers import lab
from lexmesh_dbs.tables import Column, Number, read_records

COLUMNS = [Column("text"), Column("hypothesis")]


def saved(folder, rows, code=None, epoch=None, edits=()):
    """Save `rows` with the format `code` in A2, then make the `edits` to the XML, as other programs would write it."""
    book = openpyxl.Workbook()
    book.epoch = epoch or book.epoch
    for row in rows:
        book.active.append(row)
    if code:
        book.active["A2"].number_format = code
    book.save(folder / "first.xlsx")
    with zipfile.ZipFile(folder / "first.xlsx") as first, zipfile.ZipFile(folder / "book.xlsx", "w") as edited:
        for name in first.namelist():
            xml = first.read(name).decode().replace("<v></v>", "<v />")  # It is the former if lxml is installed.
            for old, new in edits:
                xml = xml.replace(old, new)
            edited.writestr(name, xml)
    return folder / "book.xlsx"


def records(folder, *rows, **options):
    return list(read_records(saved(folder, [["text", "hypothesis", "note"], *rows], **options), COLUMNS))


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (date(2024, 3, 1), None, "2024-03-01"),
        (date(2024, 3, 1), "mm-dd-yy", "2024-03-01"),  # The short date of the reader's locale.
        (date(2024, 3, 1), "dd.mm.yyyy;@", "01.03.2024"),
        (date(2024, 3, 1), "[$-F800]dddd\\,\\ mmmm\\ d\\,\\ yyyy", "Friday, March 1, 2024"),
        (date(2024, 3, 1), 'yyyy"年"m"月"d"日"', "2024年3月1日"),
        (date(1900, 1, 5), "d-mmm-yy", "5-Jan-00"),
        (datetime(2024, 3, 1, 15, 4, 5), "m/d/yyyy h:mm AM/PM", "3/1/2024 3:04 PM"),
        (time(0, 4, 5, 600_000), "mm:ss.0", "04:05.6"),
        (timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
        (0.5, "0%", "50%"),
        (0.145, "0%", "15%"),
        (7, "000", "007"),
        (5551234, "000-0000", "555-1234"),
        (1234567.895, "#,##0.00", "1,234,567.90"),
        (1234567, '0.0,," m"', "1.2 m"),
        (-5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "($5.00)"),
        (-1200, "#,##0\\ [$€-407]", "-1,200 €"),
        (0, '0;-0;"none"', "none"),
        (12, '[<10]"few";0" in all"', "12 in all"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.75, "# ?/?", "1 3/4"),
        (3, ";;;", "3"),
        (0.1 + 0.2, None, "0.3"),
        (0.00001, None, "0.00001"),
        (123456789012345, None, "123456789012345"),
        (True, None, "TRUE"),
        ("one_x000D_\ntwo", None, "one\ntwo"),
        ("a_x005F_x0041_ _xD83D__xDE00_", None, "a_x0041_ 😀"),
    ],
)
def test_a_cell_reads_as_it_is_shown(tmp_path, value, code, text):
    assert records(tmp_path, [value, "h"], code=code)[0].values["text"] == text


def test_dates_counted_from_1904_are_the_same_dates(tmp_path):
    (record,) = records(tmp_path, [date(2024, 3, 1), "h"], epoch=MAC_EPOCH)
    assert record.cells["text"] == Number("2024-03-01", 45_352, "yyyy-mm-dd")


def test_errors_and_formulas_with_no_value_are_named_where_they_are_used(tmp_path):
    read = records(tmp_path, ["#N/A", "h"], ["=A2", "=B2"], ["t", "h", "#REF!"], ["t", "h", "=A1"])
    assert "Cell A2 holds the error #N/A" in read[0].problem
    assert "Cell A3 holds a formula with no saved value" in read[1].problem
    assert [(record.problem, record.cells["note"]) for record in read[2:]] == [("", "#REF!"), ("", "=A1")]


def test_a_date_beyond_the_calendar_is_named(tmp_path):
    assert "Cell A2 is not a valid date" in records(tmp_path, [1e9, "h"], code="yyyy-mm-dd")[0].problem


@pytest.mark.parametrize(
    ("edits", "score"),
    [
        ([("<v />", "<v>0.25</v>")], 0.25),
        ([("<v />", "<v>0</v>"), ('fullCalcOnLoad="1"', "")], 0),
        ([('<c r="C1"', '<c r="C1" t="str"')], 1),  # The formula gave "".
        ([("<v />", "<v>0</v>")], None),  # XlsxWriter's stand-in for a value.
        ([], None),
    ],
)
def test_a_score_from_a_formula_is_its_saved_value_or_an_error(tmp_path, edits, score):
    entries = lab.entries("acronyms", saved(tmp_path, [["KVB", "Board", "=1/4"]], edits=edits))
    if score is None:
        with pytest.raises(InputError, match="Cell C1 holds a formula"):
            list(entries)
    else:
        assert next(entries).score == score
