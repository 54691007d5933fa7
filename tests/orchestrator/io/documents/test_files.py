"""What holds for a file of any format."""

import json
import random
import socket
from html import escape

import docx
import openpyxl
import pptx
import pytest
from fpdf import FPDF
from pptx.util import Inches

from documents import PAGE, blocks, read, rewritten, table, write_pdf, write_word
from lexmesh.io.documents import UnreadableDocumentError
from lexmesh.io.documents.office import package
from lexmesh.io.documents.places import Places
from support import assert_refused, lexmesh


def as_word(path, facts, rows):
    document = docx.Document()
    for fact in facts:
        document.add_paragraph(fact)
    for row, texts in zip(document.add_table(len(rows), len(rows[0])).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.save(path)


def as_html(path, facts, rows):
    body = "".join("<tr>" + "".join(f"<td>{escape(cell)}" for cell in row) for row in rows)
    path.write_text("".join(f"<p>{escape(fact)}" for fact in facts) + f"<table>{body}</table>", encoding="utf-8")


def as_pdf(path, facts, rows, borders="ALL"):
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica", size=10)
    for fact in facts:
        pdf.multi_cell(0, 5, fact, new_x="LMARGIN")
        pdf.ln(4)
    with pdf.table(rows, borders_layout=borders, repeat_headings=len(rows) % 2, text_align="LEFT"):
        pass
    pdf.output(path)


def as_slides(path, facts, rows):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_textbox(0, 0, Inches(9), Inches(1)).text = "\n".join(facts)
    grid = shapes.add_table(len(rows), len(rows[0]), 0, Inches(2), Inches(9), Inches(4)).table
    for row, texts in zip(grid.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    deck.save(path)


def as_workbook(path, facts, rows):
    """Figures are stored as numbers, and shown through their formats."""
    book = openpyxl.Workbook()
    for row in (*([fact] for fact in facts), [], rows[0]):
        book.active.append(row)
    for name, *figures in rows[1:]:
        book.active.append([name, *(float(one.strip("$%").replace(",", "")) if one else None for one in figures)])
        for cell, code in zip(book.active[book.active.max_row][1:], ("#,##0", '"$"#,##0.00', '0.0"%"'), strict=True):
            cell.number_format = code
    book.save(path)


WRITERS = {
    "a.docx": as_word,
    "a.html": as_html,
    "ruled.pdf": as_pdf,
    "striped.pdf": lambda *arguments: as_pdf(*arguments, borders="HORIZONTAL_LINES"),
    "bare.pdf": lambda *arguments: as_pdf(*arguments, borders="NONE"),
    "a.pptx": as_slides,
    "a.xlsx": as_workbook,
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("seed", range(6))
def test_the_same_facts_and_table_are_read_back_unchanged_from_every_format(tmp_path, name, seed):
    rng = random.Random(seed)
    facts = [
        f"The dose is {rng.randint(1, 999) / 10} µg at {rng.randint(-40, -1)} °C, or ½ of {rng.randint(2, 99)}%.",
        f"On {rng.randint(1, 28)} May {rng.randint(1900, 2030)} a ticket cost ${rng.randint(1, 10**7):,}.",
    ]
    rows = [["Ferry", "Passengers", "Fare", "Change"]]
    for number in range(rng.choice([3, 8, 45, 70])):  # The long ones run over pages.
        figures = [f"{rng.randint(0, 10**6):,}", f"${rng.uniform(1, 5000):,.2f}", f"{rng.randint(-500, 500) / 10}%"]
        if rng.random() < 0.3:
            figures[rng.randrange(3)] = ""
        rows.append([f"{rng.choice(['Aurora', 'North Star', 'Tern'])} {chr(65 + number % 26)}", *figures])
    WRITERS[name](tmp_path / name, facts, rows)
    found = [block for block in blocks(tmp_path / name) if not block.startswith("#")]
    assert (found, read(tmp_path / name).unread) == ([*facts, table(*map("|".join, rows))], ())


@pytest.mark.parametrize(("name", "text"), [("a.csv", "Ferry;Seats\r\nAurora;40\r\n"), ("a.json", '{"seats": 40}')])
def test_a_data_file_is_its_own_text(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read(tmp_path / name) == (text, ())


def test_a_comment_in_fenced_code_is_no_heading():
    text = "# Setup ##\r\n```sh\n# a comment\n```\nThen run it."
    assert (Places(text).heading(len(text)), Places(text).page(0)) == ("Setup", None)


def test_reading_fetches_nothing(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        (tmp_path / "a.html").write_text(
            f'<link rel=stylesheet href="{url}"><style>@import "{url}";</style><img src="{url}"><iframe src="{url}">'
            "</iframe>Hi"
        )
        assert read(tmp_path / "a.html").text == "Hi"
        parts = {"a.docx": "word/document.xml", "a.pptx": "ppt/slides/slide1.xml", "a.xlsx": "xl/workbook.xml"}
        for name, part in parts.items():
            WRITERS[name](tmp_path / name, ["Hi."], [["Ferry", "A", "B", "C"], ["Tern", "1", "$2.00", "3.0%"]])
            before = read(tmp_path / name)
            rewritten(tmp_path / name, part, lambda xml: f'<!DOCTYPE x SYSTEM "{url}">' + xml.rpartition("?>")[2])
            assert read(tmp_path / name) == before
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("a.pdf", lambda path: write_pdf(path, None, None), "probably a scan"),
        ("a.pdf", lambda path: write_pdf(path, ["Secret."], password="x"), "encrypted"),
        ("a.pdf", lambda path: path.write_bytes(write_pdf(path, ["Cut."]).read_bytes()[:300]), "damaged"),
        ("a.pdf", lambda path: path.write_bytes(b""), "damaged"),
        ("a.pdf", lambda path: write_pdf(path, *[["Long enough. " * 5] * 40] * 5), "over 10,000 characters"),
        ("a.docx", lambda path: path.write_bytes(write_word(path).read_bytes()[:900]), "damaged"),
        ("a.xlsx", lambda path: path.write_bytes(b"Ferry,Seats"), "damaged"),
        ("a.docx", lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(99)), "password-protected"),
        ("a.doc", lambda path: path.write_bytes(rb"{\rtf1 Hi}"), "RTF"),
        ("a.html", lambda path: path.write_text("<div id=app></div><script src=app.js></script>"), "no text"),
        ("a.html", lambda path: path.write_text("<table>" + "<tr><td colspan=99>a<td>b" * 99), "over 10,000"),
        ("a.html", lambda path: path.write_text("a" + "<br>" * (10**6 + 1)), "1,000,000 elements"),
        (
            "a.docx",
            lambda path: rewritten(write_word(path), "word/document.xml", lambda xml: "<w:p/>" * (10**6 + 1)),
            "1,000,000 elements",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_named_with_the_cause(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(UnreadableDocumentError, match=f"{name} .*{cause}"):
        read(tmp_path / name)


def test_an_office_file_that_unpacks_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(package, "MAX_MARKUP_BYTES", 2 * write_word(tmp_path / "a.docx").stat().st_size)
    with pytest.raises(UnreadableDocumentError, match="unpacks to over"):
        read(tmp_path / "a.docx")


def test_a_word_file_far_past_the_limit_on_characters_is_refused_before_it_is_parsed_whole(tmp_path):
    # Its XML breaks off, which a reader that went on to the end would report instead.
    endless = "<w:p><w:r><w:t>The ferry sails at noon.</w:t></w:r></w:p>" * 5_000
    rewritten(write_word(tmp_path / "a.docx"), "word/document.xml", lambda xml: xml.partition("<w:p>")[0] + endless)
    with pytest.raises(UnreadableDocumentError, match="over 10,000 characters"):
        read(tmp_path / "a.docx")


def test_the_read_command_prints_the_text_and_names_what_it_lacks(tmp_path):
    write_pdf(tmp_path / "a.pdf", None, ["The pier closed."])
    shown = lexmesh("read", "a.pdf", cwd=tmp_path)
    assert ("The pier closed." in shown.stdout, shown.stderr) == (True, "Not read: pictures (page 1)\n")
    expected = {"id": "a.pdf", "text": read(tmp_path / "a.pdf").text, "degraded": ["pictures (page 1) of a.pdf"]}
    assert json.loads(lexmesh("read", "a.pdf", "--json", cwd=tmp_path).stdout) == expected
    (tmp_path / "saved").write_bytes(PAGE + b"\x1b[2J")
    assert lexmesh("read", tmp_path / "saved").stdout.startswith("# Nordvik\n\n## The lighthouse\n\n")
    (tmp_path / "a.txt").write_text("Clear\x1b[2J")
    assert lexmesh("read", tmp_path / "a.txt").stdout == "Clear\ufffd[2J\n"
    assert_refused(lexmesh("read", tmp_path / "missing.pdf"), 2, "no file")
