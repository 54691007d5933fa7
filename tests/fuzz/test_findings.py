"""The texts on which a parser once failed."""

import pytest

from fuzz_targets import document, quantities, quantity_readers, web_page
from lexmesh import InputError
from lexmesh.io.documents import read_file
from lexmesh_dbs.tables.inputs import InMemoryFile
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
    ("read", "text"), [(web_page, "<sup>a<ol></ol>b"), (quantities, "about 1.2.3"), (document, "\ufeff~~~a,b\n")]
)
def test_a_text_that_crashed_a_parser_is_read(read, text):
    read(text)


def test_a_table_that_spans_far_more_than_it_holds_is_refused():
    with pytest.raises(InputError, match="span"):
        document("<table>" + '<tr><td colspan="50" rowspan="50">a' * 100)


@pytest.mark.parametrize("opening", ["<ul><li>", "<ul>", "<table><caption>", "<table><tr><td>"])
def test_the_words_of_a_deeply_nested_page_are_read_once(opening):
    page = InMemoryFile("a.html", f"{opening * 400}<p>Oslo".encode())
    assert read_file(page, "en", 100_000).text.count("Oslo") == 1
