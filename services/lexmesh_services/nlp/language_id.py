"""Noticing text that is wholly in another language than the one asked for. It needs no pack, of either language.

A character model names a suspect. It errs on short texts and on loanwords, so the suspicion stands only if a
dictionary also finds next to no word of the language asked for.
"""

import math
import re
from collections.abc import Iterable
from functools import cache

import regex

from lexmesh_protos.v1.transformation_pb2 import Pair
from lexmesh_services.nlp.ngram_model import identifier

SAMPLE_CHARACTERS = 1_000
MIN_LETTERS = 16
MIN_IDEOGRAPHS = 5
MIN_NATIVE_SCRIPT_WORDS = 2  # With so many in the script asked for, whatever is in other scripts is being quoted.
MIN_MARGIN = 12.0  # Between the log-probabilities of the likeliest language and the one asked for.
MIN_NATIVE_LETTERS = 3  # Shorter words are in every dictionary.
MAX_NATIVE_SHARE = 0.15  # Of the words of a foreign pair, for those that it borrows or spells alike.
MIN_LISTED_TERMS, MAX_TERM_WORDS = 3, 4
# Diagnoses, species and maxims are Latin in any language, and "zxx" is the model's name for no language.
_NEVER_SUSPECTED = frozenset({"la", "zxx"})

_QUOTATION = re.compile(
    r"\"[^\"]*\"|“[^“”]*”|„[^„”“]*[”“]|«[^«»]*»|「[^「」]*」|《[^《》]*》|\([^()]*\)|(?<!\w)['‘][^'‘’]*['’](?!\w)"
)
_NAME = regex.compile(r"(?<![\p{L}'’-])\p{Lu}[\p{LC}'’-]*")
_NOT_PROSE = regex.compile(r"(?<![!-~])[!-~]*[\d@/_=][!-~]*|[^\P{C}\n]")
_OPENING_WORD = regex.compile(r"(?:^|[.!?]\s)\W*(\p{Lu}\p{Ll}+)(?!\p{L}| \p{Lu})", regex.MULTILINE)
_LABEL = regex.compile(r"^\W*(\p{L}+):", regex.MULTILINE)
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_IDEOGRAPH = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_FULL_WIDTH_STOPS = set("。，！？")  # A sentence in ideographs has one, and a name has none.
_SCRIPTS = {"Hans": ["Han"], "Hant": ["Han"], "Jpan": ["Han", "Hira", "Kana"], "Kore": ["Hang", "Han"]}


def wrong_language(
    text: str, hypothesis: str, language: str, names: tuple[str, str, str] = ("pair", "text", "hypothesis")
) -> str:
    """Return a message, or "" if the pair may well be in `language`. `names` are for the pair and its two sides."""
    code = language.partition("-")[0]
    text, hypothesis = text[:SAMPLE_CHARACTERS], hypothesis[:SAMPLE_CHARACTERS]
    if _likeliest(text) == code == _likeliest(hypothesis):
        return ""
    # Where only one side is foreign, the words that the other repeats are terms, such as the name of a dish.
    for part, sample, max_native_share in (
        (names[0], f"{text}\n{hypothesis}", MAX_NATIVE_SHARE),
        (names[1], _without_words_of(hypothesis, text), 0),
        (names[2], _without_words_of(text, hypothesis), 0),
    ):
        if part == names[0] and code in (_likeliest(text), _likeliest(hypothesis)):
            continue
        if foreign := _foreign_language(sample, code, max_native_share):
            return (
                f"The {part} seems to be in {_name(foreign)}, not {_name(code)}. Pass --lang {foreign}, or give the "
                f"{names[0]} a lang field. docs/languages.md lists the languages, and says how to add one."
            )
    return ""


def is_all_foreign(pairs: Iterable[Pair], language: str) -> bool:
    """Tell whether every pair is in another language than `language`. It stops at the first that is not."""
    return all(wrong_language(pair.text, pair.hypothesis, language) for pair in pairs)


