import csv
import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lexmesh import Failure, InputError, Pair, ReadOptions
from lexmesh.io.datasets import read_pairs, read_whole

PAIRS = [
    Pair('She said "no", twice; then left.', "She left Iași.", "007", "YES"),
    Pair("Tom & Ana <3 tea.", "Ana likes tea.", "b", "NO"),
]
ROWS = [{"id": p.id, "text": p.text, "hypothesis": p.hypothesis, "label": p.label} for p in PAIRS]
XML = """<?xml version="1.0" encoding="{}"?><!DOCTYPE entailment-corpus SYSTEM "rte.dtd"><entailment-corpus>
<pair id="007" {label}="YES"><t>She said &quot;no&quot;, <b>twice</b>; then left.</t><h>She left Ia&#537;i.</h></pair>
<pair id="b" {label}="NO"><t>
  Tom &amp; Ana &lt;3 tea.</t><h>Ana likes tea.</h></pair></entailment-corpus>"""


def table(header=("id", "text", "hypothesis", "label"), rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *(row.values() for row in rows)])
    return text.getvalue()


def saved(folder, content, name="pairs"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


FORMS = {
    "csv": table(),
    "tsv": table(("pairID", "sentence1", "sentence2", "gold_label"), delimiter="\t"),
    "excel": "\ufeffOur pairs;;;\r\n;;;\r\n"
    + table(("ID", "Premise", "Hypothesis", "Label"), delimiter=";")
    + ";;;\r\n",
    "jsonl": "\n".join(map(json.dumps, ROWS)),
    "jsonl from windows": "\ufeff\r\n"
    + "\r\n\r\n".join(json.dumps(row).replace('"text"', '"Premise"') for row in ROWS),
    "json": json.dumps(ROWS),
    "json under a key": "\ufeff" + json.dumps({"about": {"text": "x"}, "data": ROWS}, indent=1),
    "json on one line under a key": json.dumps({"data": ROWS}),
    "jq": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "rte1": XML.format("UTF-8", label="value"),
    "rte2": XML.format("ISO-8859-1", label="entailment"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pairs_with_no_help_from_its_name(form, tmp_path):
    assert read_whole(saved(tmp_path, FORMS[form])) == PAIRS


def test_a_workbook_gives_the_same_pairs(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Our pairs"], [], list(ROWS[0]), *(list(row.values()) for row in ROWS)]:
        book.active.append(row)
    book.save(tmp_path / "pairs.xlsx")
    assert read_whole(tmp_path / "pairs.xlsx") == PAIRS


@pytest.mark.parametrize("form", ["csv", "jsonl", "json"])
def test_another_encoding_is_read_only_when_it_is_named(form, tmp_path):
    path = saved(tmp_path, FORMS[form].replace("\\u0219", "ș").encode("iso8859-16"))
    with pytest.raises(InputError, match="--encoding"):
        read_whole(path)
    assert read_whole(path, ReadOptions(encoding="iso8859-16")) == PAIRS


@pytest.mark.parametrize("form", FORMS)
def test_every_form_may_be_compressed(form, tmp_path):
    assert read_whole(saved(tmp_path, gzip.compress(FORMS[form].encode()), "pairs.gz")) == PAIRS


@pytest.mark.parametrize("form", ["csv", "tsv", "jsonl", "json"])
def test_unicode_text_needs_no_option(form, tmp_path):
    assert read_whole(saved(tmp_path, FORMS[form].encode("utf-16"))) == PAIRS


def test_a_context_is_the_text_only_in_a_file_with_no_other(tmp_path):
    assert read_whole(saved(tmp_path, table(("uid", "context", "hypothesis", "label")))) == PAIRS
    assert read_whole(saved(tmp_path, "\n".join(map(json.dumps, ROWS)).replace('"text"', '"context"'))) == PAIRS
    assert read_whole(saved(tmp_path, "context,premise,hypothesis\na,b,c"))[0].text == "b"
    rows = [{"context": "a", "premise": "b", "hypothesis": "c"}, {"context": "a", "hypothesis": "c"}]
    first, second = read_pairs(saved(tmp_path, json.dumps(rows)))
    assert first.text == "b"
    assert "Item 2: It has no text" in second.error


@pytest.mark.parametrize("name", [f"rte{year}-{part}" for year in (1, 2, 3) for part in ("dev", "test")])
def test_the_rte_files_read_whole(name):
    pairs = read_whole(name)
    assert len(pairs) == {"rte1-dev": 567, "rte2-dev": 400}.get(name, 800)
    assert all(pair.id and pair.label for pair in pairs)


def test_bare_quotes_far_down_a_tsv_stay_text(tmp_path):
    texts = ['"Go," she said.', '"An open quote', "plain", 'its close"']
    lines = ["sentence1\tsentence2", *["a\tb"] * 200, *(f"{text}\th" for text in texts)]
    assert [pair.text for pair in read_whole(saved(tmp_path, "\n".join(lines)))[200:]] == texts


def test_ids_and_languages_are_kept_and_bad_rows_are_placed(tmp_path):
    rows = [{"id": 0, "lang": "ro"}, {"id": 10**30}, {}, {"id": "x", "text": 5}]
    lines = [json.dumps({"text": "a", "hypothesis": "b"} | row) for row in rows]
    read = list(read_pairs(saved(tmp_path, "\n".join([*lines, "", "{", "[]"]))))
    assert [row.id for row in read] == [0, 10**30, 3, "x", 5, 6]
    assert read[0].lang == "ro"
    assert [row.error[:6] for row in read if isinstance(row, Failure)] == ["Line 4", "Line 6", "Line 7"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<!DOCTYPE c [<!ENTITY e "x">]><c><pair><t>&e;</t><h>x</h></pair></c>', "never expanded"),
        ('<!DOCTYPE c SYSTEM "rte.dtd"><c><pair><t>&e;</t><h>x</h></pair></c>', "undefined entity"),
        ("text,premise,hypothesis\na,b,c", "'text' or 'premise'"),
        ('{"text": "a", "premise": "b", "hypothesis": "c"}', "'text' or 'premise'"),
        ("Dogs bark.,Dogs are loud.\ntext,hypothesis\na,b", "line 1: this may be data"),
        ("Title\nDogs bark.,Dogs are loud.\nid,text,hypothesis\n1,a,b", "line 2: this may be data"),
        ("a,b\n" * 70 + "text,hypothesis\na,b", "line 1: this may be data .* line 71"),
        ("left,right\na,b", "--text-column"),
        ('{"left": "a", "right": "b"}', "--text-column"),
        (json.dumps({"train": ROWS, "test": ROWS}), "both"),
        (json.dumps(ROWS)[:-5], "not sound JSON"),
        ("text,hypothesis\n", "no pairs"),
        ("[]", "no pairs"),
        ('{"text": "a" "hypothesis": "b"}', "neither JSON nor JSON Lines. Line 1"),
        (b"\x1f\x8b\x08", "compressed"),
    ],
)
def test_a_file_that_cannot_be_read_for_sure_is_refused_with_the_cause(content, cause, tmp_path):
    (tmp_path / "rte.dtd").write_text('<!ENTITY e "fetched">')
    with pytest.raises(InputError, match=cause):
        read_whole(saved(tmp_path, content))


CELLS = st.text('ab ",;\t\n=é', min_size=1).map(lambda text: f"a{text}b")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_survives_a_table(tmp_path_factory, pairs, delimiter):
    assume(not any(delimiter in cell and "\n" in cell for pair in pairs for cell in pair))  # See test_quoting.py.
    content = table(("text", "hypothesis"), [dict(enumerate(pair)) for pair in pairs], delimiter=delimiter)
    assert [pair[:2] for pair in read_whole(saved(tmp_path_factory.mktemp("table"), content))] == pairs


def test_a_stray_comma_is_named_even_where_the_last_column_is_blank(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("id,text,hypothesis,note\n1,In Paris, a dog ran.,A dog ran.,\n2,A cat sat.,A cat sat.,\n")
    shifted, sound = read_pairs(path)
    assert (shifted.error.partition(".")[0], sound.text) == ("Line 2: It has 5 cells, not 4", "A cat sat.")
