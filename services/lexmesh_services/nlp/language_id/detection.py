"""Telling which language one short text is in.

A text is in the language that it is presumed to be in, unless its own words show otherwise. Names, quotations and
addresses are no such words. fastText's model names the suspects. It errs on short texts and on loanwords, so
dictionaries decide among them, wherever there are any.
"""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache

import regex

from lexmesh_core.languages import UNDETERMINED
from lexmesh_dbs.dictionaries import dictionary_code, known_words, stop_words
from lexmesh_services.nlp.language_id.model import (
    LIKELY,
    PLAIN,
    POSSIBLE,
    SAMPLE_CHARACTERS,
    base_code,
    is_likely,
    likeliest_among,
    odds_of,
)

MIN_LISTED_TERMS, MAX_TERM_WORDS = 3, 4
MIN_OTHER_SCRIPT_LETTERS = 3  # Fewer are symbols: "α", "ΔT".
MIN_LETTERS_TO_OVERRULE = 16  # A language that was named.
MANY_WORDS = 15  # With so many, the model is sure of any prose.
MAX_SHORT_LETTERS = 3  # Such words are in every dictionary.
MIN_UNKNOWN_WORDS = 3  # Of a text in a language that has no dictionary.
MIN_UNTOLD_WORDS = 5  # Of a sentence in a language that the model cannot name.
MAX_NATIVE_SHARE = 0.1  # Of the words of a foreign text, for those that only the presumed language has.
MIN_KNOWN_SHARE = 0.6  # Of the words of a text, in the dictionary of its own language.

LATIN = "la"  # Diagnoses, species and maxims are Latin in any language.

_QUOTATION = re.compile(
    r"\"[^\"]*\"|“[^“”]*”|„[^„”“]*[”“]|«[^«»]*»|「[^「」]*」|《[^《》]*》|\([^()]*\)|(?<!\w)['‘][^'‘’]*['’](?!\w)"
)
_NAME = regex.compile(r"(?<![\p{L}-])\p{Lu}[\p{LC}'’-]*")
# Inside a name.
_PARTICLES = regex.compile(r"(?<=\b\p{Lu}\p{Ll}{1,20} )(?:v[ao]n(?: de[nr]?)?|de|da|di|del|bin) (?=\p{Lu})")
_NOT_PROSE = regex.compile(r"(?<![!-~])[!-~]*[\d@/_=%][!-~]*|[^\P{C}\n]")
_OPENING_WORD = regex.compile(r"(?:^|[.!?]\s)[^\w\n]{0,9}(\p{Lu}\p{Ll}+)(?!\p{L}| \p{Lu})", regex.MULTILINE)
_LABEL = regex.compile(r"^[^\w\n]{0,9}(\p{L}+): \p{Ll}", regex.MULTILINE)
WORD = regex.compile(r"[\p{L}\p{M}]+")
_BEFORE_LOWER_CASE = regex.compile(r"\b\p{L}{3,20}(?= \p{Ll})")  # Unlike the "the" of a title.
_IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー"
_KANA, _HANGUL = regex.compile(r"[\p{Hiragana}\p{Katakana}]"), regex.compile(r"\p{Hangul}")
_IDEOGRAPHIC = ("zh", "ja", "ko")
_FOREIGN_STOP = re.compile("[。，、！？।؟]")  # A sentence in another script has one, and a name has none.


