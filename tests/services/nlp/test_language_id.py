import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexmesh_services.nlp.language_id import languages_of

ENGLISH = "The ferry has 40 seats and does not run on Sundays. "
GERMAN = "Die Fähre fährt im Sommer jeden Tag von der Insel zum Festland und wieder zurück. "


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("Пётр Ильич Чайковский wrote Swan Lake.", "en"),
        ("中华人民共和国国务院 met.", "en"),
        ("The sign read 欢迎来到北京市海淀区中关村科技园", "en"),
        ('He said "la vie est belle et le monde est grand".', "en"),
        ("Consejo Superior de Investigaciones Científicas", "en"),
        pytest.param("A dog ran. " * 300, "en", id="repeated"),
        ("Biopsy: lichen sclerosus et atrophicus, pruritus vulvae.", "en"),
        ("The patient has pectus excavatum.", "en"),
        ("Situs inversus totalis cum dextrocardia et bronchiectasia.", "en"),
        ("The menu has spaghetti alla carbonara, penne arrabbiata, risotto ai funghi.", "en"),
        ("Starters: soupe à l'oignon gratinée avec des croûtons.", "en"),
        ("sarmale cu mămăligă, ciorbă de burtă, papanași cu smântână", "en"),
        ("We ordered chile relleno con queso y tacos al pastor.", "en"),
        ("Luigi cooks pasta e fagioli alla veneta.", "en"),
        (
            "The customer ordered spaghetti alle vongole, saltimbocca alla romana and panna cotta ai frutti di bosco.",
            "en",
        ),
        ("Tonight: coq au vin, boeuf bourguignon, moules marinières, pommes dauphinoises and crème brûlée.", "en"),
        ("Mira ate bacalhau à Brás.", "en"),
        ("He drank ginger ale.", "en"),
        ("Wolfgang Amadeus Mozart was born in Salzburg.", "en"),
        ("α = 0.05", "en"),
        ("Δx ≈ λ/2π", "en"),
        ("Ursula von der Leyen never met Macron.", "en"),
        ("博物館週一不開放。", "zh"),
        ("Capital punishment is a catalyst for more crime.", "en"),
        ("Bell\x07 and null\x00 characters do no harm.", "en"),
        ("Apple发布了iPhone 15 Pro Max。", "zh"),
        ("他最喜欢的歌是 the long and winding road that leads to your door", "zh"),
        ("Ion are un animal.", "ro"),
        ("Trupa The Rolling Stones a cântat „you can't always get what you want”.", "ro"),
    ],
)
@pytest.mark.parametrize("is_named", [False, True])
def test_names_dishes_quotations_and_latin_are_not_taken_for_another_language(text, lang, is_named):
    assert languages_of(text, [text], lang, is_named=is_named).all == [lang]


def test_a_short_phrase_does_not_overrule_a_language_that_was_named():
    assert languages_of("Bon appétit", ["Bon appétit"], "en", is_named=True).all == ["en"]


@pytest.mark.parametrize(
    ("text", "hypothesis", "languages"),
    [
        ("Anna wohnt in München.", "Anna wohnt in Deutschland.", "de de"),
        ("Tiene un año.", "Tiene un ano.", "es es"),
        ("De hond blaft.", "Een dier blaft.", "nl nl"),
        ("O gato dorme.", "Um animal dorme.", "pt pt"),
        ("Ion are un câine.", "Ion are un animal.", "ro ro"),
        ("Это мой дом.", "Это мои дома.", "ru ru"),
        ("かきを買った。", "かぎを買った。", "ja ja"),
        ("Feribot pazar günleri çalışmıyor.", "Feribot pazar günü çalışıyor.", "tr tr"),
        ("DIE FÄHRE FÄHRT SONNTAGS NICHT.", "Die Fähre fährt sonntags.", "de de"),
        ("„Die Fähre fährt sonntags nicht.“", "„Die Fähre fährt.“", "de de"),
        (GERMAN, "40", "de de"),
        (ENGLISH, "Il traghetto ha 60 posti.", "en it"),
        (ENGLISH, "Die Fähre hat 40 Sitzplätze.", "en de"),
        (ENGLISH, "नौका में 40 सीटें हैं।", "en hi"),
        (ENGLISH, "เรือข้ามฟากมี 40 ที่นั่ง", "en th"),
        (ENGLISH, "هل للعبارة ٤٠ مقعدا؟", "en ar"),
        (GERMAN, "Schwarzenegger is the Governor of California.", "de en"),
        (ENGLISH, "このツールは npm install で導入できます。", "en ja"),
        (ENGLISH, "git clone 후 npm install 을 실행하세요.", "en ko"),
        (ENGLISH, "计时器的逾期已产生信号", "en zh"),
        (ENGLISH, "Matxafku wuu xiran yahay maalinta Isniinta oo dhan.", "en und"),
        (json.dumps({"note": "配送は三日かかり、無料です。"}), ENGLISH, "ja en"),
        (GERMAN, "It costs 1,500 euros.", "de en"),
        (GERMAN, "Le bac ne circule pas le dimanche.", "de fr"),
        ('{"hinweis": "Die Fähre fährt sonntags nicht, und im Winter nur selten."}', ENGLISH, "de en"),
    ],
)
def test_each_side_has_its_own_language_or_if_it_is_too_short_the_others(text, hypothesis, languages):
    found = languages_of(hypothesis, [text], "en")
    assert [*found.texts, found.hypothesis] == languages.split()


def test_each_source_counts_and_so_does_each_part_of_a_long_one():
    assert set(languages_of(ENGLISH, [GERMAN, ENGLISH], "en").texts) == {"de", "en"}
    assert languages_of(ENGLISH, [ENGLISH * 200 + GERMAN * 60], "en").texts == ("en", "de")
    assert languages_of(ENGLISH, [ENGLISH * 140 + GERMAN * 10], "en").texts == ("en",)


@given(st.text(max_size=60), st.text(max_size=60), st.sampled_from(["en", "zh", "de", "ko", "qaa"]))
def test_any_text_gets_some_language(text, hypothesis, presumed):
    assert all(languages_of(hypothesis, [text], presumed).all)
