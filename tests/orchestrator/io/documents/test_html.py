import pytest

from documents import PAGE, read, table
from lexmesh.io.documents import UnreadableDocumentError


@pytest.fixture
def page(tmp_path):
    def read_page(html):
        (tmp_path / "a.html").write_text(html, encoding="utf-8")
        return read(tmp_path / "a.html")

    return read_page


def test_a_web_page_loses_its_navigation_scripts_and_hidden_parts_whatever_its_name(tmp_path):
    (tmp_path / "saved").write_bytes(PAGE)
    expected = "# Nordvik\n\n## The lighthouse\n\nThe lighthouse was designed by Zoë Lind in 1874."
    assert read(tmp_path / "saved") == (expected, ())


KEPT = {
    "a power": ("It costs <del>$15</del> $12 for 10<sup>-3</sup> m<sup>2</sup>.", "It costs $12 for 10⁻³ m²."),
    "a mark on a number": ("It has 40<sup>2</sup> seats<sup>3</sup>, 10<sup>th</sup>.", "It has 40[^2] seats, 10th."),
    "a fraction": ("Add 1<sup>1</sup>/<sub>2</sub> cups of H<sub>2</sub>O.", "Add 1 1/2 cups of H2O."),
    "mathml": (
        "<math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac><mo>×</mo><msup><mn>10</mn><mn>3</mn></msup>"
        "<annotation>1.5</annotation></math>",
        "1 1/2×10³",
    ),
    "an equation": (
        "<math><mfrac><mn>1</mn><mn>2</mn></mfrac><msub><mi>x</mi><mi>i</mi></msub><mo>=</mo>"
        "<mroot><mfenced><mi>a</mi><mi>b</mi></mfenced><mn>3</mn></mroot><mo>+</mo><msqrt><mn>2</mn></msqrt></math>.",
        "1/2 x_i= ³√((a, b))+√(2).",
    ),
    "the Symbol font": ("5 <font face=Symbol>m</font>g", "5 µg"),
    "line breaks": ("$12<br>40 seats<br> <br>Another", "$12; 40 seats\n\nAnother"),
    "lists": ("<ul><li>a<ul><li>b</ul><li>c</ul>", "- a\n  \n  - b\n- c"),
    "numbers": (
        "<ol start=5><li>a<li value=9>b</ol><ol type=I reversed><li>c<li>d",
        "- (5) a\n- (9) b\n\n- (II) c\n- (I) d",
    ),
    "fields": (
        "<p><input type=checkbox checked>Tea <input type=radio>Milk<p>Name: <input value=Ida>"
        "<input type=hidden value=1><p>Port: <select><option>Oslo<option selected>Bergen</select>",
        "☑ Tea ☐ Milk\n\nName: Ida\n\nPort: Bergen",
    ),
    "linked names": ("<p>Crew:<ul><li><a href=a>A</a><li><a href=b>B</a><li><a href=c>C</a>", "Crew:\n\n- A\n- B\n- C"),
    "outside main": ("<div role=alert>No sailings today.</div><main>Welcome.</main>", "No sailings today.\n\nWelcome."),
    "a closed tab": ("<style>.t{display:none}</style><div class=t role=tabpanel>Fares</div>", "Fares"),
    "white on dark": ("<div style='background:#123'><p style='color:white'>Seen</div>", "Seen"),
    "a later rule": ("<style>#a{display:block} p{display:none}</style><p id=a>Seen<p>Unseen", "Seen"),
    "print only": ("<style>@media print{p{display:none}} p::after{opacity:0}</style><p>Seen", "Seen"),
    "xhtml": ("<?xml version='1.0'?><html><head><title/><script src='a'/></head><p>Seen</p></html>", "Seen"),
    "code": ("<pre>a  = 1<br>b = 2<button>Copy</button></pre>", "```\na  = 1\nb = 2\n```"),
    "a layout": ("<table><tr><td><h1>Title</h1>Text<td>More</table>", "# Title\n\nText\n\nMore"),
    "a side box": ("<h1>Fares</h1><aside><h2>Related</h2></aside><p>Refunds", "# Fares\n\nRelated\n\nRefunds"),
    "an alert in a menu": ("<nav><p role=alert>No sailings.</nav><nav>Home</nav><p>Fares", "No sailings.\n\nFares"),
    "set apart by style": (
        "<p><b>$12</b><b style='display:block'>40 seats</b><p style='display:flex'><b>7</b><b>9</b>",
        "$12; 40 seats\n\n7; 9",
    ),
    "a margin": (
        "Aisle 4<b style='margin:0 0 0 8px'>12 left</b>, <b style='padding:1em'>now</b>.",
        "Aisle 4; 12 left, now.",
    ),
    "a spacer": ("4<span style='padding-right:1rem'></span>12", "4; 12"),
    "grouped digits": ("12<span style='margin-left:.25em'>500</span>", "12500"),
    "a grid": (
        "<div style='display:grid;grid-template-columns:2fr repeat(2, minmax(0, 1fr))'>"
        "<b>Item</b><b>Boxes</b><b>Price</b>"
        "<span>Bolts</span><span></span><span>40</span><span>Nuts</span><s>7</s><span>15</span></div>",
        table("Item|Boxes|Price", "Bolts||40", "Nuts||15"),
    ),
    "a grid of cards": (
        "<div style='display:grid;grid-template-columns:1fr 1fr'><div><p>A<p>1</div><div><p>B</div><div>2</div></div>",
        "A\n\n1\n\nB\n\n2",
    ),
    "two listings": ("<pre><code>a = 1</code><code>b = 2</code></pre>", "```\na = 1\n\nb = 2\n```"),
    "cents": ("<sup>$</sup>9<sup>99</sup>, $1,200<sup>50</sup> or 4<sup>95</sup> €", "$9.99, $1,200.50 or 4.95 €"),
    "cents by style": (
        "$12<span style='font-size:60%;vertical-align:top'>50</span>, $4<small>95</small> or "
        "$7<span style='font-size:9px;position:relative;top:-.5em'>99</span>, not $1<span style='font-size:9px'>50",
        "$12.50, $4.95 or $7.99, not $150",
    ),
    "a popover": ("<p>Fares<div popover>Sold out</div>", "Fares"),
    "a mark on a price": ("It costs $40<sup>12</sup>.", "It costs $40[^12]."),
    "words of a style": (
        "<style>b::before{content:'Not '} p:after{content:'.';visibility:hidden}</style><p><b>insured</b>",
        "Not insured",
    ),
    "data in a title": (f"<p>Wi-Fi <i title=No></i><span title={'id=1&amp;' * 20}></span>", "Wi-Fi No"),
    "terms": ("<dl><dt>Port<dd>Oslo<dt>Fare<dd>$3</dl>", "- Port: Oslo\n- Fare: $3"),
    "a box by its role": ("<div role=checkbox aria-checked=false>Calls</div>", "☐ Calls"),
    "a table by its role": (
        "<div role=table><p role=row><b role=columnheader>Boat</b><b role=columnheader>Port</b>"
        "<p role=row><b role=cell>Tern</b><b role=cell>Oslo</b></div>",
        table("Boat|Port", "Tern|Oslo"),
    ),
    "words beside a list's items": (
        "<ul>Only <b>two</b> run:<li>Ada</li> <li>Bea</ul>",
        "- Only two run:\n- Ada\n- Bea",
    ),
    "great depth": ("<div>" * 3_000 + "Deep" + "<b>" * 3_000 + " text", "Deep text"),
}