@lru_cache(maxsize=2_048)  # A node asks before its services do.
def _detect(sample: str, presumed: str, rival: str, least_odds: float) -> str:
    code = base_code(presumed)
    if is_likely(sample, presumed):
        return presumed
    sample = "".join(dict.fromkeys(re.split(r"(?<=[.!?] )", sample)))  # Repeating a sentence makes nothing surer.
    sample = _NOT_PROSE.sub(" ", sample.capitalize() if sample.isupper() else _PARTICLES.sub("", sample))
    unquoted = _QUOTATION.sub(" ", sample)
    unquoted = unquoted if WORD.search(_NAME.sub(" ", unquoted)) else sample
    prose = " ".join([*map(str.lower, _OPENING_WORD.findall(unquoted)), _NAME.sub(" ", unquoted)])
    words, others = _script_words(code).findall(prose), WORD.findall(_script_words(code).sub(" ", prose))
    if _is_in_another_script(prose, words, others, code):
        suspect = _by_script(" ".join(others), rival) or _with_most_words(odds_of(" ".join(others)), others)
    elif code in _IDEOGRAPHIC:
        suspect = _by_script("".join(words), code) or code
    else:
        suspects = odds_of(" ".join(words) if others else unquoted)
        has_enough = len(words) >= (MIN_UNKNOWN_WORDS if others else 1)
        is_prose = has_enough and not _is_list_of_terms(unquoted, code) and next(iter(suspects)) != LATIN
        is_plain = max(suspects.values()) >= least_odds and sum(map(str.isalpha, unquoted)) >= MIN_LETTERS_TO_OVERRULE
        suspect = code
        if is_prose and rival and _is_rather(base_code(rival), code, unquoted, words):
            suspect = base_code(rival)
        elif is_prose and (is_plain or not least_odds):
            suspect = _borne_out(suspects, words, _NAME.findall(unquoted), code)
            is_untold = suspect == code and not least_odds and _is_untold(unquoted, words, code, suspects)
            suspect = UNDETERMINED if is_untold else suspect
            suspect = code if suspect != code and _has_grammar_of(code, unquoted, words, suspect) else suspect
    return {code: presumed, base_code(rival): rival}.get(suspect, suspect)


def detect(text: str, presumed: str, rival: str = "", *, least_odds: float = 0) -> str:
    """Return the language of the start of `text`. It takes less to show that it is in `rival`.

    With `least_odds`, the model must be that sure of another language in the same script, on more than a word or two.
    """
    return _detect(text[:SAMPLE_CHARACTERS], presumed, rival, least_odds)


def _is_in_another_script(prose: str, words: Sequence[str], others: Sequence[str], code: str) -> bool:
    """Tell whether the `others` outweigh the `words` of the presumed script. One run of ideographs may be a name."""
    is_ideographic = len(_script_words("zh").findall("".join(others))) > 1
    if not is_ideographic and all(len(word) < MIN_OTHER_SCRIPT_LETTERS for word in others):
        return False
    weight = len(others) + len(_FOREIGN_STOP.findall(prose))
    is_sentence = (
        weight > 1 and code not in _IDEOGRAPHIC and odds_of(prose, count=1).keys() <= odds_of(" ".join(others)).keys()
    )
    return weight > 2 * len(words) or (is_sentence and 2 * weight >= len(words))


def _by_script(letters: str, usual: str) -> str:
    """Return the language of `letters` if most are ideographs. Those alone are Chinese, unless another is `usual`."""
    count = len(_script_words("zh").findall(letters))
    for language, own in (("ko", _HANGUL), ("ja", _KANA)):
        if len(own.findall(letters)) > MAX_NATIVE_SHARE * len(letters):
            return language
    return "" if 2 * count <= len(letters) else base_code(usual) if base_code(usual) in _IDEOGRAPHIC else "zh"


def _is_rather(rival: str, presumed: str, sample: str, words: Sequence[str]) -> bool:
    """Tell whether a short text is in the language that was first presumed, rather than in that of the other side."""
    words = [word for word in words if len(word) > 1]
    if likeliest_among(sample, [presumed, rival]) != rival or 2 * (known := len(known_words(words, rival))) < len(
        words
    ):
        return False
    return known > 0 and (is_likely(sample, rival) or known > len(known_words(words, presumed)))


def _is_untold(sample: str, words: Sequence[str], presumed: str, suspects: Collection[str]) -> bool:
    """Tell whether a sentence has next to no word of the presumed language, though no other is borne out."""
    is_sentence = sample.lstrip()[:1].isupper() and sample.rstrip()[-1] in ".!?" and len(words) >= MIN_UNTOLD_WORDS
    long = [word for word in words if len(word) > MAX_SHORT_LETTERS]
    is_suspect = is_sentence and LATIN not in suspects and bool(dictionary_code(presumed))
    return (
        is_suspect
        and len(known_words(long, presumed)) < 2 * MAX_NATIVE_SHARE * len(long)
        and len(long) >= MIN_UNKNOWN_WORDS
    )


def _has_grammar_of(presumed: str, sample: str, words: Sequence[str], suspect: str) -> bool:
    """Tell whether function words of the presumed language join the foreign ones, as they do the dishes of a menu."""
    own = stop_words(presumed) - stop_words(suspect)
    count = sum(word.lower() in own for word in _BEFORE_LOWER_CASE.findall(sample))
    return count > (suspect != UNDETERMINED) * max(1, MAX_NATIVE_SHARE * len(words))


