import csv
import io
import json
import re
import subprocess
from collections import Counter
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmesh import InputError, ReadOptions
from lexmesh.io import formats, result_tables
from lexmesh.io.datasets import read_whole
from lexmesh.io.outputs import Output
from lexmesh.io.result_tables import ResultTable
from lexmesh.io.xlsx import CUT_MARK, MAX_CELL_LENGTH
from support import COMMAND

BEAGLE = {"text": "Mira owns a beagle.", "hypothesis": "Mira owns a dog."}
RELEASED = (
    "id,label,confidence,p_entailment,p_contradiction,p_unknown,"
    "judge,global_fitness,reason,evidence,degraded,relation,error"
)


def judged(client, folder, content, suffix, **options):
    """Judge `content`, a list of objects or the text of a file, and return the output's rows by heading."""
    (folder / "in").write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    client.batch_file(folder / "in", folder / f"out.{suffix}", overwrite=True, **options)
    return rows_of(folder / f"out.{suffix}")


def rows_of(path):
    if path.suffix == ".csv":
        return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_users_columns_follow_the_verdicts(client, tmp_path, suffix):
    content = "ID;premise;hypothesis;label;town;town\n007;{text};{hypothesis};#N/A;Timișoara;Iași\n8;Alone;;e;;;more\n"
    good, bad = judged(client, tmp_path, content.format(**BEAGLE), suffix)
    assert ",".join(good) == f"{RELEASED},premise,hypothesis,input_label,town,town_6,(column 7)"
    assert (good["id"], good["label"], good["input_label"]) == ("007", "ENTAILMENT", "#N/A")
    assert (good["premise"], good["town"], good["town_6"]) == (BEAGLE["text"], "Timișoara", "Iași")
    assert (bad["error"][:6], bad["premise"], bad["(column 7)"]) == ("Line 3", "Alone", "more")


def test_keys_of_any_row_become_columns_and_an_unused_id_is_kept(client, tmp_path):
    rows = [{"key": "a", "id": 5, **BEAGLE}, {"key": "b", **BEAGLE, "tags": ["é", 1]}]
    first, second = judged(client, tmp_path, rows, "csv", reading=ReadOptions(id_column="key"))
    assert (first["id"], first["input_id"], first["tags"], second["tags"]) == ("a", "5", "", '["é", 1]')


def test_a_csv_file_tells_excel_its_encoding_and_a_pipe_gets_plain_text_or_a_workbook(client, tmp_path):
    judged(client, tmp_path, [BEAGLE], "csv")
    command = [*COMMAND, "batch", tmp_path / "in", "--judge", "rules", "--format"]
    assert (tmp_path / "out.csv").read_bytes() == "\ufeff".encode() + subprocess.check_output([*command, "csv"])
    (tmp_path / "piped.xlsx").write_bytes(subprocess.check_output([*command, "xlsx"]))
    assert rows_of(tmp_path / "piped.xlsx")[0]["label"] == "ENTAILMENT"


def test_csv_output_keeps_ids_and_makes_no_formula(client, tmp_path):
    rows = [{"id": "=1+1", "text": "@SUM(1) owns a dog.", "hypothesis": "@SUM(1) owns a dog."}, {"id": "-5", **BEAGLE}]
    first, second = judged(client, tmp_path, rows, "csv")
    assert (first["id"], first["evidence"], first["text"]) == ("'=1+1", "'@SUM(1) owns a dog.", "'@SUM(1) owns a dog.")
    assert (second["id"], second["label"]) == ("-5", "ENTAILMENT")


@given(st.text('=+-@ \t\r\n;,"a', max_size=8), st.sampled_from(",;"))
def test_no_cell_starts_a_formula_whatever_the_spreadsheet_splits_at(text, delimiter):
    table = ResultTable(formats.CSV, ["id"], io.BytesIO())
    table.add_input({text: text})
    (chunk,) = table.joined([formats.Chunk(json.dumps([text]).encode(), Counter())], 0)
    for row in csv.reader(io.StringIO((table.header(is_file=False) + chunk.data).decode()), delimiter=delimiter):
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


