import bz2
import csv
import gzip
import io
import lzma

import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lexmesh import InputError
from lexmesh_dbs.importers import lab
from lexmesh_dbs.tables import Column, read_records

CLEAN = "KVB\tNorthern Ethics Board\t0.9\nTMA\tTrade, Mining and Arts\n"


def entries(folder, content, kind="acronyms"):
    path = folder / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(lab.entries(kind, path))


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        'KVB,Northern Ethics Board,0.9\nTMA,"Trade, Mining and Arts"',
        "KVB;Northern Ethics Board;0,9\nTMA;Trade, Mining and Arts;\n",
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\t\t\n" + CLEAN.replace("\n", "\n\n"),
        ' KVB , Northern  Ethics Board\xa0, "0,9" \nTMA , "Trade, Mining and Arts" \n',
        "Acronym\tMeaning\tScore\n" + CLEAN,
        "Our acronyms, spring term\n\nAbbreviation\tFull name\tConfidence\n" + CLEAN.replace("0.9", "90%"),
        "sep=;\nscore;note;meaning;acronym\n0,9;new;Northern Ethics Board;KVB\n;;Trade, Mining and Arts;TMA\n",
        ";KVB;Northern Ethics Board;0,9\n;TMA;Trade, Mining and Arts\n",
        ("\ufeff" + CLEAN).encode("utf-16-le"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        *(module.compress(CLEAN.encode()) for module in (gzip, bz2, lzma)),
        "Exported on:\t1 March\nacronym\tmeaning\tscore\n" + CLEAN,
        workbook(Notes=[["Read me"]], Ours=[["KVB", "Northern Ethics Board", 0.9], ["TMA", "Trade, Mining and Arts"]]),
        workbook(Ours=[["KVB", "Northern Ethics Board", 0.9], [], ["TMA", "Trade, Mining and Arts"]]),
    ],
    ids=lambda saved: ascii(saved[:20]) if isinstance(saved, str) else "binary",
)
def test_a_table_saved_another_way_reads_as_the_clean_one(tmp_path, saved):
    clean = entries(tmp_path, CLEAN)
    assert clean[0][1:5] == ("KVB", "stands_for", "Northern Ethics Board", 0.9)
    assert entries(tmp_path, saved) == clean


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN + "\nXY\n", "Line 4: It has no meaning"),
        (CLEAN + "A\tb\t7\nC\td\tnan\n", "Line 3: The score is '7'.* Line 4: The score is 'nan'"),
        ("Our acronyms\n" + CLEAN, "Line 1: .* title"),
        ("KVB,Northern Ethics Board,0,9\n", "Line 1: It has 4 cells"),
        ('A,b\nKVB,"Northern\nC,d\n', "line 2: a quote is not closed"),
        ("acronym,score\nKVB,0.9\n", "no header that names the columns acronym, meaning"),
        ("KVB;Board,Northern\n", "commas and semicolons"),
        ("KVB\tBoard\nacronym\tmeaning\nA\tb\n", "line 1: this may be data"),
        ("KVB\tBoard\nacronym\tmeaning\tscore\nA\tb\t1\n", "line 1: this may be data"),
        ("KVB\tBoard\nnote\tacronym\tmeaning\n\tA\tb\n", "line 1: this may be data"),
        ("A\tb\n" * 70 + "Full name\tAbbreviation\nd\tC\n", "line 1: this may be data .* line 71"),
        ("acronym,meaning\nA,b\nmeaning,acronym\nd,C\n", "line 3: this repeats the header"),
        ("A,b\nKVB,#N/A\n", "Line 2: Cell 2 holds the spreadsheet error #N/A"),
        ("IAŞ\tIaşi\n".encode("cp1250"), "not UTF-8"),
        (gzip.compress(CLEAN.encode())[:-9], "cannot be unpacked"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected"),
        (b"PK\x03\x04" + bytes(26) + b"mimetypeapplication/vnd.oasis.opendocument", "OpenDocument"),
        (workbook(Old=[["A", "b"]], New=[["C", "d"]]), "Old, New.*--sheet"),
        (workbook(Old=[["A", "b"]])[:300], "not a sound xlsx"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value[-20:],
)
def test_a_bad_or_ambiguous_table_is_refused_with_its_cause(tmp_path, saved, message):
    with pytest.raises(InputError, match=message):
        entries(tmp_path, saved)


def test_quotes_in_a_scripts_tsv_are_text(tmp_path):
    assert entries(tmp_path, '"Red" Adair\tis\tPaul Adair\n', "background")[0].term == '"Red" Adair'


def test_words_that_could_be_headings_are_data_far_down_a_list(tmp_path):
    assert entries(tmp_path, "a,b\n" * 70 + "term,word\n", "synonyms")[-2].term == "term"


def test_named_columns_need_a_header(tmp_path):
    (tmp_path / "pairs.csv").write_text("a,b\n")
    with pytest.raises(InputError, match="no header that names the columns text"):
        list(read_records(tmp_path / "pairs.csv", [Column("text")]))


cells = st.text('ab ,;\t"\né柏0', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells), max_size=6), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, rows, separator):
    # Such a cell can have the very bytes of two rows with stray quotes. test_quoting.py covers it.
    assume(not any(separator in cell and "\n" in cell for row in rows for cell in row))
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("text", "hypothesis"), *rows])
    records = read_records(path, [Column("text"), Column("hypothesis")])
    assert [tuple(record.values.values()) for record in records] == rows
