import bz2
import gzip
import lzma
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmesh import Client, InputError
from lexmesh_dbs.importers import wikipedia
from lexmesh_dbs.packs import load_pack, read_pack
from lexmesh_dbs.wikipedia.claims import ClaimExtractor
from lexmesh_dbs.wikipedia.dump import Page, article_texts, pages
from wikis import dump

PAGES = {
    "Albert Gore": "#REDIRECT [[Al Gore]] {{R from full name}}",
    "ANOVA": "#REDIRECT [[Analysis of variance]]",
    "Abel": "#REDIRECT [[Cain and Abel]]",
    "AbeL": "#REDIRECT [[Abel Tasman]] {{R from CamelCase}}",
    "Tipper": "#REDIRECT [[Al Gore#Family]] {{R from alternative name}}",
    "Gore Foundation": "#REDIRECT [[Al Gore]] {{Redr|from alternative name|to related topic}}",
    "Velmora": "{{Infobox settlement|subdivision_name={{flag|Portugal}}}}\n'''Velmora''' has a port.",
    "Talk:Orlen": "'''Talk:Orlen''' is a town in [[Peru]].",
    "Kestrel Vale Bank": "The '''Kestrel Vale Bank''' ('''KVB''') is a bank.",
    "Key Value Base": "'''Key Value Base''' ('''KVB''') is a database.",
    "Mira Dunn": "'''Mira Dunn''' (born '''Mira Holt''') is a singer.",
    "Mira Holt": "'''Mira Holt''' is a judge.",
}


@pytest.fixture
def own(home):
    with Client(judge="rules") as client:
        yield client


@pytest.fixture
def path(tmp_path):
    (tmp_path / "wiki.xml").write_bytes(dump(PAGES))
    return tmp_path / "wiki.xml"


def known(client, kind, term):
    return {(f.relation, f.value, f.source): f.score for f in client.lookup(kind, term) if "Wikipedia" in f.source}


def claims(title, text, pack=None):
    return {f"{one.relation} {one.name}" for one in ClaimExtractor(pack or load_pack("en")).claims(Page(title, text))}


def test_a_dump_gives_names_places_and_acronyms_with_their_articles(own, path):
    own.import_resource("wikipedia", path)
    assert ("is", "Al Gore", "Wikipedia: Al Gore") in known(own, "background", "Albert Gore")
    assert ("is", "Albert Gore", "Wikipedia: Al Gore") in known(own, "background", "Al Gore")
    assert ("in", "Portugal", "Wikipedia: Velmora") in known(own, "background", "Velmora")
    assert ("stands_for", "Analysis of variance", "Wikipedia: Analysis of variance") in known(own, "acronym", "ANOVA")
    for name in ("Abel", "Tipper", "Gore Foundation", "Talk:Orlen"):
        assert not known(own, "background", name) | known(own, "acronym", name)


def test_a_name_that_another_article_has_is_too_weak_to_decide(own, path):
    own.import_resource("wikipedia", path)
    scores = [*known(own, "acronym", "KVB").values(), *known(own, "background", "Mira Holt").values()]
    assert len(scores) == 3
    assert max(scores) < 0.5


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "'''Orlen''' ({{IPA|x}}) is a small town<ref>A.</ref> in [[Kent]], England.",
            {"in Kent", "in England", "in Kent, England"},
        ),
        ("'''Orlen''' is a city in the U.S. state of [[Georgia (U.S. state)|Georgia]].", {"in Georgia (U.S. state)"}),
        ("'''Orlen''' is a commune in [[Regions of France|Brittany]].", {"in Brittany"}),
        ("[[File:a.png|The '''Hall''']]\n'''Orlen''' is the capital of [[Peru]].", {"in Peru"}),
        ("'''Orlen''', officially the '''Free City of Orlen''', is a port.", {"is Free City of Orlen"}),
        ("'''Orlen''' is a lake in [[Chile]], [[Peru]] and Bolivia.", set()),
        ("'''Orlen''' is a lake in southern Chile and western Peru.", set()),
        ("'''Orlen''' is a fictional town in [[Maine]].", set()),
        ("'''Orlen''' is a village in [[Jane Austen]]'s novels.", set()),
        ("'''Orlen''' is a transcontinental country in [[Europe]].", set()),
        ("'''Orlen''' was a town in [[Prussia]].", set()),
        ("'''Orlen''' is a novel about a town in [[Maine]].", set()),
        ("'''Orlen''' is a town near [[Paris]]. Lima is a city in Peru.", set()),
        ("'''Orlen''' is a town in [[Peru]].\n{{geodis}}", set()),
        ("'''Orlen''' and '''Tavi''' are twins.", set()),
        ("'''Orlen''', '''Tavi''' and '''Bo''' are triplets.", set()),
        ("'''Orlen''', not to be confused with '''Orlin''', is a port.", set()),
        ("'''Orlen''', whose port is called '''Tavi''', is a town.", set()),
        ("'''Orlen''', or '''Tavi {{lang|x}}''', is a port.", set()),
        ("The mayor of '''Orlen''' is a citizen in [[Peru]].", set()),
        ("{{Infobox film|country=[[Spain]]}}\n'''Orlen''' is a film.", set()),
        ("{{Infobox settlement|subdivision_name=[[Chile]]<br>[[Peru]]}}", set()),
        ("{{Infobox U.S. state|Fullname=State of Orlen}}", {"in United States", "is State of Orlen"}),
    ],
)
def test_only_what_an_article_plainly_says_of_its_subject_is_taken(text, expected):
    assert claims("Orlen", text) == expected


