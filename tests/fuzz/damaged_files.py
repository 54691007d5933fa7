"""Small PDF and Office files, and copies of them with a few faults."""

import copy
import io
import random
import re
import zipfile
from datetime import date
from functools import cache

import docx
import openpyxl
import pptx
from fpdf import FPDF
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

ROWS = [("Ferry", "Seats", "Fare"), ("Aurora", "40", "$12"), ("Borealis", "66", "$15")]
NUMBERS = ["0", "-1", "1", "9", "0.00001", "16384", "1048576", "2147483647", "-2147483648", "9" * 40]
VALUES = [*NUMBERS, "", "x", "nan", "1e308", "A1:XFD1048576", "XFD1048576", "../..", "\ud7ff"]
# The parts that are read. Of the many layouts, the slides use these two.
_READ = re.compile(
    r"\.rels|(?:document|numbering|styles|workbook|Strings|presentation|(?:slide|sheet|chart)\d|Layout[27])\.xml"
)
_PDF_VALUE = re.compile(r"-?\d+\.?\d*|/\w+|\([^()]*\)|\b(?:BT|ET|Td|Tj|Tf|re|[qQfSlm])\b")


def _pdf(file):
    pdf = FPDF()
    pdf.set_compression(False)
    pdf.set_font("helvetica", size=11)
    for borders in ("ALL", "NONE"):
        pdf.add_page()
        pdf.multi_cell(60, text="The company runs **two** well-equipped ferries. They sail all year.", markdown=True)
        with pdf.table(ROWS, borders_layout=borders):
            pass
        with pdf.rotation(30), pdf.rect_clip(10, 100, 90, 90), pdf.local_context(fill_opacity=0.5):
            pdf.text(30, 120, "Draft")
            pdf.rect(20, 110, 15, 15, "F")
        with pdf.highlight("Old", type="StrikeOut"):
            pdf.text(30, 200, "It costs $9.")
    file.write(pdf.output())


def _docx(file):
    document = docx.Document()
    document.add_heading("Fleet", 1)
    document.add_paragraph("It covers 9 km", "List Number").add_run("2").font.superscript = True
    document.add_paragraph("Aurora\t40", "List Bullet 2").paragraph_format.tab_stops.add_tab_stop(Inches(2))
    _fill(document.add_table(len(ROWS), len(ROWS)))
    styles = document.styles.element  # Of the hundreds that it comes with, only these are worth damaging.
    styles[:] = [
        style
        for style in styles
        if style.get(f"{{{styles.nsmap['w']}}}styleId", "").startswith(("Norm", "Head", "List"))
    ]
    document.save(file)


def _pptx(file):
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[layout]).shapes for layout in (1, 6))
    first.title.text, first.placeholders[1].text = "Fleet", "Two ferries\nOne barge"
    first.add_group_shape().shapes.add_textbox(0, 0, Inches(5), Inches(1)).text = "They sail all year."
    _fill(second.add_table(len(ROWS), len(ROWS), 0, 0, Inches(4), Inches(2)).table)
    data = CategoryChartData(number_format="0%")
    data.categories = ["May", "June"]
    data.add_series("Full", [0.25, 0.5])
    second.add_chart(XL_CHART_TYPE.PIE, 0, Inches(2), Inches(4), Inches(4), data)
    deck.save(file)


def _xlsx(file):
    sheet = (book := openpyxl.Workbook()).active
    for row in [*ROWS, (date(2024, 5, 1), 0.125, "=1+1")]:
        sheet.append(row)
    sheet.merge_cells("A2:A3")
    sheet.column_dimensions["C"].hidden = sheet.row_dimensions[3].hidden = True
    sheet["B4"].number_format, sheet["B2"].hyperlink = "0.0%", "#Sheet!A1"
    book.save(file)


def _fill(table):
    for row, texts in zip(table.rows, ROWS, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    table.cell(1, 1).merge(table.cell(2, 2))


WRITERS = {"pdf": _pdf, "docx": _docx, "pptx": _pptx, "xlsx": _xlsx}


@cache
def sound(format):
    WRITERS[format](file := io.BytesIO())
    return file.getvalue()


def damaged(format, seed):
    """Most faults leave the syntax whole, or nothing but the outermost parser would meet them."""
    chance, content = random.Random(seed), sound(format)
    if chance.random() < 0.1:
        at = chance.randrange(len(content))
        return content[:at] + chance.randbytes(chance.randrange(9)) + content[at + chance.choice([1, 8, 10**6]) :]
    for _ in range(chance.randint(1, 4)):
        content = _with_bad_values(content, chance) if format == "pdf" else _with_bad_part(content, chance)
    return content


def _with_bad_values(pdf, chance):
    """Change one value, or all that equal it. PDFium rebuilds the table of offsets that this makes wrong."""
    text = pdf.decode("latin-1")
    values = list(_PDF_VALUE.finditer(text))
    old, new = chance.choice(values), chance.choice([*NUMBERS, "", chance.choice(values)[0]])
    if chance.random() < 0.3:
        return _PDF_VALUE.sub(lambda value: new if value[0] == old[0] else value[0], text).encode("latin-1")
    return (text[: old.start()] + new + text[old.end() :]).encode("latin-1")


def _with_bad_part(package, chance):
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    read = [name for name in parts if _READ.search(name)]
    (name,) = chance.choices(read, [0.1 if name.endswith(".rels") else 1 for name in read])
    _spoil(root := etree.fromstring(parts[name]), chance)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for each, content in (parts | {name: etree.tostring(root)}).items():
            archive.writestr(each, content)
    return file.getvalue()


def _spoil(root, chance):
    """Give an element a wrong value, take it out, or put a copy of it in another."""
    elements = list(root.iter(etree.Element))
    element, other = chance.choice(elements), chance.choice(elements)
    fault, value = chance.random(), chance.choice([*VALUES, *other.values()])
    if fault < 0.7 and (valued := [(each, key) for each in elements for key in each.keys() or [""] * bool(each.text)]):
        element, key = chance.choice(valued)
        if key:
            element.set(key, value)
        else:
            element.text = value
    elif fault < 0.85 and element is not root:
        element.getparent().remove(element)
    else:
        other.append(copy.deepcopy(element))
