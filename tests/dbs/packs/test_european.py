"""The German, Spanish, French, Italian, Portuguese and Dutch packs. Their probes are model-labelled."""

import math
import re
import time
from functools import cache

import pytest

from lexmesh.evaluation.labels import gold_labels
from lexmesh.io.datasets import read_whole
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.packs.features import FEATURES
from lexmesh_dbs.wikipedia.claims import ClaimExtractor
from lexmesh_dbs.wikipedia.dump import Page
from lexmesh_protos.v1.parser_pb2 import CUE_UNSPECIFIED
from lexmesh_services.basic.parser.quantities.parser import QuantityParser, Usage
from lexmesh_services.basic.parser.words import WordClasses
from support import DATA

LANGUAGES = ("de", "es", "fr", "it", "pt", "nl")
FLAGS = re.IGNORECASE | re.VERBOSE

KNOWN_MISSES = {
    "fr-negation-8": "the parser takes the “d'” of “pas d'animal” for a preposition",
    "it-numbers-12": "the parser takes “posti” for a participle",
    "nl-negation-10": "the parser takes “lonen” for a passive subject",
    "nl-synonyms-26": "the parser takes “heet” for the verb “heten”",
}


def marks_of(lang):
    return [] if lang == "de" else [pytest.mark.languages]  # Each language's stores take minutes to build.


def probes():
    for lang in LANGUAGES:
        pairs = read_whole(DATA / ("inferences-de.jsonl" if lang == "de" else f"probes-{lang}.jsonl"))
        for pair, right in zip(pairs, gold_labels(pairs), strict=True):
            name = f"{lang}-{pair.id}"
            marks = marks_of(lang)
            marks += [pytest.mark.xfail(reason=KNOWN_MISSES[name], strict=True)] if name in KNOWN_MISSES else []
            yield pytest.param(lang, pair, right, id=name, marks=marks)


@cache
def reader(lang):
    return QuantityParser(load_pack(lang).quantities)


def readings(lang, text):
    return [(found.readings[0].dimension, found.readings[0].low) for found in reader(lang).read(text)]


@pytest.mark.parametrize(("lang", "pair", "right"), list(probes()))
def test_the_rules_judge_gets_each_probe_right(client, lang, pair, right):
    verdict = client.entail(pair.text, pair.hypothesis, lang=lang)
    assert verdict.label in right, verdict.rules


@pytest.mark.parametrize(
    ("lang", "question", "answer", "statement"),
    [
        pytest.param(*case, marks=marks_of(case[0]))
        for case in [
            ("de", "Wann endete der Krieg?", "1918", "Der Krieg endete 1918."),
            ("de", "Hat Hans einen Hund?", "nein", "Keineswegs hat Hans einen Hund."),
            ("es", "¿Dónde nació Ratzel?", "Karlsruhe", "Ratzel nació en Karlsruhe."),
            ("es", "¿En qué año terminó la guerra?", "1918", "Terminó la guerra en 1918."),
            ("es", "¿El tren llegó?", "no", "No es cierto que el tren llegó."),
            ("fr", "Quand la guerre a-t-elle fini ?", "1918", "La guerre a fini en 1918."),
            ("fr", "En quelle année la guerre a-t-elle fini ?", "1918", "La guerre a fini en 1918."),
            ("fr", "Jean a-t-il un chien ?", "oui", "Jean a un chien."),
            ("fr", "Qu'est-ce qu'Anne a acheté ?", "une voiture", "Anne a acheté une voiture."),
            ("es", "¿Juan vino?", "no", "No es cierto que Juan vino."),
            ("it", "Dove è nato Ratzel?", "Karlsruhe", "Ratzel è nato a Karlsruhe."),
            ("pt", "Qual é a capital da França?", "Paris", "A capital da França é Paris."),
            ("nl", "Hoeveel gasten kwamen?", "66", "66 gasten kwamen."),
        ]
    ],
)
def test_a_question_and_its_answer_make_a_statement(client, lang, question, answer, statement):
    asked = {"question": question, "lang": lang, "candidates": [{"answer": answer, "text": "..."}]}
    (validation,) = client.validate([asked])
    assert validation.candidates[0].hypothesis == statement


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_pack_has_every_feature(lang):
    pack = load_pack(lang)
    assert [feature.name for feature in FEATURES if not feature.is_in(pack)] == []
    assert WordClasses(pack).cues
    assert pack.paths.possessive