def _foreign_language(sample: str, code: str, max_native_share: float) -> str | None:
    """Return the language of `sample` if it is plainly not `code`. Names and quotations do not count."""
    sample = "".join(dict.fromkeys(re.split(r"(?<=[.!?] )", sample)))  # Repeating a sentence makes nothing surer.
    unquoted = _NOT_PROSE.sub(" ; ", _QUOTATION.sub(" ", sample))
    prose = _NAME.sub(" ", unquoted.replace(" ; ", " "))
    in_script = _script_words(code).findall(prose)
    if len(in_script) >= MIN_NATIVE_SCRIPT_WORDS or (in_script and _FULL_WIDTH_STOPS.isdisjoint(prose)):
        prose = " ".join(in_script)
    if sum(map(str.isalpha, prose)) < MIN_LETTERS and len(_IDEOGRAPH.findall(prose)) < MIN_IDEOGRAPHS:
        return None
    scores = _scores(prose)
    suspect = max(scores, key=scores.__getitem__)
    if suspect in _NEVER_SUSPECTED or scores[suspect] - scores.get(code, scores[suspect]) < MIN_MARGIN:
        return None
    if in_script and _is_list_of_terms(unquoted, code):
        return None
    words = [*_WORD.findall(prose), *map(str.lower, _OPENING_WORD.findall(unquoted))] if in_script else []
    if sum(_is_native(word, code, suspect) for word in words) > max_native_share * len(words):
        return None
    with_names = _likeliest(sample)  # Close languages are told apart better by all the words.
    return suspect if with_names in (code, *_NEVER_SUSPECTED) else with_names


def _is_list_of_terms(sample: str, code: str) -> bool:
    """Tell whether the foreign words are a list such as a menu: a few short phrases, or under a label in `code`."""
    phrases = [len(phrase.split()) for phrase in re.split("[,;\n]", sample) if _WORD.search(phrase)]
    is_enumeration = len(phrases) >= MIN_LISTED_TERMS and max(phrases) <= MAX_TERM_WORDS
    return is_enumeration or any(_is_known(label.lower(), code) for label in _LABEL.findall(sample))


def _without_words_of(source: str, sample: str) -> str:
    repeated = set(_WORD.findall(source.lower()))
    return _WORD.sub(lambda word: "" if len(word[0]) > 3 and word[0].lower() in repeated else word[0], sample)


def _is_native(word: str, code: str, suspect: str) -> bool:
    """Tell whether `word` is in the dictionary of `code`, and looks more like that language than like `suspect`."""
    return _is_known(word, code) and (scores := _scores(f" {word} ")).get(code, -math.inf) >= scores[suspect]


def _is_known(word: str, code: str) -> bool:
    import simplemma

    try:
        return len(word) >= MIN_NATIVE_LETTERS and simplemma.is_known(word, code)
    except ValueError:  # It has no dictionary of that language.
        return False


def _likeliest(sample: str) -> str:
    return str(identifier().classify(sample)[0])


def _scores(sample: str) -> dict[str, float]:
    return dict(identifier().rank(sample))


@cache
def _script_words(code: str) -> regex.Pattern[str]:
    """Return a pattern for the words, or the ideographs, of the script that a language is written in."""
    from babel.core import get_global

    _, script, _ = get_global("likely_subtags").get(code, "und_Latn_ZZ").split("_")
    script = "Latn" if script.startswith("Lat") else script  # Unicode does not set Fraktur or Gaelic type apart.
    letters = "".join(rf"\p{{{name}}}" for name in _SCRIPTS.get(script, [script]))
    return regex.compile(f"[{letters}]" if script in _SCRIPTS else rf"[{letters}\p{{M}}]+")


def _name(code: str) -> str:
    import babel

    return str(babel.Locale("en").languages.get(code, code))
