import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmesh import LexmeshError
from lexmesh_dbs.acronyms import defined_acronyms
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry, Resource, Store, write_store

RESOURCE = Resource("towns", "1", "en", "CC0", "towns.tsv")


def test_a_store_finds_a_term_by_its_key_and_keeps_the_best_score(tmp_path):
    entries = [Entry("background", "Iași", "in", "Romania", score) for score in (0.4, 0.9, 0.6)]
    write_store(tmp_path / "a b?.db", RESOURCE, entries)
    store = Store(tmp_path / "a b?.db")
    assert store.find("background", ["iasi", "'; --"]) == [
        Entry("background", "iasi", "in", "Romania", 0.9, "", "towns.tsv", marked="")
    ]
    assert (store.resource, store.counts) == (RESOURCE, {"background": 1})


def test_a_store_from_a_newer_lexmesh_is_refused(tmp_path):
    write_store(tmp_path / "new.db", RESOURCE, [])
    with closing(sqlite3.connect(tmp_path / "new.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(LexmeshError, match="newer lexmesh"):
        Store(tmp_path / "new.db")


def test_a_damaged_store_says_how_to_mend_it(tmp_path):
    (tmp_path / "bad.db").write_text("not a database, though long enough to be read as one" * 10)
    with pytest.raises(LexmeshError, match="resources build"):
        Store(tmp_path / "bad.db")


@given(st.text(st.characters(max_codepoint=0x24F)))
def test_folding_twice_is_folding_once(term):
    assert fold(fold(term)) == fold(term)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We asked the Northern Ethics Board (NEB) twice.", [("NEB", "Northern Ethics Board")]),
        ("It uses analysis of variance (ANOVA).", [("ANOVA", "analysis of variance")]),
        ("The WHO (World Health Organization) agreed.", [("WHO", "World Health Organization")]),
        ("We asked the Northern Ethics Board (KVB).", [("KVB", "Northern Ethics Board")]),
        ("She moved to Boston (USA) in May (2001).", []),
    ],
)
def test_a_text_defines_acronyms_in_parentheses(text, expected):
    assert list(defined_acronyms(text)) == expected