@pytest.mark.parametrize("lang", LANGUAGES)
def test_each_sentence_about_records_has_the_slots_of_the_english_one(lang):
    def slots(code):
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in load_pack(code).phrasebook.records.items()}

    assert slots(lang) == slots("en")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_patterns_stay_quick_on_long_text(lang):
    pack = load_pack(lang)
    book, words = pack.phrasebook, pack.words
    patterns = [words.aside, words.citation, words.bibliography, book.connective, book.anaphor, book.citations.source]
    patterns += [book.citations.locator, book.citations.conjunction]
    compiled = [re.compile(pattern, FLAGS) for pattern in patterns]
    started = time.process_time()
    for text in ("a " * 10_000, "(" * 20_000, ", " * 10_000, " " * 20_000):
        assert not any([re.fullmatch(words.remark, text, FLAGS), *(pattern.search(text) for pattern in compiled[:3])])
        for pattern in compiled[3:]:
            pattern.search(text)
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    ("lang", "text", "dimension", "value"),
    [
        ("de", "dreitausendzweihunderteinundzwanzig", "count", 3221),
        ("de", "1,5 Mio. Euro", "money:EUR", 1.5e6),
        ("de", "450 TEUR", "money:EUR", 450e3),
        ("de", "25,- €", "money:EUR", 25),
        ("fr", "2,4 M€", "money:EUR", 2.4e6),
        ("de", "nach drei Tagen", "[time]", 3 * 86_400),
        ("de", "eine halbe Stunde", "[time]", 1800),
        ("de", "halb neun abends", "clock", 20 * 60 + 30),
        ("de", "höchstens zehn", "count", -math.inf),
        ("de", "am 3. Okt.", "day-of-year", 1003),
        ("es", "dos mil quinientos millones de dólares", "money:USD", 2.5e9),
        ("es", "ciento treinta y dos", "count", 132),
        ("es", "el cinco por ciento", "percent", 5),
        ("es", "un segundo intento", "ordinal", 2),
        ("es", "media hora", "[time]", 1800),
        ("es", "a las ocho y media de la tarde", "clock", 20 * 60 + 30),
        ("fr", "soixante et onze", "count", 71),
        ("fr", "quatre-vingt-dix-sept", "count", 97),
        ("fr", "deux cent quatre-vingt mille", "count", 280_000),
        ("fr", "1 500,5 km", "[length]", 1_500_500),
        ("fr", "trois millions d'euros", "money:EUR", 3e6),
        ("fr", "Ils sont sept.", "count", 7),
        ("fr", "à 14 h 30", "clock", 14 * 60 + 30),
        ("it", "duemilatrecentoventitré", "count", 2323),
        ("it", "il 20 per cento", "percent", 20),
        ("it", "due miliardi di euro", "money:EUR", 2e9),
        ("it", "un'ora e mezza", "[time]", 5400),
        ("it", "alle ore 15.30", "clock", 15 * 60 + 30),
        ("pt", "dois mil e dezanove", "count", 2019),
        ("pt", "R$ 3 bi", "money:BRL", 3e9),
        ("pt", "três mil milhões de euros", "money:EUR", 3e9),
        ("pt", "São dez.", "count", 10),
        ("pt", "às 14h30", "clock", 14 * 60 + 30),
        ("nl", "drieduizend tweehonderdeenentwintig", "count", 3221),
        ("nl", "€ 2,5 miljoen", "money:EUR", 2.5e6),
        ("nl", "anderhalf uur", "[time]", 5400),
        ("nl", "kwart voor negen 's avonds", "clock", 20 * 60 + 45),
    ],
)
def test_a_quantity_is_read_whole(lang, text, dimension, value):
    assert readings(lang, text) == [(dimension, value)]


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("de", "über eine Brücke"),
        ("de", "einst ein Dreieck"),
        ("it", "tu tremi"),
        ("nl", "een tiental"),
        ("pt", "o mar."),
    ],
)
def test_an_article_or_a_part_of_a_word_is_no_quantity(lang, text):
    assert readings(lang, text) == []


