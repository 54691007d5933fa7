import json

import pytest

from lexmesh import Client, InputError
from lexmesh_dbs import importers
from lexmesh_dbs.store import Entry
from support import address_of, assert_refused, lexmesh, server_process

KVB = "KVB\tNorthern Ethics Board\n"
PAIR = ("The KVB approved the trial.", "The Northern Ethics Board approved the trial.")


@pytest.fixture
def write(home, tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content, encoding="utf-8")
        return path

    return write


@pytest.fixture
def own(home):
    """A client that reads this test's home."""
    with Client(judge="rules") as client:
        yield client


def known(client, kind, term, source):
    return {(fact.relation, fact.value): fact.score for fact in client.lookup(kind, term) if source in fact.source}


def test_one_line_changes_a_verdict_until_it_is_removed(own, write):
    assert own.entail(*PAIR).label != "ENTAILMENT"
    own.import_resource("acronyms", write("ours.tsv", KVB))
    verdict = own.entail(*PAIR)
    assert verdict.label == "ENTAILMENT"
    assert {one.fact.source for one in verdict.alignment if one.fact} == {"ours.tsv"}
    own.remove_resource("ours.tsv")
    assert own.entail(*PAIR).label != "ENTAILMENT"


def test_the_same_file_replaces_its_import_and_the_version_follows_the_content(own, write):
    first = own.import_resource("acronyms", write("ours.tsv", KVB))
    assert own.import_resource("acronyms", write("ours.tsv", KVB * 2)).version == first.version
    assert own.import_resource("acronyms", write("ours.tsv", "KVB\tKey Value Bank")).version != first.version
    assert known(own, "acronym", "KVB", "ours.tsv") == {("stands_for", "Key Value Bank"): 1}


def test_a_namesake_or_a_bad_line_leaves_the_earlier_import_whole(own, write, home):
    own.import_resource("acronyms", write("ours.tsv", KVB))
    other = write("other/ours.tsv", "KVB\tKey Value Bank\n")
    for kind, path, message in [
        ("acronyms", other, "--name .* --replace"),
        ("synonyms", write("ours.tsv", KVB), "--name .* --replace"),
        ("acronyms", write("ours.tsv", "A\tb\nC\n"), "Line 2"),
    ]:
        with pytest.raises(InputError, match=message):
            own.import_resource(kind, path)
    with pytest.raises(InputError, match="no acronyms entries"):
        own.import_resource("acronyms", write("ours.tsv", "acronym\tmeaning\n"))
    assert known(own, "acronym", "KVB", "ours.tsv") == {("stands_for", "Northern Ethics Board"): 1}
    assert {path.name for path in (home / "imports/en").iterdir()} <= {"ours.tsv.db", ".lock"}
    own.import_resource("acronyms", other, replace=True)
    assert known(own, "acronym", "KVB", "ours.tsv") == {("stands_for", "Key Value Bank"): 1}


def test_identity_runs_both_ways_and_kinds_and_places_one_way(own, write):
    own.import_resource("background", write("b.csv", "Rex,is,dog\nVelmora,IN,Portugal\nVelmora,same as,Old Velm\n"))
    assert known(own, "background", "Rex", "b.csv")["hypernym", "dog"] == 1
    assert ("is", "Velmora") in known(own, "background", "Old Velm", "b.csv")
    assert ("in", "Europe") in known(own, "background", "Velmora", "b.csv")
    assert not known(own, "background", "dog", "b.csv") | known(own, "background", "Portugal", "b.csv")


def test_verbocean_keeps_directions_and_only_confirmed_relations_decide(own, write):
    lines = """# A comment
        trounce [stronger-than] defeat :: 16.2
        trounce [similar] defeat :: 15.0
        remarry [stronger-than] punch :: 22.0
        admit [opposite-of] deny :: 13.0
        marry [opposite-of] wed :: 11.5
        slice [opposite-of] mash :: 15.0
        indict [happens-before] sentence :: 17.0
        assail [can-result-in] support :: 13.0
        indict [unk] support :: 0.0"""
    own.import_resource("verbocean", write("vo.txt", lines))

    def links(kind, verb):
        return {link: score >= 0.5 for link, score in known(own, kind, verb, "VerbOcean").items()}

    assert links("paraphrases", "trounce") == {("entails", "defeat"): True}
    assert links("paraphrases", "defeat") == {("similar", "trounce"): False}
    assert links("paraphrases", "punch") == {("similar", "remarry"): False}
    assert not any(links("antonyms", verb) for verb in ("marry", "slice", "indict", "assail"))
    assert not any(links("paraphrases", verb) for verb in ("remarry", "indict", "sentence", "assail", "support"))
    assert own.resources()[-1].services == ["antonyms", "paraphrases"]
    with pytest.raises(InputError, match="Line 11"):
        own.import_resource("verbocean", write("vo.txt", lines + "\nadmit deny"))


def test_a_running_server_follows_the_commands(home):
    with (
        server_process("acronyms", "--no-mdns", "--judge", "rules") as process,
        Client(use={"acronyms": address_of(process)}) as client,
    ):
        assert client.lookup("acronym", "KVB") == []
        assert lexmesh("resources", "import", "acronyms", "-", "--name", "ours", input=KVB).returncode == 0
        assert [fact.source for fact in client.lookup("acronym", "KVB")] == ["ours"]
        rows = {row["name"]: row for row in json.loads(lexmesh("resources", "list", "--json").stdout)}
        assert (rows["ours"]["kind"], rows["ours"]["entries"]) == ("acronyms", 2)
        assert rows["en_core_web_md"]["services"] == ["parser"]
        assert lexmesh("resources", "remove", "ours").returncode == 0
        assert client.lookup("acronym", "KVB") == []


def test_a_damaged_import_can_be_listed_and_removed(own, write, home):
    own.import_resource("acronyms", write("ours.tsv", KVB))
    (home / "imports/en/ours.tsv.db").write_text("scribble")
    assert own.resources()[-1].state == "unreadable"
    own.remove_resource("ours.tsv")
    assert "ours.tsv" not in [one.name for one in own.resources()]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["import", "rhymes", "x"], ["'rhymes'", "verbocean"]),
        (["import", "wikipedia", "missing.xml"], ["missing.xml"]),
        (["import", "acronyms", "-"], ["--name"]),
        (["remove", "wordnet"], ["Only imports"]),
        (["remove", "../ours"], ["slash"]),
    ],
)
def test_bad_usage_names_its_remedy(home, arguments, words):
    assert_refused(lexmesh("resources", *arguments, input=""), 2, *words)


def test_an_import_removes_what_a_killed_one_left_but_not_what_a_running_one_writes(home):
    def target(name):
        return importers.Import("en", name, "acronyms", "", name)

    def entries():
        importers.install(target("meanwhile"), [entry])
        yield entry

    entry, folder = Entry("acronyms", "KVB", "expansion", "Northern Ethics Board"), target("any").path.parent
    (folder / ".killed").mkdir(parents=True)
    (folder / ".killed" / "store").write_bytes(b"half")
    assert importers.install(target("slow"), entries()).counts == {"acronyms": 1}
    assert [path for path in folder.iterdir() if path.is_dir()] == []


def test_an_import_that_does_not_fit_on_the_disk_names_the_folder(write, home):
    table = write("many.tsv", "".join(f"K{number}B\tBoard number {number}\n" for number in range(20_000)))
    result = lexmesh("resources", "import", "acronyms", table, within=["prlimit", "--fsize=200000"])
    assert_refused(result, 1, str(home), "Free some space")