@pytest.mark.parametrize(("html", "text"), KEPT.values(), ids=KEPT)
def test_what_a_reader_sees_keeps_its_meaning(page, html, text):
    assert page(html) == (text, ())


@pytest.mark.parametrize(
    "css",
    [
        *("display : NONE", "visibility:hidden", "opacity:0", "font-size:0", "color:#fff", "color:transparent"),
        *("text-decoration:line-through double", "position:absolute;left:-9999px", "color:#000;background:black"),
        *("height:0;overflow:hidden", "width:0;overflow:hidden", "clip:rect(0, 0, 0, 0)", "transform:scale(0)"),
    ],
)
@pytest.mark.parametrize("where", ['<span style="{}">', "<style>p > .old, b {{ {} }}</style><span class=old>"])
def test_what_a_style_hides_or_strikes_out_is_left_out(page, css, where):
    assert page(f"<p>Fishing is {where.format(css)}<i>not</i> </span>allowed.").text == "Fishing is allowed."


TABLES = {
    "names and values": ("<tr><td>Seats:<td>40<tr><td>Fare:<td>$12", "- Seats: 40\n- Fare: $12"),
    "row headers": ("<tr><th>Port<td>Oslo<tr><th>Seats<td>40<tr><th>Crew<td>4", "- Port: Oslo\n- Seats: 40\n- Crew: 4"),
    "merged cells": (
        "<tr><th rowspan=2>Line<th colspan=2>Fare<tr><th>adult<th>child<tr><td rowspan=2>A<td>4<td>2<tr><td>5<td>3",
        table("Line|Fare adult|Fare child", "A|4|2", "A|5|3"),
    ),
    "signs in columns of their own": (
        "<tr><th>Item<th colspan=3>2024<tr><td>Sales<td>$<td>1,210<td><tr><td>Loss<td colspan=2>(12<td>)",
        table("Item|2024", "Sales|$1,210", "Loss|(12)"),
    ),
    "a column of units": ("<tr><th>Item<th>Size<th>Unit<tr><td>Tax<td>4<td>%", table("Item|Size|Unit", "Tax|4|%")),
    "no header": (
        "<tr><td>Tern<td>Oslo<td>40 seats<tr><td>Gull<td>Moss<td>66 seats",
        table("||", "Tern|Oslo|40 seats", "Gull|Moss|66 seats"),
    ),
    "years": (
        "<tr><td>Item<td>2022<td>2023<tr><td>Sales<td>1,200<td>1,350",
        table("Item|2022|2023", "Sales|1,200|1,350"),
    ),
    "icons": (
        "<tr><th>Plan<th>A<th>B<th>C<tr><td>Pro<td><img alt=Yes><td><svg><title>No</title></svg>"
        "<td><i class='fa fa-check'>",
        table("Plan|A|B|C", "Pro|Yes|No|✓"),
    ),
    "icons of fonts and styles": (
        "<style>.y::after{content:'Yes'}</style><tr><th>Plan<th>A<th>B<th>C<tr><td>Pro<td class=y>"
        "<td><i class=material-icons>close</i><td><i class=star></i><b style='clip-path:inset(50%)'>Soon</b>",
        table("Plan|A|B|C", "Pro|Yes|✗|Soon"),
    ),
    "a form": (
        "<tr><td>Owner:<td>Ada<td>Town:<td>Leeds<tr><td>Breed:<td>Pug<td>Colour:<td>Tan",
        "- Owner: Ada\n- Town: Leeds\n- Breed: Pug\n- Colour: Tan",
    ),
    "a form with marked labels": (
        "<tr><th>Owner<td>Ada<th>Town<td>Leeds<tr><th>Breed<td>Pug<th>Colour<td>Tan",
        "- Owner: Ada\n- Town: Leeds\n- Breed: Pug\n- Colour: Tan",
    ),
    "a form with values of several kinds": (
        "<tr><td>Owner<td>Ada<td>Born<td>4 May 1980<tr><td>Town<td>Leeds<td>Salary<td>52,000",
        "- Owner: Ada\n- Born: 4 May 1980\n- Town: Leeds\n- Salary: 52,000",
    ),
    "words and figures by turns": (
        "<tr><td>Name<td>Age<td>Town<td>Since<tr><td>Ada<td>40<td>Leeds<td>1 May<tr><td>Bo<td>Unknown<td>York<td>2 May",
        table("Name|Age|Town|Since", "Ada|40|Leeds|1 May", "Bo|Unknown|York|2 May"),
    ),
    "two parties": (
        "<tr><td>Buyer<td>Seller<tr><td>Name: Ada<td>Name: Bo",
        table("Buyer|Seller", "Name: Ada|Name: Bo"),
    ),
    "a section under the header": (
        "<tr><th>Test<th>Result<th>Unit<tr><th colspan=3>Blood<tr><td>Iron<td>12<td>mg",
        table("Test|Result|Unit", "Blood||", "Iron|12|mg"),
    ),
    "a struck cell": (
        "<tr><th>Plan<th>Old<th>New<tr><td>Pro<td style='text-decoration:line-through'>$9<td>$7",
        table("Plan|Old|New", "Pro||$7"),
    ),
}


