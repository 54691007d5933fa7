"""The texts and files on which a parser once failed."""

import pytest

from damaged_files import sound
from documents import read, rewritten
from fuzz_targets import FERRY, document, quantities, quantity_readers, web_page
from lexmesh import InputError
from lexmesh.io.datasets import read_pairs
from lexmesh.io.documents import read_file
from lexmesh.io.documents.html.nesting import check_nesting
from lexmesh_dbs.tables.inputs import InMemoryFile
from lexmesh_dbs.tables.workbooks import sheet_rows
from lexmesh_protos.v1.parser_pb2 import CellText


@pytest.mark.parametrize(
    "text",
    [
        "{'a': 1}b,c\n1,2\n{'a': 1}b,c\n",
        'a,b\n1,2\n3,c: {"d": 1}\nThe end.',
        '<table><tr><td>a: {"b": 1}</table> The end.',
    ],
)
def test_offsets_hold_after_a_table_that_touches_json(text):
    document(text)


@pytest.mark.parametrize("version", ["1.2.3", "~1.2.3"])
def test_a_cell_with_a_version_has_no_amount(version):
    assert not quantity_readers("en")[1].read(CellText(text=version)).readings


@pytest.mark.parametrize(
    ("check", "text"), [(web_page, "<sup>a<ol></ol>b"), (quantities, "about 1.2.3"), (document, "\ufeff~~~a,b\n")]
)
def test_a_text_that_crashed_a_parser_is_read(check, text):
    check(text)


def test_a_table_that_spans_far_more_than_it_holds_is_refused():
    with pytest.raises(InputError, match="span"):
        document("<table>" + '<tr><td colspan="50" rowspan="50">a' * 100)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("opening", ["<div>", "<ul><li>", "<span><div></span>", "<div><!--</div>-->"])
def test_a_page_that_nests_too_deeply_to_parse_in_time_is_refused(opening, encoding):
    with pytest.raises(InputError, match="10,000 deep"):
        read_file(InMemoryFile("a.html", f"{opening * 40_000}Oslo".encode(encoding)), "en", 100_000)


def test_elements_that_need_no_end_tag_do_not_count_as_nested():
    check_nesting(b"<ul>" + b"<li>a<br>" * 11_000 + b"</ul><table>" + b"<tr><td><font>a</td>" * 11_000 + b"</table>")
    check_nesting(b"<p>a" * 11_000)


@pytest.mark.parametrize("opening", ["<ul><li>", "<ul>", "<table><caption>", "<table><tr><td>"])
def test_the_words_of_a_deeply_nested_page_are_read_once(opening):
    page = InMemoryFile("a.html", f"{opening * 400}<p>Oslo".encode())
    assert read_file(page, "en", 100_000).text.count("Oslo") == 1


def test_a_pdf_with_an_infinite_matrix_is_refused():
    pdf = sound("pdf").replace(b"0.866 0.5 ", b"0.866 " + b"9" * 40 + b" ")
    with pytest.raises(InputError, match="is damaged"):
        read_file(InMemoryFile("a.pdf", pdf), "en", 100_000)


def test_a_sheets_rows_are_not_counted_up_to_any_number(tmp_path):
    (path := tmp_path / "a.xlsx").write_bytes(sound("xlsx"))
    rewritten(path, "xl/worksheets/sheet1.xml", lambda xml: xml.replace('<row r="4"', f'<row r="{10**15}"'))
    assert "Aurora" in read(path).text
    with path.open("rb") as file, pytest.raises(InputError, match="past row 1,048,576"):
        list(sheet_rows(file, "a.xlsx", ""))


@pytest.mark.parametrize(("number", "cause"), [("1" * 50_000, "digits"), ("1e" + "9" * 30, "exponent")], ids=len)
def test_a_number_that_python_cannot_hold_is_refused(number, cause):
    with pytest.raises(InputError, match=cause):
        list(read_pairs(InMemoryFile("a.json", f'[{{"text": "a", "hypothesis": "b", "id": {number}}}]'.encode())))


def test_a_repair_gives_up_where_each_round_removes_one_phrase(client):
    assert client.check("A<div>" * 40 + FERRY, [FERRY], "How many seats has it?", repair=True).repaired == ""