@pytest.mark.parametrize(
    ("lang", "text"),
    [("it", "nel 2005 ha vinto"), ("es", "en 2005 mi padre"), ("fr", "en 2005 l'usine"), ("pt", "em 2005 há eleições")],
)
def test_a_common_word_after_a_year_is_no_unit(lang, text):
    assert [dimension for dimension, _ in readings(lang, text)] == ["date"]


@pytest.mark.parametrize(
    ("lang", "word", "tag"),
    [
        ("fr", "neuf", "ADJ"),
        ("it", "sei", "AUX"),
        ("it", "secondo", "ADP"),
        ("it", "prima", "ADV"),
        ("es", "segundo", "NOUN"),
    ],
)
def test_a_number_word_that_counts_nothing_has_its_other_meaning(lang, word, tag):
    (found,) = reader(lang).read(word)
    assert not found.readings_given(Usage([tag], counts=False, counts_several=False, follows_name=False))
    assert found.readings_given(Usage(["NUM"], counts=True, counts_several=True, follows_name=False))


def test_a_stop_word_does_not_take_in_a_word_with_an_umlaut():
    words = WordClasses(load_pack("de"))
    assert [words.is_stop(lemma, "ADV", "advmod", CUE_UNSPECIFIED) for lemma in ("schon", "schön")] == [True, False]


@pytest.mark.parametrize(
    ("lang", "remarks", "claims"),
    [
        (
            "de",
            "Gerne helfe ich Ihnen weiter|Ich hoffe, das hilft|"
            "Leider habe ich dazu keine Informationen|Das kann ich nicht beantworten",
            "Ich habe keine Kinder|Gerne liefern wir in 3 Tagen|Das Dokument enthält drei Kapitel",
        ),
        (
            "es",
            "Espero que esto te ayude|Lo siento, no tengo información sobre eso|"
            "Si tienes más preguntas, no dudes en preguntar",
            "No tengo hijos|Gracias al puente, el viaje dura 2 horas",
        ),
        (
            "fr",
            "J'espère que cela vous aide|Je suis désolé, je ne peux pas répondre|N'hésitez pas à me contacter",
            "Je n'ai pas d'enfants|Les documents datent de 1990",
        ),
        (
            "it",
            "Spero che questo ti sia utile|Mi dispiace, non ho informazioni|Fammi sapere se hai altre domande",
            "Non ho figli|Grazie al ponte il viaggio è breve",
        ),
        (
            "pt",
            "Espero ter ajudado|Desculpe, não tenho essa informação|Se tiver dúvidas, é só perguntar",
            "Não tenho filhos|O documento contém três capítulos",
        ),
        (
            "nl",
            "Ik hoop dat dit helpt|Sorry, ik heb daar geen informatie over|Laat het me weten als je vragen hebt",
            "Ik heb geen kinderen|Het document bevat drie hoofdstukken",
        ),
    ],
)
def test_a_remark_is_told_from_a_claim(lang, remarks, claims):
    words = load_pack(lang).words

    def is_remark(sentence):
        return bool(re.fullmatch(words.remark, re.sub(words.aside, "", sentence, flags=FLAGS).strip(), FLAGS))

    assert list(filter(is_remark, f"{remarks}|{claims}".split("|"))) == remarks.split("|")


@pytest.mark.parametrize(
    ("lang", "town", "film", "country"),
    [
        ("de", "ist eine kleine Stadt in", "ist ein Film aus", "Österreich"),
        ("es", "es una ciudad de", "es una película de", "Chile"),
        ("fr", "est une commune située en", "est un film tourné en", "Belgique"),
        ("it", "è un comune della", "è un film girato in", "Svizzera"),
        ("pt", "é uma cidade de", "é um filme de", "Angola"),
        ("nl", "is een dorp in", "is een film uit", "België"),
    ],
)
def test_a_wikipedia_definition_places_a_town_and_not_a_film(lang, town, film, country):
    def claims(words):
        page = Page("Velmora", f"'''Velmora''' {words} [[{country}]].")
        return {(claim.relation, claim.name) for claim in ClaimExtractor(load_pack(lang)).claims(page)}

    assert (claims(town), claims(film)) == ({("in", country)}, set())