@pytest.mark.parametrize(("html", "text"), TABLES.values(), ids=TABLES)
def test_every_cell_stands_under_its_header(page, html, text):
    assert page(f"<table>{html}</table>") == (text, ())


def test_what_cannot_be_read_is_named(page):
    html = (
        "<img src=a.png><iframe src=b></iframe><img src=c.png alt=''><table><tr><td>Pro<td><i class=star></i></table>"
    )
    assert set(page(html).unread) == {"pictures", "embedded pages or media", "icons in a table"}


def test_a_page_that_declares_no_encoding_is_utf8_unless_told_otherwise(tmp_path):
    (page := tmp_path / "a.html").write_bytes("<p>Café".encode("cp1252"))
    assert read(page, "cp1252").text == "Café"
    with pytest.raises(UnreadableDocumentError, match="not UTF-8"):
        read(page)


@pytest.mark.parametrize(
    ("query", "holds"),
    [
        ("(min-width:768px)", True),
        ("only screen and (min-width: 48em) and (max-width: 1400px)", True),
        ("(600px <= width < 90rem)", True),
        ("print, (width >= 40rem)", True),
        ("not all and (max-width:600px)", True),
        ("(max-width:600px)", False),
        ("print and (min-width:768px)", False),
        ("(prefers-color-scheme: dark)", False),
    ],
)
def test_a_page_is_read_as_a_desktop_shows_it(page, query, holds):
    css = f"@layer a{{.wide{{display:none}} @media {query}{{.wide{{display:block}} .narrow{{display:none}}}}}}"
    assert page(f"<style>{css}</style><p class=wide>Wide<p class=narrow>Narrow").text == ("Wide" if holds else "Narrow")
