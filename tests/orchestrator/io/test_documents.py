import re
import socket
import zipfile

import pytest
from fpdf import FPDF

from documents import PAGE, write_pdf, write_word
from lexmesh.io import documents
from lexmesh.io.documents import UnreadableDocumentError, read_document
from lexmesh.io.documents.html import html_markdown
from lexmesh.io.documents.places import Places


def read(path, encoding=""):
    return read_document(path, "en", 10_000, encoding)


def test_a_pdf_gives_whole_words_paragraphs_and_tables_each_on_its_page(tmp_path):
    first = [
        "The island has a small but well-equipped obser-",
        "vatory, which was built for an Anglo-",
        "Swedish survey. Its keeper, a quiet and bird-",
        "loving man, kept a careful record of the tempera-",
    ]
    second = ["ture for forty years.", "", "Ferry\tSeats\tFare", "Aurora\t40\t$12", "Borealis\t66\t$15"]
    text = read(write_pdf(tmp_path / "a.pdf", first, second, ["# of boats: 2"]))
    assert [block for block in text.split("\n\n") if block.strip()] == [
        "Harbour Board Annual Report",
        "The island has a small but well-equipped observatory, which was built for an Anglo-Swedish survey. Its "
        "keeper, a quiet and bird-loving man, kept a careful record of the temperature\ffor forty years.",
        "| Ferry | Seats | Fare |\n| --- | --- | --- |\n| Aurora | 40 | $12 |\n| Borealis | 66 | $15 |",
        "\\# of boats: 2",
    ]
    assert [Places(text).page(text.index(word)) for word in ("keeper", "forty", "Aurora", "boats")] == [1, 2, 2, 3]


def test_a_raised_digit_does_not_lengthen_a_number(tmp_path):
    pdf = FPDF()
    pdf.add_page()
    pdf.write_html(
        "<br><br><br><p>The pier of 1874<sup>2</sup> was built of oak, and has 40 m<sup>2</sup> of deck.</p>"
    )
    pdf.output(tmp_path / "a.pdf")
    assert re.fullmatch(r"The pier of 1874 was built of oak, and has 40 m ?² of deck.\s+", read(tmp_path / "a.pdf"))


def test_scanned_pages_are_named_and_still_counted(tmp_path, capsys):
    text = read(write_pdf(tmp_path / "a.pdf", None, ["The pier closed."]))
    assert Places(text).page(text.index("pier")) == 2
    assert capsys.readouterr().err.endswith("are not read: 1\n")


def test_a_web_page_loses_its_navigation_scripts_and_hidden_parts_whatever_its_name(tmp_path):
    (tmp_path / "saved").write_bytes(PAGE)
    assert (
        read(tmp_path / "saved") == "# Nordvik\n\n## The lighthouse\n\nThe lighthouse was designed by Zoë Lind in 1874."
    )


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("It costs <del>$15</del> $12 for 10<sup>3</sup> km.", "It costs $12 for 10³ km."),
        ("One<br>line<br> <br>Another<ul><li>a<ul><li>b</ul><li>c</ul>", "One line\n\nAnother\n\n- a\n  \n  - b\n- c"),
        ("<table><tr><td>Seats:<td>40<tr><td>Fare:<td>$12</table>", "- Seats: 40\n- Fare: $12"),
        (
            "<table><tr><th>Port<td>Oslo<tr><th>Seats<td>40<tr><th>Crew<td>4</table>",
            "- Port: Oslo\n- Seats: 40\n- Crew: 4",
        ),
        (
            "<table><tr><th rowspan=2>Line<th colspan=2>Fare<tr><th>adult<th>child"
            "<tr><td rowspan=2>A|B<td>4<td>2<tr><td>5<td>3</table>",
            "| Line | Fare adult | Fare child |\n| --- | --- | --- |\n| A\\|B | 4 | 2 |\n| A\\|B | 5 | 3 |",
        ),
        ("<table><tr><td><h1>Title</h1>Text<td>More</table>", "# Title\n\nText\n\nMore"),
        ("<p>Out</p><main><ul><li><a href=a>A</a><li><a href=b>B</a><li><a href=c>C</a></ul></main>", "- A\n- B\n- C"),
        ("<div>" * 3_000 + "Deep" + "<b>" * 3_000 + " text", "Deep text"),
    ],
    ids=range(8),
)
def test_html_keeps_its_meaning_as_markdown(html, markdown):
    assert html_markdown(html) == markdown


