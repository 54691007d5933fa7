import json
import sqlite3
import stat
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmesh import Client, InputError
from lexmesh.answers.index import open_index
from lexmesh.nodes import serving
from lexmesh.settings import Settings
from support import assert_refused, lexmesh, mesh_name

FOUNDER = "Who founded the Lindau observatory?"
DUMP = """<mediawiki><page><title>Orla Bridge</title><ns>0</ns><revision>
<text>The '''Orla Bridge''' crosses a [[river]]. The Orla Bridge opened in 1932.</text></revision></page></mediawiki>"""


@pytest.fixture
def notes(tmp_path, home):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "sky.txt").write_text("Victor Hale likes comets. Elena Marin founded the\nLindau observatory in 1921.")
    (folder / "sea.md").write_text("Tom Reed purchased an automobile in Leeds.\n\nThe ferry carries 66 passengers.")
    return folder


def test_the_commands_answer_with_the_sentence_and_its_source_from_a_private_index(notes, home):
    assert_refused(lexmesh("ask", FOUNDER), 2, "no index", "lexmesh index")
    assert json.loads(lexmesh("index", notes, "--json").stdout)["added"] == 2
    assert stat.S_IMODE((home / "indexes" / "en.sqlite").stat().st_mode) == 0o600
    found = json.loads(lexmesh("ask", FOUNDER, "--judge", "rules", "--json").stdout)
    assert (found["answer"], found["source"]) == ("Elena Marin", str(notes / "sky.txt"))
    assert found["sentence"] == "Elena Marin founded the Lindau observatory in 1921."


def test_it_finds_answers_by_type_and_through_synonyms_or_none(hybrid, notes):
    hybrid.index(notes)
    assert hybrid.ask("How many passengers does the ferry carry?").answer == "66"
    assert hybrid.ask("Who bought a car?").answer == "Tom Reed"
    assert hybrid.ask("Who bought a car?", without=["synonyms"]) is None
    assert hybrid.ask("Who demolished the Lindau observatory?") is None
    assert hybrid.ask("When did the ferry sink?") is None


def test_the_reader_finds_an_answer_of_any_shape_and_the_judge_refuses_what_does_not_follow(hybrid, notes):
    (notes / "pier.txt").write_text("The old pier closed in 1987 because its wooden piles had rotted.")
    (notes / "bell.txt").write_text("Rumours that Nils Holm stole the bell proved false.")
    hybrid.index(notes)
    assert hybrid.ask("Why did the old pier close?").answer == "its wooden piles had rotted"
    assert hybrid.ask("Who stole the bell?", without=["entailment"]).answer == "Nils Holm"
    assert hybrid.ask("Who stole the bell?") is None


@pytest.mark.parametrize("indexed_as", ["en", "de"])
def test_a_question_is_read_in_its_own_language_whichever_index_there_is(notes, indexed_as):
    (notes / "fähre.txt").write_text("Die Fähre Aurora wurde 1998 in Kiel gebaut.", encoding="utf-8")
    with Client(judge="rules", lang=indexed_as) as indexing, Client(judge="rules") as asking:
        indexing.index(notes)
        assert asking.ask("Wo wurde die Fähre Aurora gebaut?").answer == "Kiel"


def test_the_rules_judge_never_loads_a_model(notes):
    with Client(judge="rules", model="no/such-model") as client:
        client.index(notes)
        assert client.ask(FOUNDER).answer == "Elena Marin"


def test_a_mesh_gives_the_answer_that_is_given_embedded(hybrid, notes):
    hybrid.index(notes)
    settings = {"mesh": mesh_name(), "mdns": False}
    with (
        serving(Settings(**settings, model="xsmall")) as server,
        Client(**settings, peer=[server.address]) as remote,
    ):
        assert remote.ask(FOUNDER) == hybrid.ask(FOUNDER) is not None


def test_indexing_again_picks_up_changed_and_deleted_files(client, notes):
    client.index(notes)
    assert client.index(notes).unchanged == 2
    (notes / "sky.txt").write_text("Victor Hale founded the Lindau observatory.")
    (notes / "sea.md").unlink()
    done = client.index(notes)
    assert (done.updated, done.removed, done.passages) == (1, 1, 1)
    assert client.ask(FOUNDER).answer == "Victor Hale"
    (notes / "sky.txt").unlink()
    assert client.index(notes).passages == 0
    assert client.ask(FOUNDER) is None


def test_a_dump_is_indexed_by_article_and_a_broken_one_loses_nothing(client, tmp_path):
    dump, index = tmp_path / "wiki.xml", tmp_path / "index"
    dump.write_text(DUMP)
    client.index(dump, index=index)
    dump.write_text(DUMP[:-5].replace("1932", "1950"))
    with pytest.raises(InputError, match="whole MediaWiki dump"):
        client.index(dump, index=index)
    found = client.ask("When did the Orla Bridge open?", index=index)
    assert (found.answer, found.title) == ("1932", "Orla Bridge")
    assert found.degraded == [f"the current text of {dump.resolve()}"]
    dump.unlink()
    (tmp_path / "note.txt").write_text("A note.")
    assert [client.index(source, index=index).removed for source in (tmp_path / "note.txt", dump)] == [0, 1]


def test_chinese_documents_answer_chinese_questions(tmp_path, home):
    (tmp_path / "a.txt").write_text("这座大桥于1932年建成。\n\n图书馆在1950年关闭。", encoding="utf-8")
    with Client(lang="zh", judge="rules") as client:
        client.index(tmp_path / "a.txt")
        assert client.ask("这座大桥于哪一年建成？").answer == "1932年"


def test_a_file_that_is_not_text_is_skipped_and_the_rest_go_in(client, notes):
    (notes / "old.txt").write_bytes("café".encode("cp1252"))
    done = client.index(notes)
    assert (done.added, done.skipped) == (2, 1)


def test_another_file_or_a_newer_index_is_refused_untouched(client, notes, tmp_path):
    before = (notes / "sky.txt").read_bytes()
    with pytest.raises(InputError, match="not a sound lexmesh index"):
        client.index(notes, index=notes / "sky.txt")
    assert (notes / "sky.txt").read_bytes() == before
    client.index(notes, index=tmp_path / "index")
    with closing(sqlite3.connect(tmp_path / "index")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="another version"):
        client.ask(FOUNDER, index=tmp_path / "index")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    (folder / "a.txt").write_text("北京是中国的首都。\n\n南京在北方吗？\n\nThe ferry left Iași.", encoding="utf-8")
    with open_index(folder / "index", "en", lambda words: {}, create=True) as opened:
        opened.update([folder / "a.txt"])
        yield opened


def test_chinese_words_are_found_without_spaces_and_others_without_diacritics(index):
    assert [one.text for one in index.search(["北京"], 5)] == ["北京是中国的首都。"]
    assert [one.text for one in index.search(["IASI"], 5)] == ["The ferry left Iași."]


@given(st.lists(st.text('"*^:(){}+-,\\\0 ') | st.sampled_from(["NOT", "AND", "NEAR(", "terms:", "ferr*"]), max_size=5))
def test_a_question_is_never_query_syntax(index, words):
    assert index.search(words, 5) == []
    assert [one.text for one in index.search([*words, "ferry"], 5)] == ["The ferry left Iași."]
