import pytest

from lexmesh import Client, InputError
from lexmesh_dbs.packs import BUILT_IN, load_pack, read_pack
from lexmesh_dbs.wikipedia.claims import ClaimExtractor
from lexmesh_dbs.wikipedia.dump import Page
from support import assert_refused, lexmesh


@pytest.fixture(scope="module")
def clients():
    with Client(lang="ro", judge="rules") as ro, Client(lang="zh", judge="rules") as zh:
        yield {"ro": ro, "zh": zh}


@pytest.mark.parametrize("folder", sorted(BUILT_IN.iterdir()), ids=lambda folder: folder.name)
def test_the_built_in_packs_fit_the_schema_that_users_must_follow(folder):
    assert read_pack(folder).language == folder.name


@pytest.mark.parametrize(
    ("file", "old", "new", "key"),
    [
        ("pack.toml", 'name = "German"', "", "name"),
        ("pack.toml", 'name = "German"', "name = German", "line 1"),
        ("pack.toml", '["simplemma"]', '["duden"]', "resources.lemmatizer"),
        ("pack.toml", "copulas =", "copula =", "parser.copula"),
        ("pack.toml", '["sein"]', '"sein"', "parser.copulas"),
        ("words.toml", "\nnegation =", "\nnegations =", "cues.negations"),
        ("words.toml", "mit:ohne", "mit-ohne", "opposites"),
        ("quantities.toml", "\nliter =", "\nlitter =", "units.litter"),
        ("quantities.toml", "{decade}er", "{jahrzehnt}er", "dates"),
        ("quantities.toml", "zwo = 2", 'zwo = "2"', "numbers.zwo"),
        ("sources.toml", "^sich ", "(sich", "omw.remove"),
        ("sources.toml", "wn-wikt-deu", "wn-wikt-ger", "omw.files"),
        ("phrasebook.toml", "[facts]", "[fact]", "fact"),
        ("phrasebook.toml", "\nnegative =", "\n# negative =", "records.negative"),
        ("phrasebook.toml", "\nmedian =", "\nmedial =", "records.medial"),
    ],
)
def test_a_fault_in_a_pack_is_named_by_file_and_key(german, file, old, new, key):
    (german / file).write_text((german / file).read_text("utf-8").replace(old, new), "utf-8")
    with Client(lang="de", judge="rules") as client, pytest.raises(InputError) as refusal:
        client.entail("Hans hat einen Hund.", "Hans hat ein Tier.")
    assert str(german / file) in str(refusal.value)
    assert key in str(refusal.value)


def test_a_pack_may_be_no_more_than_a_model_and_says_if_that_is_missing(home):
    (home / "languages" / "nl").mkdir(parents=True)
    (home / "languages" / "nl" / "pack.toml").write_text('name = "Dutch"\n[parser]\nmodel = "nl_none"\nlicence = "MIT"')
    result = lexmesh("entail", "De hond blaft.", "De hond blaft.", "--lang", "nl", "--judge", "rules")
    assert_refused(result, 2, "nl_none", "not installed", "pack.toml")


@pytest.mark.parametrize(
    ("lang", "kind", "term", "value"),
    [
        ("ro", "lemma", "painii", "pâine"),
        ("ro", "synonyms", "maşină", "automobil"),
        ("ro", "antonyms", "deschis", "închis"),
        ("ro", "paraphrases", "sforăi", "dormi"),
        ("ro", "acronym", "ONU", "Organizația Națiunilor Unite"),
        ("ro", "background", "Viena", "Austria"),
        ("zh", "synonyms", "醫生", "大夫"),
        ("zh", "antonyms", "接受", "拒绝"),
        ("zh", "acronym", "北約", "北大西洋公约组织"),
        ("zh", "background", "倫敦", "英国"),
        ("zh", "background", "四川", "中国"),
    ],
)
def test_each_service_has_real_data(clients, lang, kind, term, value):
    assert value in [fact.value for fact in clients[lang].lookup(kind, term)]


def test_a_small_town_does_not_speak_for_a_famous_name(clients):
    assert "Africa" not in [fact.value for fact in clients["ro"].lookup("background", "SUA") if fact.score >= 0.5]


def test_a_loose_translation_does_not_make_two_places_one(clients):
    assert "美洲" not in [fact.value for fact in clients["zh"].lookup("background", "美国")]


def test_a_chinese_text_may_define_its_own_acronym(clients):
    assert (
        clients["zh"].entail("北方伦理委员会（NEB）批准了研究。NEB今天开会。", "北方伦理委员会今天开会。").label
        == "ENTAILMENT"
    )


def test_an_import_in_traditional_characters_meets_simplified_text(home, tmp_path):
    (tmp_path / "lab.tsv").write_text("鳳凰號\t紅龍號\n", "utf-8")
    with Client(lang="zh", judge="rules") as client:
        assert client.entail("他们修好了凤凰号。", "他们修好了红龙号。").label != "ENTAILMENT"
        client.import_resource("synonyms", tmp_path / "lab.tsv")
        assert client.entail("他们修好了凤凰号。", "他们修好了红龙号。").label == "ENTAILMENT"


@pytest.mark.parametrize(
    ("lang", "title", "text", "claims"),
    [
        ("ro", "Velmora", "'''Velmora''' este un oraș în [[județul Cluj]], [[România]].", {("in", "România")}),
        ("ro", "Velmora", "'''Velmora''' este un film despre [[România]].", set()),
        ("ro", "Banca Velmorei", "'''Banca Velmorei''' ('''BV''') este o bancă.", {("stands_for", "BV")}),
        ("zh", "维莫拉", "'''维莫拉'''是[[法国]]南部的一个城市。", {("in", "法国")}),
        ("zh", "维莫拉", "'''维莫拉'''是[[法国]]的一部电影。", set()),
        ("zh", "维莫拉大学", "'''維莫拉大學'''，簡稱'''維大'''，是一所大學。", {("is", "維大")}),
    ],
)
def test_wikipedia_definitions_are_read(lang, title, text, claims):
    found = {(claim.relation, claim.name) for claim in ClaimExtractor(load_pack(lang)).claims(Page(title, text))}
    assert found >= claims if claims else not found


@pytest.mark.parametrize(
    ("lang", "one", "other", "jobs", "parties"),
    [
        (
            "ro",
            "{0} a răsplătit {1}.",
            "{0} a premiat {1}.",
            [("banca", "avocatul"), ("spitalul", "medicul"), ("școala", "profesorul"), ("compania", "pilotul")],
            ("primăria", "inginerul"),
        ),
        (
            "zh",
            "{0}帮助了{1}。",
            "{0}资助了{1}。",
            [("银行", "律师"), ("医院", "护士"), ("学校", "教师"), ("公司", "工程师")],
            ("工厂", "会计"),
        ),
    ],
)
def test_a_mined_rule_changes_a_verdict(home, tmp_path, lang, one, other, jobs, parties):
    sentences = [form.format(*job).capitalize() for job in jobs for form in (one, other)]
    filler = {"ro": "Pisica a mâncat peștele.\n\nFurtuna a distrus casa.", "zh": "孩子吃了苹果。\n\n台风摧毁了房屋。"}
    (tmp_path / "jobs.txt").write_text("\n\n".join([*sentences, filler[lang]]), "utf-8")
    pair = [form.format(*parties).capitalize() for form in (other, one)]
    with Client(lang=lang, judge="rules") as client:
        assert client.entail(*pair).label == "UNKNOWN"
        client.mine(tmp_path / "jobs.txt")
        assert client.entail(*pair).label == "ENTAILMENT"