def _borne_out(suspects: dict[str, float], words: Sequence[str], capitalised: Sequence[str], presumed: str) -> str:
    """Return the suspect that dictionaries show `words` to be in, or else the `presumed` language."""
    first, odds = next(iter(suspects.items()))
    if not dictionary_code(presumed):
        return first if odds >= PLAIN and len(words) >= MANY_WORDS // 2 else presumed
    words = [word for word in words if len(word) > 1]
    is_long = len(words) >= MANY_WORDS
    if is_long and (odds < LIKELY or first == presumed):  # A table of names, say.
        return presumed
    native = known_words(words, presumed)
    if is_long and odds >= PLAIN and len(native) < MIN_KNOWN_SHARE * len(words):
        return first
    if odds >= LIKELY and not dictionary_code(first):
        has_own = sum(len(word) > MAX_SHORT_LETTERS for word in native) > MAX_NATIVE_SHARE * len(words)
        return presumed if has_own or len({*words} - {*native}) < MIN_UNKNOWN_WORDS else first
    if odds < PLAIN and len(native) >= (1 if odds >= LIKELY and first != presumed else MIN_KNOWN_SHARE) * len(words):
        return presumed

    def is_borne_out(suspect: str) -> bool:
        # A dictionary may lack a contraction such as "du", so the model has a say about short and native words.
        known = {*known_words(words, suspect)}
        unsure = (word for word in {*words} - known if word in native or len(word) <= MAX_SHORT_LETTERS)
        foreign = known | {word for word in unsure if likeliest_among(word, [suspect, presumed]) == suspect}
        nouns = {*known_words(capitalised, suspect)} - {*known_words(capitalised, presumed)} if odds >= PLAIN else ()
        has_its_own = not known <= {*native} or 3 * len(nouns) >= max(len(capitalised), 1)  # As German's nouns are.
        only_native, only_foreign = len({*native} - foreign), len(known - {*native})
        return (
            has_its_own
            and sum(word in foreign for word in words) >= max(MIN_KNOWN_SHARE * len(words), 1)
            and only_native <= max(MAX_NATIVE_SHARE * len(words), is_long * only_foreign / 4)
        )

    possible = {each: p for each, p in suspects.items() if p >= POSSIBLE and each not in (presumed, LATIN)}
    return _with_most_words({each: p for each, p in possible.items() if is_borne_out(each)}, words) or presumed


def _with_most_words(suspects: dict[str, float], words: Sequence[str]) -> str:
    """Return the likeliest suspect or, if the model can hardly tell them apart, the one that has most of `words`."""
    close = [language for language, odds in suspects.items() if odds >= max(suspects.values()) / 4]
    if len(close) > 1 and all(map(dictionary_code, close)):
        return max(close, key=lambda language: len(known_words(words, language)))
    return next(iter(suspects), "")


def _is_list_of_terms(sample: str, code: str) -> bool:
    """Tell whether the foreign words are a list such as a menu: a few short phrases, or under a label in `code`."""
    phrases = [len(phrase.split()) for phrase in re.split("[,;\n]", sample) if WORD.search(phrase)]
    is_enumeration = len(phrases) >= MIN_LISTED_TERMS and max(phrases) <= MAX_TERM_WORDS
    is_one_line = "\n" not in "\n".join(dict.fromkeys(sample.splitlines())) and not re.search(r"[.!?] \w", sample)
    labels = [label.lower() for label in _LABEL.findall(sample) if len(label) > 3]
    return is_one_line and (is_enumeration or bool(known_words(labels, code)))


@cache
def _script_words(code: str) -> regex.Pattern[str]:
    """Return a pattern for the words, or the ideographs, of the script that a language is written in."""
    from babel.core import get_global

    _, script, _ = get_global("likely_subtags").get(code, "und_Latn_ZZ").split("_")
    if script in ("Hans", "Hant", "Jpan", "Kore"):
        return regex.compile(f"[{_IDEOGRAPHS}]")
    script = "Latn" if script.startswith("Lat") else script  # Unicode does not set Fraktur or Gaelic type apart.
    return regex.compile(rf"\p{{{script}}}[\p{{{script}}}\p{{M}}]*")