def test_every_text_in_a_workbook_stays_text(client, tmp_path):
    texts = ["=1+1", "#N/A", "007", "1e5", "two\nlines", "a\x01b", "_x0041_", "😀"]
    rows = [{"id": 10**20, **BEAGLE, "note": text} for text in [*texts, "😀" * 20_000]]
    *_, long = judged(client, tmp_path, rows, "xlsx")
    assert long["id"] == str(10**20)
    assert long["note"].endswith(CUT_MARK)
    assert len(long["note"].encode("utf-16-le")) <= 2 * MAX_CELL_LENGTH
    assert {cell.data_type for cell in list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.columns)[-1]} == {"s"}
    assert [pair.text for pair in read_whole(tmp_path / "out.xlsx", ReadOptions(text_column="note"))][:-1] == texts


def test_a_workbooks_numbers_and_dates_come_back_as_they_were(client, tmp_path):
    book = openpyxl.Workbook()
    book.active.append([*BEAGLE, "share", "day"])
    book.active.append([*BEAGLE.values(), 0.456, datetime(2024, 3, 1)])
    book.active["C2"].number_format = "0%"
    book.save(tmp_path / "in.xlsx")
    for name in ("out.xlsx", "out.csv"):
        client.batch_file(tmp_path / "in.xlsx", tmp_path / name)
    (row,) = rows_of(tmp_path / "out.xlsx")
    assert (row["share"], row["day"]) == (0.456, datetime(2024, 3, 1))
    assert rows_of(tmp_path / "out.csv")[0]["share"] == "46%"


def test_too_many_rows_for_a_sheet_are_refused_before_any_is_judged(client, tmp_path, monkeypatch):
    monkeypatch.setattr(result_tables, "MAX_XLSX_ROWS", 2)
    with pytest.raises(InputError, match="A sheet holds only 2 rows"):
        judged(client, tmp_path, [BEAGLE] * 3, "xlsx")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_table_resumes_with_each_row_beside_its_verdict(client, tmp_path, monkeypatch, suffix):
    rows, write = [{**BEAGLE, "note": f"row {number}"} for number in range(1, 251)], Output.write

    def stopping(self, chunk):
        if self.counts:
            raise KeyboardInterrupt
        write(self, chunk)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Output, "write", stopping)
        judged(client, tmp_path, rows, suffix)
    out = tmp_path / f"out.{suffix}"
    (tmp_path / "edited").write_text(json.dumps(rows).replace("row 1", "line 1"))
    with pytest.raises(InputError, match="other input"):
        client.batch_file(tmp_path / "edited", out)
    assert client.batch_file(tmp_path / "in", out).resumed == 100
    assert [(str(row["id"]), row["note"]) for row in rows_of(out)] == [(str(n), f"row {n}") for n in range(1, 251)]
    assert not list(tmp_path.glob("*.partial"))


QUOTES = st.sampled_from(["", "", '"'])


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(QUOTES, QUOTES, QUOTES, QUOTES, st.sampled_from(["", "\n", "\t\n", "\tmore"])), min_size=1))
def test_every_row_of_a_tsv_gives_a_verdict_or_an_error_that_names_its_line(client, tmp_path_factory, rows):
    content, lines = "Our pairs\n\ntext\thypothesis\n", []
    for number, (*quotes, end) in enumerate(rows):
        lines.append(content.count("\n") + 1)
        content += "{}Mira owns {n} beagles.{}\t{}Mira owns dogs.{}{end}\n".format(*quotes, n=number, end=end)
    named = []
    for result in judged(client, tmp_path_factory.mktemp("job"), content, "csv"):
        if joined := re.search(r"joins lines (\d+) to (\d+)", result["error"]):
            named += [line for line in lines if int(joined[1]) <= line <= int(joined[2])]
        else:
            (number,) = re.findall(r"\d+", result["text"])
            named.append(lines[int(number)])
            assert result["label"] or result["error"].startswith(f"Line {named[-1]}:")
    assert named == lines
