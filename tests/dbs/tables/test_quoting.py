import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmesh_dbs.tables import Column, read_records

COLUMNS = [Column("text"), Column("hypothesis")]


def read(folder, content, **options):
    (folder / "table").write_bytes(content.encode())
    return list(read_records(folder / "table", COLUMNS, **options))


def pairs(records):
    assert not any(record.problem for record in records)
    return [tuple(record.values.values()) for record in records]


@pytest.mark.parametrize("header", ["text\thypothesis\n", ""])
@pytest.mark.parametrize(
    "rows",
    [
        [('"It opens', "a"), ("between", "b"), ('it closes"', "c"), ("after", "d")],
        [("a", '"It opens'), ("b", 'it closes"')],
        [("a", '"It opens'), ('it closes"', "b"), ("c", "d")],
        [('"It opens', 'it closes"'), ("a", "b")],
        [("a", "b"), ('"It never closes', "c"), ("d", "e")],
        [('"Wholly quoted."', "a"), ('He said "no".', "b")],
    ],
)
def test_stray_quotes_in_a_tsv_are_text(tmp_path, header, rows):
    content = header + "".join("\t".join(row) + "\n" for row in rows)
    assert pairs(read(tmp_path, content, header_optional=True)) == rows


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "text",
    ["Two\nlines", "A\n\nblank line", 'A "word"', '"All"', "A\ttab", "So, then; 1,000\nor, so; no"],
)
def test_a_spreadsheets_quoted_cells_are_unwrapped(tmp_path, separator, text):
    rows, content = [(text, "a"), ("b", text), (text, text)], io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("text", "hypothesis"), *rows])
    assert pairs(read(tmp_path, content.getvalue())) == rows


def test_a_cell_may_hold_a_tab_and_a_line_break(tmp_path):
    assert pairs(read(tmp_path, 'text\thypothesis\n"One\nand\ttwo"\ta\n')) == [("One\nand\ttwo", "a")]


def test_a_row_with_a_blank_cell_is_not_lost_to_a_quote_above_it(tmp_path):
    first, second = read(tmp_path, 'text\thypothesis\na\t"It opens\nit closes"\t\n')
    assert (first.problem, second.problem[:20]) == ("", "It has no hypothesis")


def test_one_file_may_have_both_kinds_of_quotes(tmp_path):
    content = 'text\thypothesis\n"It opens\ta\n"Two\nlines"\tb\n"A ""word"""\tc\n'
    assert pairs(read(tmp_path, content)) == [('"It opens', "a"), ("Two\nlines", "b"), ('A "word"', "c")]


@pytest.mark.parametrize(
    "content",
    [
        'text\thypothesis\n"It opens\ta\n\ncloses"\tb\n"A ""word"""\tc\n',
        'text\thypothesis\n"It opens\na\tb\ncloses"\tc\n',
        'text,hypothesis\n"It opens,a\nb,c\ncloses",d\n',
    ],
)
def test_lines_that_may_be_one_row_or_several_are_named(tmp_path, content):
    assert "joins lines 2 to 4" in read(tmp_path, content)[0].problem


def test_a_pasted_table_is_one_cell_in_a_file_that_quotes_its_cells(tmp_path):
    content = 'text\thypothesis\n"Sales\nMay\t3\nJune\t4\nin all"\ta\n"A ""word"""\tb\n'
    assert pairs(read(tmp_path, content)) == [("Sales\nMay\t3\nJune\t4\nin all", "a"), ('A "word"', "b")]


@st.composite
def tables(draw, quoted):
    """A table with a title and blank rows, and the line, text and hypothesis of each of its data rows."""
    separator = draw(st.sampled_from("\t,;")) if quoted else "\t"
    names = draw(st.permutations(["text", "hypothesis", *draw(st.sets(st.sampled_from(["id", "label", "note"])))]))
    edges = st.lists(st.sampled_from(['"', '"', '""', " ", ", ", "; ", "x", *("\t\n" if quoted else "")]), max_size=2)
    content, rows = io.StringIO(), []
    writer = csv.writer(content, delimiter=separator, lineterminator=(end := draw(st.sampled_from(["\n", "\r\n"]))))

    def write(cells):
        content.write(draw(st.sampled_from(["", "", end, separator * (len(names) - 1) + end])))
        line = content.getvalue().count("\n") + 1
        writer.writerow(cells) if quoted else content.write(separator.join(cells) + end)
        return line

    for title in draw(st.lists(st.sampled_from(["Our pairs", '"Spring" term', "第二版"]), max_size=2)):
        write([title])
    write(names)
    for number in range(draw(st.integers(1, 6))):
        cells = {name: "".join([*draw(edges), f"{name}{number}", *draw(edges)]) for name in names}
        if not draw(st.integers(0, 9)):
            cells[draw(st.sampled_from(names))] = ""
        rows.append((write(list(cells.values())), cells["text"].strip(), cells["hypothesis"].strip()))
    return content.getvalue(), rows


def lines_named(record):
    joined = re.search(r"joins lines (\d+) to (\d+)", record.problem)
    return range(int(joined[1]), int(joined[2]) + 1) if joined else [record.line]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(tables(quoted=False))
def test_every_row_that_a_script_writes_comes_out(tmp_path_factory, table):
    content, rows = table
    records = read(tmp_path_factory.getbasetemp(), content)
    assert [line for record in records for line in lines_named(record) if line in {row[0] for row in rows}] == [
        line for line, _, _ in rows
    ]
    for line, *pair in rows:
        record = next(record for record in records if line in lines_named(record))
        if all(pair):  # A cell that is wholly in quotes may lose them, since a spreadsheet writes it alike.
            assert not record.problem
            assert [value.replace('"', "").strip() for value in record.values.values()] == [
                value.replace('"', "").strip() for value in pair
            ]
        else:
            assert record.problem


@settings(max_examples=300, derandomize=True, deadline=None)
@given(tables(quoted=True))
def test_every_row_that_a_spreadsheet_writes_comes_out(tmp_path_factory, table):
    content, rows = table
    records = {record.line: record for record in read(tmp_path_factory.getbasetemp(), content)}
    for line, *pair in rows:
        assert records[line].problem or list(records[line].values.values()) == pair
        assert bool(records[line].problem) == (not all(pair)) or "joins lines" in records[line].problem