def test_an_event_is_not_the_person_that_its_article_opens_with():
    assert not claims("Death of Mira Dunn", "'''Mira Dunn''', also known as '''Mimi''', was a singer.")


def test_a_pack_can_describe_a_script_without_spaces_or_capitals(tmp_path):
    (tmp_path / "wikipedia.toml").write_text(
        """[definitions]
        opening = ''
        copula = '是'
        also_called = '，又称'
        name_end = '$|[，（]'
        located = '是位于'
        within = ''
        place_end = '的城市'""",
        encoding="utf-8",
    )
    shutil.copy(load_pack("en").folder / "pack.toml", tmp_path)
    pack = read_pack(tmp_path)
    text = "'''青河'''，又称'''河城'''（{{lang|x}}）是位于[[中国]][[四川省]]的城市。"
    assert claims("青河", text, pack) == {"is 河城", "in 中国", "in 四川省"}


@given(st.lists(st.sampled_from([*"()[]|=, \n*", "'''", "{{", "}}", "[[", "]]", "<ref>", "Orlen", " is a town in "])))
def test_broken_markup_never_leaks_into_a_name(pieces):
    assert not set("".join(claims("Orlen", "'''Orlen''' is a town in " + "".join(pieces)))) & set("[]{}|<")


@pytest.mark.parametrize(("suffix", "module"), [(".bz2", bz2), (".gz", gzip), (".xz", lzma)])
def test_a_compressed_dump_reads_the_same_even_in_several_streams(path, suffix, module):
    plain = path.read_bytes()
    path.with_suffix(suffix).write_bytes(module.compress(plain[:500]) + module.compress(plain[500:]))
    assert list(pages(path.with_suffix(suffix))) == list(pages(path))


@pytest.mark.parametrize("content", [dump(PAGES)[:-200], b"KVB\tBoard", b"<html/>", b"", bz2.compress(dump(PAGES))])
def test_a_broken_dump_leaves_nothing(own, path, content):
    path.write_bytes(content)
    with pytest.raises(InputError, match="not a whole MediaWiki dump"):
        own.import_resource("wikipedia", path)
    assert "wiki.xml" not in [one.name for one in own.resources()]


@pytest.mark.parametrize("is_changed", [False, True])
def test_an_interrupted_import_resumes_unless_the_dump_changed(own, path, monkeypatch, is_changed):
    whole = own.import_resource("wikipedia", path, name="whole")
    read, real = [], ClaimExtractor.claims

    def interrupted_once(reader, page):
        read.append(page.title)
        if len(read) == 6:
            raise KeyboardInterrupt
        return real(reader, page)

    monkeypatch.setattr(wikipedia, "PAGES_PER_COMMIT", 4)
    monkeypatch.setattr(ClaimExtractor, "claims", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        own.import_resource("wikipedia", path)
    assert own.resources()[-1].state == "unfinished"
    if is_changed:
        path.write_bytes(path.read_bytes() + b"\n")
    assert own.import_resource("wikipedia", path).version == whole.version
    assert read[6] == list(PAGES)[0 if is_changed else 4]
    assert own.resources()[-1].state == "ready"


def test_articles_stream_as_prose(path):
    text = "{{Box|a=b}}\n'''Orlen''' ({{IPA|x}}) is a [[port|harbour]].<ref>Note</ref>\n==Trade==\n* wool\n"
    text += "{|\n|cell\n|}\n[[File:a.png|thumb|A boat]]It sells ''salt''&nbsp;cod.\n[[Category:Ports]]"
    path.write_bytes(dump({"Orlen": text, "Abel": PAGES["Abel"]}))
    assert list(article_texts(path, load_pack("en"))) == ["Orlen is a harbour.\nIt sells salt cod."]