def test_a_page_that_declares_no_encoding_is_utf8_unless_told_otherwise(tmp_path):
    (page := tmp_path / "a.html").write_bytes("<p>Café".encode("cp1252"))
    assert read(page, "cp1252") == "Café"
    with pytest.raises(UnreadableDocumentError, match="not UTF-8"):
        read(page)


def test_a_word_file_keeps_its_headings_and_tables(tmp_path):
    text = read(write_word(tmp_path / "a.docx"))
    assert "| Ferry | Seats | Captain |\n| --- | --- | --- |\n| Aurora | 40 | Ida Berg |" in text
    assert Places(text).heading(text.index("Aurora")) == "Fleet"


def test_a_footnote_stands_under_the_heading_of_the_paragraph_that_cites_it(tmp_path):
    marks = b'ferries.</w:t><w:footnoteReference w:id="1"/><w:footnoteReference w:id="2"/>'
    notes = "".join(
        f'<w:footnote w:id="{number}"><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:footnote>'
        for number, text in enumerate(["One is leased.", "Both are red."], 1)
    )
    with zipfile.ZipFile(write_word(tmp_path / "a.docx")) as word, zipfile.ZipFile(tmp_path / "b.docx", "w") as noted:
        for name in word.namelist():
            noted.writestr(name, word.read(name).replace(b"ferries.</w:t>", marks))
        namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        noted.writestr("word/footnotes.xml", f'<w:footnotes xmlns:w="{namespace}">{notes}</w:footnotes>')
    expected = read(tmp_path / "a.docx").replace("ferries.", "ferries.\n\nOne is leased.\n\nBoth are red.")
    assert read(tmp_path / "b.docx") == expected


def test_an_empty_main_element_does_not_hide_the_page():
    assert html_markdown("<main> </main><article>The shop opens at nine.</article>") == "The shop opens at nine."


def test_a_comment_in_fenced_code_is_no_heading():
    text = "# Setup ##\r\n```sh\n# a comment\n```\nThen run it."
    assert (Places(text).heading(len(text)), Places(text).page(0)) == ("Setup", None)


def test_reading_fetches_nothing(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        (tmp_path / "a.html").write_text(
            f'<link rel=stylesheet href="{url}"><img src="{url}"><iframe src="{url}"></iframe>Hi'
        )
        with (
            zipfile.ZipFile(write_word(tmp_path / "a.docx")) as word,
            zipfile.ZipFile(tmp_path / "b.docx", "w") as linked,
        ):
            for name in word.namelist():
                linked.writestr(name, word.read(name).replace(b"?>", f'?><!DOCTYPE x SYSTEM "{url}">'.encode(), 1))
        assert (read(tmp_path / "a.html"), read(tmp_path / "b.docx")) == ("Hi", read(tmp_path / "a.docx"))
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
        ("a.docx", lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(99)), "password-protected"),
        ("a.doc", lambda path: path.write_bytes(rb"{\rtf1 Hi}"), "RTF"),
        ("a.html", lambda path: path.write_text("<div id=app></div><script src=app.js></script>"), "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_named_with_the_cause(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(UnreadableDocumentError, match=f"{name} .*{cause}"):
        read(tmp_path / name)


def test_a_word_file_that_unpacks_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_MARKUP_BYTES", 2 * write_word(tmp_path / "a.docx").stat().st_size)
    with pytest.raises(UnreadableDocumentError, match="unpacks to over"):
        read(tmp_path / "a.docx")


def test_the_heading_of_a_side_box_does_not_govern_the_text_after_it(tmp_path):
    page = "<h1>Fares</h1><aside><h2>Related stories</h2><p>A new quay.</p></aside><p>Tickets are refunded.</p>"
    (tmp_path / "a.html").write_text(page)
    assert [line for line in read(tmp_path / "a.html").splitlines() if line.startswith("#")] == ["# Fares"]
