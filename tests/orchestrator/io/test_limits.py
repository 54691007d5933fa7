import gzip
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

from lexmesh import InputError
from lexmesh.io.datasets import read_whole
from support import assert_refused, lexmesh

ROW = '{"text": "Mira owns a beagle.", "hypothesis": "Mira owns a dog."'


def packed(path, start, end):
    path.write_bytes(gzip.compress(f"{start}{'a' * 21_000_000}{end}".encode(), 1))
    return path


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("rows.jsonl.gz", f'{ROW}}}\n{ROW}, "note": "', '"}\n'),
        ("rows.json.gz", f'[{ROW}}}, {ROW}, "note": "', '"}]'),
        ("rows.tsv.gz", "text\thypothesis\n", "\tb\n"),
    ],
)
def test_a_huge_line_or_value_is_refused(tmp_path, name, start, end):
    with pytest.raises(InputError, match="over 20,000,000 characters"):
        read_whole(packed(tmp_path / name, start, end))


@pytest.mark.parametrize("separator", ",\t")
def test_a_row_wider_than_a_spreadsheets_is_refused(tmp_path, separator):
    (path := tmp_path / "rows.csv").write_text(separator.join(["text", "hypothesis\na", "b", *[""] * 16_382]))
    assert len(read_whole(path)) == 1
    path.write_text(path.read_text() + separator)
    with pytest.raises(InputError, match="line 2: a row has over 16,384 cells"):
        read_whole(path)


def test_a_small_workbook_with_an_endless_row_is_refused(tmp_path):
    openpyxl.Workbook().save(tmp_path / "empty.xlsx")
    with ZipFile(tmp_path / "empty.xlsx") as empty, ZipFile(tmp_path / "rows.xlsx", "w", ZIP_DEFLATED) as book:
        for part in empty.namelist():
            book.writestr(part, empty.read(part).replace(b"<sheetData>", b"<sheetData><row>" + b"<c/>" * 10**6))
    with pytest.raises(InputError, match="over 16,384 cells"):
        read_whole(tmp_path / "rows.xlsx")


@pytest.mark.parametrize(("kind", "name"), [("skos", "terms.ttl.gz"), ("obo", "terms.obo.gz")])
def test_an_import_refuses_a_huge_line(home, tmp_path, kind, name):
    result = lexmesh("resources", "import", kind, packed(tmp_path / name, '<a> <b> "', '" .\n'))
    assert_refused(result, 2, name, "Shorten")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"a":' * 20_000, "200 levels deep"),
        ('{"a":' * 20_000, "neither JSON nor JSON Lines"),
        (f'[{{"{"k" * 20_000}": 1}}]', "a key has over"),
    ],
    ids=["list", "line", "key"],
)
def test_json_whose_paths_would_fill_memory_is_refused(tmp_path, content, cause):
    (path := tmp_path / "rows.jsonl").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_whole(path)


def test_a_document_on_one_line_may_be_longer_than_a_line(tmp_path):
    row = f'{ROW}, "note": "{"a" * 1_000_000}"}}'
    (path := tmp_path / "rows.json").write_text(f"[{', '.join([row] * 21)}]")
    assert len(read_whole(path)) == 21
